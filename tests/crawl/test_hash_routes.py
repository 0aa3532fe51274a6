"""On a rendered site, a hash route is a page."""

import pytest
from sqlite_utils import Database

from sitewatch.config.rules import matches, same_page
from sitewatch.crawl.links import links_of
from sitewatch.store.migrations import first_schema, second_schema
from sitewatch.urls import address_of
from tests.content.pages import page, version_of
from tests.reports import only
from tests.sites import html, sentences

APP = """<!doctype html><title>Guide</title><div id=app></div><script>
  if (!location.hash) history.replaceState(null, "", "#/welcome");
  fetch(location.hash.slice(1) + ".md").then(part => part.text()).then(text => app.innerHTML =
    `<nav><a href="#/welcome">Welcome</a> <a href="#/limits?id=rate">Limits</a>
     <a href="#/limits">All</a> <a href="#top">Top</a></nav><main>${text}</main>`);</script>"""


@pytest.mark.parametrize(
    ("fragment", "route"),
    [
        ("#/limits", "#/limits"),
        ("#!/limits#rate", "#!/limits"),
        ("#/限度?_k=x7", "#/%E9%99%90%E5%BA%A6"),
        ("#/item?id=red-jug", "#/item?id=red-jug"),
        ("#/item?id=7&utm_source=x", "#/item?id=7"),
        ("#/guide/README", "#/guide/"),
        *((same, "") for same in ("#/", "#!/", "#!", "#top", "#/README")),
    ],
)
def test_a_route_is_part_of_a_page_s_key(fragment, route):
    address = address_of(f"https://acme.example/docs/?v=2{fragment}")
    assert (address.path, address.query, address.route) == ("/docs/", "v=2", route)
    assert same_page(address.url, "https://acme.example/docs?v=2") == (not route)
    assert matches(("#*",), address.url) == bool(route)


def test_routes_are_crawled_edited_and_lost(user, server):
    def publish(name, text=""):
        server[f"/{name}.md"] = f"<h1>{name}</h1><p>{sentences(name)}</p>{text}"

    server["/"] = APP
    publish("welcome")
    publish("limits", "<p>5 projects</p>")
    publish("unlinked")
    user.configure(server.url(), render="auto", pages=["/#/unlinked"], confirm=False)
    found = {page["url"] for page in user.check()["baselined"]}
    assert found == {server.url(path) for path in ("/", "/#/limits", "/#/unlinked")}
    publish("limits", "<p>3 projects</p>")
    del server["/unlinked.md"]
    report = user.check()
    assert only(report, "changed")["source_url"] == server.url("/#/limits")
    assert only(report, "page_missing")["source_url"] == server.url("/#/unlinked")
    assert (len(report["events"]), report["failed"]) == (2, [])


@pytest.mark.parametrize(
    ("markup", "routes"),
    [
        ("", ["#/item?id=jug", "#/item?id=7"]),
        ('<a href="#/item">All</a>', ["#/item", "#/item?id=7"]),
        ('<article class="markdown-section"></article>', ["#/item"]),
    ],
)
def test_an_id_names_a_page_unless_it_is_known_for_a_place_in_one(markup, routes):
    links = '<a href="#/item?id=jug">Jug</a> <a href="#/item?id=7">Mug</a>'
    version = version_of(page(markup + links))
    found = links_of(version, version.base_url, (), rendered=True).urls
    assert [address_of(url).route for url in found] == routes


def test_a_plain_page_has_no_routes(user, server):
    server["/"] = html("Home", links=["#/tab", "/#!/other"])
    user.configure(server.url(), render="auto")
    assert len(user.check()["baselined"]) == 1


@pytest.mark.parametrize("fragment", ["#/limits", "#!/limits?id=rate", "#/", "#/?id=top", "#top"])
def test_the_migration_gives_a_named_route_its_own_key(fragment):
    db, url = Database(memory=True), f"https://acme.example/{fragment}"
    first_schema(db)
    row = {column.name: "" for column in db["page_states"].columns}
    db["page_states"].insert(row | {"key": "acme.example/", "url": url, "baseline": None})
    second_schema(db)
    assert [page["key"] for page in db["page_states"].rows] == [address_of(url).key]
