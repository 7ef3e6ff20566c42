import { el, menu } from "./dom.js";
import { link, textObject } from "./mrkdwn.js";

function initialAnswer(element) {
  return (
    element.initial_options?.map((option) => option.value) ??
    element.initial_option?.value ??
    element.initial_value
  );
}

/**
 * Draw a Block Kit element. `on.edit` hears every keystroke, `on.choose` each finished answer,
 * and `on.click` a button.
 */
export function control(element, draft, on) {
  const answer = draft ?? initialAnswer(element) ?? "";
  const confirmed = (run) => async (value) => {
    if (!element.confirm || (await confirmation(element.confirm))) run(value);
  };
  const choose = confirmed(on.choose);
  switch (element.type) {
    case "button":
      return button(element, confirmed(on.click));
    case "overflow":
      return menu(
        "More options",
        "⋯",
        element.options.map((option) => {
          return [textObject(option.text), () => choose(option.value)];
        }),
      );
    case "static_select":
      return select(element, answer, choose);
    case "radio_buttons":
    case "checkboxes":
      return choices(element, [answer].flat(), choose);
    case "image":
      return el("span.muted", {}, element.alt_text);
    default:
      return input(element, answer, on.edit, choose);
  }
}

function button(element, click) {
  const onclick = () => {
    if (element.url) link(element.url).click();
    click();
  };
  return el(
    `button.button.${element.style ?? ""}`,
    { type: "button", onclick },
    textObject(element.text),
  );
}

function input(element, value, edit, choose) {
  const node = element.multiline ? el("textarea.field", { rows: 3 }) : el("input.field");
  return Object.assign(node, {
    value,
    placeholder: textObject(element.placeholder) ?? "",
    oninput: () => edit(node.value),
    onchange: () => choose(node.value),
  });
}

function select(element, chosen, choose) {
  const prompt = textObject(element.placeholder) ?? "Select an item";
  return el(
    "select.field",
    { onchange: ({ target }) => choose(target.value), ariaLabel: prompt },
    el("option", { value: "", hidden: true }, prompt),
    element.options?.map(({ value, text }) =>
      el("option", { value, selected: value === chosen }, textObject(text)),
    ),
  );
}

function choices(element, chosen, choose) {
  const type = element.type === "checkboxes" ? "checkbox" : "radio";
  const name = crypto.randomUUID();
  const onchange = ({ currentTarget }) => {
    const values = [...currentTarget.querySelectorAll(":checked")].map((box) => box.value);
    choose(type === "radio" ? values[0] : values);
  };
  const labels = element.options.map(({ value, text, description }) =>
    el(
      "label",
      {},
      el("input", { type, name, value, checked: chosen.includes(value) }),
      el("span", {}, textObject(text), description && el("div.muted", {}, textObject(description))),
    ),
  );
  return el("div.choices", { role: type === "radio" ? "radiogroup" : "group", onchange }, labels);
}

function confirmation({ title, text, confirm, deny, style }) {
  const answer = (label, look, value) =>
    el(`button.button.${look}`, { onclick: () => dialog.close(value) }, textObject(label));
  const dialog = el(
    "dialog.confirm",
    { role: "alertdialog", ariaLabel: title.text },
    el("header", {}, el("h2", {}, textObject(title))),
    el("p.text", {}, textObject(text)),
    el("footer", {}, answer(deny, "", ""), answer(confirm, style ?? "primary", "yes")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
