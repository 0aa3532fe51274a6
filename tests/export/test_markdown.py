import json
from hashlib import sha256

import yaml

from tests.sites import html, path_of, publish, sentences
from tests.story import TITLE


def files(folder):
    return {file.stem: file for file in folder.rglob("*.md")}


def removed(folder):
    lines = map(json.loads, (folder / "removed.jsonl").read_text().splitlines())
    return {path_of(line["url"]): line["reason"] for line in lines}


def test_each_page_gets_its_latest_good_text(watched):
    watched.run("export", "markdown", "kb")
    found = files(watched.folder / "kb")
    assert sorted(found) == ["down", "edited", "index", "new", "same"]
    assert "Support is by telephone." in found["edited"].read_text()
    about = yaml.safe_load(found["new"].read_text().split("---\n")[1])
    assert (about["title"], about["url"]) == (TITLE, watched.url("/new"))
    assert removed(watched.folder / "kb") == {"/gone": "404"}


def test_since_gives_only_what_changed(watched):
    watched.run("export", "markdown", "delta", "--since", "2026-03-03")
    assert sorted(files(watched.folder / "delta")) == ["edited", "new"]
    assert removed(watched.folder / "delta") == {"/gone": "404"}
    watched.run("export", "markdown", "none", "--since", "2026-03-04")
    assert files(watched.folder / "none") == removed(watched.folder / "none") == {}


def test_since_covers_a_run_that_was_still_at_work_then(watched):
    watched.query("UPDATE site_runs SET finished_at = '2026-03-03T09:00:00.000Z' WHERE rowid = 2")
    watched.run("export", "markdown", "delta", "--since", "2026-03-03T08:00")
    assert sorted(files(watched.folder / "delta")) == ["edited", "new"]


def exported(user, name, *options):
    """The front matter and the body of each file."""
    user.run("export", "markdown", name, *options)
    parts = {
        stem: file.read_text().split("---\n", 2) for stem, file in files(user.folder / name).items()
    }
    return {stem: (yaml.safe_load(about), body[1:]) for stem, (_, about, body) in parts.items()}


def test_the_hash_and_since_go_by_the_markdown(user, server):
    def show(day, robots, link, order):
        head = f'<meta name=robots content={robots}><meta name=description content="a: &#133;b">'
        server["/"] = html("Home", head=head, links=["/a", "/b", "/c"]).replace(
            "<html>", "<html lang=de>"
        )
        server["/a"] = html("A", f"<p>Updated {day} hours ago</p><p>Request ID: 9f3a{day}c71</p>")
        server["/b"] = html("B", f'<p>See <a href="https://{link}.example/">the list</a>.</p>')
        server["/c"] = html("C", "".join(f"<p>We sell {each} here.</p>" for each in order))
        user.check()

    user.configure(server.url(), ignore_order=True)
    show(2, "index", "old", ["oars", "rope"])
    first = exported(user, "first")
    about, body = first["index"]
    assert (about["description"], about["language"]) == ("a: …b", "de")
    assert about["hash"] == sha256(body.encode()).hexdigest()
    user.wait(days=2)
    show(3, "noindex", "new", ["rope", "oars"])
    second = exported(user, "second")
    assert second["a"] == first["a"]
    assert second["c"][1].endswith("We sell oars here.\n")  # muted, and no less true
    assert list(exported(user, "delta", "--since", "1d")) == ["b"]


def test_what_the_other_pages_show_to_be_template_is_left_out(user, server):
    names = ["", "a", "b", "c"]
    menu = "".join(f'<div><a href="/{name}">Part {name}</a></div>' for name in names)
    for name in names:
        own = f"<h1>On {name}</h1><p>{sentences(name, 9)}</p><p>Ask us.</p>"
        server[f"/{name}"] = f"<div>{menu}</div><div>{own}</div><div>Acme, by the quay.</div>"
    user.configure(server.url())
    user.check()
    _, body = exported(user, "kb")["a"]
    assert body.startswith("# On a\n") and body.endswith("Ask us.\n")


def test_a_folder_is_kept_in_step(user, server):
    publish(server, "/a", "/b", "/c")
    user.configure(server.url())
    user.check()
    user.run("export", "markdown", "kb")
    before = files(user.folder / "kb")
    written = before["index"].stat().st_mtime_ns
    before["c"].write_text("My own words")
    del server["/a"], server["/c"]
    user.check()
    user.run("forget", server.url("/b"))
    user.run("export", "markdown", "kb")
    assert sorted(files(user.folder / "kb")) == ["c", "index"]
    assert before["index"].stat().st_mtime_ns == written
    assert removed(user.folder / "kb") == {"/a": "404", "/b": "forgotten", "/c": "404"}

    user.wait(days=2)
    server["/a"] = html("/a")
    user.check()
    user.run("export", "markdown", "back", "--since", "1d")
    assert sorted(files(user.folder / "back")) == ["a"]


def test_the_pages_of_a_removed_site_are_listed_as_removed(watched):
    watched.write_config({})
    watched.run("export", "markdown", "kb", "--since", "1s")
    assert removed(watched.folder / "kb")["/same"] == "unwatched"


def test_a_named_page_that_moved_is_still_written(user, server):
    publish(server, "/old")
    user.configure(server.url(), crawl=False, pages=["/old"])
    user.check()
    server["/new"] = server["/old"]
    server.redirect("/old", "/new")
    assert user.check()["missing_pages"]
    user.run("export", "markdown", "kb")
    assert sorted(files(user.folder / "kb")) == ["index", "old"]
