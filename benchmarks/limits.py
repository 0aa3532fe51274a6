"""Tries each limit just past its value, under a cap of 1 GB and 30 seconds.

python -m benchmarks.limits [WORD]

Each case is a site with one hostile address, which must be refused with the limit's name while the
other pages are checked. WORD picks the cases that have it in their name. The cases of echoes are
second runs, which must tell of each new post and of nothing else.

Chromium reserves more than 1 GB that it never uses, so its cases run under the cap on time alone.
"""

import gzip
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable
from itertools import pairwise
from math import isqrt
from pathlib import Path
from typing import NamedTuple

import brotli
from scrapy.settings.default_settings import REDIRECT_MAX_TIMES

from benchmarks.measuring import PROGRAMS, configure, measure
from sitewatch.config.model import Site
from sitewatch.content import patterns
from sitewatch.content.decompress import MAX_CODINGS, zstd
from sitewatch.content.formats import calendars, pdf, tree
from sitewatch.content.formats.office import limits
from sitewatch.content.html import nesting
from sitewatch.crawl.links import MAX_LINKS
from sitewatch.crawl.listings import MAX_NESTING, MAX_SITEMAPS
from sitewatch.crawl.sitemaps import MAX_FEED_TAGS, MAX_LISTING_BYTES, MAX_LISTING_ENTRIES
from sitewatch.fetch.cookies import MAX_COOKIES
from sitewatch.fetch.lenient import MAX_HEADER_BYTES, MAX_HEADERS
from sitewatch.fetch.render.relay import MAX_REQUESTS
from sitewatch.fetch.shot import MAX_HEIGHT
from sitewatch.middlewares.robots import MAX_ROBOTS_BYTES
from sitewatch.sitewide.cadence import LONGEST_HOLD
from sitewatch.urls import MAX_PAGE_URL_LENGTH
from tests.blog import TAGS, Blog
from tests.documents import calendar, odf, ods, xlsx_of, zipped
from tests.intranet import LOGIN, PASSWORD, Intranet
from tests.server import Reply, Server
from tests.sites import html, paths, publish, told

SECONDS, BYTES = 30, 10**9
TIME_CAP = [shutil.which("timeout"), "--foreground", "--signal=KILL", str(SECONDS)]
MEMORY_CAP = ["prlimit", f"--data={BYTES}"]
MAX_SIZE = Site(name="", url="").max_size
OTHERS = ["/a", "/b", "/c"]
_KILLED = "The run did not end by itself."
AS_SITEMAP, AS_FEED = {"sitemaps": ["/x"]}, {"feeds": ["/x"]}


class Case(NamedTuple):
    replies: dict  # the hostile one is at /x
    refusal: str | None  # part of it; None where the excess is left out and the rest is read
    keys: dict | None = None  # of the site; by default /x is one of its pages
    for_members: Callable | None = None  # on a site with a login: from an `Intranet` to /x's reply


def packed(body, coding):
    return {"/x": Reply(body, headers={"Content-Encoding": coding})}


def typed(body, kind):
    return {"/x": Reply(body, type=kind)}


def pdf_of(pages, lines):
    """Every page draws the same lines, of 100 letters each."""
    text = zlib.compress(b"BT /F 1 Tf 9 780 Td " + b"(%b) Tj 0 -1 Td " % (b"w" * 100) * lines)
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = b" ".join(b"%d 0 R" % (4 + n) for n in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]/Resources%b>>" % (pages, kids, font),
        b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(text), text),
        *[b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 3 0 R>>"] * pages,
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return typed(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF", "application/pdf")


def index_of(links):
    entries = "".join(f"<sitemap><loc>{link}</loc></sitemap>" for link in links)
    return Reply(f"<sitemapindex>{entries}</sitemapindex>", type="application/xml")


def chain(length, reply_towards):
    steps = ["/x", *(f"/x{n}" for n in range(length))]
    return {here: reply_towards(there) for here, there in pairwise(steps)}


def stacked(body, times):
    return stacked(gzip.compress(body), times - 1) if times else body


def in_browser(script, refusal, **keys):
    page = html("App", f"<div id=root></div><script>{script}</script>")
    rules = [{"match": "/x", "render": "always"}]
    return Case({"/x": page}, refusal, {"pages": ["/x"], "page": rules, **keys})


def fetching():
    past, size = b"a" * (MAX_SIZE + 1), f"{MAX_SIZE:,} bytes"
    yield "body", Case({"/x": past}, size)
    yield "body, chunked", Case({"/x": Reply(past, chunked=True)}, size)
    yield "body, gzip", Case(packed(gzip.compress(past), "gzip"), size)
    yield "body, brotli", Case(packed(brotli.compress(past, quality=1), "br"), size)
    yield "body, 2 GB as zstd", Case(packed(zstd.compress(past) * 100, "zstd"), size)
    codings = ", ".join(["gzip"] * (MAX_CODINGS + 1))
    yield "codings", Case(packed(stacked(b"Text", MAX_CODINGS + 1), codings), "times over")
    long, many = {"X-Long": "a" * (MAX_HEADER_BYTES + 1)}, {"X-Many": ["a"] * MAX_HEADERS}
    yield "header length", Case({"/x": Reply("Text", headers=long)}, "headers")
    yield "header count", Case({"/x": Reply("Text", headers=many)}, "headers")
    redirects = chain(
        REDIRECT_MAX_TIMES + 1, lambda to: Reply(status=302, headers={"Location": to})
    )
    yield "redirects", Case(redirects, f"more than {REDIRECT_MAX_TIMES} times")
    slow = {"/x": Reply(html("Slow"), drip=0.1)}
    yield "timeout", Case(slow, "within 5 s", {"pages": ["/x"], "timeout": 5, "retries": 0})
    away = Reply(status=429, headers={"Retry-After": str(int(LONGEST_HOLD.total_seconds()) + 1)})
    last = {OTHERS[-1]: html("Last", links=["/x"]), "/x": away}
    yield "Retry-After", Case(last, "not to be visited", {})
    robots = "User-agent: *\n".ljust(MAX_ROBOTS_BYTES, "#") + "\nDisallow: /\n"
    yield "robots.txt", Case({"/robots.txt": robots, "/x": html("Fine")}, None)


def content():
    yield "HTML nesting", Case({"/x": "<div>" * (nesting.MAX_DEPTH + 1) + "Text"}, "nests")
    yield "HTML nesting, in SVG", Case({"/x": "<svg>" + "<path>" * 300_000}, "nests")
    yield "HTML tags", Case({"/x": "<p>word" * (nesting.MAX_TAGS + 1)}, f"{nesting.MAX_TAGS:,}")
    names = " ".join(f"data-attribute-{n}=1" for n in range(nesting.MAX_ATTRIBUTES + 1))
    yield "HTML attributes", Case({"/x": f"<p {names}>Text"}, "attributes")
    side = isqrt(nesting.MAX_REOPENED // 2) + 1
    unclosed = "<p>" + "".join(f"<b id={n}>" for n in range(side)) + "<p>word" * side
    yield "HTML formatting left open", Case({"/x": unclosed}, "too_large")
    depth = tree.MAX_DEPTH + 1
    yield "JSON nesting", Case(typed("[" * depth + "]" * depth, "application/json"), "nest")
    yield "XML nesting", Case(typed("<a>" * depth + "</a>" * depth, "application/xml"), "nest")
    yield "PDF pages", Case(pdf_of(pdf.MAX_PAGES + 1, 1), f"{pdf.MAX_PAGES:,} pages")
    yield "PDF characters", Case(pdf_of(pdf.MAX_CHARACTERS // 50_000 + 1, 500), "characters")
    rules = {"pages": ["/x"], "page": [{"match": "/x", "ignore_text": ["^(a|aa)+$"]}]}
    page = html("Slow", f"<p>{'a' * 200}!</p>")
    yield "ignore_text", Case({"/x": page}, f"{patterns.MAX_SECONDS} seconds", rules)
    links = [f"/a?utm_source={n}" for n in range(MAX_LINKS)]
    yield "links", Case({"/x": html("Many", links=[*links, "/unseen"])}, None)
    yield "URL length", Case({"/x": html("Long", links=["/" + "a" * MAX_PAGE_URL_LENGTH])}, None)


def documents():
    def linked(body, refusal):
        home = html("Home", links=[*OTHERS, "/x"])
        return Case({"/": home, **typed(body, "application/octet-stream")}, refusal, {})

    parts = dict.fromkeys(["xl/workbook.xml", *map(str, range(limits.MAX_PARTS))], "")
    yield "document: parts", linked(zipped(parts), "parts")
    yield "document: unpacked", linked(odf("text", " " * limits.MAX_XML_BYTES), "bytes of XML")
    yield "document: tags", linked(odf("text", "<text:p/>" * limits.MAX_TAGS), "XML tags")
    cells = "<row><c><v>1</v></c></row>" * (limits.MAX_TEXTS + 1)
    yield "document: cells", linked(xlsx_of(cells), "filled cells")
    long = f"<table:table-cell><text:p>{'a' * 1000}</text:p></table:table-cell>"
    yield "document: repeats", linked(ods(long, 10**12), "filled cells")
    yield "document: characters", linked(ods(long, limits.MAX_CHARACTERS // 1000 + 1), "characters")
    side = isqrt(limits.MAX_TABLE_CELLS) + 1
    diagonal = "".join(f"<row>{'<c/>' * n}<c><v>1</v></c></row>" for n in range(side))
    yield "document: sparse", linked(xlsx_of(diagonal), "used rows")
    far = f'<row r="{limits.MAX_POSITIONS + 1}"/>'
    yield "document: empty rows", linked(xlsx_of(far), "empty ones")
    nested = "<text:list>" * 256 + "</text:list>" * 256
    yield "document: nesting", linked(odf("text", nested), "not whole, valid")
    yield "document: calendar lines", linked(calendar(head="X:1|" * calendars.MAX_LINES), "lines")
    deep = "BEGIN:X|" * calendars.MAX_DEPTH
    yield "document: calendar nesting", linked(calendar(head=deep), "nested")


def listings():
    past, size = b"<urlset>".ljust(MAX_LISTING_BYTES + 1), "limit of 100"
    yield "sitemap size", Case(typed(past, "application/xml"), size, AS_SITEMAP)
    yield "sitemap size, .gz", Case(typed(gzip.compress(past, 1), None), size, AS_SITEMAP)
    urls = "".join(f"<url><loc>/{n}</loc></url>" for n in range(MAX_LISTING_ENTRIES + 1))
    yield "sitemap entries", Case({"/x": f"<urlset>{urls}</urlset>"}, "entries", AS_SITEMAP)
    nested = chain(MAX_NESTING, lambda to: index_of([to]))
    yield "sitemap nesting", Case(nested, f"{MAX_NESTING} levels", AS_SITEMAP)
    wide = index_of(f"/{n}.xml" for n in range(MAX_SITEMAPS))
    yield "sitemap count", Case({"/x": wide}, f"{MAX_SITEMAPS:,} sitemaps", AS_SITEMAP)
    feed = f"<rss><channel>{'<item/>' * MAX_FEED_TAGS}</channel></rss>"
    yield "feed tags", Case({"/x": feed}, f"{MAX_FEED_TAGS:,} tags", AS_FEED)


def browsing():
    grow = f"root.hidden = true; root.textContent = 'a'.repeat({MAX_SIZE})"
    yield "browser: size", in_browser(grow, f"{MAX_SIZE:,} bytes")
    yield "browser: time", in_browser("while (true);", "after 5 s", timeout=5)
    flood = "for (let n = 0; n < 100; n++) (async () => { for (;;) await fetch('/a') })()"
    yield "browser: requests", in_browser(flood, f"{MAX_REQUESTS:,} requests")
    hoard = "for (const kept = [];;) kept.push(new Array(1e6).fill(0.5))"
    yield "browser: memory", in_browser(hoard, "crashed")


def screenshots():
    def pictured(body, refusal, **keys):
        rules = [{"match": "/x", "screenshots": True}]
        return Case({"/x": html("Poster", body)}, refusal, {"pages": ["/x"], "page": rules, **keys})

    tall = f"<div style='height: {100 * MAX_HEIGHT}px; background: teal'></div>"
    yield "screenshot: height", pictured(tall, f"after {MAX_HEIGHT:,} pixels")
    yield "screenshot: boxes", pictured("<p>word" * 20_000, f"after {MAX_HEIGHT:,} pixels")
    yield (
        "screenshot: time",
        pictured("<script>while (true);</script>", "No screenshot was taken", timeout=5),
    )


def signed_in():
    def case(reply, refusal):
        return Case({}, refusal, {"login": LOGIN, "concurrency": 1}, reply)

    def repeating_the_session(site):
        session = site.issued[-1]
        return html("Long", f"<script>{f'{session} ' * (MAX_SIZE // 2 // len(session))}</script>")

    def ending_the_session(site):
        site.sessions.clear()
        return Reply(status=401)

    def many_cookies(site):
        cookies = [f"c{n}={n:016}token" for n in range(20 * MAX_COOKIES)]
        return Reply(html("Cookies"), headers={"Set-Cookie": cookies})

    yield "login: body", case(lambda site: b"a" * (MAX_SIZE + 1), f"{MAX_SIZE:,} bytes")
    yield "login: a body full of secrets", case(repeating_the_session, None)
    yield "login: sessions ended", case(ending_the_session, "ended each time")
    yield "login: cookies", case(many_cookies, None)


def echoes():
    yield "echoes: one post shifts 100 listings", (150, 3, 1)
    yield "echoes: 50 posts on listings of 300", (300, 350, 50)


def attempt_echoes(case, caps):
    size, per_page, number = case
    with Server() as server, tempfile.TemporaryDirectory() as name:
        blog = Blog(server, size, per_page)
        blog.build()
        folder = configure(Path(name), {"url": server.url(), "max_depth": size, "max_pages": 1000})
        measure(folder, "sitewatch", "check")
        for each in range(number):
            blog.write(f"Letter {each}", TAGS[each % len(TAGS)])
        blog.build()
        cost = capped_check(folder, caps)
    if not cost.output:
        return cost, _KILLED, False
    new = sorted(("page_new", post.path) for post in blog.posts[:number])
    return cost, f"{len(cost.json['events'])} events", told(cost.json) == new


def capped_check(folder, caps):
    command = [*caps, PROGRAMS / "sitewatch", "check", "--json"]
    return measure(folder, *command, statuses=range(256), SITE_PASSWORD=PASSWORD)


def attempt(case, caps):
    """What it cost, what was said, and whether that is as it should be."""
    with Server() as server, tempfile.TemporaryDirectory() as name:
        if case.for_members:
            site = Intranet(server)
            site.texts = dict.fromkeys([*OTHERS, "/x", "/y"], "For members.")
            server["/x"] = lambda request: case.for_members(site)
        else:
            publish(server, *OTHERS)
        server.replies |= case.replies
        keys = {"pages": ["/x"]} if case.keys is None else case.keys
        folder = configure(Path(name), {"url": server.url(), **keys})
        cost = capped_check(folder, caps)
    if not cost.output:
        return cost, _KILLED, False
    report = cost.json
    said = " ".join(f"{page['cause']}: {page['error']}" for page in report["failed"])
    if case.refusal:
        said = said or " ".join(report["scrape_sessions"][0]["notes"])
    is_refused = case.refusal in said if case.refusal else not (said or report["broken_links"])
    others_are_read = set(paths(report["baselined"])) >= {"/", *OTHERS}
    return cost, said, is_refused and others_are_read and cost.megabytes * 2**20 < BYTES


def main():
    word, results = "".join(sys.argv[1:]), []
    for group in (fetching, content, documents, listings, signed_in, echoes, browsing, screenshots):
        caps = TIME_CAP if group in (browsing, screenshots) else TIME_CAP + MEMORY_CAP
        for name, case in group():
            if word in name:
                cost, said, is_right = (attempt_echoes if group is echoes else attempt)(case, caps)
                results.append(is_right)
                print(f"{'ok' if is_right else 'WRONG':5} {name}: {cost}\n      {said}", flush=True)
    print(f"{sum(results)} of {len(results)} limits hold.")
    sys.exit(int(not all(results)))


if __name__ == "__main__":
    main()
