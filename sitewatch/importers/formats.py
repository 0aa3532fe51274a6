"""The formats that can be imported. A new one is a module like these, and a line in FORMATS."""

from pathlib import Path
from typing import Protocol

from sitewatch.importers import changedetection, opml, spreadsheet, url_list, urlwatch
from sitewatch.importers.input_file import InputFile
from sitewatch.importers.job import JobList

MAX_JOBS = 100_000


class Format(Protocol):
    TITLE: str

    def recognises(self, source: InputFile) -> bool: ...
    def read(self, source: InputFile) -> JobList: ...


# The most distinctive first.
FORMATS: tuple[Format, ...] = (changedetection, opml, urlwatch, spreadsheet, url_list)


def read_file(path: Path, encoding: str | None = None) -> tuple[str, JobList]:
    """The title of the file's format, and its jobs."""
    source = InputFile(path, encoding)
    try:
        found = next((one for one in FORMATS if one.recognises(source)), None)
        listed = found.read(source) if found else JobList([])
    except OSError as error:
        raise source.mistake(f"{error.strerror}. Check the path and its permissions.") from None
    if not found or not listed.jobs:
        titles = "; ".join(one.TITLE for one in FORMATS)
        raise source.mistake(f"No address was found in it. Give one of these: {titles}.")
    if len(listed.jobs) > MAX_JOBS:
        raise source.mistake(f"It has over {MAX_JOBS:,} entries. Import it in parts.")
    return found.TITLE, listed
