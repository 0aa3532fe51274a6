"""A public DokuWiki as it comes, with a sidebar, and a start page that lists the posts."""

import json
import shutil
import subprocess
from contextlib import contextmanager

from benchmarks.acts.posts import NAME, PAGES, TAGLINE
from benchmarks.acts.relay import fetch
from benchmarks.acts.servers import free_port, php_server

SAVE = """
define("DOKU_INC", getcwd() . "/");
$_SERVER += ["HTTP_HOST" => "", "SERVER_PORT" => ""];
require "inc/init.php";
[$id, $text] = json_decode(stream_get_contents(STDIN));
saveWikiText($id, $text, "");
idx_addPage($id);
"""
LOCAL = '<?php $conf = json_decode(file_get_contents(__DIR__ . "/local.json"), true) + $conf;'


class DokuWiki:
    def __init__(self, software, folder, origin):
        self.folder, self.origin, self.port = folder, origin, free_port()
        self.posts, self.menu = {}, {}  # the links of the start page and of the sidebar
        # Debian spreads over three folders what DokuWiki's own archive has in one.
        links = shutil.ignore_patterns("preload.php", ".htaccess", "tpl", "plugins")
        shutil.copytree(software / "usr/share/dokuwiki", folder, ignore=links)
        for part in ("lib", "data"):
            shutil.copytree(software / "var/lib/dokuwiki" / part, folder / part, dirs_exist_ok=True)
        shutil.copytree(software / "etc/dokuwiki", folder / "conf", symlinks=True)
        for file in folder.glob("vendor/composer/*.php"):
            file.write_text(file.read_text().replace("'/usr/", f"'{software}/usr/"))
        shutil.rmtree(folder / "data/pages/wiki")  # its manual, which reads a feed from outside
        (folder / "conf/local.php").write_text(LOCAL)
        self.set_name(NAME)

    def _write(self, page, *paragraphs):
        """Saves a page. One without text is deleted."""
        options = {"cwd": self.folder, "input": json.dumps([page, "\n\n".join(paragraphs)])}
        subprocess.run(["php", "-r", SAVE], check=True, text=True, **options)

    def save(self, post):
        self._write(_id(post), f"====== {post.title} ======", *post.paragraphs)
        self.posts[post.number] = f"  * [[{_id(post)}|{post.title}]]"

    def save_page(self, title, text):
        self._write(title.lower(), f"====== {title} ======", text)
        self.menu[title] = f"  * [[:{title}]]"

    def delete(self, post):
        self._write(_id(post))
        del self.posts[post.number]

    def rename(self, old, new):
        self._write(_id(old))
        self.save(new)

    def set_name(self, name):
        settings = {"title": name, "tagline": TAGLINE, "savedir": "./data", "baseurl": self.origin}
        offline = {"updatecheck": 0, "dnslookups": 0}
        (self.folder / "conf/local.json").write_text(json.dumps(settings | offline))

    def build(self):
        self._write("start", "====== Our notes ======", "\n".join(self.posts.values()))
        self._write("sidebar", "\n".join(self.menu.values()))

    def get(self, path):
        return fetch(self.port, path, self.origin)


def _id(post):
    return f"{post.category.lower()}:{post.slug}"


@contextmanager
def running(software, folder, origin, posts):
    site = DokuWiki(software, folder / "dokuwiki", origin)
    for title, text in PAGES.items():
        site.save_page(title, text)
    for post in posts:
        site.save(post)
    with php_server(site.port, cwd=site.folder):
        yield site
