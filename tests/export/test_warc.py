import io

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.sites import path_of


def resources(archive):
    return [
        (
            path_of(record.rec_headers["WARC-Target-URI"]),
            record.rec_headers,
            record.raw_stream.read(),
        )
        for record in ArchiveIterator(io.BytesIO(archive))
        if record.rec_type == "resource"
    ]


@pytest.mark.parametrize("name", ["all.warc", "all.warc.gz"])
def test_warcio_finds_every_digest_right(watched, name):
    watched.run("export", "warc", name)
    checked = watched.program("warcio", "check", "-v", name)
    assert checked.returncode == 0
    assert checked.stdout.count("digest pass") >= 8
    is_compressed = (watched.folder / name).read_bytes().startswith(b"\x1f\x8b")
    assert is_compressed == name.endswith(".gz")


def test_the_payloads_are_the_evidence(watched):
    found = resources(watched.run("export", "warc", "-").bytes)
    bodies = {headers["Sitewatch-Evidence-Ref"]: body for _, headers, body in found}
    assert {"/robots.txt", "/gone", "/new"} <= {path for path, _, _ in found}
    [edit] = [event for event in watched.events() if event["kind"] == "changed"]
    for ref in (edit["evidence_ref"], edit["previous_evidence_ref"]):
        assert bodies[ref] == watched.run("evidence", ref).bytes


def test_one_page_is_archived_with_its_dates(watched):
    found = resources(watched.run("export", "warc", "-", watched.url("/edited")).bytes)
    assert [(h["WARC-Date"], h["Content-Type"], b"telephone" in body) for _, h, body in found] == [
        ("2026-03-02T07:00:00.000Z", "text/html; charset=utf-8", False),
        ("2026-03-03T07:01:00.000Z", "text/html; charset=utf-8", True),
    ]


def test_since_leaves_out_older_captures(watched):
    found = resources(watched.run("export", "warc", "-", "--since", "2026-03-03").bytes)
    assert {path for path, _, _ in found} & {"/edited", "/gone", "/new"} == {"/edited", "/new"}
