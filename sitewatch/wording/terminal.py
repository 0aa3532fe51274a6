"""Lines for a terminal, and the filter that keeps what a page or a server wrote from steering it.

The filter sits in the standard streams, so it also covers logs, tracebacks and Scrapy's exports.
"""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple, TextIO, cast

from sitewatch.wording.text import printable

if TYPE_CHECKING:
    from msgspec import Struct

# Right-to-left text uses these marks rightly, but they can also reorder the words around them.
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u061c\u200e\u200f"))
# The controls that JSON lets stand unescaped, and the separators at which some readers end a line.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_ENTRIES_AT_ONCE = 1000


Tone = Literal["heading", "plain", "detail", "good", "bad", "warning"]


class Line(NamedTuple):
    """A line of output, and the tone that gives its colour."""

    text: str
    tone: Tone = "plain"


def guard_standard_streams() -> None:
    """Filters standard error, and standard output if it is a terminal: a pipe gets exact text."""
    if sys.stdout and sys.stdout.isatty():
        sys.stdout = _guarded(sys.stdout)
    if sys.stderr:
        sys.stderr = _guarded(sys.stderr)


def unguarded(stream: TextIO) -> TextIO:
    """The stream behind the filter, for sitewatch's own colours around `harmless` text."""
    buffer = getattr(stream, "buffer", None)
    return buffer.target if isinstance(buffer, _Filter) else stream


def guard_device(stream: BinaryIO) -> BinaryIO:
    """The file, behind the filter if it turns out to be a terminal, such as /dev/tty."""
    return (
        cast("BinaryIO", _Filter(io.TextIOWrapper(stream, "utf-8"))) if stream.isatty() else stream
    )


def harmless(text: str, stream: TextIO) -> str:
    """The text without control characters, and without those that the stream cannot encode."""
    encoding = stream.encoding or "utf-8"
    return printable(text).translate(_DIRECTION_MARKS).encode(encoding, "replace").decode(encoding)


def escape_controls(json: bytes) -> bytes:
    """JSON with the same values, in which the filter finds nothing to replace."""
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", json.decode()).encode()


def as_json(value: object) -> bytes:
    """Indented JSON that is exact, on a terminal too."""
    import msgspec

    return escape_controls(msgspec.json.format(msgspec.json.encode(value)))


def as_json_pieces(value: "Struct") -> Iterator[bytes]:
    """What `as_json` gives and a line break, in pieces, so that a long list is never held twice."""
    opening = b"{"
    for name in value.__struct_fields__:
        field = getattr(value, name)
        yield b'%s\n  "%s": ' % (opening, name.encode())
        opening = b","
        if not (isinstance(field, list) and field):
            yield as_json(field).replace(b"\n", b"\n  ")
            continue
        for start in range(0, len(field), _ENTRIES_AT_ONCE):
            entries = as_json(field[start : start + _ENTRIES_AT_ONCE])[1:].removesuffix(b"\n]")
            yield (b"," if start else b"[") + entries.replace(b"\n", b"\n  ")
        yield b"\n  ]"
    yield b"\n}\n"


def _guarded(stream: TextIO) -> TextIO:
    sink = cast("BinaryIO", _Filter(unguarded(stream)))
    return io.TextIOWrapper(sink, "utf-8", "backslashreplace", newline="\n", write_through=True)


class _Filter(io.BufferedIOBase):
    """Takes UTF-8, and writes it to `target` as harmless text. Closing it leaves `target` open."""

    def __init__(self, target: TextIO) -> None:
        self.target = target
        # Incremental, since a character can be split between two writes.
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def write(self, data: Any) -> int:
        self.target.write(harmless(self._decoder.decode(data), self.target))
        self.target.flush()
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self.target.isatty()

    def fileno(self) -> int:
        return self.target.fileno()
