"""A message as the reader sees it: clean lines, their labels, and the few that lead."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from bot.reading import words
from bot.reading.environments import SPELLINGS
from bot.reading.labels import KNOWN_KEYS, PAIR, SUMMARY_KEYS, key_of, labels_in
from bot.reading.layout import Json, Part, Role, child, children, parts_of, string
from bot.reading.markup import EMOJI, LINK, URL, plain
from bot.reading.severity import SEVERITY_WORDS
from bot.reading.tone import Tone, colour_tone, emoji_tone
from bot.text import words_of

# A message says what it is long before these limits.
MAX_CHARACTERS = 20_000
MAX_LINES = 400
MAX_LINE = 1_000
MAX_LEAD = 4

MENTION = re.compile(r"(?<![\w.])@[\w^-]+")
BULLET = re.compile(r"^(?:[\s>•◦▪*~-]|#+ )+")
STRUCK_OUT = re.compile(r"\*?~[^~]+~\*?")
HEADING = re.compile(r"\*[^*]{1,40}\*:?|[^:]{1,40}:")
SEPARATOR = re.compile(r"[\[\]()【】|：]|:(?=\s|$)|\s[-–—·•/]+\s|\*\*+|[.!](?=\s|$)")
FRAME_WORDS = words.STATE_WORDS.union(
    words.ALARMS, words.FRAME, words.MONITORS, SEVERITY_WORDS, SPELLINGS
)
SHOUTED = re.compile(r"(?<![\w/=-])(?<!\d\d\d )[A-ZÀ-ÞА-Я]{2,}(?![\w/=-])")
FORMERLY = re.compile(r"\b(?:was|previously|previous \w+):? (?:up|down|ok|critical|warning)\b")
PLAIN_NAME = re.compile(r"(?i)\w+ (?:is )?(?:down|errors?|fail\w+|un\w+able|offline|degraded)")
DETAIL_KEYS = KNOWN_KEYS.difference(SUMMARY_KEYS)
COUNT = re.compile(r"(?:p|sev|x)?\d+[a-z]{0,2}")


@dataclass(frozen=True)
class Line:
    text: str
    role: Role
    tone: Tone | None = None
    link: str = ""

    @cached_property
    def key(self) -> str | None:
        pair = PAIR.fullmatch(self.text)
        return key_of(pair[1]) if pair else None


@dataclass(frozen=True)
class Post:
    lines: list[Line]
    sender: str = ""
    colour: Tone | None = None

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        labels: dict[str, list[str]] = {}
        for line in self.lines:
            for key, value in labels_in(line.text):
                if key in KNOWN_KEYS and value:
                    labels.setdefault(key, []).append(value)
        return labels

    def values(self, keys: Iterable[str]) -> Iterator[str]:
        for key in keys:
            yield from self.labels.get(key, ())

    @cached_property
    def prose(self) -> list[Line]:
        """The titles and sentences of the first section: what is left without the labels."""
        prose: list[Line] = []
        in_labels = False
        for line in self.lines:
            if line.role is Role.TITLE:
                if in_labels:
                    break
                prose.append(line)
            elif line.role is Role.BODY:
                continues_labels = in_labels and line.key is not None
                in_labels = line.key in DETAIL_KEYS or continues_labels
                if not in_labels or line.key in SUMMARY_KEYS:
                    prose.append(line)
        return prose

    @cached_property
    def headline(self) -> Line | None:
        """The line that names the subject: the title, or else the first line that is no frame."""
        title = [line for line in self.prose if line.role is Role.TITLE][:1]
        named = (line for line in title + self.prose if self.subject_span(line.text))
        return next(named, None)

    @cached_property
    def lead(self) -> list[Line]:
        """The lines in which a sender says what happened: down to the headline, and the preview."""
        end = self.prose.index(self.headline) + 1 if self.headline else MAX_LEAD
        opening = self.prose[:end][:MAX_LEAD] or self.lines[:1]
        return opening + [line for line in self.lines if line.role is Role.PREVIEW][:1]

    @cached_property
    def standfirst(self) -> str:
        """The sentence under the headline, normalised."""
        below = self.prose[self.prose.index(self.headline) + 1 :] if self.headline else []
        return words.normalise(below[0].text) if below else ""

    @cached_property
    def lead_text(self) -> str:
        return words.normalise("\n".join(line.text for line in self.lead))

    @cached_property
    def marker_words(self) -> list[str]:
        """Words that the sender set apart in the lead, by punctuation or by capitals."""
        shouted = " ".join(word for line in self.lead for word in SHOUTED.findall(line.text))
        marked = words.normalise(" | ".join([*self.markers, shouted]))
        # What a negation or "was" takes back is no marker.
        current = set(words_of(FORMERLY.sub("", self.lead_text)))
        return [word for word in words_of(marked) if word in current]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def markers(self) -> list[str]:
        """Pieces of the lead that name no subject, such as `[FIRING:1]` or `Resolved in 4m`."""
        pieces = (piece for line in self.lead for piece in SEPARATOR.split(line.text))
        return [piece.strip() for piece in pieces if piece.strip() and self.is_frame(piece)]

    @cached_property
    def tone(self) -> Tone | None:
        tones = [line.tone for line in [*self.lines[:1], *self.lead] if line.tone]
        # A siren is often part of the template, while green is only ever chosen.
        if self.colour is Tone.GOOD or not tones:
            return self.colour
        return tones[0]

    def subject_span(self, text: str) -> tuple[int, int] | None:
        """Where the text names its subject, between the markers at both ends."""
        edges = [edge for separator in SEPARATOR.finditer(text) for edge in separator.span()]
        cuts = [0, *edges, len(text)]
        pieces = {
            span: text[slice(*span)].strip() for span in zip(cuts[::2], cuts[1::2], strict=True)
        }
        spans = [span for span, piece in pieces.items() if not self.is_frame(piece)]
        if spans:
            return spans[0][0], spans[-1][1]
        # After a marker, even frame words can be a name: "[FIRING:1] Service down".
        later = [span for span, piece in pieces.items() if piece][1:]
        return next((span for span in later if PLAIN_NAME.fullmatch(pieces[span])), None)

    def is_frame(self, text: str) -> bool:
        return all(
            word in FRAME_WORDS or word in self._sender_words or COUNT.fullmatch(word)
            for word in words_of(words.normalise(text))
        )

    @cached_property
    def _sender_words(self) -> list[str]:
        return words_of(self.sender)


def post_of(message: Json) -> Post:
    sender = string(message, "username") or string(child(message, "bot_profile"), "name")
    colours = [string(attachment, "color") for attachment in children(message, "attachments")]
    return Post(
        lines=lines_of(parts_of(message)),
        sender=sender[:MAX_LINE],
        colour=colour_tone(next(filter(None, colours), "")),
    )


def lines_of(parts: Iterable[Part]) -> list[Line]:
    lines = []
    room = MAX_CHARACTERS
    for line in islice((line for part in parts for line in _part_lines(part)), MAX_LINES):
        room -= len(line.text)
        if room < 0:
            break
        if line.text or line.tone:
            lines.append(line)
    return lines


def _part_lines(part: Part) -> Iterator[Line]:
    for index, piece in enumerate(part.mrkdwn.split("```")):
        rows = [row.strip()[:MAX_LINE] for row in piece.split("\n") if row.strip()]
        if index % 2:
            yield from (Line(plain(f"```{row}```").strip("`"), Role.CODE) for row in rows)
        else:
            yield from (_line(row, part) for row in _with_headings_joined(rows))


def _with_headings_joined(rows: list[str]) -> list[str]:
    """`*Service*` on one row and `cart` on the next are one label."""
    joined: list[str] = []
    for row in rows:
        if joined and _is_heading(joined[-1]) and not PAIR.fullmatch(BULLET.sub("", row)):
            joined[-1] = f"{joined[-1].strip('*:')}: {row.lstrip('•- ')}"
        else:
            joined.append(row)
    return joined


def _is_heading(row: str) -> bool:
    return bool(HEADING.fullmatch(row)) and key_of(row) in KNOWN_KEYS


def _line(mrkdwn: str, part: Part) -> Line:
    link = LINK.search(mrkdwn)
    text = plain(mrkdwn).replace("`", "")
    emoji = EMOJI.findall(text)
    text = BULLET.sub("", MENTION.sub("", EMOJI.sub("", text))).rstrip(" *~")
    url = link[1] if link and URL.match(link[1]) else ""
    tone = Tone.GOOD if STRUCK_OUT.fullmatch(mrkdwn) else emoji_tone(emoji)
    return Line(text, part.role, tone, part.link or url)
