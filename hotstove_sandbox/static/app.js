import { drawBlock } from "./blocks.js";
import { byId, el, reconcile } from "./dom.js";
import { drawMessage, replyCount } from "./messages.js";
import { drawModal } from "./modal.js";
import { act, follow, seen } from "./session.js";

// A reader this close to the end of a list is following it.
const FOLLOWING_PIXELS = 80;

/** The address holds the place: /, /#home, /archives/CHANNEL, or a message's permalink. */
function place() {
  const [, , channelId, permalink] = location.pathname.split("/");
  const channel = seen.channels.find(({ id }) => id === channelId) ?? seen.channels[0];
  const messageAt = (ts) => channel?.messages.find((message) => message.ts === ts);
  const linked = messageAt(permalink?.replace(/^p(\d+)(\d{6})$/, "$1.$2"));
  return { channel, root: messageAt(linked?.thread_ts) ?? linked, home: location.hash === "#home" };
}

function go(path, hash = "") {
  history.pushState(null, "", path + location.search + hash);
  arrive();
}

function arrive() {
  if (location.hash === "#home") act({ do: "home" });
  if (seen.app) draw();
}

const openThread = ({ channel, ts }) => go(`/archives/${channel}/p${ts.replace(".", "")}`);

function draw() {
  const { channel, root, home } = place();
  drawSidebar(home ? null : channel?.id, home);
  byId("home").hidden = !home;
  byId("history").hidden = home;
  byId("composer").hidden = home || !channel || channel.archived;
  byId("invite").hidden = byId("composer").hidden || channel.has_bot;
  byId("thread").hidden = home || !root;
  if (home) drawHome();
  else if (channel) drawChannel(channel);
  if (root) drawThread(channel, root);
  drawModal();
}

function drawSidebar(currentId, home) {
  const entry = (symbol, name, current, onclick) =>
    el(
      "button.entry",
      { onclick, ariaCurrent: current },
      el("span", { ariaHidden: true }, symbol),
      name,
    );
  reconcile(
    byId("channels"),
    seen.channels.map((channel) => [
      channel.id,
      symbolOf(channel),
      channel.name,
      channel.id === currentId,
    ]),
    ([id, ...look]) => entry(...look, () => go(`/archives/${id}`)),
  );
  reconcile(byId("apps"), [[seen.app.online ? "●" : "○", seen.app.name, home]], (look) => {
    return entry(...look, () => go("/", "#home"));
  });
  reconcile(byId("scenarios"), [...seen.scenarios.entries()], ([number, { label, hint }]) => {
    const onclick = () => actAndOpen({ do: "scenario", number });
    return el("button.scenario", { onclick, ariaLabel: label }, el("strong", {}, label), hint);
  });
  reconcile(byId("people"), seen.people, (name) =>
    el("option", { selected: name === seen.me }, name),
  );
}

const symbolOf = (channel) => (channel.private ? "🔒" : "#");

function drawHome() {
  byId("title").textContent = seen.app.name;
  byId("badge").textContent = "Home";
  reconcile(byId("home"), seen.home?.blocks ?? [], (block) =>
    drawBlock(block, { view: seen.home.id }),
  );
}

function drawChannel(channel) {
  const badges = [
    channel.shared && "Shared with another organisation",
    channel.archived && "Archived",
  ];
  byId("title").textContent = `${symbolOf(channel)} ${channel.name}`;
  byId("badge").textContent = badges.filter(Boolean).join(" · ");
  byId("composer").elements.text.placeholder = `Message #${channel.name}`;
  byId("commands").textContent = seen.app.commands
    .map(({ command, usage_hint }) => `${command} ${usage_hint ?? ""}`)
    .join("   ");
  const messages = channel.messages.filter(({ ts, thread_ts }) => (thread_ts ?? ts) === ts);
  drawList(byId("history"), channel.id, messages, (message) => drawMessage(message, openThread));
}

function drawThread(channel, root) {
  byId("thread-channel").textContent = `${symbolOf(channel)} ${channel.name}`;
  const replies = channel.messages.filter(
    (message) => message.thread_ts === root.ts && message !== root,
  );
  const items = replies.length ? [root, replyCount(root.reply_count ?? 0), ...replies] : [root];
  drawList(byId("replies"), root.ts, items, (item) => {
    return item.ts ? drawMessage(item) : el("div.rule.muted", {}, item);
  });
}

/** Keep a follower at the newest message, but never scroll its top out of sight. */
function drawList(list, subject, items, drawItem) {
  const below = list.scrollHeight - list.scrollTop - list.clientHeight;
  const following = list.dataset.subject !== subject || below < FOLLOWING_PIXELS;
  const last = list.lastChild;
  list.dataset.subject = subject;
  reconcile(list, items, drawItem);
  if (following && list.lastChild !== last) list.lastChild?.scrollIntoView({ block: "start" });
}

async function actAndOpen(action) {
  const outcome = await act(action);
  if (outcome.open) openThread(outcome.open);
  return outcome;
}

/** Send a form's text, and give it back if that fails. */
function sendFrom(form, target) {
  const box = form.elements.text;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const text = box.value;
    box.value = "";
    const { problem } = await actAndOpen({ text, channel: place().channel?.id, ...target() });
    if (problem) box.value ||= text;
  };
}

sendFrom(byId("paste"), () => ({ do: "alert" }));
sendFrom(byId("composer"), () => ({ do: "say" }));
sendFrom(byId("reply"), () => ({ do: "say", ts: place().root.ts }));

for (const form of document.querySelectorAll(".composer")) {
  form.elements.text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
}

document.addEventListener("click", (event) => {
  const permalink = event.target.closest("a:not([target=_blank])");
  if (!permalink) return;
  event.preventDefault();
  go(permalink.pathname);
});

byId("close-thread").onclick = () => go(`/archives/${place().channel.id}`);
byId("invite").onclick = () => act({ do: "invite", channel: place().channel.id });
byId("people").onchange = ({ target }) => {
  location.search = new URLSearchParams({ as: target.value });
};
addEventListener("popstate", arrive);
follow(draw);
arrive();
