"""Two screenshots compared, on pages that the tests draw."""

from io import BytesIO
from random import Random

import pytest
from PIL import Image

from sitewatch.content.appearance import areas, crops
from sitewatch.content.appearance.comparing import Comparison
from sitewatch.content.appearance.screenshot import Screenshot, corners, pixels_of
from sitewatch.vocabulary import Area
from tests.pictures import WIDTH, band, block, hero, page


def changed(before, after, **options):
    return Comparison(page(*before), page(*after), **options).difference().areas


HEAD, BODY, FOOT = block("Acme", "skyblue"), block("Our story"), block("Imprint", "silver")


def test_a_new_colour_is_marked_where_it_is():
    assert changed([HEAD, BODY, FOOT], [HEAD, BODY, FOOT]) == ()
    assert changed([HEAD, BODY, FOOT], [block("Acme", "pink"), BODY, FOOT]) == (band(0),)


def test_a_colour_behind_a_clock_counts_and_the_clock_does_not():
    early, late = block("10:00:01", "skyblue"), block("11:59:59 at night", "skyblue")
    assert changed([early, BODY], [late, BODY]) == ()
    assert changed([early, BODY], [late | {"colour": "pink"}, BODY]) == (band(0),)


@pytest.mark.parametrize("seed", range(20))
def test_text_that_comes_goes_or_grows_changes_no_look(seed):
    dice = Random(seed)
    colours = ("white", "skyblue", "silver")
    drawn = enumerate(dice.choices(colours, k=8))
    before = [block(f"Part {n}", colour, dice.randint(30, 90), name=colour) for n, colour in drawn]
    after = list(before)
    after.insert(dice.randrange(8), block("News", "gold", dice.randint(30, 90), name="gold"))
    del after[dice.randrange(9)]
    at = dice.randrange(8)
    after[at] = after[at] | {"text": "Now much longer", "height": after[at]["height"] + 17}
    assert changed(before, after, is_edited=True) == ()


def test_what_was_pushed_down_is_still_watched():
    before = [HEAD, BODY, hero("green"), FOOT]
    pushed = [HEAD, block("News"), BODY, hero("navy"), FOOT]
    difference = Comparison(page(*before), page(*pushed), is_edited=True).difference()
    assert (difference.previous_areas, difference.areas) == ((band(192),), (band(288),))
    assert difference.images and not difference.styles


def test_the_edit_of_a_picture_explains_another_image_only_at_another_address():
    before, after = [hero("green")], [hero("navy", "other.jpg")]
    assert changed(before, after) == (band(0),)
    assert changed(before, after, has_picture_edits=True) == ()
    assert changed(before, [hero("navy")], has_picture_edits=True) == (band(0),)


def test_an_edit_explains_another_image_only_in_text_that_it_rewrote():
    before, other = [hero("green"), HEAD, block("10:00"), block("$10")], hero("navy", "other.jpg")
    rest = block("10:05"), block("$12")
    assert changed(before, [other, HEAD, *rest], is_edited=True) == (band(0),)
    assert changed(before, [other, block("A lamp", "skyblue"), *rest], is_edited=True) == ()


def test_a_box_that_a_style_moves_is_marked_and_not_what_it_pushes():
    taller = HEAD | {"height": 160, "style": "more padding"}
    assert changed([HEAD, BODY, FOOT], [taller, BODY, FOOT]) == (band(0, 160),)
    assert changed([HEAD, BODY], [HEAD, BODY | {"left": 200}]) != ()


def test_what_moves_for_no_known_reason_is_a_change():
    assert changed([HEAD, BODY, FOOT], [HEAD | {"height": 160}, BODY, FOOT]) != ()


def test_a_muted_box_may_change_its_colour_and_its_size():
    advert, other = block("Buy", "red", is_muted=True), block("Win", "lime", 250, is_muted=True)
    assert changed([advert, BODY, FOOT], [other, BODY, FOOT]) == ()
    assert changed([BODY, FOOT], [advert, BODY, FOOT]) == ()


def test_stripes_that_a_new_row_shifts_are_no_change():
    def table(*rows):
        return [block(row, ("white", "silver")[at % 2]) for at, row in enumerate(rows)]

    assert changed(table("a", "b", "c"), table("new", "a", "b", "c"), is_edited=True) == ()


def test_an_unsteady_area_hides_nothing_beside_it():
    after = page(block("Acme", "pink"), BODY, hero("navy"))
    comparison = Comparison(page(HEAD, BODY, hero("green")), after)
    assert comparison.difference([band(192)]).areas == (band(0),)


def test_a_drawing_that_moves_anywhere_is_unsteady_as_a_whole():
    dial = block(is_drawing=True, name="svg")
    after = page(block("Acme", "pink"), BODY, dial | {"colour": "navy"})
    comparison = Comparison(page(HEAD, BODY, dial), after)
    assert comparison.difference().areas == (band(0), band(192))
    assert comparison.difference([Area(40, 200, 16, 16)]).areas == (band(0),)


def test_a_style_is_a_swap_only_if_the_markup_chose_it():
    def swaps(after):
        return Comparison(page(HEAD), page(after)).difference().swaps

    assert swaps(block("Acme", "pink", name="p.active")) and not swaps(block("Acme", "pink"))


def test_each_value_of_an_edit_is_found_on_its_own_side():
    before = page(block("10:00"), block("Team $249"))
    after = page(block("10:05"), block("Solo $799", name="new"), block("Team $299"))
    [was], [now] = Comparison(before, after).place_of("$249", "$299")
    assert (was.y, now.y) == (96 + 8, 192 + 8)


def test_very_many_areas_are_joined():
    specks = [Area(x, y, 8, 8) for x in range(0, 600, 100) for y in range(0, 900, 60)]
    found = areas.joined(specks, Image.new("RGB", (WIDTH, 1000)))
    assert len(found) <= areas.MOST_AREAS
    assert all(any(areas.overlap(speck, area) == speck for area in found) for speck in specks)


def test_a_file_gives_back_its_pixels_and_layout_without_what_is_ignored():
    drawn, png = page(HEAD, block("Account 4711", is_muted=True, is_ignored=True)), BytesIO()
    drawn.pixels.save(png, "PNG")
    read = Screenshot.read(Screenshot.taken(png.getvalue(), drawn.layout).as_file())
    assert [box.area for box in read.layout.root.children] == [band(0), band(96)]
    assert areas.differing(drawn.pixels, read.pixels, []) == [band(96)]
    assert len(read.pixels.crop(corners(band(96))).getcolors()) == 1


def test_a_crop_shows_both_sides_and_stays_within_its_size():
    sides = [
        crops.Side(page(block(height=2000), hero(colour), FOOT).as_file(), (band(2000),))
        for colour in ("red", "blue")
    ]
    crop = pixels_of(crops.crop(sides))
    red, blue = (crop.getpixel((300, crop.height * quarter // 4)) for quarter in (1, 3))
    assert crop.height < 500 and red[0] > 200 > red[2] and blue[2] > 200 > blue[0]
    noise = Image.frombytes("RGB", (720, 800), Random(1).randbytes(720 * 800 * 3))
    file = Screenshot(noise, page(HEAD).layout).as_file()
    assert len(crops.crop([crops.Side(file, ())] * 2)) <= crops.MAX_BYTES
