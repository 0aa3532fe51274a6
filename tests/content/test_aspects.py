import pytest

from tests.content.pages import Watch, edited

LOGOS = '<div><img alt="Acme"><img alt="Globex"><img alt="@@"></div>'


@pytest.mark.parametrize(
    ("markup", "aspect"),
    [
        ("<p>We sell @@.</p>", "text"),
        ('<meta name="description" content="We sell @@">', "metadata"),
        ('<link rel="canonical" href="/@@">', "metadata"),
        ('<script type="application/ld+json">{"name": "@@"}</script>', "metadata"),
        ('<p>Read <a href="/@@.pdf">the list</a>.</p>', "link"),
        ('<p><a href="/@@.pdf"><img src="/icon.png"></a></p>', "link"),
        ('<table><tr><td>List<td><a href="/@@.pdf">PDF</a><tr><td>Map<td>Soon</table>', "link"),
        ('<p>Read <a href="/@@.pdf">the list of @@</a>.</p>', "text"),
        (LOGOS, "picture"),
        (f"{LOGOS}<p>Now with @@.</p>", "text"),
    ],
)
def test_an_edit_says_what_it_is_to(markup, aspect):
    assert [change.aspect for change in edited(markup, "ropes", "sails").changes] == [aspect]


def test_metadata_that_has_rotated_is_still_metadata_when_it_settles():
    one, two, three = (f'<meta name="description" content="{word}">' for word in "ABC")
    watch = Watch(one)
    assert watch.check(two, three) == []
    assert [change.aspect for change in watch.check(two)] == ["metadata"]
