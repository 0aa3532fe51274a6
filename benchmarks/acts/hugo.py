"""A Hugo blog with two themes, served as a static host would."""

import json
import mimetypes
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.acts.posts import NAME, PAGES, TAGLINE
from benchmarks.acts.relay import Response

THEMES = ("paper", "cards")


class Hugo:
    def __init__(self, folder, origin):
        self.folder = folder
        self.config = {
            "baseURL": origin + "/",
            "title": NAME,
            "theme": THEMES[0],
            "themesDir": str(Path(__file__).with_name("hugo_themes")),
            "paginate": 5,
            "enableRobotsTXT": True,
            "params": {"description": TAGLINE, "author": "Marta Lind"},
            "taxonomies": {"tag": "tags", "category": "categories", "month": "months"},
        }
        (folder / "content/posts").mkdir(parents=True)
        for title, text in PAGES.items():
            self._write(title.lower(), text, title=title, menu="main")

    def _write(self, name, text, **front_matter):
        (self.folder / f"content/{name}.md").write_text(f"{json.dumps(front_matter)}\n\n{text}\n")

    def save(self, post, aliases=()):
        self._write(
            f"posts/{post.slug}",
            "\n\n".join(post.paragraphs),
            title=post.title,
            date=post.date.isoformat(),
            tags=post.tags,
            categories=[post.category],
            months=[f"{post.date:%B %Y}"],
            aliases=aliases,
        )

    def delete(self, post):
        (self.folder / f"content/posts/{post.slug}.md").unlink()

    def rename(self, old, new):
        self.delete(old)
        self.save(new, aliases=[f"/posts/{old.slug}/"])

    def set_name(self, name):
        self.config["title"] = name

    def set_theme(self, index):
        self.config["theme"] = THEMES[index]

    def build(self):
        (self.folder / "config.json").write_text(json.dumps(self.config))
        shutil.rmtree(self.folder / "public", ignore_errors=True)
        subprocess.run(["hugo"], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def get(self, path):
        path = urlsplit(path).path
        file = self.folder / "public" / path.lstrip("/")
        if file.is_dir():
            if not path.endswith("/"):
                return Response(301, "", path + "/", "")
            file /= "index.html"
        if not file.is_file():
            return Response(404, "text/plain", "", "Not found")
        content_type = f"{mimetypes.guess_type(file)[0]}; charset=utf-8"
        return Response(200, content_type, "", file.read_text("latin-1"))


@contextmanager
def running(software, folder, origin, posts):
    site = Hugo(folder / "hugo", origin)
    for post in posts:
        site.save(post)
    yield site
