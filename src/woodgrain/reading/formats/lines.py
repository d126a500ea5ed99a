"""Bytes as lines of text."""

import codecs
import io
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from woodgrain._base.errors import InputError
from woodgrain._base.limits import LONGEST_LINE
from woodgrain.reading.formats.streams import Bytes

# A table holds too few words to tell one national code page from another, so only the commonest
# is on offer, and a note says when it was taken.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Cells may hold terminal codes, which the detector would take for the mark of a binary file.
_CONTROLS_AS_SPACES = bytes.maketrans(b"\x07\x08\x1b", b"   ")
_AHEAD = 4096  # characters


def detect_encoding(head: bytes) -> str:
    if head.isascii() and b"\0" not in head:
        return "utf-8"
    import chardet  # only now, since it is slow to start

    head = head.translate(_CONTROLS_AS_SPACES)
    found = chardet.detect(head, include_encodings=_ENCODINGS, max_bytes=len(head))["encoding"]
    if found is None:
        raise InputError(
            "This is not text, nor a Parquet, Feather, .xlsx or compressed file. If it is text, "
            "name its --encoding."
        )
    return "utf-8" if found == "ascii" else codecs.lookup(found).name


class Block(NamedTuple):
    data: bytes  # in UTF-8
    before: int  # the number of the line above
    lines: int


class Lines:
    """A text, read by the line or by the block. Lines end in a line feed, whatever the file had."""

    def __init__(self, source: Bytes, encoding: str) -> None:
        try:
            self._text = io.TextIOWrapper(io.BufferedReader(source), encoding)
        except LookupError as error:
            raise InputError(f"Unknown --encoding {encoding!r}. Try utf-8 or cp1252.") from error
        self._source, self._ahead = source, deque[str]()
        self._ahead.extend(split_lines(self._read(0).removeprefix("\ufeff")))
        self.number = 0  # of the last line that was given

    def __iter__(self) -> Iterator[str]:
        while self._ahead or self._read_ahead():
            self.number += 1
            yield self._ahead.popleft()

    def blocks(self, size: int) -> Iterator[Block]:
        """The rest, in whole lines of about `size` characters. Single lines may be read between."""
        while text := "".join(self._ahead) + self._read(size):
            self._ahead.clear()
            data = text.encode(errors="replace")
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            self.number += count
            yield Block(data, self.number - count, count)

    def unread(self, lines: list[str]) -> None:
        self._ahead.extendleft(reversed(lines))
        self.number -= len(lines)

    def peek(self, count: int) -> list[str]:
        self.unread(lines := list(islice(self, count)))
        return lines

    def fewest_rows(self, rows: int, text: str) -> int:
        """A guess at the file's rows from some in `text`, low in case others are longer."""
        size = len(text.encode(self._text.encoding, "replace")) + text.count("\n")
        return int(0.8 * rows * self._source.size / max(size, 1))

    def _read_ahead(self) -> bool:
        self._ahead.extend(split_lines(self._read(_AHEAD)))
        return bool(self._ahead)

    def _read(self, size: int) -> str:
        try:
            start, end = self._text.read(size), self._text.readline(LONGEST_LINE)
        except UnicodeError as error:
            raise InputError(
                f"The text is not all {self._text.encoding}. Name its --encoding, such as cp1252, "
                "latin-1 or shift-jis."
            ) from error
        if len(end) + len(start) - start.rfind("\n") > LONGEST_LINE:
            raise InputError(f"A line is longer than the limit of {LONGEST_LINE:,} characters.")
        text = start + end
        if text and not text.endswith("\n"):
            text += "\n"
        return (
            text.replace("\0", "") if "\0" in text else text
        )  # the padding of fixed-width exports


def split_lines(block: str) -> list[str]:
    return [line + "\n" for line in block.split("\n")[:-1]]
