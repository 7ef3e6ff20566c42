"""The Web API's reading methods: `conversations.*` and `users.*`."""

import base64
from decimal import Decimal
from typing import TypeVar

from hotstove_sandbox.errors import Refusal
from hotstove_sandbox.manifest import BOT_USER_ID
from hotstove_sandbox.text import Json
from hotstove_sandbox.workspace import Channel, User, Workspace, on_wire

T = TypeVar("T")

DEFAULT_PAGE = 100
LARGEST_PAGE = 999
CHANNEL_TYPES = {"public_channel": "channels", "private_channel": "groups"}


def require_scope(workspace: Workspace, scope: str) -> None:
    if scope not in workspace.app.scopes:
        raise Refusal("missing_scope", scope)


def visible_channel(workspace: Workspace, args: Json) -> Channel:
    channel = workspace.channels.get(str(args.get("channel")))
    if channel is None or not channel.admits(workspace.users[BOT_USER_ID]):
        raise Refusal("channel_not_found")
    return channel


def joined_channel(workspace: Workspace, args: Json) -> Channel:
    channel = visible_channel(workspace, args)
    if BOT_USER_ID not in channel.members:
        raise Refusal("not_in_channel")
    return channel


def conversations_info(workspace: Workspace, args: Json) -> Json:
    channel = visible_channel(workspace, args)
    require_scope(workspace, f"{channel.kind}s:read")
    return {"channel": _described(channel) | {"is_member": BOT_USER_ID in channel.members}}


def conversations_history(workspace: Workspace, args: Json) -> Json:
    channel = joined_channel(workspace, args)
    require_scope(workspace, f"{channel.kind}s:history")
    return _messages(_between(channel.history(), args)[::-1], args)


def conversations_replies(workspace: Workspace, args: Json) -> Json:
    channel = joined_channel(workspace, args)
    require_scope(workspace, f"{channel.kind}s:history")
    root = channel.messages.get(str(args.get("ts")))
    if root is None:
        raise Refusal("thread_not_found")
    # The root comes first whatever the bounds.
    return _messages([root, *_between(channel.replies(root["ts"]), args)], args)


def users_conversations(workspace: Workspace, args: Json) -> Json:
    user, bot = _user(workspace, args.get("user") or BOT_USER_ID), workspace.users[BOT_USER_ID]
    types = str(args.get("types") or "public_channel").replace(" ", "").split(",")
    kinds = {CHANNEL_TYPES.get(name, name) for name in types}
    for kind in sorted(kinds):
        require_scope(workspace, f"{kind}:read")
    channels = {
        channel.id: _described(channel)
        for channel in workspace.channels.values()
        if f"{channel.kind}s" in kinds
        and user.id in channel.members
        and channel.admits(bot)
        and not (channel.archived and is_set(args, "exclude_archived"))
    }
    return _page("channels", channels, args)


def users_info(workspace: Workspace, args: Json) -> Json:
    user = _user(workspace, args.get("user"))
    described = {
        "id": user.id,
        "team_id": user.team_id,
        "name": user.name,
        "real_name": user.name,
        "profile": {"display_name": user.name, "real_name": user.name},
        "tz": "UTC",
        "tz_offset": 0,
        "deleted": False,
        "is_bot": user.role == "bot",
        "is_restricted": user.role == "guest",
        "is_ultra_restricted": False,
    }
    return {"user": described}


def is_set(args: Json, flag: str) -> bool:
    return args.get(flag) in (True, "1", "true")


def _user(workspace: Workspace, user_id: object) -> User:
    if str(user_id) not in workspace.users:
        raise Refusal("user_not_found")
    return workspace.users[str(user_id)]


def _described(channel: Channel) -> Json:
    return {
        "id": channel.id,
        "name": channel.name,
        "is_channel": True,
        "is_im": False,
        "is_mpim": False,
        "is_private": channel.private,
        "is_archived": channel.archived,
        "is_shared": channel.shared,
        "is_ext_shared": channel.shared,
    }


def _between(messages: list[Json], args: Json) -> list[Json]:
    oldest, latest = _bound(args, "oldest", "0"), _bound(args, "latest", "Infinity")
    edges = (oldest, latest) if is_set(args, "inclusive") else ()
    return [m for m in messages if oldest < (ts := Decimal(m["ts"])) < latest or ts in edges]


def _bound(args: Json, name: str, default: str) -> Decimal:
    if args.get(name) and not str(args[name]).replace(".", "", 1).isdecimal():
        raise Refusal(f"invalid_ts_{name}")
    return Decimal(str(args.get(name) or default))


def _messages(messages: list[Json], args: Json) -> Json:
    page = _page("messages", {message["ts"]: message for message in messages}, args)
    page["messages"] = [on_wire(message) for message in page["messages"]]
    if not is_set(args, "include_all_metadata"):
        for message in page["messages"]:
            message.get("metadata", {}).pop("event_payload", None)
    return page | {"has_more": bool(page["response_metadata"]["next_cursor"])}


def _page(name: str, items: dict[str, T], args: Json) -> Json:
    """A cursor names the next item, so that posts between two pages don't shift them."""
    cursors = [base64.b64encode(f"next:{key}".encode()).decode() for key in items]
    cursor, limit = args.get("cursor"), str(args.get("limit") or 0)
    if cursor and cursor not in cursors:
        raise Refusal("invalid_cursor")
    if not limit.isdecimal():
        raise Refusal("invalid_limit")
    start = cursors.index(cursor) if cursor else 0
    end = start + min(int(limit) or DEFAULT_PAGE, LARGEST_PAGE)
    following = cursors[end] if end < len(cursors) else ""
    return {name: list(items.values())[start:end], "response_metadata": {"next_cursor": following}}
