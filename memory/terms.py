"""Text as the two searches see it: terms for keywords, in any script, and prose for embeddings."""

import re
import unicodedata
from functools import lru_cache

import regex
import Stemmer

LONGEST_WORD = 30  # anything longer is an encoded blob
FOREIGN_STEM = 6  # letters; in a language with no stemmer here, the rest is mostly inflection
LONGEST_CACHED = 60

_GRAMMAR = """a about after again all also am an and any are as at be because been before being both
    but by can could did didn do does doesn doing don each for from had has have having he her here
    him his how i if in into is isn it its just me more most my no nor not now of on once only or
    other our own same she should since so some such than that the their them then there these they
    this those through to too until us very was we were what when where which while who why will
    with won would yet you your"""
# What senders put on any alert, whatever went wrong.
_ENVELOPE = """firing triggered alert alerts alarm problem critical warning warn info sev severity
    prod production ns service"""
STOP_WORDS = frozenset([*_GRAMMAR.split(), *_ENVELOPE.split()])

# Scripts that put no space between words. Pairs of characters stand in for words there.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(
    rf"([{_UNSPACED}]+)"
    r"|(\p{Lu}+(?!\p{Ll})|\p{Lu}?"  # KubePodOOMKilled is four words
    rf"[[\p{{Ll}}\p{{Lo}}\p{{Lm}}\p{{M}}]--[{_UNSPACED}]]+|\d+(?:[.,:/]\d+)*)",
    regex.V1,
)
_LINK = re.compile(r"https?://([^\s/]*)\S*")
_ENVELOPE_WORD = re.compile(rf"\b(?:{'|'.join(_ENVELOPE.split())})\b(?::\d+)?", re.IGNORECASE)
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_=.:/\"-](?=\S)|[][*#|`]")


def terms(text: str) -> list[str]:
    return [
        term
        for chunk in _hosts_for_links(text).split()
        for term in (_cached_terms if len(chunk) <= LONGEST_CACHED else _terms)(chunk)
    ]


def prose(text: str) -> str:
    """Names split into words, which is how an embedding model knows them."""
    return " ".join(_JOINT.sub(" ", _ENVELOPE_WORD.sub("", _hosts_for_links(text))).split())


@lru_cache(maxsize=50_000)
def english_stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # threads can't share a stemmer


def _hosts_for_links(text: str) -> str:
    return _LINK.sub(lambda link: link[1], text)


def _terms(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", chunk)):
        if unspaced:
            found += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
        elif term := _term(word.casefold()):
            found.append(term)
    return tuple(found)


_cached_terms = lru_cache(maxsize=40_000)(_terms)


def _term(word: str) -> str | None:
    if word[0].isdigit():
        is_code = len(word) == 3 and word.isdigit()  # a status or exit code; the rest are readings
        return word if is_code else None
    if word in STOP_WORDS or not 1 < len(word) <= LONGEST_WORD:
        return None
    if not word.isascii():
        return word[:FOREIGN_STEM] if len(word) > 2 else None
    return english_stem(word)
