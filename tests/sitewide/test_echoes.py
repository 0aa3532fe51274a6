"""Listings in the markup of many kinds of site, and news that looks like an echo."""

import json

import pytest

from tests.sites import html, numbered, sentences, told, urlset

TITLES = ("Pruning pears", "Netting cherries", "Storing apples", "Grafting plums", "Drying figs")
NEW = "Quinces at last"

TEASERS = {
    "one link around lines": (
        '<a href="{url}"><div>{day} May 2026</div><div>{title}</div><div>{summary}</div></a>'
    ),
    "a date in the label": '<li><a href="{url}">May {day} - {title}</a></li>',
    "a button for a link": (
        '<div><div>Shelf {day}</div><div>{title}</div><p>{excerpt}</p><a href="{url}">Go</a></div>'
    ),
    "no element": '<h2><a href="{url}">{title}</a></h2><p>By Ann</p><p>{summary}</p>',
    "a product": '<li><a href="{url}"><h2>{title}</h2></a><p>${day}9</p><p>{state}</p></li>',
}


def path(title):
    return f"/{title.lower().replace(' ', '-')}/"


def page(title, body, head=""):
    menu = '<nav><a href="/">Home</a> <a href="/all/">All</a></nav>'
    return f"<!DOCTYPE html><title>{title} | Acme</title>{head}{menu}<main><h1>{title}</h1>{body}"


def day_of(title):
    return (*TITLES, NEW, "Felling ash").index(title) + 1


def teasers(titles, form="a product", states=()):
    items = (
        TEASERS[form].format(
            url=path(title),
            title=title,
            day=day_of(title),
            summary=sentences(f"about {title}", 1),
            excerpt=sentences(title, 1),
            state=dict(states).get(title, "In stock"),
        )
        for title in titles
    )
    return f"<div>{''.join(items)}</div>"


def publish(server, titles, form="a product", states=(), intro=""):
    """A home page with the first three, a listing with five to a page, and each one's own page."""
    server["/"] = page("Home", f"<p>{sentences('home')}</p>{intro}{teasers(titles[:3], form)}")
    parts = {"/all/": titles[:5], "/all/2/": titles[5:]}
    parts = {url: part for url, part in parts.items() if part}
    pager = " ".join(f'<a href="{url}">{number}</a>' for number, url in enumerate(parts, 1))
    for url, part in parts.items():
        items = [
            {"@type": "ListItem", "name": each, "url": server.url(path(each))} for each in part
        ]
        data = {"@type": "ItemList", "numberOfItems": len(titles), "itemListElement": items}
        head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        server[url] = page("All", f"{teasers(part, form, states)}<p>Pages: {pager}</p>", head)
    for at, title in enumerate(titles):
        near = {"Newer": titles[at - 1 : at] if at else (), "Older": titles[at + 1 : at + 2]}
        links = (f'{way}: <a href="{path(t)}">{t}</a>' for way in near for t in near[way])
        body = f"<p>{sentences(title)}</p><p>${day_of(title)}9</p><p>{' | '.join(links)}</p>"
        server[path(title)] = page(title, body)


@pytest.fixture
def check(user, server):
    user.configure(server.url())
    return user.check


def values(report):
    return " ".join(f"{e['previous_value']} {e['current_value']}" for e in report["events"])


@pytest.mark.parametrize("form", TEASERS)
def test_a_page_that_comes_or_goes_is_one_event_in_any_form_of_listing(server, check, form):
    publish(server, TITLES, form)
    check()
    publish(server, (NEW, *TITLES), form)
    assert told(check()) == [("page_new", path(NEW))]
    server.replies.clear()
    publish(server, TITLES, form)
    assert told(check()) == [("page_missing", path(NEW))]


@pytest.mark.parametrize("rest", [(), ("Felling ash",)], ids=["to a new page", "to an old one"])
def test_a_state_that_changed_as_its_teaser_slid_is_news(server, check, rest):
    publish(server, (*TITLES, *rest), states=dict.fromkeys(rest, "Sold out"))
    check()
    publish(server, (NEW, *TITLES, *rest), states=dict.fromkeys((TITLES[4], *rest), "Sold out"))
    assert [url for _, url in told(check()) if url != path(NEW)] == ["/all/2/"]


def test_a_figure_over_teasers_is_no_total_of_theirs(server, check):
    publish(server, TITLES, intro="<p>We have 4 shops.</p>")
    check()
    publish(server, (NEW, *TITLES), intro="<p>We have 5 shops.</p>")
    assert told(check()) == [("changed", "/"), ("page_new", path(NEW))]


def test_an_item_that_is_taken_from_the_middle_did_not_slide_off(server, check):
    for titles in (TITLES, (NEW, *TITLES[:2], *TITLES[3:])):
        server["/"] = html("Home", teasers(titles, "no element"), links=map(path, TITLES))
        for title in titles:
            server[path(title)] = html(title)
        report = check()
    assert told(report) == [("page_new", path(NEW)), ("removed", "/")]


def test_a_short_post_that_recommends_another_is_no_listing(server, check):
    publish(server, TITLES)
    check()
    publish(server, (NEW, *TITLES))
    server["/"] += '<a href="/closed/">Closed</a>'
    server["/closed/"] = page("Closed", f"<p>The farm is shut until spring.</p>{teasers([NEW])}")
    assert ("page_new", "/closed/") in told(check())


def test_a_sentence_that_links_to_a_new_page_is_no_teaser(server, check):
    publish(server, TITLES, intro="<p>We do ship pears, but not plums.</p>")
    check()
    note = f'<p>We do not ship <a href="{path(NEW)}">{NEW}</a>.</p>'
    publish(server, (NEW, *TITLES), intro=f"<p>We do ship pears, but not plums.</p>{note}")
    assert "We do not ship" in values(check())


@pytest.mark.parametrize(
    ("excerpt", "events"),
    [("Today figs are not for sale in wint", 1), ("Figs are for sale in winter or in…", 2)],
    ids=["cut in a word", "edited alone"],
)
def test_an_excerpt_follows_only_the_edit_that_it_repeats(server, check, excerpt, events):
    text = "figs are not for sale in winter or in spring."
    old = "Figs are not for sale in winter or" + "…" * excerpt.endswith("…")
    for lead, shown in (("", old), ("Today ", excerpt)):
        server["/figs/"] = html("Figs", f"<p>{lead}{text}</p>")
        card = f'<article><h2><a href="/figs/">Figs</a></h2><p>{shown}</p></article>'
        server["/"] = html("Home", card)
        report = check()
    assert len(report["events"]) == events


def publish_lines(server, lines):
    server["/"] = html("Home", links=numbered(len(lines)))
    for url, line in zip(numbered(len(lines)), lines, strict=True):
        server[url] = html(url, f"<p>{line}</p>")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("This guide is for Orbit 2.4.10", "This guide is for Orbit 2.4.11"),
        ("We open at 9:00", "We open at 10:30"),
        ("Up to 5,000 words", "Up to 2,000 words"),
        ("Effective 1 May 2026", "Effective 9 May 2026"),
    ],
)
def test_what_only_looks_like_a_stamp_is_told_once(server, check, before, after):
    for line in (before, after):
        publish_lines(server, [line] * 3)
        report = check()
    assert [event["current_value"] for event in report["events"]] == [after]


@pytest.mark.parametrize(("before", "after"), [("In stock", "Sold out"), ("Ages 5+", "Ages 8+")])
def test_the_same_edit_made_later_on_another_page_is_news(user, server, check, before, after):
    for edited, mode in ((0, "full"), (3, "quick"), (4, "quick")):
        publish_lines(server, [after] * edited + [before] * (4 - edited))
        user.configure(server.url(), pages=numbered(4))
        report = check(mode)
    assert told(report) == [("changed", "/03")]


def test_a_badge_on_a_card_that_slid_off_another_listing_is_news(server, check):
    def listing(titles, sold):
        publish(server, titles)
        cards = teasers(titles)
        for title in sold:
            cards = cards.replace(f"{title}</h2></a>", f"{title}</h2><p>Reserved</p></a>")
        server["/all/"] = page("All", cards)

    listing(TITLES[:4], TITLES[:1])
    check()
    listing((NEW, *TITLES[:4]), (TITLES[0], TITLES[2]))
    assert told(check()) == [("added", "/all/"), ("page_new", path(NEW))]


def test_a_pager_that_links_to_an_unread_page_is_an_echo(user, server, check):
    def blog(titles):
        publish(server, titles, "one link around lines")
        starts = range(0, len(titles), 5)
        urls = ["/all/", "/all/page/2/"][: len(starts)]
        pager = " ".join(f'<a href="{url}">{number}</a>' for number, url in enumerate(urls, 1))
        for url, at in zip(urls, starts, strict=True):
            cards = teasers(titles[at : at + 5], "one link around lines")
            server[url] = page("All", f"{cards}<p>Pages: {pager}</p>")

    user.configure(server.url(), pages=["/all/"])
    blog(TITLES)
    check()
    blog((NEW, *TITLES))
    server["/sitemap.xml"] = urlset(server, {path(NEW): "2026-03-02"})
    assert told(check("discover")) == [("page_new", path(NEW))]
    assert told(check("quick")) == told(check()) == []


def test_a_state_a_figure_and_a_deadline_are_told_amid_a_redesign(server, check):
    edits = [
        *[("In stock", "Sold out")] * 3,
        *((f"{seats} seats", f"{seats + 5} seats") for seats in (10, 20, 30)),
        ("Apply by 3 May 2026", "Apply by 9 June 2026"),
        ("Nominations close 3 May 2026", "Nominations close 9 June 2026"),
        ("Support: Yes", "Support: No"),
    ]
    publish_lines(server, [old for old, _ in edits])
    check()
    for url, (_, new) in zip(numbered(len(edits)), edits, strict=True):
        body = f"<h1>{url}</h1><p>{sentences(url)}</p><p>{new}</p>"
        server[url] = f'<title>{url}</title><div class="a"><main class="b"><section>{body}'
    events = check()["events"]
    assert "redesigned" in {each["kind"] for each in events}
    assert {each["current_value"] for each in events} >= {new for _, new in edits}


def test_a_post_that_leaves_its_own_sidebar_keeps_its_heading(server, check):
    for titles in (TITLES, TITLES[:-1]):
        links = "".join(f'<li><a href="/">{each}</a></li>' for each in titles)
        server["/"] = (
            f"<aside><ul>{links}</ul></aside><main><h1>{TITLES[-1]}</h1><p>{sentences(1)}</p></main>"
        )
        report = check()
    assert [each for each in report["events"] if each["kind"] == "removed"] == []
