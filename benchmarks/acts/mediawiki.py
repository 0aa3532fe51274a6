"""A public MediaWiki with two of its own skins, and categories for tags and months."""

from contextlib import contextmanager
from xml.sax.saxutils import escape

from benchmarks.acts.posts import CATEGORIES, NAME, PAGES, TAGLINE, TAGS
from benchmarks.acts.relay import Response, fetch
from benchmarks.acts.servers import free_port, php_server
from benchmarks.mediawiki import Wiki

SKINS = ("vector", "timeless")
SETTINGS = """
$wgGroupPermissions["*"]["read"] = true;
$wgArticlePath = "/index.php/$1";
$wgCacheDirectory = __DIR__ . "/cache";
wfLoadSkin("Timeless");
"""
DUMP = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">{}</mediawiki>'
PAGE = """<page><title>{}</title><revision><timestamp>{:%Y-%m-%dT%H:%M:%SZ}</timestamp>
<contributor><username>Admin</username></contributor><model>wikitext</model>
<format>text/x-wiki</format><text>{}</text></revision></page>"""


def _wikitext(post):
    lead, first, second, last = post.paragraphs
    names = (post.category, *post.tags, f"{post.date:%B %Y}")
    categories = " ".join(f"[[Category:{name}]]" for name in names)
    return f"{lead}\n\n== Method ==\n{first}\n\n{second}\n\n== Results ==\n{last}\n\n{categories}"


class MediaWiki:
    def __init__(self, source, folder, origin):
        folder.mkdir()
        self.folder, self.origin, self.port = folder, origin, free_port()
        self.wiki = Wiki(source, folder, origin.rpartition(":")[2])
        self._configure(SETTINGS)
        self.set_name(NAME)
        self.set_theme(0)

    def _configure(self, line):
        with (self.folder / "LocalSettings.php").open("a") as settings:
            settings.write(line + "\n")

    def fill(self, posts):
        """Imports the first pages, which keeps their dates."""
        names = (*CATEGORIES, *TAGS, *dict.fromkeys(f"{post.date:%B %Y}" for post in posts))
        others = PAGES | {f"Category:{name}": f"Our notes on {name}." for name in names}
        pages = [(title, posts[0].date, text) for title, text in others.items()]
        pages += [(post.title, post.date, _wikitext(post)) for post in posts]
        dump = DUMP.format("".join(PAGE.format(t, date, escape(text)) for t, date, text in pages))
        self.wiki.php("maintenance/importDump.php", "--username-prefix", "", text=dump)
        links = "".join(f"* [[:Category:{name}|{name}]]\n" for name in CATEGORIES)
        self.wiki.edit("Main Page", f"{TAGLINE}. See [[About]] and [[Membership]].\n{links}")

    def save(self, post):
        self.wiki.edit(post.title, _wikitext(post))

    def save_page(self, title, text):
        self.wiki.edit(title, text)
        if title not in PAGES:
            menu = "* navigation\n** mainpage|mainpage-description\n"
            menu += "** recentchanges-url|recentchanges\n** randompage-url|randompage\n"
            menu += f"** helppage|help-mediawiki\n** {title}|{title}\n* SEARCH\n* TOOLBOX"
            self.wiki.edit("MediaWiki:Sidebar", menu)

    def delete(self, post):
        self.wiki.php("maintenance/deleteBatch.php", "-u", "Admin", text=post.title)

    def rename(self, old, new):
        self.wiki.php("maintenance/moveBatch.php", "-u", "Admin", text=f"{old.title}|{new.title}")

    def set_name(self, name):
        self._configure(f'$wgSitename = "{name}"; $wgMetaNamespace = "Project";')

    def set_theme(self, index):
        self._configure(f'$wgDefaultSkin = "{SKINS[index]}";')

    def build(self):
        self.wiki.php("maintenance/runJobs.php")
        self.wiki.php("maintenance/purgeParserCache.php", "--age", "0")
        self.wiki.php(
            *("maintenance/generateSitemap.php", "--fspath", self.folder / "sitemap"),
            *("--urlpath", "/sitemap/", "--compress", "no", "--skip-redirects"),
        )

    def get(self, path):
        if path == "/robots.txt":
            index = f"{self.origin}/sitemap/sitemap-index-my_wiki.xml"
            return Response(200, "text/plain", "", f"Sitemap: {index}\n")
        file = self.folder / path.lstrip("/")
        if path.startswith("/sitemap/") and file.is_file():
            return Response(200, "application/xml", "", file.read_text("latin-1"))
        return fetch(self.port, path, self.origin)


@contextmanager
def running(software, folder, origin, posts):
    site = MediaWiki(software / "usr/share/mediawiki", folder / "mediawiki", origin)
    site.fill(posts)
    # The settings change between steps, and PHP must not go on using its compiled copy.
    fresh = ("-d", "opcache.revalidate_freq=0")
    with php_server(site.port, *fresh, cwd=site.wiki.source, env=site.wiki.env):
        yield site
