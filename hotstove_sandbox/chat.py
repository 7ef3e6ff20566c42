"""The ways an app writes a message: `chat.*`, incoming webhooks and response URLs."""

import secrets
from dataclasses import dataclass

from hotstove_sandbox.directory import joined_channel
from hotstove_sandbox.errors import Refusal
from hotstove_sandbox.forms import with_ids
from hotstove_sandbox.limits import check_attachments, check_blocks
from hotstove_sandbox.manifest import BOT_ID
from hotstove_sandbox.text import Json, escape, stored_attachment
from hotstove_sandbox.workspace import Channel, Workspace, on_wire

POSTED_TEXT = 40_000  # Slack cuts a post's text here,
UPDATED_TEXT = 4_000  # but refuses an update's above this.
RESPONSE_USES = 5
RESPONSE_SECONDS = 30 * 60


@dataclass
class Origin:
    """Where a person ran a command or clicked, which is where the response goes."""

    channel: Channel
    user_id: str
    clicked: Json | None
    issued: float
    uses: int = 0


class Chat:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._origins: dict[str, Origin] = {}
        self._webhooks: dict[str, tuple[Channel, str]] = {}

    def post_message(self, args: Json) -> Json:
        channel = self._writable(args)
        return _receipt(self._workspace.post(channel, self._workspace.app.author | _content(args)))

    def update(self, args: Json) -> Json:
        message = self._writable(args).messages.get(str(args.get("ts")))
        if message is None:
            raise Refusal("message_not_found")
        if message.get("bot_id") != BOT_ID:
            raise Refusal("cant_update_message")
        content = _content(args | {"thread_ts": None})
        if len(content["text"]) > UPDATED_TEXT:
            raise Refusal("msg_too_long")
        # Text without blocks replaces the blocks. Attachments and metadata stay unless given.
        self._workspace.edit(message, **({"blocks": None} if content["text"] else {}) | content)
        return _receipt(message)

    def post_ephemeral(self, args: Json) -> Json:
        channel = self._writable(args)
        if (user_id := str(args.get("user"))) not in channel.members:
            raise Refusal("user_not_in_channel")
        return {"message_ts": self._workspace.whisper(channel, user_id, _content(args))["ts"]}

    def webhook_url(self, channel: Channel, name: str) -> str:
        self._webhooks[key := secrets.token_hex(12)] = (channel, name)
        return f"{self._workspace.url}services/{key}"

    def receive_webhook(self, key: str, args: Json) -> None:
        if key not in self._webhooks:
            raise Refusal("no_service")
        channel, name = self._webhooks[key]
        self._require_open(channel)
        name = str(args.get("username") or name)
        self._workspace.post_as_bot(channel, name=name, **_content(args))

    def origin(self, channel: Channel, user_id: str, clicked: Json | None = None) -> Origin:
        return Origin(channel, user_id, clicked, self._workspace.clock())

    def response_url(self, origin: Origin) -> str:
        self._origins[key := secrets.token_hex(12)] = origin
        return f"{self._workspace.url}actions/{key}"

    def receive_response(self, key: str, args: Json) -> None:
        origin = self._origins.get(key)
        if origin is None or self._workspace.clock() - origin.issued > RESPONSE_SECONDS:
            raise Refusal("expired_url")
        if origin.uses >= RESPONSE_USES:
            raise Refusal("used_url")
        origin.uses += 1
        self.respond(origin, args)

    def respond(self, origin: Origin, args: Json) -> None:
        self._require_open(origin.channel)
        if origin.clicked and args.get("delete_original"):
            self._replace(origin.channel, origin.clicked, None)
        # The response to a click replaces the clicked message unless it says otherwise.
        elif origin.clicked and args.get("replace_original", True):
            self._replace(origin.channel, origin.clicked, _content(args | {"thread_ts": None}))
        elif args.get("response_type") == "in_channel":
            self._workspace.post(origin.channel, self._workspace.app.author | _content(args))
        else:
            self._workspace.whisper(origin.channel, origin.user_id, _content(args))

    def _replace(self, channel: Channel, message: Json, content: Json | None) -> None:
        is_ephemeral = message in channel.ephemerals
        if not is_ephemeral and message["ts"] not in channel.messages:
            raise Refusal("message_not_found")
        blank: Json = {"blocks": [], "attachments": []}
        if is_ephemeral and content:
            message.update(blank | content)
        elif is_ephemeral:
            channel.ephemerals.remove(message)
        elif content:
            self._workspace.edit(message, **dict.fromkeys(blank) | content)
        else:
            self._workspace.delete(message)

    def _require_open(self, channel: Channel) -> None:
        if channel.id not in self._workspace.channels:
            raise Refusal("channel_not_found")
        if channel.archived:
            raise Refusal("is_archived")

    def _writable(self, args: Json) -> Channel:
        channel = joined_channel(self._workspace, args)
        self._require_open(channel)
        return channel


def _receipt(message: Json) -> Json:
    return {"channel": message["channel"], "ts": message["ts"], "message": on_wire(message)}


def _content(args: Json) -> Json:
    """Check what an app sent, and return it as Slack stores it."""
    content: Json = {"text": escape(str(args.get("text") or ""))[:POSTED_TEXT]}
    if (blocks := args.get("blocks")) is not None:
        check_blocks(blocks)
        content["blocks"] = with_ids(blocks)
    if (attachments := args.get("attachments")) is not None:
        check_attachments(attachments)
        content["attachments"] = [stored_attachment(a, n) for n, a in enumerate(attachments, 1)]
        for attachment in content["attachments"]:
            if "blocks" in attachment:
                attachment["blocks"] = with_ids(attachment["blocks"])
    if not any(content.values()):
        raise Refusal("no_text")
    match args.get("metadata"):
        case {"event_type": str(), "event_payload": dict()} as metadata:
            content["metadata"] = metadata
        case metadata if metadata:
            raise Refusal("invalid_metadata_format", "needs event_type and event_payload")
    if args.get("thread_ts"):
        content["thread_ts"] = str(args["thread_ts"])
    return content
