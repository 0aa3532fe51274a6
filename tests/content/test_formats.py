import json
import random
import textwrap

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content.formats import data_changes, read_data
from sitewatch.content.formats.rotation import sift
from sitewatch.content.values import Capture, NotADocument, Sighting, Unreadable

JSON, XML, TEXT, PDF = "application/json", "application/xml", "text/plain", "application/pdf"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def read(body, kind, any_format=False, **rules):
    body = body if isinstance(body, str | bytes) else json.dumps(body)
    body = body.encode() if isinstance(body, str) else body
    return read_data(Capture("https://acme.example/f", body, kind), PageRules(**rules), any_format)


def changes(before, after, kind=JSON, **rules):
    return data_changes(read(before, kind, **rules), read(after, kind, **rules), PageRules(**rules))


def edits(before, after, kind=JSON, **rules):
    found = changes(before, after, kind, **rules)
    return [(c.region, c.previous_value, c.current_value) for c in found if not c.muted]


def cause(body, kind, **rules):
    with pytest.raises(Unreadable) as refusal:
        read(body, kind, **rules)
    return refusal.value.cause


def pdf(*pages):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        text = "BT /F 9 Tf 12 TL 30 800 Td " + " ".join(f"({line})'" for line in lines) + " ET"
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 840]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{5 + 2 * at} 0 R" for at in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{at} 0 obj\n{each}\nendobj\n" for at, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def typeset(text, width, height):
    lines = textwrap.wrap(text, width)
    pages = [lines[at : at + height] for at in range(0, len(lines), height)]
    numbered = enumerate(pages, 1)
    return pdf(*(["Acme terms", *page, f"Page {n} of {len(pages)}"] for n, page in numbered))


@pytest.mark.parametrize(
    ("body", "declared", "expected"),
    [
        ("<p>Hi", "text/html; charset=utf-8", None),
        ("\n<!DOCTYPE html><p>Hi", "application/octet-stream", None),
        ("<?xml version='1.0'?><html xmlns='x'><p/></html>", XML, None),
        ('{"a": 1}', "application/vnd.api+json", "json"),
        ('{"a": 1}', "text/html", "json"),
        ('{"a": 1}'.encode("utf-16"), "application/octet-stream", "json"),
        ("<?xml version='1.0'?><rss><title>A</title></rss>", "", "xml"),
        ("<plans><plan>A</plan></plans>", "application/octet-stream", "xml"),
        ("[section]\na = 1", TEXT, "text"),
        ("<p>Hi", TEXT, "text"),
        ("a;b", "TEXT/CSV", "text"),
        ("192.0.2.1", "application/octet-stream", "text"),
        (pdf(["Hello"]), "binary/octet-stream", "pdf"),
    ],
)
def test_the_format_of_a_capture(body, declared, expected):
    data = read(body, declared)
    assert (data and data.format) == expected


@pytest.mark.parametrize(
    ("body", "declared"),
    [(PNG, "image/png"), (PNG, ""), (b"PK\3\4", "application/zip"), (b"x()", "text/javascript")],
)
def test_other_files_are_watched_by_their_bytes_only_on_request(body, declared):
    with pytest.raises(NotADocument):
        read(body, declared)
    before, after = (read(each, declared, any_format=True) for each in (body, body + b"!"))
    assert len(data_changes(before, after, PageRules())) == 1


@pytest.mark.parametrize(
    ("body", "declared", "expected"),
    [
        ('{"a": [1,', JSON, "unreadable"),
        ("<h1>Oops</h1>", JSON, "unreadable"),
        ("[" * 101 + "]" * 101, JSON, "unreadable"),
        ("[" * 100_000, JSON, "unreadable"),
        ('{"error": "quota"}', JSON, "blocked"),
        ("<a><b></a>", XML, "unreadable"),
        ("<a>" * 101 + "</a>" * 101, XML, "unreadable"),
        (pdf(["Hello"])[:200], PDF, "unreadable"),
        (b"%PDF-1.4 nothing %%EOF", PDF, "unreadable"),
        (pdf([]), PDF, "empty"),
        (pdf(*[["x"]] * 2001), PDF, "too_large"),
        (" \n", TEXT, "empty"),
    ],
    ids=range(12),
)
def test_broken_documents_are_faults(body, declared, expected):
    assert cause(body, declared) == expected


def test_documents_at_the_nesting_limit_are_compared():
    assert edits(*("[" * 100 + n + "]" * 100 for n in "12"))
    assert edits(*("<a>" * 100 + n + "</a>" * 100 for n in "12"), XML)


def test_a_slow_expression_is_refused_by_name(monkeypatch):
    monkeypatch.setattr("sitewatch.content.patterns.MAX_SECONDS", 0.05)
    with pytest.raises(Unreadable, match=r"`ignore_text` expression '\(a\|aa\)\+\$'"):
        read("a" * 80 + "!", TEXT, ignore_text=("(a|aa)+$",))


def test_text_is_compared_by_line():
    before = "# Generated 2026-01-01 07:00:00\n192.0.2.1\n192.0.2.2\n"
    after = "\ufeff# Generated 2026-01-02 07:00:00\r\n192.0.2.1 \r\n\r\n192.0.2.3"
    assert edits(before, after, TEXT) == [("f", "192.0.2.2", "192.0.2.3")]
    assert [region for region, *_ in edits("a\nb\nc", "c\na\nb", TEXT)] == ["f (order)"]
    assert edits("a\nb\nc", "c\na\nb\nd", TEXT, ignore_order=True) == [("f", None, "d")]


TERMS = " ".join(f"Clause {n} sets a long-term fee of ${n}0 for each member." for n in range(1, 41))


def test_reflowing_a_pdf_is_no_edit_and_a_word_is():
    rng = random.Random(5)
    for _ in range(15):
        before, shape = typeset(TERMS, 80, 10), (rng.randint(55, 110), rng.randint(6, 40))
        assert changes(before, typeset(TERMS, *shape), PDF) == []
        n = rng.randint(2, 40)
        (change,) = changes(before, typeset(TERMS.replace(f"${n}0 ", "$7 "), *shape), PDF)
        assert (
            change.current_value.replace("-", "")
            == f"Clause {n} sets a longterm fee of $7 for each member."
        )
        assert (change.previous_amount, change.current_amount) == (f"{n}0", "7")


def test_a_row_of_a_pdf_price_list_is_its_own_change():
    before, after = (pdf(["Fees", "Solo $49", f"Team ${n}", f"Big ${n}0"]) for n in (249, 299))
    assert edits(before, after, PDF) == [
        ("f, page 1", "Team $249", "Team $299"),
        ("f, page 1", "Big $2490", "Big $2990"),
    ]


def test_a_rotating_value_is_muted_until_it_settles():
    def check(before, first, second, held):
        found, shaky = (
            changes({"tip": before}, {"tip": first}),
            changes({"tip": first}, {"tip": second}),
        )
        judged, held = sift(found, shaky, held, Sighting(before, ""))
        return [(c.previous_value, c.current_value, c.since) for c in judged if not c.muted], held

    quiet, held = check("a", "b", "c", ())
    still_quiet, held = check("b", "d", "e", held)
    assert quiet == still_quiet == []
    assert check("d", "f", "f", held)[0] == [("a", "f", Sighting("a", ""))]
    assert check("d", "a", "a", held)[0] == []


def test_page_numbers_that_skip_are_no_edit():
    def numbered(*numbers):
        return pdf(*([f"Part {'abcdefgh'[at]}.", str(n)] for at, n in enumerate(numbers)))

    assert changes(numbered(*range(1, 9)), numbered(3, 4, 5, 6, 11, 12, 13, 14), PDF) == []
