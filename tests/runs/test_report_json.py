import pytest

from sitewatch.runs.report import PageEntry, Report
from sitewatch.wording.terminal import as_json, as_json_pieces


@pytest.mark.parametrize("pages", [0, 1, 1000, 2001])
def test_a_report_in_pieces_is_the_report(pages):
    entries = [PageEntry(str(n), "Line\nbreak \u2028]", "http://a/", "a") for n in range(pages)]
    report = Report(run_id="r", mode=None, since="", until="", baselined=entries, rescraped=["1"])
    assert b"".join(as_json_pieces(report)) == as_json(report) + b"\n"
