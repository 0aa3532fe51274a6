"""A proposed mute covers its edit and the next one like it, and never silences anything else."""

import random

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Sighting
from sitewatch.content.judging import compare
from sitewatch.content.mutes.proposal import Elsewhere, propose
from sitewatch.content.mutes.reach import Mute, reach_of, silenced_by, unmuted, with_only
from sitewatch.sitewide.events import edit_event
from tests.sites import html

WORDS = """amber river builds northern lantern meadow copper whisper garden harbour velvet thunder
orchard silver window marble forest candle pebble saddle walnut anchor bridge cellar dragon
feather glacier hammer island jungle kettle ladder mirror needle oyster pepper quiver rocket"""
PLANTED = "Zebrafish"
# {a} and {b} are phrases that rotate, {n} is a number, and each ^ is a place for a new sibling.
PLACES = [
    "<section id=ch><h2>One</h2>^<p class=quote>{a}.</p>^"
    "<p class=author>{b}</p>^<p>Rest~.</p></section>",
    "<h2>One</h2>^<p>{a}.</p>^<p>{b}</p>^<p>The rest~ stays as it is.</p>",
    "^<p>Our motto~ is <span class=motto>{a}</span>, and entries~ close on 3 May.</p>^",
    "^<p>Our motto~ is <em>{a}</em>, and entries~ close on 3 May.</p>^",
    "^<p>Hello~ there. Our motto is {a}, and entries~ close on 3 May. Bye~ now.</p>^",
    "^<p>We have served {n} guests~ since we opened.</p>^<p>We have 7 rooms~.</p>",
    "<div class=plan><h2>Solo</h2><p class=price>$9/mo~</p></div>^"
    "<div class=plan><h2>Team~</h2>^<p class=price>${n}/mo</p>^</div>^",
    "<table><tr><th>Plan<th>Price<th>Seats<tr><td>Solo<td>$9~<td>1<tr><td>Team<td>${n}<td>5~</table>",
    "<ul><li>Solo: $9/mo~</li>^<li>Team~: ${n}/mo</li>^</ul>",
    "<div class=box>^<div>^<p>^<b>{a}</b>^</p>^</div>^</div>",
    "<dl><dt>Chef~</dt>^<dd>{a}</dd>^<dt>Hours</dt><dd>Nine to five~</dd></dl>",
]
SIBLINGS = ["<p>{}</p>", "<div>{}</div>", "<b>{}</b>", "<dd>{}</dd>", "<p class=quote>{}</p>"]
SIBLINGS += ["<p class=price>{} $5/mo</p>", "<div class=plan><p class=price>{} $5/mo</p></div>"]


def page(body, title="Home"):
    return html(title, body).encode()


def read(body):
    return unmuted(Capture("https://example.org/", body, "text/html"), PageRules())


def proposals(before, after, elsewhere=None):
    changes = compare(before, after).changes
    events = [edit_event("acme", each, "", Sighting("", ""), None) for each in changes]
    return [propose(event, read(before), read(after), elsewhere) for event in events]


def rules_for(before, after, elsewhere=None):
    mutes = [mute for each in proposals(before, after, elsewhere) for mute in each.mutes]
    assert mutes and not any(":nth-" in mute.value or "${" in mute.value for mute in mutes)
    return with_only(PageRules(), mutes)


def told(before, after, rules):
    return " ".join(
        each.current_value or "" for each in compare(before, after, rules=rules).changes
    )


def plain(body):
    return body.replace("^", "").replace("~", "")


def plantings(body):
    for at, sign in enumerate(body):
        additions = {"^": SIBLINGS, "~": [" {}"]}.get(sign, [])
        yield from (plain(body[:at] + each.format(PLANTED) + body[at:]) for each in additions)


def turns(place, seed):
    """Three versions of a place, which share no word by chance."""
    chance = random.Random(f"{seed} {place}")
    words = iter(chance.sample(WORDS.split(), 36))

    def phrase():
        return " ".join(next(words) for _ in range(chance.randint(2, 5))).capitalize()

    return [place.format(a=phrase(), b=phrase(), n=n) for n in chance.sample(range(10, 999), 3)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("place", PLACES)
def test_a_proposed_mute_never_silences_a_word_planted_elsewhere(place, seed):
    versions = turns(place, seed)
    first, second, third = (page(plain(each)) for each in versions)
    rules = rules_for(first, second)
    assert told(first, second, rules) == told(second, third, rules) == ""
    for planted in plantings(versions[2]):
        assert PLANTED in told(second, page(planted), rules), (rules, planted)


@pytest.mark.parametrize("place", PLACES)
def test_a_mute_for_every_page_spares_the_like_markup_of_other_pages(place):
    first, second, third = (page(plain(each)) for each in turns(place, 0))
    other = plain(place).format(a=f"{PLANTED} swim", b=f"{PLANTED} dive", n=4040)
    elsewhere = Elsewhere(sharing=[read(third)], others=[read(page(other, "Other"))])
    for proposal in proposals(first, second, elsewhere):
        assert not any(silenced_by(mute, elsewhere.others[0]) for mute in proposal.mutes)
    unlike = f"<p class=quote>{PLANTED}</p><p>{PLANTED} 5</p><div><b>{PLANTED}</b></div>"
    others = [page(unlike.replace(PLANTED, "Carp"), "Other"), page(unlike, "Other")]
    rules = rules_for(first, second, Elsewhere([read(third)], [read(others[0])]))
    assert told(*others, rules).count(PLANTED) == 3


def test_one_price_is_muted_though_another_had_the_same_change():
    def plans(solo, team):
        cards = zip(("Solo", "Team"), (solo, team), strict=True)
        return page("".join(f"<div><h2>{h}</h2><p class=price>${n}/mo</p></div>" for h, n in cards))

    _, team = proposals(plans(9, 9), plans(12, 12))
    assert told(plans(12, 12), plans(15, 20), with_only(PageRules(), team.mutes)) == "$15/mo"


def test_a_place_that_only_its_position_names_is_refused():
    def bare(text):
        lines = "<hr>" * 12
        return f"<html><body>{lines}<p>{text}</p>{lines}<p>The rest stays.</p>".encode()

    [proposal] = proposals(bare("Amber river"), bare("Copper garden"))
    assert proposal.mutes == () and "count places" in proposal.refusal


def test_a_text_that_came_is_muted_by_its_name_or_its_words_and_never_by_its_place():
    for banner in ("<div class=sale><p>{}</p></div>", "<p>{}</p>"):
        rules = rules_for(page(""), page(banner.format("Summer sale")))
        assert told(page(""), page(banner.format("Summer sale")), rules) == ""
        assert PLANTED in told(page(""), page(f"<p>{PLANTED}</p>"), rules)


@pytest.mark.parametrize("place", ["<p>Use ${{X}} for {} at home.</p>", "<h2>${{X}}</h2><p>{}</p>"])
def test_a_page_s_text_never_becomes_a_reference_to_a_secret(place):
    first, second, third = (page(place.format(word)) for word in ("figs", "plums", "limes"))
    assert told(second, third, rules_for(first, second)) == ""


def test_a_muted_cell_does_not_speak_for_its_row():
    rules = PageRules(ignore=("td.time",), ignore_text=(r"(?<=^Gate )\d+",))
    table = "<table><tr><th>When<th>What<tr><td>Noon<td>Lunch{}</table>"
    for cell in ("<td class=time>Dusk", "<td>Gate 4"):
        before, after = (
            table.format(f"<tr>{cell}<td>Tea{row}") for row in ("", f"<tr>{cell}<td>Zebrafish")
        )
        assert PLANTED in told(page(before), page(after), rules)


def test_a_muted_change_names_its_rules():
    rules = PageRules(ignore=(".ad", ".tip"), ignore_text=("web-[a-z]+", "unused"))
    body = "<p class=ad>Buy</p><p class=tip>{0}</p><h2>Host</h2><p>Served by web-{0}</p>"
    found = compare(page(body.format("figs")), page(body.format("plums")), rules=rules)
    assert [each.muted_evidence for each in found.muted] == ["`.tip`", "`web-[a-z]+`"]


@pytest.mark.parametrize(
    ("mute", "is_risky"),
    [
        (Mute("ignore", "main"), True),
        (Mute("ignore", "b"), True),
        (Mute("ignore_text", r"\d+"), True),
        (Mute("ignore", "i"), False),
    ],
)
def test_much_of_a_page_and_any_part_of_a_price_are_risky(mute, is_risky):
    body = page("<p>Pay $<b>49</b> <i>today</i></p>")
    capture = Capture("https://example.org/", body, "text/html")
    assert reach_of([mute], capture, PageRules(), read(body)).is_risky == is_risky
