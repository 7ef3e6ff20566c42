"""Finding the files under the paths that were given, and turning each into text."""

import email.policy
import io
import logging
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from memory.errors import Refused

MEGABYTE = 2**20
# An export of 10,000 incidents, each with its document, is about half of this.
MAX_TABLE_MB = 256
# Screenshots make a PDF or a docx this large, and reading skips them.
MAX_PACKED_MB = 50
# A log of a thousand incidents is about half of this.
MAX_TEXT_MB = 5
# Word's markup for a thousand pages is less than this, and pictures don't expand.
MAX_EXPANSION_MB = 25
MAX_PDF_PAGES = 500

TABLES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
PACKED = {".pdf", ".docx"}
PAGES = {".html", ".htm", ".xhtml"}
UNREAD = {
    "An archive. Unpack it and import the folder.": "zip gz tgz tar bz2 xz 7z rar zst",
    "Save it as docx, PDF or CSV to import it.": "doc odt rtf pages xls xlsx ods ppt pptx",
    "A picture or a recording.": "png jpg jpeg gif svg webp ico bmp tiff mp3 mp4 mov webm",
    "Code or settings.": "py js ts go rb sh sql css scss yml yaml toml ini lock xml tf ipynb env",
}


class Skipped(Exception):
    """Nothing is wrong with the file, and it holds nothing to import. The message says why."""


@dataclass(frozen=True)
class File:
    path: Path  # the real one, so that it is the same from any working directory
    relative: Path  # to the folder that was given
    unwanted: str | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def shown(self) -> str:
        """The path as text, which a name in another encoding is not."""
        return os.fsencode(self.path).decode(errors="replace")


def find_files(paths: Iterable[Path | str]) -> list[File]:
    """Each file once. A folder that is not entered is listed in place of its files."""
    found: dict[Path, File] = {}
    for given in paths:
        root = Path(os.path.realpath(given))
        for file in _walk(root, root) if _can_enter(root) else [File(root, Path(root.name))]:
            if file.path not in found or not file.unwanted:
                found[file.path] = file
    return list(found.values())


def _walk(root: Path, folder: Path) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        relative = path.relative_to(root)
        if path.name.startswith((".", "~$")):
            yield File(path, relative, "Hidden.")
        elif path.is_symlink():
            yield File(path, relative, "A link. Name it on the command line to follow it.")
        elif _can_enter(path):
            yield from _walk(root, path)
        else:
            yield File(path, relative)


def _can_enter(path: Path) -> bool:
    return os.access(path, os.R_OK | os.X_OK) and path.is_dir()


def read_bytes(file: File) -> bytes:
    kinds = (reason for reason, suffixes in UNREAD.items() if file.suffix[1:] in suffixes.split())
    if reason := file.unwanted or next(kinds, None):
        raise Skipped(reason)
    limit = _limit(file.suffix)
    try:
        size = file.path.stat().st_size
        if not file.path.is_file():
            raise Refused("It is not a file or a folder that can be read.")
        if not size:
            raise Skipped("It holds no text.")
        if size > limit * MEGABYTE:
            raise Refused(f"It is larger than {limit} MB. Split it.")
        return file.path.read_bytes()
    except OSError as error:
        raise Refused(f"It can't be read: {error.strerror}.") from error


def _limit(suffix: str) -> int:
    if suffix in TABLES:
        return MAX_TABLE_MB
    return MAX_PACKED_MB if suffix in PACKED else MAX_TEXT_MB


def text_of(file: File, data: bytes) -> str:
    """Formats with markup come out as Markdown."""
    try:
        text = _converted(file.suffix, data)
    except UnicodeDecodeError:
        raise Refused("It is not UTF-8 text. Save it as UTF-8 and import it again.") from None
    if not text.strip():
        raise Skipped("It holds no text.")
    if "\0" in text:
        raise Skipped("It is not text.")
    if file.suffix in PACKED and len(text) > MAX_TEXT_MB * MEGABYTE:
        raise Refused(f"It holds more than {MAX_TEXT_MB} MB of text. Split it.")
    return re.sub(r"\r\n?", "\n", text)


def _converted(suffix: str, data: bytes) -> str:
    if suffix == ".pdf":
        return _from_pdf(data)
    if suffix == ".docx":
        return _from_docx(data)
    if suffix == ".eml":
        return _from_email(data)
    text = data.decode("utf-8-sig")
    return _from_html(text) if suffix in PAGES else text


def _from_email(data: bytes) -> str:
    message = email.message_from_bytes(data, policy=email.policy.default)
    body = message.get_body(("plain", "html"))
    if body is None:
        raise Skipped("It holds no text. Save its attachments and import those.")
    text = body.get_content(errors="strict")
    headers = "".join(f"{name}: {message[name]}\n" for name in ("Subject", "Date") if message[name])
    return f"{headers}\n{_from_html(text) if body.get_content_subtype() == 'html' else text}"


def _from_html(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    title = page.title.get_text(" ", strip=True) if page.title and not page.h1 else ""
    for furniture in page.select("title, script, style, nav, footer, #footer, img, svg"):
        furniture.decompose()
    converter = MarkdownConverter(
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return (f"# {title}\n\n" if title else "") + converter.convert_soup(page).strip()


def _from_docx(data: bytes) -> str:
    import mammoth

    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    _check_expansion((part.file_size for part in parts), data)
    html = mammoth.convert_to_html(
        io.BytesIO(data), style_map="p[style-name='Title'] => h1:fresh", convert_image=lambda _: []
    )
    return _from_html(html.value)


def _from_pdf(data: bytes) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it warns of each flaw that it gets past
    pdf = PdfReader(io.BytesIO(data))
    if len(pdf.pages) > MAX_PDF_PAGES:
        raise Refused(f"It has more than {MAX_PDF_PAGES} pages. Split it.")
    streams = (page.get_contents() for page in pdf.pages)
    _check_expansion((len(stream.get_data()) for stream in streams if stream is not None), data)
    pages = [page.extract_text().replace("\0", "").splitlines() for page in pdf.pages]
    text = "\n".join(_without_margins(pages))
    if not text.strip():
        raise Skipped("It holds no text. If it is a scan, run OCR on it first.")
    title = _largest_print(pdf.pages[0])
    return f"# {title}\n\n{text}" if title else text


def _check_expansion(sizes: Iterable[int], packed: bytes) -> None:
    if any(total > len(packed) + MAX_EXPANSION_MB * MEGABYTE for total in accumulate(sizes)):
        raise Refused(f"It expands by more than {MAX_EXPANSION_MB} MB when unpacked. Split it.")


def _without_margins(pages: list[list[str]]) -> Iterator[str]:
    """Leaves out running heads and page numbers, which differ only in their digits."""
    shapes = [[re.sub(r"\d+", "0", line) for line in page] for page in pages]
    margins = Counter(shape for page in shapes for shape in {*page[:1], *page[-2:]})
    for page, page_shapes in zip(pages, shapes, strict=True):
        for line, shape in zip(page, page_shapes, strict=True):
            if margins[shape] < max(len(pages) - 1, 2):
                yield line


def _largest_print(page: Any) -> str | None:
    by_size: dict[int, str] = {}

    def note(text: str, cm: list[float], tm: list[float], _font: Any, size: float) -> None:
        if text.strip():
            points = round(abs(size * tm[3] * cm[3]))
            by_size[points] = f"{by_size.get(points, '')} {text}"

    page.extract_text(visitor_text=note)
    return " ".join(by_size[max(by_size)].split()) if len(by_size) > 1 else None
