import random

import msgspec

from sitewatch.content import ROTATING
from tests.content.pages import Watch, day, values
from tests.sites import sentences


def tip(number, rest="<p>Refunds take ten days.</p>"):
    return f"<p>{sentences(f'tip {number}', 1 + number % 3)}</p>{rest}"


def picks(*names):
    tiles = (f'<li><a href="/{name}">{name}</a><p>${len(name)}</p></li>' for name in names)
    return f"<h2>Picks</h2><ul>{''.join(tiles)}</ul>"


def plan(price):
    return f"<div><h3>Solo</h3><p>{price}</p></div><div><h3>Crew</h3><p>$90</p></div>"


def test_a_rotating_passage_is_muted_and_its_page_stays_unsettled():
    watch = Watch(tip(0))
    for turn in range(1, 20, 2):
        assert watch.check(tip(turn), tip(turn + 1)) == []
        assert {change.muted for change in watch.muted} == {ROTATING}
        assert watch.memory.unsettled


def test_edits_beside_a_rotating_passage_are_reported_at_once():
    watch = Watch(tip(0))
    edit = "<p>Refunds take five days.</p>"
    found = watch.check(tip(1, edit), tip(2, edit))
    assert values(found) == [("Refunds take ten days.", "Refunds take five days.")]
    assert values(watch.check(tip(3, ""), tip(4, ""))) == [("Refunds take five days.", None)]


def test_an_edit_in_the_same_paragraph_as_a_rotating_sentence_is_one_event():
    old, new = "Open on Monday.", "Bring your own basket."
    watch = Watch(f"<p>Try figs today. {old}</p>")
    found = watch.check(f"<p>Try limes today. {new}</p>", f"<p>Try nuts today. {new}</p>")
    assert values(found) == [(old, new)]


def test_a_passage_is_reported_once_when_it_settles():
    watch = Watch("<p>Motto: steady on</p>")
    watch.check("<p>Motto: full sail</p>", "<p>Motto: land ho</p>")
    watch.check("<p>Motto: all aboard</p>", "<p>Motto: heave to</p>")
    (change,) = watch.check("<p>Motto: home port</p>")
    assert values([change]) == [("Motto: steady on", "Motto: home port")]
    assert change.since.observed_at == day(0)
    assert not watch.memory.unsettled
    assert watch.check("<p>Motto: home port</p>") == []


def test_an_edit_caught_in_mid_deployment_is_reported_by_the_next_check():
    old, new = "<p>We ship on Monday.</p>", "<p>We ship on Friday.</p>"
    watch = Watch(old)
    assert watch.check(new, old) == []
    assert values(watch.check(new)) == [("We ship on Monday.", "We ship on Friday.")]
    assert values(watch.check(old)) == [("We ship on Friday.", "We ship on Monday.")]


def test_a_passage_that_settles_where_it_began_is_no_event():
    watch = Watch(tip(0))
    watch.check(tip(1), tip(2))
    assert watch.check(tip(0)) == []
    assert not watch.memory.unsettled


def test_a_known_turn_of_a_rotation_must_stay_for_three_checks():
    watch = Watch(tip(0))
    watch.check(tip(1), tip(2))
    watch.check(tip(2), tip(0))
    assert [len(watch.check(tip(1))) for _ in range(4)] == [0, 0, 1, 0]


def test_a_passage_whose_heading_rotates_with_it_is_muted():
    def story(turn):
        return f"<section><h2>Story {'ABCDEFGHIJ'[turn] * 9}</h2>{tip(turn, '')}</section>"

    watch = Watch(story(0))
    assert [watch.check(story(turn), story(turn + 1)) for turn in (1, 3, 5, 7)] == [[]] * 4


def test_an_edit_caught_in_mid_deployment_settles_while_another_passage_rotates_on():
    old, new = "<p>We ship on Monday.</p>", "<p>We ship on Friday.</p>"
    watch = Watch(tip(0, old))
    assert watch.check(tip(1, new), tip(2, old)) == []
    found = watch.check(tip(3, new), tip(4, new))
    assert values(found) == [("We ship on Monday.", "We ship on Friday.")]


def test_a_list_drawn_from_a_pool_is_muted():
    pool = ["Oar", "Cleat", "Winch", "Shackle", "Fender", "Anchor", "Rope", "Sail", "Bilge"]
    chance = random.Random(1)
    watch = Watch(picks(*pool[:3]))
    for _ in range(12):
        assert watch.check(*(picks(*chance.sample(pool, 3)) for _ in range(2))) == []


def test_a_shuffled_list_is_muted_and_a_new_item_in_it_is_not():
    watch = Watch(picks("Oar", "Cleat", "Winch"))
    assert watch.check(picks("Winch", "Oar", "Cleat"), picks("Cleat", "Winch", "Oar")) == []
    found = watch.check(
        picks("Oar", "Sail", "Winch", "Cleat"), picks("Cleat", "Oar", "Winch", "Sail")
    )
    assert values(found) == [(None, "Sail\n$4")]


def test_two_prices_for_one_plan_are_one_event_with_both():
    watch = Watch(plan("$10"))
    (change,) = watch.check(plan("$12"), plan("$10"))
    assert (change.region, *values([change])) == ("Harbour › Solo", ("$10", "$12 or $10"))
    for first, second in (("$10", "$12"), ("$12", "$12"), ("$10", "$10"), ("$12", "$10")):
        assert watch.check(plan(first), plan(second)) == []
    assert values(watch.check(plan("$15"))) == [("$10", "$15")]


def test_two_states_of_stock_are_one_event_with_both():
    (change,) = Watch(plan("In stock")).check(plan("Sold out"), plan("In stock"))
    assert change.current_value == "Sold out or In stock"


def test_a_passage_that_changes_between_checks_only_is_reported_each_time():
    watch = Watch(tip(0))
    assert [len(watch.check(tip(turn))) for turn in range(1, 6)] == [1] * 5


def test_the_memory_of_a_page_stops_growing():
    watch, sizes = Watch(tip(0)), []
    for turn in range(1, 160, 2):
        watch.check(f"<h2>Day {turn}</h2>{tip(turn)}", f"<h2>Day {turn + 1}</h2>{tip(turn + 1)}")
        sizes.append(len(msgspec.json.encode(watch.memory)))
    assert max(sizes[40:]) < 1.5 * max(sizes[:40]) < 30_000
