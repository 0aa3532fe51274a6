"""A file name for any page, safe and distinct on Linux, macOS and Windows.

A part of a URL that every file system keeps as it is stays as it is. Any other becomes a readable
likeness, a `+` and a digest. No plain part has a `+`, so the two kinds never meet.
"""

import re
import unicodedata
from hashlib import blake2b
from typing import Literal
from urllib.parse import unquote

MAX_NAME_BYTES = 160  # leaves room, under Windows' 260 characters, for the folders above

Suffix = Literal[".md", ".txt"]

_PLAIN = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,99}(?<!\.)")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_PORT = re.compile(r"(.+):([0-9]{1,5})")
_LIKENESS_BYTES = 48


def file_name(key: str, suffix: Suffix = ".md") -> str:
    """A relative path with `/` between its parts, for the `key` of a page or an `Address`."""
    address, mark, query = key.partition("?")
    host, *parts = address.split("/")
    last = (parts.pop() if parts else "") + mark + query
    folders = [_host(host), *map(folder_name, parts)]
    name = "/".join([*folders, _stem(last) + suffix])
    if len(name.encode()) <= MAX_NAME_BYTES:
        return name
    leaf = f"{_likeness(last or address.rstrip('/').rpartition('/')[2])}++{_digest(key)}{suffix}"
    while len((name := "/".join([*folders, leaf])).encode()) > MAX_NAME_BYTES:
        folders.pop()
    return name


def folder_name(text: str) -> str:
    """One folder, for a site's name or a part of a path. It never has the name of a file."""
    return text if _is_plain(text) and not text.endswith((".md", ".txt")) else _marked(text)


def _host(host: str) -> str:
    with_port = _PORT.fullmatch(host)
    if with_port and _is_plain(with_port[1]):
        return f"{with_port[1]}+{with_port[2]}"
    return host if _is_plain(host) else _marked(host)


def _stem(text: str) -> str:
    if not text:
        return "index"
    return text if _is_plain(text) and text != "index" else _marked(text)


def _is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text)) and not _DEVICE.match(text)


def _marked(text: str) -> str:
    return f"{_likeness(text)}+{_digest(text)}"


def _likeness(text: str) -> str:
    lower = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", unquote(text)).lower())
    letters = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in lower)
    words = "-".join(letters.split()).encode()
    return words[:_LIKENESS_BYTES].decode(errors="ignore").rstrip("-") or "_"


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=6).hexdigest()
