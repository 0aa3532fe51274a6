"""One act of an editor is one event, and nothing else that was edited is lost with its echoes."""

import random

import pytest

from tests.blog import Blog
from tests.server import Reply
from tests.sites import html, numbered, path_of, paths, sentences, told, urlset


def add_post(blog):
    blog.write("Quinces at last", "orchard")


def delete_post(blog):
    del blog.posts[2]


def mend_typo(blog):
    blog.posts[1].text = f"Happily, {blog.posts[1].text}"
    blog.posts[1].updated = "9 June 2025"


def rename_post(blog):
    blog.posts[1].title = "Keeping pigeons off"


def rename_site(blog):
    blog.name = "Millbrook Allotments"


def switch_theme(blog):
    blog.theme, blog.per_page = "cards", 4


def rebuild(blog):
    for post in blog.posts:
        post.updated = "9 June 2025"


ACTS = {
    add_post: ["page_new"],
    delete_post: ["page_missing"],
    mend_typo: ["changed"],
    rename_post: ["page_moved"],
    rename_site: ["changed"],
    switch_theme: ["redesigned"],
    rebuild: [],
}


@pytest.fixture
def watch(user, server):
    """Takes the baseline of a blog, and returns a function that builds and checks it again."""

    def start(blog, **keys):
        blog.build()
        user.configure(server.url(), **keys)
        user.check()
        return lambda *args: blog.build() and user.check(*args)

    return start


def kinds(report):
    return [event["kind"] for event in report["events"]]


def assert_replay_agrees(user, *targets):
    (replay,) = user.json("replay", *targets)
    assert (replay["new"], replay["silenced"]) == ([], [])


@pytest.mark.parametrize("act", ACTS)
def test_one_act_is_one_event_and_every_echo_names_it(user, server, watch, act):
    blog = Blog(server, size=9)
    check = watch(blog)
    act(blog)
    report = check()
    assert kinds(report) == ACTS[act]
    echoes = [event for event in user.events("--muted") if event["follows"]]
    assert {echo["follows"] for echo in echoes} == {event["id"] for event in report["events"]}
    assert_replay_agrees(user)
    assert_replay_agrees(user, server.url())


@pytest.mark.parametrize("seed", range(21))
def test_a_planted_word_is_told_amid_any_act(user, server, watch, seed):
    dice = random.Random(seed)
    blog = Blog(server, size=dice.randint(5, 10), per_page=dice.randint(2, 4))
    before = blog.build()
    blog.notes = {path: sentences(path, 1) for path in dice.sample(before, 4)}
    check = watch(blog)
    list(ACTS)[seed % len(ACTS)](blog)
    path = dice.choice([path for path in blog.build() if path in before])
    post = next((post for post in blog.posts if post.path == path), None)
    text = (post.text if post else blog.notes.get(path, "")).split()
    text.insert(dice.randint(0, len(text)), "zedoary")
    if post:
        post.text = " ".join(text)
    else:
        blog.notes[path] = " ".join(text)
    assert any("zedoary" in (event["current_value"] or "") for event in check()["events"])
    assert_replay_agrees(user)


def test_programs_still_get_the_pages_that_only_echo(server, watch):
    blog = Blog(server, size=6)
    check = watch(blog)
    add_post(blog)
    blog.posts[-1].text += " Bring boots."
    report = check()
    assert paths(report["new_pages"]) == ["/page/3/", "/quinces-at-last/", "/tag/orchard/"]
    changed = {path_of(p["url"]): (p["aspects"], p["derived"]) for p in report["changed"]}
    assert changed == {
        "/": (["text"], True),
        "/page/2/": (["text"], True),
        "/tags/": (["text"], True),
        "/story-0/": (["text"], False),
    }


def test_a_second_page_that_shows_what_the_home_page_did_is_not_missing(watch, server):
    check = watch(blog := Blog(server))
    for number in range(blog.per_page):
        blog.write(f"Letter {number}")
    report = check()
    assert kinds(report) == ["page_new"] * blog.per_page and report["missing_pages"] == []


def test_the_terminal_does_not_list_pages_that_only_echo(user, server, watch):
    blog = Blog(server, size=7)
    watch(blog)
    blog.write("Quinces at last")
    blog.build()
    assert "Changed:" not in user.run("check").out


def test_listings_that_a_later_run_reads_are_echoes_too(user, server, watch):
    blog = Blog(server, size=8)
    check = watch(blog)
    add_post(blog)
    blog.build()
    server["/sitemap.xml"] = urlset(server, {"/quinces-at-last/": "2026-03-02"})
    assert told(user.check("discover")) == [("page_new", "/quinces-at-last/")]
    report = check()
    assert report["events"] == []
    assert "/page/2/" in paths(report["changed"])
    assert_replay_agrees(user)


def test_a_quick_run_that_meets_a_teaser_before_its_page_tells_it_once(server, watch):
    blog = Blog(server, size=8)
    check = watch(blog)
    blog.write("Quinces at last", "water")
    assert told(check("quick")) == [("added", "/")]
    assert told(check()) == [("page_new", "/quinces-at-last/")]


def test_a_post_that_slid_off_is_not_missed(server, watch):
    blog = Blog(server, size=3, paginated=False)
    check = watch(blog)
    add_post(blog)
    report = check()
    assert told(report) == [("page_new", "/quinces-at-last/")]
    assert paths(report["missing_pages"]) == ["/story-0/"]


def test_a_post_that_a_quick_run_saw_slide_off_is_not_missed(server, watch):
    blog = Blog(server, size=6)
    check = watch(blog, exclude=["/tag*", "/page/3*"])
    add_post(blog)
    assert told(check("quick")) == [("added", "/")]
    report = check()
    assert told(report) == [("page_new", "/quinces-at-last/")]
    assert paths(report["missing_pages"]) == ["/story-0/"]


def test_a_price_that_a_listing_repeats_is_told_once(server, watch):
    blog = Blog(server)
    blog.posts[0].price = "$249"
    check = watch(blog)
    blog.posts[0].price = "$299"
    assert told(check()) == [("changed", "/story-6/")]


@pytest.mark.parametrize("position", [0, 2], ids=["staying", "sliding"])
def test_a_price_that_moved_only_in_a_listing_is_news(server, watch, position):
    blog = Blog(server)
    post = blog.posts[position]
    post.price = "$249"
    check = watch(blog)
    blog.listed[post.title] = "$199"
    post.text += " Bring boots."
    add_post(blog)
    assert any("$199" in (event["current_value"] or "") for event in check()["events"])


def test_a_named_region_is_never_an_echo(server, watch):
    blog = Blog(server)
    region = {"name": "Latest", "page": "/", "css": "article:first-child h2"}
    check = watch(blog, region=[region])
    add_post(blog)
    assert sorted(event["region"] for event in check()["events"]) == ["Latest", "page"]


def plans(server, *names):
    cards = "".join(
        f'<div class="plan"><h2><a href="/{name}">{name}</a></h2><p>${len(name)}9</p></div>'
        for name in names
    )
    server["/"] = html("Pricing", cards, links=["/Solo", "/Group", "/Company"])
    for name in names:
        server[f"/{name}"] = html(name, f"<p>${len(name)}9</p>")


def test_a_plan_that_is_taken_off_while_its_page_stays_is_news(user, server):
    plans(server, "Solo", "Group", "Company")
    user.configure(server.url())
    user.check()
    plans(server, "Enterprise", "Solo", "Group")
    assert told(user.check()) == [("page_new", "/Enterprise"), ("removed", "/")]


def test_an_item_that_leads_to_no_watched_page_is_news(user, server):
    def home(*links):
        items = "".join(f'<li><a href="{href}">{label}</a></li>' for href, label in links)
        server["/"] = html("News", f'<ul>{items}<li><a href="/old">Old news</a></li></ul>')

    home()
    server["/old"], server["/new"] = html("Old news"), html("Fresh news")
    user.configure(server.url())
    user.check()
    home(("/new", "Fresh news"), ("https://press.example/", "In the press"))
    assert any("In the press" in event["current_value"] for event in user.check()["events"])


def test_the_entry_of_a_watched_feed_follows_its_page(user, server):
    def publish(*titles):
        items = "".join(
            f"<item><title>{title}</title><link>{server.url(f'/{title}')}</link></item>"
            for title in titles
        )
        server["/feed.xml"] = Reply(f"<rss><channel>{items}</channel></rss>", type="text/xml")
        server["/"] = html("Home", links=[f"/{title}" for title in titles])
        for title in titles:
            server[f"/{title}"] = html(title)

    publish("Apples", "Pears")
    user.configure(server.url(), pages=["/feed.xml"])
    user.check()
    publish("Quinces", "Apples", "Pears")
    assert told(user.check()) == [("page_new", "/Quinces")]


def edit_pages(user, server, before, after, count=4):
    """The events of a run in which each page's body went from `before` to `after`."""
    pages = numbered(count)
    server["/"] = html("Home", links=pages)
    user.configure(server.url())
    for body in (before, after):
        for number, path in enumerate(pages):
            server[path] = html(path, f"<h2>Part {number}</h2>{body.format(n=number + 1)}")
        report = user.check()
    return report["events"]


def test_one_edit_in_other_sentences_under_other_headings_is_one_event(user, server):
    (event,) = edit_pages(
        user, server, "<p>Step {n} needs Orbit 2.3.</p>", "<p>Step {n} needs Orbit 2.4.</p>"
    )
    assert len(event["pages"]) == 4
    assert [each["follows"] for each in user.events("--muted")] == [event["id"]] * 3


def test_different_prices_never_fold(user, server):
    events = edit_pages(user, server, "<p>Only ${n}9</p>", "<p>Only ${n}5</p>")
    assert sorted(event["current_amount"] for event in events) == ["15", "25", "35", "45"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Last updated on Feb 16, 2024", "Last updated on Mar 5, 2024"),
        ("Viimeksi päivitetty 16.2.2024", "Viimeksi päivitetty 5.3.2024"),
        ("最后于 2024年2月16日 更新", "最后于 2024年3月5日 更新"),
    ],
)
def test_a_date_that_moves_on_most_pages_is_a_build_stamp(user, server, before, after):
    assert edit_pages(user, server, f"<p>{before}</p>", f"<p>{after}</p>") == []


def test_the_end_of_an_offer_is_no_stamp_on_any_number_of_pages(user, server):
    events = edit_pages(
        user, server, "<p>20% off until 3 May 2026</p>", "<p>20% off until 9 May 2026</p>"
    )
    assert len(events) == 1


def test_a_lone_effective_date_is_news(user, server):
    before, after = (f"<p>Effective {day} May 2026</p>" for day in (1, 9))
    assert len(edit_pages(user, server, before, after, count=1)) == 1


def test_a_deadline_does_not_follow_another_edit_of_its_page(user, server):
    before, after = (
        f"<p>Apply by {day} May 2026.</p><h2>Where</h2><p>We meet in the {room}.</p>"
        for day, room in ((1, "hall"), (9, "barn"))
    )
    assert len(edit_pages(user, server, before, after, count=1)) == 2


@pytest.mark.parametrize(("said", "regions"), [("14", ["Terms"]), ("90", ["Terms", "description"])])
def test_a_description_follows_only_the_edit_that_it_repeats(user, server, said, regions):
    user.configure(server.url())
    for days, described in (("30", "30"), ("14", said)):
        head = f'<meta name="description" content="Refunds within {described} days">'
        server["/"] = html("Terms", f"<p>We give refunds within {days} days.</p>", head=head)
        report = user.check()
    assert [event["region"] for event in report["events"]] == regions


def test_a_price_is_told_amid_a_redesign(server, watch):
    blog = Blog(server)
    blog.posts[0].price = "$249"
    check = watch(blog)
    switch_theme(blog)
    blog.posts[0].price = "$299"
    report = check()
    assert told(report) == [("changed", "/story-6/"), ("redesigned", "/")]
