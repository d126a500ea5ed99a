"""The bytes of a table: from a file or a pipe, and out of a compressed file."""

import io
import os
import shutil
import sys
import tempfile
import zipfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import PurePosixPath
from typing import IO, Any, cast

from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.limits import check_unpacking
from woodgrain._base.words import listed

HEAD_BYTES = 1 << 20

_COMPRESSORS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\x00": "lzma"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
_ZIP = b"PK\x03\x04"
_DOCUMENTATION = {".names", ".md", ".pdf", ".html", ".info", "readme", "index", "license"}


class Bytes(io.RawIOBase):
    """A stream whose first bytes can be looked at before it is read, even if it is a pipe."""

    def __init__(self, stream: IO[bytes], cleanup: ExitStack, size: int) -> None:
        self.size = size  # 0 if it is not known
        self.head = stream.read(HEAD_BYTES)
        self._unread = io.BytesIO(self.head)
        self._stream = stream
        self._cleanup = cleanup

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._unread.readinto(buffer) or cast(io.BufferedIOBase, self._stream).readinto(
            buffer
        )

    def as_file(self) -> IO[bytes]:
        """All the bytes, for a format that jumps about in them."""
        if not self._stream.seekable():
            copy = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self, copy)
            self._stream = copy
        self._stream.seek(0)
        self._unread = io.BytesIO()
        return self._stream

    def is_workbook(self) -> bool:
        if not self.head.startswith(_ZIP):
            return False
        names = zipfile.ZipFile(self.as_file()).namelist()
        self.as_file()
        return "[Content_Types].xml" in names


def open_bytes(path: str, member: str | int | None, cleanup: ExitStack) -> tuple[Bytes, list[str]]:
    """The unpacked content of `path`, and notes on it. "-" is standard input."""
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("Nothing is piped in. Give the name of a file in place of the dash.")
    file = sys.stdin.buffer if path == "-" else cleanup.enter_context(open(path, "rb"))  # noqa: SIM115
    source, notes = Bytes(file, cleanup, 0 if path == "-" else os.path.getsize(path)), []
    if source.head.startswith(_ZIP):
        archive = zipfile.ZipFile(source.as_file())
        entries = archive.infolist()
        check_unpacking(sum(e.compress_size for e in entries), sum(e.file_size for e in entries))
        if not source.is_workbook():
            name = _member(archive, member)
            notes = [f"Read {name!r} from the zip file."] if len(entries) > 1 else []
            size = archive.getinfo(name).file_size
            source = Bytes(cleanup.enter_context(archive.open(name)), cleanup, size)
    for magic, module in _COMPRESSORS.items():
        if source.head.startswith(magic):
            return _unpacked(source.as_file(), module, cleanup), notes
    return source, notes


def _unpacked(packed: IO[bytes], module: str, cleanup: ExitStack) -> Bytes:
    """These formats do not state their size, so a trial run finds their compression ratio.

    It goes to the end, since a file may start modestly. That is quick beside reading the cells.
    """
    stream, size = import_module(module).open(packed), 0
    while block := stream.read(HEAD_BYTES):
        size += len(block)
        check_unpacking(packed.tell(), size)
    stream.seek(0)
    return Bytes(stream, cleanup, size)


def _member(archive: zipfile.ZipFile, wanted: str | int | None) -> str:
    files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    tables = [name for name in files if _may_be_a_table(PurePosixPath(name.lower()))]
    if wanted is not None and (len(tables) != 1 or wanted in files):
        check_choice("file in the zip (--sheet)", wanted, files)
        return str(wanted)
    if len(tables) != 1:
        raise InputError(f"This zip file holds {listed(files, 10)}. Choose one with --sheet.")
    return tables[0]


def _may_be_a_table(path: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__macosx")) for part in path.parts)
    return not hidden and not {path.suffix, path.stem} & _DOCUMENTATION
