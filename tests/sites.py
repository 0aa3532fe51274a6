"""Small sites for the tests, and short ways to read a report."""

import random
from urllib.parse import urlsplit

from tests.server import Reply

_VOCABULARY = """account address archive backup billing browser catalogue channel console customer
delivery document export feature folder gateway history invoice library licence message network
order partner payment profile project receipt refund region request schedule service storage
support template ticket transfer upgrade warehouse window workflow"""
_WORDS = _VOCABULARY.split()


def sentences(seed, count=5):
    """Always the same for one seed, and unlike any other seed's."""
    dice = random.Random(seed)
    return " ".join(" ".join(dice.choices(_WORDS, k=10)).capitalize() + "." for _ in range(count))


def html(title, body="", links=(), head="", footer="Acme"):
    """`links` go in the menu, so that changing them is no edit."""
    menu = "".join(f'<li><a href="{link}">More</a></li>' for link in links)
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title>{head}</head><body>"
        f"<nav><ul>{menu}</ul></nav><main><h1>{title}</h1><p>{sentences(title)}</p>{body}</main>"
        f"<footer>{footer}</footer></body></html>"
    )


def publish(server, *paths):
    """A home page that links to each path, and a page at each, titled with its path."""
    server["/"] = html("Home", links=paths)
    for path in paths:
        server[path] = html(path)
    return list(paths)


def numbered(count):
    return [f"/{number:02}" for number in range(count)]


def urlset(server, dates):
    """`dates` maps each path to its lastmod."""
    urls = "".join(
        f"<url><loc>{server.url(path)}</loc><lastmod>{date}</lastmod></url>"
        for path, date in dates.items()
    )
    return Reply(f"<urlset>{urls}</urlset>", type="application/xml")


def path_of(url):
    parts = urlsplit(url)
    return parts.path + (f"?{parts.query}" if parts.query else "")


def paths(entries):
    return sorted(path_of(entry["url"]) for entry in entries)


def told(report):
    """Each event as its kind and path."""
    return sorted((event["kind"], path_of(event["source_url"])) for event in report["events"])


def news(report):
    """The lists that are not empty, as paths. `{}` is a quiet report."""
    lists = ("changed", "new_pages", "missing_pages", "failed")
    found = {name: paths(report[name]) for name in lists} | {"events": told(report)}
    return {name: entries for name, entries in found.items() if entries}
