"""The JSON inside a changedetection.io backup, data folder or url-watches.json."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from sitewatch.importers.loose import as_mapping
from sitewatch.importers.source import Source

MAX_JSON_BYTES = 500_000_000
_NAMES = ("changedetection.json", "url-watches.json", "watch.json", "tag.json")


class Backup(NamedTuple):
    settings: dict[str, Any]
    watches: list[dict[str, Any]]
    tags: dict[str, dict[str, Any]]  # by UUID


def read_backup(source: Source) -> Backup:
    files: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in _NAMES}
    room = MAX_JSON_BYTES
    try:
        for path, file in _json_files(source):
            raw = file.read(room + 1)
            if (room := room - len(raw)) < 0:
                raise source.mistake(f"It holds over {MAX_JSON_BYTES // 10**6} MB of JSON.")
            files[path.name][path.parent.name] = _parsed(source, path, raw)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise source.mistake("The zip is damaged or locked. Download a new backup.") from None
    if not any(files.values()):
        raise source.mistake(
            "It is not a changedetection.io backup. If it is a workbook, save it as CSV."
        )
    # A backup of an upgraded install also holds the old file, which is out of date.
    main = next(iter((files["changedetection.json"] or files["url-watches.json"]).values()), {})
    settings = as_mapping(main.get("settings"))
    tags = as_mapping(as_mapping(settings.get("application")).get("tags")) | files["tag.json"]
    watches = as_mapping(main.get("watching")) | files["watch.json"]
    return Backup(
        settings,
        [as_mapping(watch) for watch in watches.values()],
        {uuid: as_mapping(tag) for uuid, tag in tags.items()},
    )


def _json_files(source: Source) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    path = source.path.parent if source.path.name == "changedetection.json" else source.path
    if path.is_dir():
        for found in sorted([*path.glob("*.json"), *path.glob("*/*.json")]):
            if found.name in _NAMES:
                with found.open("rb") as file:
                    yield PurePosixPath(found.as_posix()), file
    elif is_zip(source):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if PurePosixPath(name).name in _NAMES:
                    with archive.open(name) as member:
                        yield PurePosixPath(name), member
    else:
        with path.open("rb") as file:
            yield PurePosixPath("url-watches.json"), file


def is_zip(source: Source) -> bool:
    with source.path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _parsed(source: Source, path: PurePosixPath, raw: bytes) -> dict[str, Any]:
    try:
        return as_mapping(json.loads(raw))
    except (ValueError, RecursionError):
        raise source.mistake(f"{path} is not valid JSON. Make a new backup.") from None
