"""A small blog that is built anew from its posts, as a site generator would."""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.sites import sentences

TAGS = ("fruit", "tools", "water")


@dataclass
class Post:
    title: str
    tag: str
    text: str
    price: str = ""
    updated: str = "1 May 2025"

    @property
    def path(self):
        return f"/{self.title.lower().replace(' ', '-')}/"


@dataclass
class Blog:
    server: object
    size: int = 7
    per_page: int = 3
    name: str = "Fernhill Notes"
    theme: str = "plain"
    paginated: bool = True
    notes: dict = field(default_factory=dict)  # a paragraph that only this path has
    listed: dict = field(default_factory=dict)  # a post's title: its price in the listings

    def __post_init__(self):
        self.posts = []  # newest first
        for number in range(self.size):
            self.write(f"Story {number}", TAGS[number % len(TAGS)])

    def write(self, title, tag=TAGS[0]):
        self.posts.insert(0, Post(title, tag, sentences(title, 4)))

    def build(self):
        """Replaces all that the server has, and returns the paths."""
        tags = defaultdict(list)
        for post in self.posts:
            tags[post.tag].append(post)
        counts = "".join(
            f'<li><a href="/tag/{tag}/">{tag}</a> ({len(tags[tag])})</li>' for tag in sorted(tags)
        )
        pages = {"/tags/": ("Tags", f"<ul>{counts}</ul>"), **self._listing("/", "Blog", self.posts)}
        for tag, posts in tags.items():
            pages |= self._listing(f"/tag/{tag}/", tag, posts)
        for post in self.posts:
            price = f"<p>{post.price}</p>" if post.price else ""
            stamp = f"<p>Last updated on {post.updated}</p>"
            pages[post.path] = post.title, f"<p>{post.text}</p>{price}{stamp}"
        self.server.replies.clear()
        for path, (title, body) in pages.items():
            note = f"<p>{self.notes[path]}</p>" if path in self.notes else ""
            self.server[path] = self._page(title, note + body)
        return list(pages)

    def _listing(self, root, title, posts):
        starts = range(0, len(posts) if self.paginated else 1, self.per_page)
        paths = [root, *(f"{root}page/{number}/" for number in range(2, len(starts) + 1))]
        pages = {}
        for path, start, following in zip(paths, starts, [*paths[1:], None], strict=True):
            cards = "".join(map(self._card, posts[start : start + self.per_page]))
            older = f'<p><a href="{following}">Older</a></p>' if following else ""
            pages[path] = title, f"<div>{cards}</div>{older}"
        return pages

    def _card(self, post):
        price = self.listed.get(post.title, post.price)
        length, more = (90, "Read on") if self.theme == "plain" else (140, "The whole story")
        return (
            f'<article><h2><a href="{post.path}">{post.title}</a></h2><p>{post.text[:length]}…</p>'
            f'{price and f"<p>{price}</p>"}<p><a href="{post.path}">{more}</a></p></article>'
        )

    def _page(self, title, body):
        menu = '<a href="/">Home</a> <a href="/tags/">Tags</a>' if self.paginated else ""
        head = f"<!DOCTYPE html><title>{title} | {self.name}</title>"
        if self.theme == "plain":
            return f'{head}<nav class="top">{menu}</nav><main><h1>{title}</h1>{body}</main>'
        return (
            f'{head}<div class="wrap"><header class="bar"><nav>{menu}</nav></header>'
            f'<main class="wide"><section class="sheet"><h1>{title}</h1>{body}'
            "<p>Made with care in the hills</p></section></main></div>"
        )
