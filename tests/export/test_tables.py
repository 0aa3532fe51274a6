import csv
import io
import json
import sys

import pytest

from sitewatch.export.output import write_csv, write_lines
from sitewatch.export.queries import Table
from tests.sites import path_of, paths

DAY_2 = "2026-03-03"


def lines(done):
    return [json.loads(line) for line in done.out.splitlines()]


def as_csv(*values):
    stream = io.BytesIO()
    write_csv(Table(["value"], iter([(value,) for value in values])), stream, with_bom=False)
    return [row["value"] for row in csv.DictReader(io.StringIO(stream.getvalue().decode(), ""))]


def test_exported_events_are_those_that_events_lists(watched):
    assert lines(watched.run("export", "events")) == watched.events() != []
    assert lines(watched.run("export", "events", "--muted")) == watched.events("--muted")
    assert watched.run("export", "events", "--since", "2026-04-01").out == ""


def test_pages_are_exported_as_they_are_now(watched):
    pages = {path_of(page["url"]): page for page in lines(watched.run("export", "pages"))}
    assert sorted(pages) == ["/", "/down", "/edited", "/gone", "/new", "/same"]
    assert (pages["/gone"]["state"], pages["/gone"]["reason"]) == ("missing", "404")
    assert pages["/same"]["changed_at"] == "2026-03-02T07:00:00.000Z"
    assert pages["/same"]["confirmed_at"] == "2026-03-03T07:01:00.000Z"
    recent = lines(watched.run("export", "pages", "--since", DAY_2))
    assert paths(recent) == ["/edited", "/gone", "/new"]


def test_checks_are_exported_oldest_first(watched):
    checks = lines(watched.run("export", "checks", "--site", "acme"))
    assert [check["status"] for check in checks if path_of(check["url"]) == "/gone"] == [200, 404]
    recent = lines(watched.run("export", "checks", "--since", DAY_2))
    assert [path_of(c["url"]) for c in recent if c["cause"] == "http_error"] == ["/down"]
    assert 0 < len(recent) < len(checks)


def test_a_csv_file_opens_in_a_spreadsheet_with_titles_as_text(watched):
    watched.run("export", "pages", "-o", "out/pages.CSV")
    text = (watched.folder / "out" / "pages.CSV").read_bytes().decode()
    assert text == "\ufeff" + watched.run("export", "pages", "--format", "csv").out
    titles = [row["title"] for row in csv.DictReader(io.StringIO(text))]
    assert '\'=HYPERLINK("x"): café, "quoted"' in titles


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t1", "\r1", "  =1", "＝1"])
def test_no_cell_is_a_formula(text):
    assert as_csv(text) == [f"'{text}"]


def test_other_cells_are_as_they_were():
    assert as_csv("-5.20", "a=b\nc", 7, ("a", "b")) == ["-5.20", "a=b\nc", "7", "a\nb"]


def test_a_json_line_is_one_line_to_every_reader():
    stream, text = io.BytesIO(), "a\nb\u2028c\u2029d\x85é"
    write_lines(Table(["value"], iter([(text,)])), stream)
    [line] = stream.getvalue().decode().splitlines()
    assert json.loads(line) == {"value": text}


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--site", "acne"], 2, "no site named 'acne'"),
        (["-o", "sitewatch.toml"], 2, "would overwrite"),
        (["-o", "data/../data/sitewatch.db"], 2, "would overwrite"),
        (["-o", "data"], 2, "is a folder"),
        (["-o", "sitewatch.toml/events.csv"], 1, "Cannot write"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(watched, args, status, message):
    assert message in watched.run("export", "events", *args, status=status).err
    assert watched.events()


def test_a_removed_site_can_still_be_exported(watched):
    watched.write_config({})
    assert lines(watched.run("export", "events", "--site", "acme"))


def test_sqlite_utils_reads_the_views_from_the_file_as_it_is(watched):
    sql = """select title, current_value, count(*) as checks from events
        join pages using (doc_id) join checks using (doc_id) where kind = 'changed' group by id"""
    done = watched.program(sys.executable, "-m", "sqlite_utils", "data/sitewatch.db", sql)
    [row] = json.loads(done.stdout)
    assert row == {"title": "Plans", "current_value": "Support is by telephone.", "checks": 2}
