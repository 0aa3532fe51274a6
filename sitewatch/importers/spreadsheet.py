"""CSV as spreadsheets save it: any separator, with or without a title and column headings."""

import csv
import io
import re
from collections import Counter

from sitewatch.importers import filters
from sitewatch.importers.input_file import InputFile
from sitewatch.importers.job import Job, JobList
from sitewatch.importers.url_list import is_address

TITLE = "a spreadsheet"
_SEPARATORS = "\t,;|"
_SAMPLE_CHARACTERS = 50_000
_MOST_ROWS_ABOVE = 50  # searched for headings: a title and remarks take far fewer
_HYPERLINK = re.compile(r'=HYPERLINK\("([^"]*)".*', re.IGNORECASE)

_Rows = list[tuple[int, list[str]]]  # each with its line number
_HEADINGS = {
    heading: meaning
    for meaning, headings in {
        "url": "url urls uri link links address webaddress website pageurl siteurl websiteurl",
        "name": "name title sitename pagename pagetitle label",
        "tags": "tags tag category categories group labels",
        "select": "select selector selectors css cssselector cssfilter includefilters",
        "xpath": "xpath",
        "ignore": "ignore ignoreselector subtractiveselectors",
        "ignore_text": "ignoretext",
        "quick_every": "quickevery every interval frequency cadence checkevery",
        "minutes": "intervalminutes",
        "render": "render browser usebrowser javascript",
        "enabled": "enabled active",
    }.items()
    for heading in headings.split()
}
_CADENCES = {"hourly": "1h", "daily": "1d", "weekly": "7d", "monthly": "30d"}
_YES, _NO = ("true", "yes", "y", "x", "1", "on"), ("false", "no", "n", "0", "off")


def recognises(source: InputFile) -> bool:
    return _separator(source) is not None


def read(source: InputFile) -> JobList:
    try:
        rows = _rows(source.text, _separator(source) or ",", strict=True)
    except csv.Error as error:
        raise source.mistake(f"Its CSV is damaged: {error}. Close the open quote.") from None
    start = _heading_row(rows)
    headings = rows[start][1] if start is not None else []
    rows = rows[_first_address(rows) if start is None else start + 1 :]
    url_column = _url_column(source, rows, headings)
    meanings = {
        column: meaning
        for column, meaning in enumerate(map(_heading_of, headings))
        if meaning and meaning != "url" and column != url_column
    }
    rows = [(line, cells) for line, cells in rows if cells != headings]
    filled = {column for _, cells in rows for column, cell in enumerate(cells) if cell}
    return JobList(
        [_job(line, cells, url_column, meanings) for line, cells in rows],
        tuple(_unread(column, headings) for column in sorted(filled - {url_column, *meanings})),
    )


def _job(line: int, cells: list[str], url_column: int, meanings: dict[int, str]) -> Job:
    job = Job(place=f"line {line}", url="".join(cells[url_column : url_column + 1]))
    for column, cell in enumerate(cells):
        if cell and column in meanings:
            _fill(job, meanings[column], cell)
    return job


def _unread(column: int, headings: list[str]) -> str:
    if heading := "".join(headings[column : column + 1]):
        return f"Not carried over: the column {heading!r}."
    return f"Not carried over: column {column + 1}. Give it a heading, such as name or tags."


def _separator(source: InputFile) -> str | None:
    """What separates the columns, or None for a file that has one."""
    sample = source.text[:_SAMPLE_CHARACTERS]
    tables = {separator: _rows(sample, separator) for separator in _SEPARATORS}
    headed = {
        separator: len(rows[start][1])
        for separator, rows in tables.items()
        if (start := _heading_row(rows)) is not None
    }
    if headed:
        widest = max(headed, key=headed.__getitem__)
        return widest if headed[widest] > 1 else None
    beside_address = {
        separator: [
            cells for _, cells in rows if len(cells) > 1 and any(map(_is_address_alone, cells))
        ]
        for separator, rows in tables.items()
    }
    separator = max(_SEPARATORS, key=lambda separator: len(beside_address[separator]))
    split = beside_address[separator]
    whole_lines = [line for line in sample.split("\n") if is_address(line.strip().split(" ")[0])]
    splits_most_lines = len(split) * 2 > len(whole_lines)
    if not splits_most_lines:
        return None
    is_declared = separator == "\t" or source.path.suffix.lower() == ".csv"
    if is_declared or len(split) > len(whole_lines):
        return separator
    if len(split) > 1 and any(cell for cells in split for cell in cells[1:]):
        raise source.mistake(
            f"Most lines hold {separator!r}, which may part columns or belong to the address. "
            f"Add a first line that says which: `url{separator}name`, or `url` alone."
        )
    return None


def _is_address_alone(cell: str) -> bool:
    return is_address(cell) and " " not in cell


def _has_scheme(cell: str) -> bool:
    return "://" in cell and is_address(cell)


def _rows(text: str, separator: str, strict: bool = False) -> _Rows:
    """The rows, less empty ones and comments. `strict` refuses a quote that is never closed."""
    # A last line of our own: inside an open quote, it ends up as part of a cell.
    reader = csv.reader(io.StringIO(text + "\n\x00"), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    for raw in reader:
        is_left_open = raw not in ([], ["\x00"]) and raw[-1].endswith("\x00")
        if strict and is_left_open:
            raise csv.Error(f"the quote in line {line} runs to the end of the file")
        cells = [_HYPERLINK.sub(r"\1", cell.strip("\x00\u200b").strip()) for cell in raw]
        if any(cells) and not re.match(r"#\s+\S|sep=|```", cells[0]):
            rows.append((line, cells))
        line = reader.line_num + 1
    return rows


def _first_address(rows: _Rows) -> int:
    return next(
        (n for n, (_, cells) in enumerate(rows) if any(map(_is_address_alone, cells))), len(rows)
    )


def _heading_row(rows: _Rows) -> int | None:
    """The row above the addresses that has the most headings that we know, if any has."""
    with_scheme = (n for n, (_, cells) in enumerate(rows) if any(map(_has_scheme, cells)))
    above = rows[: next(with_scheme, _MOST_ROWS_ABOVE)]
    known = [
        0
        if any(map(_is_address_alone, cells))
        else sum(_heading_of(cell) is not None for cell in cells)
        for _, cells in above
    ]
    return max(range(len(known)), key=lambda n: (known[n], n)) if any(known) else None


def _url_column(source: InputFile, rows: _Rows, headings: list[str]) -> int:
    named = [column for column, heading in enumerate(headings) if _heading_of(heading) == "url"]
    exact = [column for column in named if headings[column].lower() == "url"]
    filled = [(column, cell) for _, cells in rows for column, cell in enumerate(cells) if cell]
    addresses = Counter(column for column, cell in filled if is_address(cell))
    with_scheme = Counter(column for column, cell in filled if _has_scheme(cell))
    candidates = exact or [column for column in named if addresses[column]]
    if not candidates:
        counts = with_scheme or addresses
        candidates = [
            column for column, count in counts.items() if count * 2 > max(counts.values())
        ]
    if len(candidates) > 1:
        columns = " and ".join(str(column + 1) for column in sorted(candidates))
        raise source.mistake(
            f"Columns {columns} hold addresses. Give the heading `url` to the one to watch alone."
        )
    if not candidates:
        raise source.mistake("No column holds web addresses. Add one with the heading `url`.")
    return candidates[0]


def _heading_of(cell: str) -> str | None:
    """What a column with this heading holds, or None."""
    return _HEADINGS.get(re.sub(r"[\W_]", "", cell.lower()))


def _fill(job: Job, meaning: str, cell: str) -> None:
    """Put a cell into the job, by its column's meaning."""
    word = cell.lower()
    match meaning:
        case "name":
            job.name = job.name or cell
        case "tags":
            for tag in re.split(r"[,;|\n]", cell):
                job.add("tags", tag.strip())
        case "select" | "xpath" if meaning == "xpath" or cell.startswith("/"):
            filters.select_xpath(job, cell)
        case "quick_every":
            job.set("quick_every", _CADENCES.get(word, cell))
        case "minutes":
            job.set("quick_every", f"{cell}m")
        case "render" if word not in _NO:
            job.set("render", "always" if word in _YES else word)
        case "enabled" if word in _NO:
            job.left_out = "It is turned off."
        case "select" | "ignore" | "ignore_text":
            job.add(meaning, cell)
