"""Each guide, followed from start to end."""

import json
import shlex
from urllib.parse import urlsplit

from sitewatch.web.app import create_app
from sitewatch.web.safety import Access
from tests.docs.reader import Reader
from tests.intranet import Intranet
from tests.language_model.test_model import PATH as COMPLETIONS
from tests.language_model.test_model import sensible
from tests.server import Reply
from tests.sites import html, news, urlset


def test_a_copy_of_a_manual_stays_fresh(server, user):
    def publish(days, *chapters):
        server["/manual/"] = html("Manual", links=["backups.html", *chapters])
        server["/manual/backups.html"] = html(
            "Backups", f"<p>Backups are kept for {days} days.</p>"
        )
        for chapter in chapters:
            server[f"/manual/{chapter}"] = html(chapter)
        listed = [f"/manual/{name}" for name in ("", "backups.html", *chapters)]
        server["/manual/sitemap.xml"] = urlset(server, dict.fromkeys(listed, "2026-03-01"))

    def a_day_later():
        assert reader.cron("discover") == ""
        publish(14, "install.html", "tapes.html")
        user.wait(days=1)
        reader.cron("quick")

    def copy():
        return {file.name: file.read_text() for file in (user.folder / "kb").rglob("*.md")}

    def weekly_report():
        user.wait(days=5)
        reader.cron("full")
        found = news(json.loads((user.folder / "week.json").read_text()))
        return {name: paths for name, paths in found.items() if name != "events"}

    reader = Reader(user, "guide-docs-copy.md", "docs.example", server)
    publish(30, "install.html", "tapes.html")
    reader.follow("Take the baseline")
    assert len(copy()) == 4
    assert not any("More" in text for text in copy().values())

    reader.follow("Schedule it", then=a_day_later)
    del server["/manual/tapes.html"]
    publish(14, "install.html", "replication.html")
    week = {
        "changed": ["/manual/backups.html"],
        "new_pages": ["/manual/replication.html"],
        "missing_pages": ["/manual/tapes.html"],
    }
    assert weekly_report() == week
    reader.follow("Read the weekly report")
    assert weekly_report() == week

    reader.follow("Accept and export")
    assert sorted(copy()) == [
        "backups.html.md",
        "index.md",
        "install.html.md",
        "replication.html.md",
    ]
    assert "14 days" in copy()["backups.html.md"]
    assert "tapes.html" in (user.folder / "kb" / "removed.jsonl").read_text()
    assert [file.name for file in (user.folder / "delta").rglob("*.md")] == ["replication.html.md"]
    assert weekly_report() == {}
    publish(14, "install.html", "replication.html", "quotas.html")
    assert "quotas.html" in reader.cron("discover")
    assert not reader.unread


def test_a_bad_deployment_is_mailed_and_committed(server, user, mail):
    def deploy(date, rules="", head="", text="Made of leather."):
        server["/robots.txt"] = Reply(
            f"# {date}\nUser-agent: *\nDisallow: /cart/\n{rules}", type="text/plain"
        )
        server["/sitemap.xml"] = urlset(server, dict.fromkeys(["/", "/boots", "/sandals"], date))
        server["/"] = html("Shop")
        server["/boots"] = html("Boots", head=head)
        server["/sandals"] = html("Sandals", f"<p>{text}</p>")

    def commits():
        return int(user.program("git", "-C", "mirror", "rev-list", "--count", "HEAD").stdout)

    reader = Reader(user, "guide-seo.md", "shop.example", server, mail)
    deploy("2026-03-01")
    reader.follow("Set it up")
    reader.follow("Try it and take the baseline")
    assert [sent["To"] for sent in mail.mails] == ["seo@example.org"]

    reader.follow("Schedule it")
    deploy("2026-03-02")
    user.wait(hours=1)
    assert reader.cron("check --due") == ""
    assert (len(mail.mails), commits()) == (1, 1)

    noindex = '<meta name="robots" content="noindex">'
    deploy("2026-03-03", "Disallow: /checkout/\n", noindex, "Made of cork.")
    reader.follow("When something changes")
    assert len(mail.mails) == 2
    assert "cork" not in mail.mails[-1].get_body().get_content()
    reader.follow("Raise the alarm for the worst")
    reader.follow("See it in git")

    deploy("2026-03-04", "Disallow: /checkout/\n", text="Made of cork.")
    (_, token), (_, curl) = reader.unread.pop("Let the deployment start the check")
    reader._dotenv(token)
    _, _, url, _, header, _, body = shlex.split(curl)
    api = create_app(user.folder / "sitewatch.toml", Access(), lambda: user.now).test_client()
    path, headers = urlsplit(url).path, [tuple(header.split(": "))]
    check = api.post(path, data=body, headers=headers).json["id"]
    assert api.get(f"{path}/{check}?wait=60", headers=headers).json["exit_status"] == 0
    assert any(sent["Subject"].startswith("Indexing of shop") for sent in mail.mails[2:])
    assert not reader.unread


def test_a_rivals_price_is_mailed_at_once_and_its_messaging_weekly(server, user, mail, new_server):
    def publish(price, headline, *customers):
        logos = "".join(f'<img src="/{name}.png" alt="{name}">' for name in customers)
        home = html("Acme", f'<div class="logos">{logos}</div>', ["/pricing"])
        server["/"] = home.replace("<h1>Acme", f"<h1>{headline}")
        server["/pricing"] = html("Plans", f'<div id="team"><p class="price">{price}</p></div>')

    def a_day_later():
        publish("$299", "Backups your auditor will love", "Globex", "Hooli", "Initech")
        user.wait(days=1)
        reader.cron("check --due")

    def on_monday():
        assert "Initech" in (user.folder / "briefing.html").read_text()
        user.wait(days=6)
        reader.cron("digest")

    def an_announcement():
        model = new_server()
        model[COMPLETIONS] = sensible
        config = user.folder / "sitewatch.toml"
        config.write_text(config.read_text().replace("http://localhost:11434", model.origin))
        plans = '<div id="team"><p class="price">$299</p></div><p>Ask our AI assistant.</p>'
        server["/pricing"] = html("Plans", plans)
        user.wait(days=1)
        reader.cron("check --due")

    reader = Reader(user, "guide-competitor.md", "acme.example", server, mail)
    publish("$249", "Backups that restore", "Globex", "Hooli")
    reader.follow("Name what matters")
    reader.follow("Route the news")
    assert {sent["To"] for sent in mail.mails} == {"pricing@example.org", "team@example.org"}

    mail.mails.clear()
    reader.follow("When the price moves", then=a_day_later)
    reader.follow("The weekly briefing", then=on_monday)
    assert [sent["To"] for sent in mail.mails] == ["pricing@example.org", "team@example.org"]

    reader.follow("Let a model pick out more", then=an_announcement)
    assert not reader.unread


def test_an_intranet_is_watched_with_one_sign_in(server, user):
    site = Intranet(server, Reply(status=403))
    site.password = "a long password"
    reader = Reader(user, "guide-intranet.md", "intranet.example", server)
    for heading in ("Give it the login", "Try it", "Watch it"):
        reader.follow(heading)
    site.texts["/p2"] = "Room 2 is closed."
    reader.follow("Hear of edits")
    assert len(site.attempts) == 1 and not reader.unread
