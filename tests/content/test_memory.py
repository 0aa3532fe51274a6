"""Whatever rotates around it, a real edit is told, once. A figure that stood still is news."""

import json
import random

import msgspec
import pytest

from tests.content.pages import Watch, values
from tests.sites import sentences

FRUITS = ["figs", "pears", "plums", "limes", "dates", "kiwis", "red grapes", "wild black cherries"]
JSON, CSV, TEXT = "application/json", "text/csv", "text/plain"
SENTENCE = "Our cook likes {pick} this week, and refunds take {term} days."
# A content type, and a body in which `term` is edited while the other values rotate.
BODIES = {
    "sentence": (None, f"<p>{SENTENCE}</p>"),
    "paragraph": (None, "<p>{tip} Refunds take {term} days.</p>"),
    "neighbour": (None, "<p>{tip}</p><p>Refunds take {term} days.</p>"),
    "item": (None, f"<ul><li>{SENTENCE}</li><li>We ship daily.</li></ul>"),
    "list": (None, "<ul><li>{tip}</li><li>Refunds take {term} days.</li></ul>"),
    "cell": (None, "<table><tr><th>Plan<th>Days<th>Tip<tr><td>Solo<td>{term}<td>{tip}</table>"),
    "heading": (None, f"<h2>{SENTENCE}</h2><p>Ask us.</p>"),
    "unspaced": (None, "<p>本日のおすすめは{sign}です、返金には{term}日かかります。</p>"),
    "field": (JSON, f'{{{{"note": "{SENTENCE}"}}}}'),
    "row": (CSV, "plan,token,days\nSolo,{token},{term}\nCrew,a,7"),
    "line": (TEXT, "{tip}\nRefunds take {term} days.\nAsk us."),
}


def draws(seed):
    """Values for pairs of fetches that never agree."""
    chance = random.Random(seed)
    while True:
        picks, signs = chance.sample(FRUITS, 2), chance.sample("梨柿桃栗梅", 2)
        for pick, sign in zip(picks, signs, strict=True):
            tip = sentences(chance.random(), chance.randint(1, 3))
            yield {"pick": pick, "sign": sign, "tip": tip, "token": f"{chance.getrandbits(64):x}"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", BODIES)
def test_a_real_edit_is_told_once_and_at_once_whatever_rotates_around_it(name, seed):
    (kind, body), drawn, chance, term = BODIES[name], draws(seed), random.Random(seed), 100
    next(drawn)
    watch = Watch(body.format(term=term, **next(drawn)), kind)
    for _ in range(12):
        earlier, term = term, term + chance.choice([0, 0, 1])
        found = watch.check(*(body.format(term=term, **next(drawn)) for _ in range(2)))
        assert len(found) == (term != earlier)
        for change in found:
            assert str(earlier) in change.previous_value and str(term) in change.current_value
            assert change.since is None


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["sentence", "paragraph", "neighbour", "field", "row", "line"])
def test_an_edit_that_one_fetch_misses_is_told_once_within_three_checks(name, seed):
    (kind, body), drawn, chance, term = BODIES[name], draws(seed), random.Random(seed), 100
    next(drawn)
    watch = Watch(body.format(term=term, **next(drawn)), kind)
    for _ in range(3):
        terms, term = chance.sample([term, term + 1], 2), term + 1
        assert watch.check(*(body.format(term=each, **next(drawn)) for each in terms)) == []
        later = [[body.format(term=term, **next(drawn)) for _ in range(2)] for _ in range(3)]
        (change,) = [change for fetches in later for change in watch.check(*fetches)]
        assert str(term - 1) in change.previous_value and str(term) in change.current_value


@pytest.mark.parametrize("seed", range(6))
def test_what_was_told_adds_up_to_the_page_once_it_rests(seed):
    chance, mottos = random.Random(seed), [f"<p>Motto: {fruit}</p>" for fruit in FRUITS[:3]]
    watch, told = Watch(mottos[0]), "Motto: figs"
    checks = [(chance.choice(mottos), chance.choice(mottos)) for _ in range(15)]
    for fetches in [*checks, *[checks[-1][:1]] * 3]:
        for change in watch.check(*fetches):
            assert change.previous_value == told != change.current_value
            told = change.current_value
    assert checks[-1][0] == f"<p>{told}</p>" and not watch.memory.unsettled


@pytest.mark.parametrize(("old", "new"), [("no", ""), ("", "no")])
def test_a_word_that_comes_or_goes_right_beside_a_rotating_one_is_told(old, new):
    body = "<p>At this time of the year we sell {} {} to our guests.</p>".format
    watch = Watch(body(old, "figs"))
    assert watch.check(body(old, "limes"), body(old, "pears")) == []
    assert len(watch.check(body(new, "plums"), body(new, "dates"))) == 1
    assert watch.check(body(new, "kiwis"), body(new, "figs")) == []


@pytest.mark.parametrize("body", ["Generated 2026-03-0{} 10:00:07, host {}", "{}1 views, for {}"])
def test_a_clock_or_counter_beside_a_rotating_word_is_muted(body):
    watch = Watch(f"<p>{body}</p>".format(1, "figs"))
    for at in range(2, 6):
        assert watch.check(*(f"<p>{body}</p>".format(at, x) for x in FRUITS[at - 1 : at + 1])) == []


def test_the_same_price_on_another_card_is_no_part_of_a_test():
    cards = "<div><h3>Solo</h3><p>{}</p></div><div><h3>Crew</h3><p>{}</p></div>".format
    watch = Watch(cards("$10", "$12"))
    watch.check(cards("$12", "$12"), cards("$10", "$12"))
    (change,) = watch.check(cards("$12", "$10"), cards("$10", "$10"))
    assert (change.region, *values([change])) == ("Harbour › Crew", ("$12", "$10"))


def test_two_prices_in_the_text_and_in_json_ld_are_one_event():
    def offer(price):
        data = json.dumps({"@type": "Product", "offers": {"price": price, "priceCurrency": "USD"}})
        return f'<p>${price}</p><script type="application/ld+json">{data}</script>'

    watch = Watch(offer(10))
    assert values(watch.check(offer(12), offer(10))) == [("$10", "$12 or $10")]
    assert watch.check(offer(10), offer(12)) == watch.check(offer(12), offer(10)) == []
    assert values(watch.check(offer(15))) == [("$10", "$15")]


def after_standing(body, old, new, checks=3, kind=None):
    watch = Watch(body.replace("@", old), kind)
    for _ in range(checks - 1):
        watch.check(body.replace("@", old))
    return watch.check(body.replace("@", new)), watch.muted


@pytest.mark.parametrize(
    ("kind", "body", "old", "new"),
    [
        (None, "<p>@ followers</p>", "751", "253"),
        (None, "<p>Only @ left</p>", "7", "3"),
        (None, "<p>Generated @ 10:00:07</p>", "2026-01-05", "2026-06-09"),
        (JSON, '{"reviewCount": @}', "18", "17"),
        (JSON, '{"updated_at": "@T10:00:07Z"}', "2026-01-05", "2026-06-09"),
        (None, "<p>Last incident: @ ago</p>", "2 months", "5 minutes"),
        (None, "<p>Dernière panne il y a @ jours</p>", "40", "2"),
    ],
)
def test_a_figure_that_stood_still_for_three_checks_is_news(kind, body, old, new):
    assert after_standing(body, old, new, 2, kind)[0] == []
    (change,), muted = after_standing(body, old, new, 3, kind)
    assert old in change.previous_value and new in change.current_value and not muted


@pytest.mark.parametrize(
    ("kind", "body", "old", "new"),
    [
        (None, "<p>Generated @ 10:00:07</p>", "2026-01-05", "2026-03-04"),
        (None, "<p>Generated @ 10:00:07</p>", "5.1.2026", "4.3.2026"),
        (None, "<p>Generated @, 10:00:07</p>", "5 janvier 2026", "3 mars 2026"),
        (None, "<p>Local time: @</p>", "9:41", "9:42"),
        (None, "<p>Posted @ days ago</p>", "2", "3"),
        (None, "<p>Posted @ ago</p>", "11 months", "a year"),
        (None, "<p>vor @</p>", "23 Stunden", "einem Tag"),
        (None, "<p>hace @</p>", "59 minutos", "2 horas"),
        (None, "<p>@前</p>", "6日", "1週間"),
        (None, "<p>© @ Harbour</p>", "2025", "2026"),
        (None, "<p>Build @</p>", "3fa9c01", "9b2e7d4"),
        (JSON, '{"updated_at": @}', "1767225607", "1772600407"),
    ],
)
def test_the_passing_of_time_and_a_new_token_are_no_news(kind, body, old, new):
    told, muted = after_standing(body, old, new, 3, kind)
    assert (told, len(muted)) == ([], 1)


@pytest.mark.parametrize(
    "line", ["Dziś jest {} marca 2026", "Stand: {:02}.03.2026", "2026年3月{}日"]
)
def test_a_date_that_is_always_that_of_the_check_is_told_once(line):
    watch = Watch(line.format(1))
    assert [len(watch.check(line.format(day))) for day in (2, 3, 4, 20)] == [1, 0, 0, 1]


def test_paragraphs_that_differ_only_in_figures_and_a_token_keep_their_places():
    chance = random.Random(1)

    def body():
        return "".join(
            f"<p>Berth {n} is held by {chance.getrandbits(60):x}.</p>" for n in range(300)
        )

    assert Watch(body()).check(body(), body()) == []


def test_a_slow_counter_is_told_until_it_has_shown_its_pace():
    watch = Watch("<p>11 reviews</p>")
    told = [at for at in range(1, 36) if watch.check(f"<p>{11 + at // 5} reviews</p>")]
    assert told == [5, 10, 15]
    assert (watch.muted[0].muted, watch.muted[0].muted_evidence) == (
        "counter",
        "it keeps moving: 7 times so far",
    )


@pytest.mark.parametrize(
    ("kind", "body", "item"),
    [
        (None, "<p>Old: 91 views</p>{}", "<p>{} views</p>"),
        (JSON, '[{{"id": 1}}{}]', ', {{"id": 2, "views": {}}}'),
    ],
)
def test_a_new_counter_on_an_old_page_has_not_stood_still(kind, body, item):
    watch = Watch(body.format(""), kind)
    for _ in range(4):
        watch.check(body.format(""))
    watch.check(body.format(item.format(13)))
    assert watch.check(body.format(item.format(47))) == []


def test_a_page_of_many_counters_stays_quiet_in_a_bounded_memory():
    def counters(at):
        return "".join(f"<p>{1000 * post + at} views</p><h2>{post}</h2>" for post in range(1, 220))

    watch = Watch(counters(1))
    assert not any(watch.check(counters(at)) for at in (2, 3, 4, 6))
    assert len(msgspec.json.encode(watch.memory)) < 5000


def test_a_place_that_never_moved_has_no_record():
    watch = Watch("<p>12 views</p>")
    watch.check("<p>12 views</p><p>We open at 9.</p>")
    for _ in range(3):
        watch.check("<p>12 views</p><p>We open at 9.</p>")
    assert msgspec.to_builtins(watch.memory) == {"checks": 4}
