"""An edit to sitewatch.toml raises no event, and loses none."""

import pytest

from tests.sites import html, news, path_of, paths, publish, sentences


def shop(server, price, root=""):
    server[f"{root}/"] = html("Home", links=[f"{root}/pricing", f"{root}/terms"])
    canonical = f'<link rel="canonical" href="{server.url(root)}/pricing">'
    server[f"{root}/pricing"] = html("Plans", f"<p>Team costs ${price}.</p>", head=canonical)
    server[f"{root}/terms"] = html("Terms")


def values(report):
    return [event["current_value"] for event in report["events"]]


@pytest.fixture
def site(server, user):
    shop(server, 10)
    user.configure(server.url())
    user.check()
    return server


@pytest.mark.parametrize("mode", ["quick", "full"])
@pytest.mark.parametrize("root", ["", "/shop"])
def test_a_site_that_moved_keeps_its_pages(site, new_server, user, root, mode):
    moved = new_server()
    shop(moved, 12, root)
    del moved[f"{root}/terms"]
    site.close()
    user.configure(moved.url(f"{root}/"))
    assert news(user.check(mode))["events"] == [
        ("changed", f"{root}/pricing"),
        ("page_missing", f"{root}/terms"),
    ]
    assert news(user.check()).get("events") is None
    versions = user.json("history", moved.url(f"{root}/pricing"))["versions"]
    assert "$10" in user.run("evidence", versions[0]["evidence_ref"]).out


def test_a_move_that_runs_have_already_followed(site, new_server, user):
    moved = new_server()
    shop(moved, 10)
    for path in ("/", "/pricing", "/terms"):
        site.redirect(path, moved.url(path))
    user.check()
    shop(moved, 12)
    moved["/"] = html("Home", "<p>We moved.</p>", links=["/pricing", "/terms"])
    user.configure(moved.url(), name="Moved")
    assert sorted(values(user.check())) == ["Team costs $12.", "We moved."]


def test_another_site_is_baselined_and_the_edit_can_be_taken_back(site, new_server, user):
    other = new_server()
    other["/"], other["/pricing"] = html("Other", links=["/pricing"]), html("Other plans")
    user.configure(other.url())
    assert news(user.check()) == {}
    shop(site, 12)
    user.configure(site.url())
    assert values(user.check()) == ["Team costs $12."]


def test_a_narrower_url_is_no_move(site, user):
    site["/help/"] = html("Home")
    user.configure(site.url("/help/"))
    assert news(user.check()) == {}


@pytest.mark.parametrize("wrong", [{"include": ["/nothing/*"]}, {"exclude": ["/p*"]}])
def test_a_wrong_rule_that_is_taken_back(site, user, wrong):
    user.configure(site.url(), **wrong)
    shop(site, 12)
    assert news(user.check()) == {}
    user.configure(site.url())
    assert values(user.check()) == ["Team costs $12."]


def test_the_url_tells_a_renamed_site_and_the_old_name_is_free_again(site, user):
    [[doc_id]] = user.query("SELECT doc_id FROM pages WHERE url LIKE '%pricing'")
    shop(site, 12)
    user.configure(site.url(), name="Acme Inc")
    [event] = user.check()["events"]
    assert (event["site"], event["doc_id"]) == ("Acme Inc", doc_id)
    user.write_config(
        {"site": [{"name": name, "url": site.url()} for name in ("Acme Inc", "acme")]}
    )
    assert len(user.check()["baselined"]) == 3
    assert user.query("SELECT count(DISTINCT doc_id), count(*) FROM checks") == [(6, 12)]


def test_two_sites_can_swap_their_names(site, new_server, user):
    other = new_server()
    publish(other, "/a")

    def configure(*names):
        urls = (site.url(), other.url())
        user.write_config(
            {"site": [{"name": n, "url": u} for n, u in zip(names, urls, strict=True)]}
        )

    configure("acme", "other")
    user.check()
    shop(site, 12)
    configure("other", "acme")
    report = user.check()
    assert ([event["site"] for event in report["events"]], report["baselined"]) == (["other"], [])


def test_rename_edits_the_configuration_and_its_routes(site, new_server, user):
    desk = new_server()
    desk["/"] = "ok"
    route = {"name": "desk", "sites": ["acme"], "webhook": desk.url()}
    user.configure(site.url(), tables={"route": [route]})
    user.run("rename", "acme", "Acme Inc")
    shop(site, 12)
    assert [event["site"] for event in user.check()["events"]] == ["Acme Inc"]
    assert len(desk.log) == 1


@pytest.mark.parametrize("has_run", [False, True])
def test_rename_joins_a_new_name_and_url_to_the_history(site, new_server, user, has_run):
    moved = new_server()
    shop(moved, 12)
    user.configure(moved.url(), name="new")
    if has_run:
        assert paths(user.check()["baselined"]) == ["/", "/pricing", "/terms"]
    assert ("new-old" in user.run("rename", "acme", "new").out) == has_run
    [event] = user.check()["events"]
    assert (path_of(event["source_url"]), event["current_value"]) == ("/pricing", "Team costs $12.")


@pytest.mark.parametrize(
    ("names", "said"), [(("acme", "other"), "already has"), (("acne", "x"), "acme, other")]
)
def test_rename_refuses_and_changes_nothing(site, user, names, said):
    user.write_config({"site": [{"name": name, "url": site.url()} for name in ("acme", "other")]})
    before = user.config.read_text()
    assert said in user.run("rename", *names, status=2).err
    assert (user.config.read_text(), user.query("SELECT name FROM sites")) == (before, [("acme",)])


@pytest.mark.parametrize("old_site", ["redirects", "is closed", "lives on"])
def test_a_site_without_a_name_keeps_its_history_if_the_old_one_gave_way(
    server, new_server, user, old_site
):
    shop(server, 10)
    user.write_config({"site": [{"url": server.url()}]})
    user.check()
    moved = new_server()
    shop(moved, 12)
    if old_site == "redirects":
        server.redirect("/", moved.url())
    elif old_site == "is closed":
        server.close()
    user.write_config({"site": [{"url": moved.url()}]})
    assert values(user.check()) == ([] if old_site == "lives on" else ["Team costs $12."])


def test_a_page_that_is_like_its_neighbour_is_not_its_new_address(server, user):
    terms = f"<p>{sentences('terms', 20)}</p>"
    server["/kettle"], server["/toaster"] = html("Kettle", terms), html("Toaster", terms)
    for path in ("/kettle", "/toaster"):
        user.configure(server.url(path), crawl=False)
        assert news(user.check()) == {}


def test_what_moved_or_went_while_a_rule_was_wrong_is_told(site, user):
    user.configure(site.url(), include=["/nothing/*"])
    user.check()
    site["/"], site["/plans"] = (
        html("Home", links=["/plans"]),
        html("Plans", "<p>Team costs $12.</p>"),
    )
    site.redirect("/pricing", "/plans")
    del site["/terms"]
    user.configure(site.url())
    report = user.check()
    assert paths(report["missing_pages"]) == ["/pricing", "/terms"]
    assert "Team costs $12." in values(report)


def test_the_edit_of_a_page_that_a_new_rule_lets_go_is_told_once_with_its_proof(server, user):
    publish(server, "/hub")
    server["/hub"], server["/a"] = html("Hub", links=["/a"]), html("A", "<p>The buyer pays.</p>")
    user.configure(server.url())
    user.check()
    server["/a"] = html("A", "<p>The seller pays.</p>")
    user.configure(server.url(), exclude=["/hub"])
    [event] = user.check()["events"]
    assert "seller" in user.run("evidence", event["evidence_ref"]).out
    user.configure(server.url())
    assert user.check()["events"] == []
