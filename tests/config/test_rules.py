import random
from fnmatch import fnmatchcase

import pytest

from sitewatch.config.model import PageOverride, PageRules, Region, Site
from sitewatch.config.rules import matches, named_urls, rules_for

HOME = "https://acme.example/"


def site(**keys):
    return Site(name="acme", url=HOME, **keys)


def regions_on(watched, url):
    return [region.name for region in rules_for(watched, url).regions]


@pytest.mark.parametrize(
    ("glob", "fits", "does_not"),
    [
        ("/blog/*", "/blog/2026/post", "/en/blog/post"),
        ("blog/*", "/blog/", "/blogs/"),
        ("*.pdf", "/a/b.pdf?download=1#page=2", "/a.pdf.html"),
        ("*?*", "/shoes?sort=price", "/shoes"),
        ("?sort=*", "/shoes?sort=price", "/resort=1"),
        ("*filter[size]=*", "/shoes?filter%5Bsize%5D=9", "/shoes?filters=9"),
        ("/v[0-9]/*", "/v2/intro", "/vx/intro"),
        ("/[9-2][8-2]", "/[9-2][8-2]", "/55"),
        ("/café/*", "/caf%C3%A9/menu", "/Café/menu"),
        ("/caf%c3%a9/*", "/café/menu", "/cafe/menu"),
        ("/a%2A", "/a*", "/ab"),
        ("http://www.acme.example/a/*", "/a/b", "/b"),
    ],
)
def test_a_glob_fits_path_and_query(glob, fits, does_not):
    assert matches((glob,), HOME[:-1] + fits)
    assert not matches((glob,), HOME[:-1] + does_not)


def test_a_glob_that_is_a_whole_url_also_names_the_host():
    assert not matches(("https://shop.example/*",), HOME)


def test_stars_mean_what_they_do_in_a_shell_pattern():
    rng = random.Random(4)
    for _ in range(3000):
        glob = "/" + "".join(rng.choices("ab/*.", k=rng.randrange(7)))
        path = "/" + "".join(rng.choices("ab/.", k=rng.randrange(7)))
        assert matches((glob,), HOME[:-1] + path) == fnmatchcase(path, glob)


def test_page_rules_apply_in_order_and_add_to_what_is_ignored():
    watched = site(
        select=("main",),
        ignore=(".ad",),
        overrides=(
            PageOverride.of(match="/blog/*", ignore=(".related",), render="always", unstable=True),
            PageOverride.of(match="/blog/news", select=(), unstable=False),
        ),
    )
    assert rules_for(watched, HOME) == PageRules(select=("main",), ignore=(".ad",))
    assert rules_for(watched, HOME + "blog/news/") == PageRules(
        ignore=(".ad", ".related"), render="always"
    )
    assert rules_for(watched, HOME + "blog/news?page=2").unstable


def test_a_region_is_on_its_page_however_that_is_spelled_and_on_no_other():
    watched = site(
        pages=("https://other.example/",),
        regions=(
            Region(name="home", css="h1"),
            Region(name="price", css="b", page="/café?a=1&b=2"),
            Region(name="post", css="h1", page="/blog/*"),
        ),
    )
    assert regions_on(watched, "http://www.acme.example") == ["home"]
    assert regions_on(watched, HOME + "caf%C3%A9/?b=2&a=1") == ["price"]
    assert regions_on(watched, HOME + "blog/one") == ["post"]
    assert regions_on(watched, "https://acme-renamed.example/") == ["home"]
    assert regions_on(watched, HOME + "?p=12") == []
    assert regions_on(watched, "https://other.example/") == []


def test_named_urls_are_the_start_the_pages_and_regions_plain_paths():
    pages = ("/", "/pricing/", "/terms", "/blog/*", None)
    regions = tuple(Region(name="r", css="b", page=page) for page in pages)
    watched = site(pages=(HOME + "pricing", HOME), regions=regions)
    assert named_urls(watched) == (HOME, HOME + "pricing", HOME + "terms")
