"""The text of sitewatch.toml, cut at its table headers.

An edit rewrites one block and leaves every other byte alone. Given the whole file, tomlkit would
regroup interleaved tables and take the comment above a table for part of the one before.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import tomlkit
from tomlkit.items import Array, Table

from sitewatch.config.units import format_duration
from sitewatch.whole_files import newline_of, with_last_line_ended

_LONGEST_LIST = 80  # characters on one line, which leaves room for the key
_HEADER = re.compile(r"^[ \t]*\[\[?([^\[\]\n]+)\]", re.MULTILINE)


class Block:
    """A table's header and keys, then the comments and blank lines up to the next header."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        lines = re.findall(r".*\n|.+", text)
        end = len(lines)
        while end and lines[end - 1].strip()[:1] in ("", "#"):
            end -= 1
        while end < len(lines) and not _is_whole("".join(lines[:end])):
            end += 1  # that was a line of a multi-line string
        self.body, self.after = "".join(lines[:end]), "".join(lines[end:])


class Layout:
    def __init__(self, text: str) -> None:
        self._newline = newline_of(text)
        self.blocks = list(_blocks(with_last_line_ended(text)))

    def __str__(self) -> str:
        return "".join(block.body + block.after for block in self.blocks)

    def entries(self, name: str) -> list[list[Block]]:
        """For each `[[name]]`, its block and those of the tables under it."""
        entries: list[list[Block]] = []
        for block in self.blocks:
            if block.name == name:
                entries.append([block])
            elif block.name.startswith(f"{name}.") and entries:
                entries[-1].append(block)
        return entries

    def sites(self) -> list[list[Block]]:
        return self.entries("site")

    def add(
        self,
        name: str,
        keys: Mapping[str, Any],
        below: Block | None = None,
        *,
        is_single: bool = False,
    ) -> None:
        """Add a `[[name]]` table, or a single `[name]`, as `insert` does."""
        text = (f"[{name}]\n" if is_single else f"[[{name}]]\n") + "".join(
            f"{key} = {toml_value(value).as_string()}\n" for key, value in keys.items()
        )
        self.insert(Block(name, text.replace("\n", self._newline)), below)

    def insert(self, new: Block, below: Block | None = None) -> Block:
        """Put a table right below a block's keys, or else at the end. Returns it."""
        if below:
            new.after, below.after = below.after, self._newline
            self.blocks.insert(self.blocks.index(below) + 1, new)
            return new
        last = self.blocks[-1]
        if (before := last.body + last.after) and not before.endswith(self._newline * 2):
            last.after += self._newline
        self.blocks.append(new)
        return new

    def remove(self, block: Block) -> None:
        """Drop a table. The comments around it stay."""
        index = self.blocks.index(block)
        previous = self.blocks[index - 1]
        if not previous.after.strip() and (previous.body or block.after.strip()):
            previous.after = ""
        previous.after += block.after
        del self.blocks[index]

    @contextmanager
    def editing(self, block: Block) -> Iterator[Table]:
        header, _, keys = block.body.partition("\n")
        table: Any = tomlkit.parse(keys)
        yield table
        block.body = header + "\n" + re.sub(r"\r?\n", self._newline, table.as_string())


def toml_value(value: Any) -> tomlkit.items.Item:
    """A value on one line, or a long list with an item on each."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: toml_value(item) for key, item in value.items()})
        return table
    if isinstance(value, list | tuple):
        array: Array = tomlkit.array()
        array.extend(map(toml_value, value))
        return array.multiline(len(array.as_string()) > _LONGEST_LIST)
    if isinstance(value, str):
        readable = re.search(r'[\\"]', value) and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=bool(readable))
    return tomlkit.item(format_duration(value) if isinstance(value, timedelta) else value)


def _blocks(text: str) -> Iterator[Block]:
    """The first block, which has no name, is what stands above every header."""
    name, start = "", 0
    for header in _HEADER.finditer(text):
        # A line inside a multi-line string or list can look like a header.
        if _is_whole(text[start : header.start()]):
            yield Block(name, text[start : header.start()])
            name, start = re.sub(r"[\s\"']", "", header[1]).lower(), header.start()
    yield Block(name, text[start:])


def _is_whole(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
