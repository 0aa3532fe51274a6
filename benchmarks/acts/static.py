"""Sites that a generator builds, each time from a fresh checkout, served as a static host would."""

import json
import mimetypes
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import unquote, urlsplit

from benchmarks.acts.posts import AUTHOR, CATEGORIES, NAME, PAGES, TAGLINE
from benchmarks.acts.relay import Response


class StaticSite:
    """What the editor has written. A subclass's `generate` makes the folder `public` of it."""

    def __init__(self, software, folder, origin, posts):
        self.software, self.folder, self.origin = software, folder, origin
        self.name, self.theme, self.pages = NAME, 0, dict(PAGES)
        self.posts = {post.number: post for post in posts}
        self.old_slugs = {}  # by the new one

    @classmethod
    def running(cls, software, folder, origin, posts):
        return nullcontext(cls(software, folder / "source", origin, posts))

    def save(self, post):
        self.posts[post.number] = post

    def save_page(self, title, text):
        self.pages[title] = text

    def delete(self, post):
        del self.posts[post.number]

    def rename(self, old, new):
        self.save(new)
        self.old_slugs[new.slug] = old.slug

    def set_name(self, name):
        self.name = name

    def set_theme(self, index):
        self.theme = index

    def build(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.generate()

    def write(self, path, *paragraphs):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text("\n\n".join(paragraphs) + "\n")

    def run(self, *command, **variables):
        options = {"cwd": self.folder, "env": os.environ | variables, "text": True}
        done = subprocess.run(command, capture_output=True, check=False, **options)
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")

    def get(self, path):
        path = urlsplit(path).path
        file = self.folder / "public" / unquote(path).lstrip("/")
        if file.is_dir():
            if not path.endswith("/"):
                return Response(301, "", path + "/", "")
            file /= "index.html"
        if not file.is_file():
            return Response(404, "text/plain", "", "Not found")
        content_type = f"{mimetypes.guess_type(file)[0]}; charset=utf-8"
        return Response(200, content_type, "", file.read_text("latin-1"))


class Hugo(StaticSite):
    """Hugo comes with no theme, so it gets two of ours."""

    def generate(self):
        config = {
            "baseURL": self.origin + "/",
            "title": self.name,
            "theme": ("paper", "cards")[self.theme],
            "themesDir": str(Path(__file__).with_name("hugo_themes")),
            "paginate": 5,
            "enableRobotsTXT": True,
            "params": {"description": TAGLINE, "author": AUTHOR},
            "taxonomies": {"tag": "tags", "category": "categories", "month": "months"},
        }
        self.write("config.json", json.dumps(config))
        for title, text in self.pages.items():
            head = {"title": title, "menu": "main"}
            self.write(f"content/{title.lower()}.md", json.dumps(head), text)
        for post in self.posts.values():
            old_slug = self.old_slugs.get(post.slug)
            head = _front_matter(post) | {
                "months": [f"{post.date:%B %Y}"],
                "aliases": [f"/posts/{old_slug}/"] if old_slug else [],
            }
            self.write(f"content/posts/{post.slug}.md", json.dumps(head), *post.paragraphs)
        self.run("hugo")


class Hexo(StaticSite):
    def generate(self):
        modules = self.software / "node_modules"
        menu = {title: f"/{title.lower()}/" for title in self.pages}
        config = {"url": self.origin, "title": self.name, "subtitle": TAGLINE, "author": AUTHOR}
        self.write("_config.yml", json.dumps(config | {"theme_config": {"menu": menu}}))
        plugins = {plugin.name: "*" for plugin in modules.glob("hexo-[gr]en*")}
        self.write("package.json", json.dumps({"hexo": {}, "dependencies": plugins}))
        (self.folder / "node_modules").symlink_to(modules)
        for title, text in self.pages.items():
            self.write(f"source/{title.lower()}/index.md", f"title: {title}\n---", text)
        for post in self.posts.values():
            head = json.dumps(_front_matter(post))
            self.write(f"source/_posts/{post.slug}.md", f"---\n{head}\n---", *post.paragraphs)
        self.run(modules / ".bin/hexo", "generate")


class Nikola(StaticSite):
    def generate(self):
        menu = [("/archive.html", "Archive"), ("/categories/", "Tags"), ("/rss.xml", "RSS feed")]
        menu += [(f"/pages/{title.lower()}/", title) for title in self.pages]
        config = {
            "SITE_URL": self.origin + "/",
            "BLOG_TITLE": self.name,
            "BLOG_DESCRIPTION": TAGLINE,
            "BLOG_AUTHOR": AUTHOR,
            "THEME": ("bootblog4", "bootstrap4")[self.theme],
            "OUTPUT_FOLDER": "public",
            "COMMENT_SYSTEM": "",
            "NAVIGATION_LINKS": {"en": menu},
            "COMPILERS": {"rest": [".rst"]},
            "POSTS": [("posts/*.rst", "posts", "post.tmpl")],
            "PAGES": [("pages/*.rst", "pages", "page.tmpl")],
            "REDIRECTIONS": [
                (f"posts/{old}/index.html", f"/posts/{new}/") for new, old in self.old_slugs.items()
            ],
        }
        self.write("conf.py", *(f"{key} = {value!r}" for key, value in config.items()))
        for title, text in self.pages.items():
            head = f".. title: {title}\n.. slug: {title.lower()}\n.. date: 2024-01-01"
            self.write(f"pages/{title.lower()}.rst", head, text)
        for post in self.posts.values():
            head = (
                f".. title: {post.title}\n.. slug: {post.slug}\n.. date: {post.date}\n"
                f".. tags: {', '.join(post.tags)}\n.. category: {post.category}"
            )
            self.write(f"posts/{post.slug}.rst", head, *post.paragraphs)
        self.run("nikola", "build")


class MdBook(StaticSite):
    """A book with a part for each category, and a chapter for each post."""

    def generate(self):
        self.write(
            "book.toml",
            f'[book]\ntitle = "{self.name}"\ndescription = "{TAGLINE}"',
            "[output.html.redirect]",
            *(f'"/{old}.html" = "{new}.html"' for new, old in self.old_slugs.items()),
        )
        summary = ["# Summary"]
        for title, text in self.pages.items():
            self.write(f"src/{title.lower()}.md", f"# {title}", text)
            summary.append(f"[{title}]({title.lower()}.md)")
        for category in CATEGORIES:
            summary.append(f"# {category}")
            for post in (post for post in self.posts.values() if post.category == category):
                self.write(f"src/{post.slug}.md", f"# {post.title}", *post.paragraphs)
                summary.append(f"- [{post.title}]({post.slug}.md)")
        self.write("src/SUMMARY.md", *summary)
        self.run("mdbook", "build", "--dest-dir", "public")


class Ikiwiki(StaticSite):
    """The example blog that comes with it."""

    def generate(self):
        share, libraries = self.software / "usr/share", self.software / "usr/lib"
        samples = shutil.ignore_patterns("*_post.mdwn")
        shutil.copytree(share / "ikiwiki/examples/blog", self.folder / "src", ignore=samples)
        sidebar = (self.folder / "src/sidebar.mdwn").read_text()
        self.write("src/sidebar.mdwn", sidebar, *(f"[[{title}]]" for title in self.pages))
        for title, text in self.pages.items():
            self.write(f"src/{title}.mdwn", text)
        for post in self.posts.values():
            head = f'[[!meta title="{post.title}"]] [[!meta date="{post.date:%Y-%m-%d %H:%M}"]]'
            tags = f"[[!tag {' '.join(post.tags)}]]"
            self.write(f"src/posts/{post.slug}.mdwn", head, *post.paragraphs, tags)
        for new, old in self.old_slugs.items():
            self.write(f"src/posts/{old}.mdwn", f"[[!meta redir={new}]]")
        self.run(
            *(self.software / "usr/bin/ikiwiki", "src", "public", "--rss", "--atom"),
            *("--url", self.origin, "--wikiname", self.name, "--tagbase", "tags"),
            *(f"--plugin={name}" for name in ("goodstuff", "calendar", "sidebar", "trail")),
            *("--no-discussion", "--set", "global_sidebars=0"),
            *("--templatedir", share / "ikiwiki/templates"),
            *("--underlaydir", share / "ikiwiki/basewiki"),
            *("--set", f"underlaydirbase={share}/ikiwiki"),
            PERL5LIB=":".join(map(str, [share / "perl5", *libraries.glob("*/perl5/*")])),
            LD_LIBRARY_PATH=":".join(map(str, libraries.glob("*-linux-*"))),
        )


def _front_matter(post):
    date, categories = post.date.isoformat(), [post.category]
    return {"title": post.title, "date": date, "tags": post.tags, "categories": categories}
