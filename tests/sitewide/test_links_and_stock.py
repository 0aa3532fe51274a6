"""Links, pictures and stock over a whole run."""

from tests.server import Reply
from tests.sites import html, numbered

LD = '<script type="application/ld+json">{"@type": "Product", "offers": {%s}}</script>'


def picture(body):
    return Reply(body, type="image/png")


def test_a_pictures_bytes_settle_what_its_address_does_not(user, server):
    def show(*names):
        figures = (f'<h2>Part {n}</h2><img src="/{name}.png">' for n, name in enumerate(names))
        server["/"] = html("Buses", "".join(figures))

    files = {"map": "A", "plan": "A", "times.3fa9c1d2": "B", "times.9b1e44aa": "C"}
    files |= {"fares.3fa9c1d2": "D", "fares.9b1e44aa": "D", "closed/a": "E", "closed/b": "E"}
    for name, body in files.items():
        server[f"/{name}.png"] = picture(body)
    server["/robots.txt"] = Reply("User-agent: *\nDisallow: /closed/", type="text/plain")
    show("map", "times.3fa9c1d2", "fares.3fa9c1d2", "closed/a", "logo")
    user.configure(server.url())
    user.check()
    assert not [each for each in server.log if each.path.endswith(".png")]
    show("plan", "times.9b1e44aa", "fares.9b1e44aa", "closed/b", "logo")
    events = user.check()["events"]
    assert [(e["current_value"], e["aspect"], e["priority"]) for e in events] == [
        (server.url(f"/{name}.png"), "picture", "low") for name in ("times.9b1e44aa", "closed/b")
    ]
    fetched = [each.path for each in server.log if each.path.endswith(".png")]
    assert sorted(fetched) == sorted(f"/{name}.png" for name in files if "/" not in name)


def test_links_follow_a_move_and_fold_over_pages(user, server):
    pages = numbered(3)

    def build(guide, docs):
        server["/"] = html("Home", links=pages)
        for path in pages:
            links = (
                f'<a href="{guide}">the guide</a> or <a href="{server.url(docs + path)}">this</a>'
            )
            server[path] = html(path, f"<p>Read {links} first.</p>")

    server["/guide"] = server["/manual"] = html("Guide")
    build("/guide", "/out/v1")
    user.configure(server.url(), exclude=["/out/*"])
    user.check()
    server.redirect("/guide", "/manual")
    build("/manual", "/out/v2")
    link, move = user.check()["events"]
    assert (link["aspect"], len(link["pages"]), move["kind"]) == ("link", 3, "page_moved")
    [echo] = [each for each in user.events("--muted") if "the guide" in each["current_value"]]
    assert echo["follows"] == move["id"]


def test_a_restock_is_told_on_its_page_and_lost_prices_never_fold(user, server):
    pages = numbered(4)

    def build(state, has_prices):
        card = '<li><h2><a href="{0}">{0}</a></h2><p>$40</p><button {1}>Buy</button></li>'
        cards = (card.format(path, "" if n else state) for n, path in enumerate(pages))
        server["/"] = html("Home", f"<ul>{''.join(cards)}</ul>")
        server[pages[0]] = html(pages[0], f"<p>$40</p><button {state}>Buy</button>")
        for n, path in enumerate(pages[1:]):
            server[path] = html(path, LD % ('"url": "/"' + f', "price": "4{n}"' * has_prices))

    build("disabled", True)
    user.configure(server.url())
    user.check()
    build("", False)
    events = user.check()["events"]
    assert sorted(e["previous_value"] for e in events if not e["availability"]) == [
        "40",
        "41",
        "42",
    ]
    [restock] = [each for each in user.events() if each["availability"] == "in_stock"]
    assert (restock["source_url"], restock["priority"]) == (server.url(pages[0]), "high")


def test_a_link_that_is_added_to_a_new_page_is_its_echo(user, server):
    server["/"] = html("Home", "<p>Read the guide first.</p>")
    user.configure(server.url())
    user.check()
    server["/"] = html("Home", '<p>Read <a href="/guide">the guide</a> first.</p>')
    server["/guide"] = html("Guide")
    assert [event["kind"] for event in user.check()["events"]] == ["page_new"]
