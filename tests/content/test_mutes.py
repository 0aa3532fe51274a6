"""A proposed mute covers its edit and the next one like it, and never silences anything else."""

import random
import re

import pytest
from parsel import Selector

from sitewatch.config.model import PageRules, Region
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
    "<blockquote><p>{a}.</p>^<cite>{b}</cite></blockquote>^<p>The rest~ stays.</p>",
    "<div class=tip><p class=title>Tip~</p>^<p>{a}.</p>^</div>",
    "<div><h2>Team~</h2>^<p>From ${n} a month~</p>^</div>",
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
def test_a_proposed_mute_lets_go_when_its_place_gets_a_twin(place):
    first, second, third = (f"<div>{plain(each)}</div>" for each in turns(place, 0))
    rules = rules_for(page(first), page(second))

    def twin(word, number):
        return f"<h2>More</h2><div>{plain(place).format(a=word, b=word, n=number)}</div>"

    arrived = page(third + twin(PLANTED, 4040))
    edited = page(third + twin("Marlin", 5050))
    assert re.search(f"{PLANTED}|4040", told(page(second), arrived, rules)), rules
    assert re.search("Marlin|5050", told(arrived, edited, rules)), rules
    assert told(page(second), page(third), rules) == ""


def test_a_line_of_a_file_is_muted_only_while_it_has_no_twin():
    rules = with_only(PageRules(), [Mute("ignore_text", r"(?<=^From \$)\d+").limited_to(1)])

    def told_of(*texts):
        found = compare(*(each.encode() for each in texts), content_type="text/plain", rules=rules)
        return [each.current_value for each in found.changes]

    assert told_of("Team\nFrom $5", "Team\nFrom $6") == []
    assert told_of("Team\nFrom $5\nFirm\nFrom $7", "Team\nFrom $5\nFirm\nFrom $8") == ["From $8"]


def test_a_region_is_not_muted_by_a_rule_that_has_let_go():
    mute = Mute("ignore_text", r"(?<=^From \$)\d+").limited_to(1)
    rules = with_only(PageRules(regions=(Region(name="Firm", css="#firm"),)), [mute])
    before, after = (page(f"<p>From $5</p><p id=firm>From ${n}</p>") for n in (7, 8))
    assert [each.region for each in compare(before, after, rules=rules).changes] == ["Firm"]


def test_a_rule_with_a_limit_is_ordinary_css():
    first, second, _ = (page(plain(each)) for each in turns(PLACES[0], 0))
    found = [Selector(body=second).css(css) for css in rules_for(first, second).ignore]
    assert [each.xpath("@class").getall() for each in found] == [["quote"], ["author"]]


def test_noise_that_a_page_shows_twice_is_muted_in_both_places_and_in_no_third():
    line = "<p>The sky is {} today.</p>"
    first, second, third = ("<h2>Sky</h2>" + 2 * line.format(w) for w in ("grey", "blue", "white"))
    rules = rules_for(page(first), page(second))
    assert told(page(second), page(third), rules) == ""
    before, after = (page(f"{third}<h2>Sea</h2>{line.format(word)}") for word in ("red", PLANTED))
    assert PLANTED in told(before, after, rules)


def test_a_text_that_neighbours_share_is_no_anchor():
    def news(*titles):
        items = "".join(f"<li>5 April <b>{each}</b></li>" for each in titles)
        return f"<ul><li>6 April <b>Rain</b></li>{items}<li>4 April <b>Snow</b></li></ul>"

    first, second = (page(news("Hail", word)) for word in ("Amber river", "Copper garden"))
    later = page(news("Hail", "Copper garden", PLANTED))
    assert PLANTED in told(second, later, rules_for(first, second))


def test_a_muted_word_leaves_no_room_for_a_clause():
    body = "<p>The sky is {} over the harbour.</p>"
    rules = rules_for(page(body.format("sunny")), page(body.format("cloudy")))
    later = page(body.format("black and a storm is due"))
    assert "storm" in told(page(body.format("cloudy")), later, rules)


def test_a_proposed_pattern_is_one_line():
    body = '<pre>name = "{}"\nmode = "strict"</pre>'
    first, second, third = (page(body.format(word)) for word in ("figs", "plums", "limes"))
    rules = rules_for(first, second)
    assert "\n" not in rules.ignore_text[0] and told(second, third, rules) == ""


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
    assert [each.region for each in found.muted] == ["Home", "Home › Host"]


def test_a_silenced_price_is_quoted_where_it_stands():
    body = page(f"<p>{WORDS} for only $49 a month</p>")
    capture = Capture("https://example.org/", body, "text/html")
    reach = reach_of([Mute("ignore", "main")], capture, PageRules(), read(body))
    assert reach.prices == ["…rocket for only $49 a month"]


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
