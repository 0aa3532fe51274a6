"""Watches a private MediaWiki and a private WordPress from just a login's `url` and `fields`.

    python -m benchmarks.logins FOLDER [--mediawiki FOLDER]

FOLDER holds the unpacked packages, as for `benchmarks.acts`. Each site is read as its
administrator. The exit status is 1 if a goal is missed.
"""

import argparse
import json
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.acts import wordpress
from benchmarks.acts.servers import free_port, php_server
from benchmarks.acts.steps import POSTS
from benchmarks.measuring import configure, measure
from benchmarks.mediawiki import ARTICLES, PASSWORD, TABLES, Wiki

NEWS = "The office moves to Bergen in May."
# Each site counts its own sign-ins, in a file.
WIKI_HOOK = """
$wgHooks["UserLoggedIn"][] = function () {
    file_put_contents(__DIR__ . "/sign-ins", "x", FILE_APPEND);
};
"""
MEMBERS_ONLY = """<?php
add_action("template_redirect", function () { is_user_logged_in() || auth_redirect(); });
add_action("wp_login", function () { file_put_contents(ABSPATH . "sign-ins", "x", FILE_APPEND); });
"""
# Caches, and the list of sessions, are no content.
WORDPRESS_ROWS = """
global $wpdb;
foreach (["posts", "postmeta", "comments", "terms", "term_relationships", "users"] as $table)
    $rows[$table] = $wpdb->get_results("SELECT * FROM wp_$table");
$rows["usermeta"] = $wpdb->get_results(
    "SELECT * FROM wp_usermeta WHERE meta_key != 'session_tokens'");
$rows["options"] = $wpdb->get_results(
    "SELECT * FROM wp_options WHERE option_name NOT LIKE '%transient%'");
file_put_contents("rows.json", json_encode($rows));
"""


class PrivateWiki:
    login, user = "/index.php?title=Special:UserLogin", "Admin"

    def __init__(self, wiki):
        self.wiki, self.origin, self.folder = wiki, wiki.origin, wiki.folder

    def edit(self):
        self.wiki.edit("Plans", f"{ARTICLES['Plans']}\n\n{NEWS}")

    def end_sessions(self):
        self.wiki.php("maintenance/invalidateUserSessions.php", "--user", self.user)

    def rows(self):
        with closing(sqlite3.connect(self.folder / "my_wiki.sqlite")) as db:
            tables = (*TABLES, "user_properties", "recentchanges")
            return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


class PrivateBlog:
    login, user = "/wp-login.php", "marta"

    def __init__(self, blog):
        self.blog, self.origin, self.folder = blog, blog.origin, blog.folder

    def edit(self):
        self.blog.php(
            """$page = get_page_by_title("About");
            $page->post_content .= $in["more"];
            wp_update_post($page);""",
            more=f"<p>{NEWS}</p>",
        )

    def end_sessions(self):
        self.blog.php("WP_Session_Tokens::destroy_all_for_all_users();")

    def rows(self):
        self.blog.php(WORDPRESS_ROWS)
        return json.loads((self.folder / "rows.json").read_text())


@contextmanager
def private_wiki(software, folder):
    wiki = Wiki(software / "usr/share/mediawiki", folder, free_port())
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(WIKI_HOOK)
    for title, text in reversed(ARTICLES.items()):
        wiki.edit(title, text)
    wiki.php("maintenance/runJobs.php")
    with wiki.serving():
        yield PrivateWiki(wiki)


@contextmanager
def private_blog(software, folder):
    port = free_port()
    with wordpress.mariadb(folder / "mariadb") as database:
        blog = wordpress.WordPress(software, folder / "blog", f"http://127.0.0.1:{port}", database)
        blog.save(*POSTS[:3])
        blog.php('wp_salt("auth"); wp_salt("logged_in");')  # or its first sign-in would make them
        with php_server(port, "router.php", cwd=blog.folder):
            # WordPress fills in some of its options as it shows its first page.
            wordpress.fetch(port, "/", blog.origin)
            (blog.folder / "wp-content/mu-plugins/members-only.php").write_text(MEMBERS_ONLY)
            yield PrivateBlog(blog)


def run(site, watch, label, mode, *, sign_ins, news=False):
    """Prints one run's row, and returns whether it met its goals."""
    before = site.rows()
    cost = measure(
        watch, "sitewatch", "check", "--mode", mode, "--json", statuses=(0, 1), PASSWORD=PASSWORD
    )
    after, report, counter = site.rows(), cost.json, site.folder / "sign-ins"
    [session], events = report["scrape_sessions"], report["events"]
    counted = len(counter.read_text()) if counter.exists() else 0
    written = [table for table in before if before[table] != after[table]]
    is_told = any(NEWS in (event["current_value"] or "") for event in events)
    is_right = is_told if news else not events
    met = (
        session["ok"] and not report["failed"] and counted == sign_ins and is_right and not written
    )
    figures = f"{session['docs_count']:6}{session['requests']:9}{counted:9}{len(events):7}"
    print(f"  {label:22}{figures}  {'ok' if met else 'FAIL'}", *written, flush=True)
    for event in () if met and not news else events:
        print(f"      {event['kind']} {event['source_url']}: {event['current_value']!r:.200}")
    for failed in report["failed"]:
        print(f"      failed {failed['url']}: {failed['error']}")
    return met


def watch_site(site, watch):
    fields = {"username": site.user, "password": "${PASSWORD}"}
    configure(watch, {"url": site.origin + "/", "login": {"url": site.login, "fields": fields}})
    met = [run(site, watch, f"{mode} run", mode, sign_ins=1) for mode in ("full", "full", "quick")]
    site.edit()
    met.append(run(site, watch, "after an edit", "full", sign_ins=1, news=True))
    met.append(run(site, watch, "discover run", "discover", sign_ins=1))
    site.end_sessions()
    met.append(run(site, watch, "after the session ends", "full", sign_ins=2))
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("software", type=Path, metavar="FOLDER")
    parser.add_argument("--mediawiki", type=Path, metavar="FOLDER", help="if it is elsewhere")
    options, met = parser.parse_args(), []
    for name, serving, software in (
        ("MediaWiki", private_wiki, options.mediawiki or options.software),
        ("WordPress", private_blog, options.software),
    ):
        print(f"{name:24} pages requests sign-ins events", flush=True)
        with tempfile.TemporaryDirectory() as folder, serving(software, Path(folder)) as site:
            met.append(watch_site(site, Path(folder, "watch")))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
