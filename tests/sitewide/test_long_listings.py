"""A listing so long that `max_depth` reaches its first pages and its last, and none between."""

from itertools import product

import pytest

from tests.sites import sentences, told, urlset

TITLES = [
    f"{verb} {fruit}"
    for verb, fruit in product(
        ("Pruning", "Netting", "Storing", "Grafting", "Drying", "Picking"),
        ("pears", "cherries", "apples", "plums", "figs", "medlars"),
    )
]
NEW = "Quinces at last"
PER_PAGE = 3


def path(title):
    return f"/{title.lower().replace(' ', '-')}/"


def page(title, body):
    return f"<!DOCTYPE html><title>{title} | Acme</title><main><h1>{title}</h1>{body}</main>"


def publish(server, titles, price="", listed=None, address="/page/{}/"):
    """The sitemap has each post. A pager links to the page's neighbours and to the last."""
    server.replies.clear()
    server["/sitemap.xml"] = urlset(server, {path(title): "2026-01-01" for title in titles})
    for title in titles:
        server[path(title)] = page(title, f"<p>{sentences(title)}</p>{price}")
    listed = listed or titles
    parts = [listed[at : at + PER_PAGE] for at in range(0, len(listed), PER_PAGE)]
    urls = ["/", *(address.format(number) for number in range(2, len(parts) + 1))]
    for at, part in enumerate(parts):
        near = sorted({0, max(at - 1, 0), min(at + 1, len(parts) - 1), len(parts) - 1} - {at})
        pager = " ".join(f'<a href="{urls[each]}">{each + 1}</a>' for each in near)
        cards = "".join(
            f'<article><h2><a href="{path(each)}">{each}</a></h2><p>{sentences(each, 1)}</p>{price}'
            "</article>"
            for each in part
        )
        server[urls[at]] = page(f"Notes, page {at + 1}", f"{cards}<nav>{pager}</nav>")


@pytest.mark.parametrize(
    ("depth", "count", "form"),
    [
        (3, 35, {}),
        (3, 36, {}),
        (3, 35, {"price": "<p>$19</p>"}),
        (3, 35, {"address": "/?paged={}"}),
        (1, 35, {}),
    ],
    ids=["posts", "to a new last page", "offers", "in the query", "the last page alone"],
)
def test_a_new_post_is_one_event(user, server, depth, count, form):
    user.configure(server.url(), max_depth=depth)
    publish(server, TITLES[:count], **form)
    user.check()
    publish(server, [NEW, *TITLES[:count]], **form)
    assert told(user.check()) == [("page_new", path(NEW))]


@pytest.mark.parametrize("at", [1, 18], ids=["from a watched page", "from between"])
def test_a_deleted_post_is_one_event(user, server, at):
    user.configure(server.url(), max_depth=3)
    publish(server, TITLES)
    user.check()
    publish(server, TITLES[:at] + TITLES[at + 1 :])
    assert told(user.check()) == [("page_missing", path(TITLES[at]))]


def test_an_item_that_is_taken_from_a_far_page_is_news(user, server):
    user.configure(server.url(), max_depth=3)
    publish(server, TITLES[:35])
    user.check()
    publish(server, [NEW, *TITLES[:35]], listed=[NEW, *TITLES[:31], *TITLES[32:35]])
    values = [each["previous_value"] for each in user.check()["events"] if each["previous_value"]]
    assert [value.splitlines()[0] for value in values] == [TITLES[31]]


def test_far_pages_that_shift_while_no_page_came_or_went_are_told(user, server):
    user.configure(server.url(), max_depth=3)
    publish(server, TITLES)
    user.check()
    publish(server, TITLES, listed=TITLES[:18] + TITLES[19:])
    assert ("removed", "/page/10/") in told(user.check())
