"""The site's other pages tell its frame from its content, in markup that names neither."""

import pytest

from tests.sites import html, numbered, paths, sentences

PATHS = ["/", *numbered(4)]
MENU = "".join(f'<a href="{path}">Osio {path}</a> ' for path in PATHS)
TEXTS = {
    "banner": "Tervetuloa satamaan",
    "note": "Toimitus kestää kolme päivää.",
    "stock": "In stock",
    "side": "Toimisto on auki maanantaisin",
    "foot": "Ylläpitäjä on satamasäätiö",
}


def in_divs(title, own, banner, note, stock, side, foot):
    return (
        f"<div>{banner}</div><div>{MENU}</div>"
        f"<div><div><h1>{title}</h1><p>{own}</p></div><p>{note}</p></div>"
        f"<div><p>Toimisto</p><p>{side}</p><p>Rantatie 1</p></div>"
        f"<div><p>{stock}</p><p>Osta</p></div><div>{foot}</div>"
    )


def in_a_table(title, own, banner, note, stock, side, foot):
    return (
        f"<table><tr><td>{banner}<tr><td><div>{MENU}</div><p>{side}</p>"
        f"<td><b>{title}</b><p>{own}</p><p>{note}</p><p>Kiitos</p>"
        f"<td><p>{stock}</p><p>Osta</p><tr><td>{foot}</table>"
    )


def flat(title, own, banner, note, stock, side, foot):
    return (
        f"<div>{banner}</div><div>{MENU}</div><h1>{title}</h1><p>{own}</p><p>{note}</p>"
        f"<p>Kiitos</p><p>{stock}</p>"
        f"<div><p>Toimisto</p><p>{side}</p><p>{foot}</p><a href=/>Alkuun</a></div>"
    )


@pytest.fixture(params=[in_divs, in_a_table, flat])
def edit(request, user, server):
    """Takes a baseline, and returns a function that edits some pages and checks again."""

    def publish(some, **texts):
        for path in some:
            its = {name: text.format(path=path) for name, text in (TEXTS | texts).items()}
            server[path] = request.param(f"Sivu {path}", sentences(path, 2), **its)

    publish(PATHS)
    user.configure(server.url())
    user.check()
    return lambda some=PATHS, **texts: publish(some, **texts) or user.check()


def values(report):
    return sorted(
        (each["current_value"] or "", len(each["pages"] or [0])) for each in report["events"]
    )


def test_the_frame_is_muted_and_repeated_content_is_told_once(user, edit):
    report = edit(
        banner="Hyvää joulua kaikille",
        side="Toimisto on auki tiistaisin",
        foot="Ylläpitäjä on kaupunki ({path})",
        note="Toimitus kestää viisi päivää.",
        stock="Sold out",
    )
    assert values(report) == [("Sold out", 5), ("Toimitus kestää viisi päivää.", 5)]
    (replay,) = user.json("replay")
    assert (replay["new"], replay["silenced"]) == ([], [])
    report = edit(PATHS[1:2], foot="Satama on suljettu")
    assert any("suljettu" in value for value, _ in values(report))


def test_a_page_s_own_text_is_news_although_it_stands_where_a_frame_does(user, server):
    def publish(shared, own, links):
        for path in PATHS:
            server[path] = html(path, links=PATHS, footer=shared)
        server["/01"] = html("/01", links=PATHS, footer=own)
        aside = "".join(f'<p><a href="/#{name}">{name}</a></p>' for name in links)
        server["/02"] = html("/02", links=PATHS, footer=shared) + f"<aside>{aside}</aside>"

    publish("Run by the trust", "Berth one is kept for the lifeboat", ["divers", "anglers"])
    user.configure(server.url())
    user.check()
    publish("Run by the town", "Berth one is kept for the lifeboat", ["divers", "swimmers"])
    assert user.check()["events"] == []
    publish("Run by the town", "Berth one is kept for the ferry", ["divers", "swimmers", "crews"])
    report = user.check()
    assert values(report) == [("Berth one is kept for the ferry", 1), ("crews", 1)]
    assert paths(report["changed"]) == ["/01", "/02"]
    (replay,) = user.json("replay")
    assert (replay["new"], replay["silenced"]) == ([], [])
