"""What is inside a changedetection.io backup, data folder or url-watches.json."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from sitewatch.importers.loose import as_mapping
from sitewatch.importers.source import Source

MAX_JSON_BYTES = 500_000_000
_NAMES = ("changedetection.json", "url-watches.json", "watch.json", "tag.json")
_HEADER_FILE = re.compile(r"headers(-\w+)?\.txt")


class Backup(NamedTuple):
    settings: dict[str, Any]
    watches: dict[str, dict[str, Any]]  # by UUID
    tags: dict[str, dict[str, Any]]  # by UUID
    header_files: dict[str, dict[str, str]]  # by name, with UUID/ before that of a watch's


def read_backup(source: Source) -> Backup:
    files: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in _NAMES}
    headers: dict[PurePosixPath, dict[str, str]] = {}
    room = MAX_JSON_BYTES
    try:
        for path, file in _wanted_files(source):
            raw = file.read(room + 1)
            if (room := room - len(raw)) < 0:
                raise source.mistake(f"It holds over {MAX_JSON_BYTES // 10**6} MB of JSON.")
            if path.name in files:
                files[path.name][path.parent.name] = _parsed(source, path, raw)
            else:
                headers[path] = _header_lines(source.decode(raw, str(path)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise source.mistake("The zip is damaged or locked. Download a new backup.") from None
    if not any(files.values()):
        raise source.mistake(
            "It is not a changedetection.io backup. If it is a workbook, save it as CSV."
        )
    # A backup of an upgraded install also holds the old file, which is out of date.
    main = next(iter((files["changedetection.json"] or files["url-watches.json"]).values()), {})
    roots = {*files["changedetection.json"], *files["url-watches.json"]}
    settings = as_mapping(main.get("settings"))
    tags = as_mapping(as_mapping(settings.get("application")).get("tags")) | files["tag.json"]
    watches = as_mapping(main.get("watching")) | files["watch.json"]
    return Backup(
        settings,
        {uuid: as_mapping(watch) for uuid, watch in watches.items()},
        {uuid: as_mapping(tag) for uuid, tag in tags.items()},
        {
            f"{path.parent.name}/{path.name}" if path.parent.name in watches else path.name: lines
            for path, lines in headers.items()
            if path.parent.name in watches or path.parent.name in roots
        },
    )


def _wanted_files(source: Source) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    path = source.path.parent if source.path.name == "changedetection.json" else source.path
    if path.is_dir():
        for found in sorted([*path.glob("*.*"), *path.glob("*/*.*")]):
            if _is_wanted(found.name):
                with found.open("rb") as file:
                    yield PurePosixPath(found.as_posix()), file
    elif is_zip(source):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if _is_wanted(PurePosixPath(name).name):
                    with archive.open(name) as member:
                        yield PurePosixPath(name), member
    else:
        with path.open("rb") as file:
            yield PurePosixPath("url-watches.json"), file


def _is_wanted(name: str) -> bool:
    return name in _NAMES or bool(_HEADER_FILE.fullmatch(name))


def _header_lines(text: str) -> dict[str, str]:
    lines = (line.strip().partition(":") for line in text.split("\n"))
    return {
        name.strip(): value.strip()
        for name, colon, value in lines
        if colon and not name.startswith("#")
    }


def is_zip(source: Source) -> bool:
    with source.path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _parsed(source: Source, path: PurePosixPath, raw: bytes) -> dict[str, Any]:
    try:
        return as_mapping(json.loads(raw))
    except (ValueError, RecursionError):
        raise source.mistake(f"{path} is not valid JSON. Make a new backup.") from None
