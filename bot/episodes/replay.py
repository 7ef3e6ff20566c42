"""A channel's messages, grouped into episodes by the live rules. Nothing is stored."""

from collections.abc import Iterable

from bot.episodes.joining import LOOK_BACK, hear, joins, opened, over_at
from bot.episodes.post import Post
from bot.reading import NO_SERVICES, Json, Services, best_match, inherit, read_message
from memory.records.channel import Channel
from memory.records.episode import Episode
from memory.records.reading import Kind, Reading

MOST_PROBLEMS = 1_000  # the newest are kept in mind, so that the cost stays linear


class Replay:
    """Give it messages in the order in which they came."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._latest: dict[str, Episode] = {}  # of each problem, the newest last
        self._messages: dict[str, Episode | Reading] = {}  # the reading of one that is in none

    def take(self, post: Post, reading: Reading) -> tuple[Reading, Episode | None]:
        """The reading as its parent completes it, and the episode that it opens or joins."""
        parent = self._messages.get(post.root) if post.thread or post.edited else None
        held = parent if isinstance(parent, Episode) else None
        if parent:
            reading = inherit(reading, parent if isinstance(parent, Reading) else parent.reading)
        episode = self._place(post, reading, held) if reading.kind is Kind.ALERT else None
        self._messages[post.ts] = episode or self._messages.get(post.ts, reading)
        return reading, episode

    def _place(self, post: Post, reading: Reading, held: Episode | None) -> Episode | None:
        latest = held or self._latest_of_problem(post, reading)
        is_new = not (post.edited and post.ts in self._messages)
        if latest and joins(latest, post, reading, is_new):
            hear(latest, post, reading, is_new)
            return latest
        if episode := opened(self._channel, post, reading, latest):
            self._latest.pop(episode.problem, None)
            self._latest[episode.problem] = episode
            if len(self._latest) > MOST_PROBLEMS:
                del self._latest[next(iter(self._latest))]
        return episode

    def _latest_of_problem(self, post: Post, reading: Reading) -> Episode | None:
        recent = [each for each in self._latest.values() if post.at - each.seen_at < LOOK_BACK]
        live = [each for each in recent if each.count and post.at < over_at(each)]
        of_rule = [each for each in recent if each.reading.rule == reading.rule]
        for episodes in (live, of_rule):
            if (index := best_match(reading, [each.reading for each in episodes])) is not None:
                return episodes[index]
        return None


def read_history(
    events: Iterable[Json], services: Services = NO_SERVICES
) -> list[tuple[Reading, str | None]]:
    """Reads one channel's events, oldest first. Alerts about one problem share a group."""
    replay = Replay(Channel(id=""))
    taken = [replay.take(Post.of(event), read_message(event, services)) for event in events]
    problems = dict.fromkeys(episode.problem for _, episode in taken if episode)
    groups = {problem: f"problem-{number}" for number, problem in enumerate(problems, 1)}
    return [(reading, groups[episode.problem] if episode else None) for reading, episode in taken]
