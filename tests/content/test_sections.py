"""What a pipeline does to the sections is what is hashed, compared and quoted."""

import json
import random
import re

import pytest
from msgspec.structs import replace

from sitewatch.config.model import PageRules, Region
from sitewatch.content import (
    Capture,
    Section,
    Sighting,
    cut_sections,
    hash_sections,
    judge,
    muted_passages,
    normalize,
)
from tests.content.pages import page, values
from tests.content.test_formats import JSON, PDF, TEXT, XML, pdf

HTML = "text/html"
SHOP = page(
    "<h2>Weather</h2><p>Wind of {wind} knots.</p><h3>Tides</h3><p>High at {tide}.</p>"
    "<h2>Plans</h2><p>Ask desk-{desk} for help. We reply in {days} days.</p>"
    "<table><tr><th>Plan<th>Price<th>Note<tr><td>Solo<td>$9<td><tr><td>Team<td>${price}<td>New"
    '</table><pre>a = 1\n\nb = 2</pre><ul><li><a href="{file}.pdf">Fees</a><li>Oars</ul>',
    "<nav><a href=/>Home</a></nav>",
    "<footer>Harbour Ltd</footer>",
)


def shop(**edits):
    usual = {"wind": 5, "tide": "noon", "desk": 1, "days": 2, "price": 20, "file": "fees"}
    return SHOP.format(**usual | edits)


def version(body, pipeline, kind=HTML, **rules):
    body = body if isinstance(body, bytes) else body.encode()
    document = normalize(Capture("https://example.org/f", body, kind), PageRules(**rules))
    return hash_sections(document, tuple(pipeline(cut_sections(document))))


def judged(before, after, pipeline, kind=HTML, **rules):
    old, new = (version(body, pipeline, kind, **rules) for body in (before, after))
    return judge(old, new, PageRules(**rules), seen=Sighting("", "")).changes


def without(name):
    return lambda sections: [each for each in sections if not each.path.endswith(name)]


def rewriting(pattern, text):
    return lambda sections: [replace(s, text=re.sub(pattern, text, s.text)) for s in sections]


MASKING = rewriting(r"desk-\d+", "a desk")


def test_untouched_sections_leave_the_document_as_it_is():
    document = normalize(Capture("https://example.org/", shop().encode(), HTML), PageRules())
    sections = cut_sections(document)
    hashed = hash_sections(document, sections)
    assert hashed.outline is document.outline
    assert {each.hash for each in sections} == {""}
    assert len({each.hash for each in hashed.sections}) == len(sections) == 4
    hash_sections(document, sections[:1])
    assert hash_sections(document, sections).digest == hashed.digest


def test_a_section_that_is_left_out_raises_nothing():
    one, two = (version(shop(wind=wind), without("Weather")) for wind in (5, 9))
    assert (one.digest, one.text) == (two.digest, two.text)
    assert "knots" not in one.text
    untouched = version(shop(), lambda sections: sections)
    assert muted_passages(one) == muted_passages(untouched) != []
    changes = judged(shop(), shop(wind=9, tide="dusk", price=25), without("Weather"))
    assert [(each.region, each.current_value) for each in changes] == [
        ("Harbour › Tides", "High at dusk."),
        ("Harbour › Plans › Team › Price", "$25"),
    ]
    assert not judged(shop(), shop(price=25, file="other"), without("Plans"))
    assert not judged(shop(), shop(price=25), lambda sections: [])


def test_a_rewritten_text_is_hashed_compared_and_quoted():
    one, two = (version(shop(desk=desk), MASKING) for desk in (1, 2))
    assert (one.digest, one.sections) == (two.digest, two.sections)
    assert one.sections[-1].hash != version(shop(), list).sections[-1].hash
    assert not judged(shop(), shop(desk=2), MASKING)
    assert values(judged(shop(), shop(desk=2, days=3), rewriting(r"desk-\d+|days", "X"))) == [
        ("We reply in 2 X.", "We reply in 3 X.")
    ]


@pytest.mark.parametrize(
    "pipeline",
    [rewriting(r"Ask.*\n", ""), rewriting(r"desk-\d+", "a\ndesk"), rewriting("^", "Seen\n")],
    ids=["fewer lines", "more lines", "a line above"],
)
def test_the_rest_of_a_rewritten_section_keeps_its_places_and_links(pipeline):
    price, link = judged(shop(), shop(price=25, file="new"), pipeline)
    assert (price.region, price.current_amount) == ("Harbour › Plans › Team › Price", "25")
    assert link.current_value == "Fees (https://example.org/new.pdf)"


def test_a_section_that_a_pipeline_adds_is_compared():
    def counted(sections):
        return [Section("size", "", f"{len(sections[1].text)} characters")]

    assert values(judged(shop(), shop(wind=15), counted)) == [("24 characters", "25 characters")]


def test_rules_still_hold_in_a_rewritten_page():
    rules = {"ignore_text": (r"\d+ knots",), "regions": (Region(name="R", css="td"),)}
    changes = judged(shop(), shop(wind=9, desk=2, price=25), MASKING, **rules)
    assert [each.region for each in changes if not each.muted] == ["R"]


def test_whatever_is_done_to_the_lines_the_page_holds_those_that_are_left():
    rng = random.Random(3)

    def mangled(sections):
        for section in sections:
            ways = (lambda x: [x], lambda x: [x], lambda x: [], lambda x: [x.upper(), "", "More"])
            lines = [new for line in section.text.split("\n") for new in rng.choice(ways)(line)]
            if rng.random() < 0.8:
                yield replace(section, text="\n".join(lines))

    for _ in range(60):
        old, new = version(shop(), mangled), version(shop(), mangled)
        shown = " ".join(each.text for each in new.outline.passages if not each.noise)
        assert shown.split() == new.text.split()
        changes = judge(old, new, PageRules(), seen=Sighting("", "")).changes
        assert changes or old.text.split() == new.text.split()


@pytest.mark.parametrize(
    ("kind", "body", "region"),
    [
        (TEXT, "Fees\n{}".format, "f"),
        ("text/csv", "Fees,1\n{}".format, "f"),
        (PDF, lambda line: pdf(["Fees."], [line]), "f, page 2"),
        (JSON, lambda line: json.dumps({"fees": {"note": line}}), "fees.note"),
        (XML, "<fees><note>{}</note></fees>".format, "f"),
    ],
    ids=["text", "csv", "pdf", "json", "xml"],
)
def test_the_one_section_of_any_other_document(kind, body, region):
    before, same, after = map(body, ("Pay desk-1 $5.", "Pay desk-2 $5.", "Pay desk-2 $6."))
    assert not judged(before, same, MASKING, kind)
    assert version(before, MASKING, kind).digest == version(same, MASKING, kind).digest
    (change,) = judged(before, after, MASKING, kind)
    assert (change.region, change.muted, change.current_amount) == (region, None, "6")
    assert change.current_value.endswith("Pay a desk $6.")
    assert not judged(before, after, lambda sections: [], kind)


def test_json_that_is_json_no_more_is_compared_by_line():
    changes = judged('{"a": 1}', '{"a": 2}', rewriting(r'[{}" ]', ""), JSON)
    assert values(changes) == [("a:1", "a:2")]


def test_a_region_of_rewritten_json_is_told_once():
    before, after = (json.dumps({"by": f"desk-{n}", "plans": [{"seats": n}]}) for n in (1, 2))
    regions = (Region(name="Seats", json="plans[0].seats"),)
    assert [each.region for each in judged(before, after, MASKING, JSON, regions=regions)] == [
        "Seats"
    ]
