"""Crawls a private MediaWiki as its administrator, and checks that the crawl only read.

    python -m benchmarks.mediawiki FOLDER

FOLDER holds MediaWiki: `usr/share/mediawiki` of Debian's `mediawiki` and `mediawiki-classes`, both
unpacked with `dpkg -x`. It needs php-cli, php-sqlite3, php-xml, php-mbstring and php-intl.
"""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.measuring import configure, measure

PASSWORD = "a-long-test-password"
ARTICLES = {
    "Main Page": "See [[Plans]], [[Handbook]] and [[Special:RecentChanges]].",
    "Plans": "The Team plan costs $249 a month. See [[Special:Contributions/Admin]].",
    "Handbook": "Ask before you book a room. See [[Holidays]] and [[Special:Watchlist]].",
    "Holidays": "The office is closed between Christmas and New Year. [[Category:Office]]",
}
TABLES = ("revision", "logging", "watchlist", "page")
SETTINGS = """
$wgGroupPermissions["*"]["read"] = false;
$wgPingback = false;
$wgJobRunRate = 0;
wfLoadSkin("Vector");
"""


class Wiki:
    def __init__(self, source, folder, port):
        self.source, self.folder, self.origin = source, folder, f"http://127.0.0.1:{port}"
        self.env = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}
        self.php(
            *("maintenance/install.php", "--dbtype", "sqlite", "--dbpath", folder),
            *("--confpath", folder, "--server", self.origin, "--scriptpath", ""),
            *("--pass", PASSWORD, "Intranet", "Admin"),
        )
        with (folder / "LocalSettings.php").open("a") as settings:
            settings.write(SETTINGS)

    def php(self, *arguments, text=""):
        options = {"cwd": self.source, "env": self.env, "input": text, "text": True}
        subprocess.run(["php", *arguments], check=True, stdout=subprocess.DEVNULL, **options)

    def edit(self, title, text):
        self.php("maintenance/edit.php", "--user", "Admin", title, text=text)

    @contextmanager
    def serving(self):
        command = ["php", "-S", self.origin.removeprefix("http://")]
        options = {"cwd": self.source, "env": self.env, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **options) as server:
            try:
                time.sleep(1)
                yield
            finally:
                server.terminate()

    def cookie(self):
        """The Cookie header of the administrator's session."""
        jar = CookieJar()
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))

        def api(**fields):
            data = urlencode(fields | {"format": "json"}).encode()
            return json.load(browser.open(f"{self.origin}/api.php", data))

        token = api(action="query", meta="tokens", type="login")["query"]["tokens"]["logintoken"]
        api(action="login", lgname="Admin", lgpassword=PASSWORD, lgtoken=token)
        return "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)

    def rows(self):
        with closing(sqlite3.connect(self.folder / "my_wiki.sqlite")) as db:
            return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}


def crawl(wiki, folder, cookie, label):
    before = wiki.rows()
    cost = measure(folder, "sitewatch", "check", "--json", WIKI_COOKIE=cookie)
    after, report = wiki.rows(), cost.json
    [session] = report["scrape_sessions"]
    read = " ".join(p["url"] for n in ("baselined", "unchanged", "changed") for p in report[n])
    print(f"{label}: {session['docs_count']} pages, {session['requests']} requests, {cost}")
    print("  articles not read:", [title for title in list(ARTICLES)[1:] if title not in read])
    print("  tables written to:", [table for table in TABLES if before[table] != after[table]])
    for event in report["events"]:
        print(f"  {event['source_url']}: {event['previous_value']} -> {event['current_value']}")
    print("  notes:", *session["notes"])


def main(source):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        wiki = Wiki(source, folder, port)
        for title, text in reversed(ARTICLES.items()):
            wiki.edit(title, text)
        wiki.php("maintenance/runJobs.php")
        with wiki.serving():
            site = {"url": wiki.origin + "/", "headers": {"Cookie": "${WIKI_COOKIE}"}}
            watch, cookie = configure(folder / "watch", site), wiki.cookie()
            crawl(wiki, watch, cookie, "First crawl")
            crawl(wiki, watch, cookie, "Second crawl")
            wiki.edit("Plans", ARTICLES["Plans"].replace("249", "299"))
            crawl(wiki, watch, cookie, "After an edit")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
