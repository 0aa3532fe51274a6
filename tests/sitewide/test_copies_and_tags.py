"""Pages that include others whole, tags that file a post, and headings that name others."""

import pytest

from tests.server import Reply
from tests.sites import html, sentences, told


@pytest.fixture
def check(user, server):
    user.configure(server.url())
    return user.check


def publish_book(server, chapters, extra=""):
    """As mdBook does, with the book's name as the first heading of every page."""
    server.replies.clear()
    server["/"] = html("Home", links=["/print", *(f"/{name}" for name in chapters)])
    texts = {
        name: f"<h1>{name}</h1><p>{sentences(seed, 8)}</p><p>{line}</p>"
        for name, (seed, line) in chapters.items()
    }
    for name, text in (texts | {"print": "".join(texts.values()) + extra}).items():
        server[f"/{name}"] = f"<title>{name} - Fruit</title><div><h1>Fruit</h1>{text}</div>"


BOOK = {"pears": (1, "A tree costs $12."), "plums": (2, "A tree costs $15.")}


@pytest.mark.parametrize(
    ("chapters", "event"),
    [
        (BOOK | {"pears": (1, "A tree costs $13.")}, ("changed", "/pears")),
        (BOOK | {"figs": (3, "Keep it warm.")}, ("page_new", "/figs")),
        ({"pears": BOOK["pears"]}, ("page_missing", "/plums")),
        ({"pears": BOOK["pears"], "damsons": BOOK["plums"]}, ("page_moved", "/plums")),
    ],
)
def test_a_print_view_only_echoes_its_chapters(server, check, chapters, event):
    publish_book(server, {"apples": (0, "Easy.")} | BOOK)
    check()
    publish_book(server, {"apples": (0, "Easy.")} | chapters)
    if "damsons" in chapters:
        server.redirect("/plums", "/damsons")
    assert told(check()) == [event]


def test_what_a_print_view_alone_gains_is_news(server, check):
    publish_book(server, BOOK)
    check()
    publish_book(server, BOOK | {"figs": (3, "Keep it warm.")}, "<p>No refunds.</p>")
    assert any("No refunds." in event["current_value"] for event in check()["events"])


def test_a_page_with_only_common_sentences_is_no_part_of_another(server, check):
    for price in ("$12", "$13"):
        offer = f"<p>We ship all trees in the autumn.</p><p>{price}</p>"
        server["/"] = html("Plums", offer, links=["/pears"])
        server["/pears"] = f"<title>Pears</title><main><h1>Pears</h1>{offer}</main>"
        report = check()
    assert told(report) == [("changed", "/"), ("changed", "/pears")]


def test_a_post_is_told_and_not_its_source_file(server, check):
    def publish(posts):
        server["/"] = html("Home", links=[f"/{post}/" for post in posts])
        for post, end in posts.items():
            text = f"{sentences(post)} Pick them in {end}."
            top = f'<h1><a href=".">{post}</a></h1><p><a href="index.rst">Source</a></p>'
            server[f"/{post}/"] = f"<title>{post}</title><article>{top}<p>{text}</p></article>"
            server[f"/{post}/index.rst"] = Reply(f".. title: {post}\n\n{text}", type="text/plain")

    publish({"pears": "autumn"})
    check()
    publish({"pears": "winter", "figs": "summer"})
    assert told(check()) == [("changed", "/pears/"), ("page_new", "/figs/")]


def publish_blog(server, posts):
    """As Hexo does: a post is an `article` that links to its tag, where each title is an `h1`."""
    server.replies.clear()
    tags = sorted(set(posts.values()))
    cloud = " ".join(f'<a href="/tags/{tag}/">{tag}</a>' for tag in tags)
    server["/"] = html("Home", f"<p>{cloud}</p>")
    for tag in tags:
        cards = (
            f'<article><p>May 2</p><h1><a href="/{post}/">{post}</a></h1></article>'
            for post in posts
            if posts[post] == tag
        )
        server[f"/tags/{tag}/"] = f"<title>Tag: {tag}</title><main>{''.join(cards)}</main>"
    for post, tag in posts.items():
        text = f'<h1>{post}</h1><p>{sentences(post)}</p><p><a href="/tags/{tag}/">{tag}</a></p>'
        server[f"/{post}/"] = f"<title>{post}</title><main><article>{text}</article></main>"


BLOG = {"pears": "trees", "plums": "trees", "figs": "trees", "leeks": "beds"}


@pytest.mark.parametrize(
    ("posts", "event"),
    [
        (BLOG | {"quinces": "jam"}, ("page_new", "/quinces/")),
        (BLOG | {"plums": "jam"}, ("changed", "/plums/")),
        (BLOG | {"plums": "beds"}, ("changed", "/plums/")),
    ],
    ids=["a new post", "a new tag", "another tag"],
)
def test_the_pages_and_the_cloud_of_tags_follow_a_post(server, check, posts, event):
    publish_blog(server, BLOG)
    check()
    publish_blog(server, posts)
    assert told(check()) == [event]
