"""Gives a page what its scripts stored for the session, and takes back what they changed."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import formatdate
from typing import Any

from msgspec import to_builtins
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from sitewatch.fetch.session import Storage

_SECONDS = 5
_MARK = "__sitewatch"
# Once for each origin: what a script takes out, as on being signed out, must stay out.
_RESTORE = """(stored => {
  const own = stored[location.origin];
  if (!own || sessionStorage.getItem("__sitewatch")) return;
  sessionStorage.setItem("__sitewatch", "1");
  for (const [name, value] of Object.entries(own.local)) localStorage.setItem(name, value);
  for (const [name, value] of Object.entries(own.session)) sessionStorage.setItem(name, value);
})"""
_READ = """() => [location.origin, ...[localStorage, sessionStorage].map(area =>
  Object.fromEntries(Object.keys(area).map(name => [name, area.getItem(name).toWellFormed()])))]"""


async def restore(page: Page, stored: dict[str, Storage]) -> None:
    if stored:
        await page.add_init_script(f"{_RESTORE}({json.dumps(to_builtins(stored))})")


async def read(page: Page) -> dict[str, Storage]:
    """The storage of the page's origin. Nothing if the page is gone, or shows no document."""
    with suppress(PlaywrightError, TimeoutError):
        async with asyncio.timeout(_SECONDS):
            origin, local, session = await page.evaluate(_READ)
            session.pop(_MARK, None)
            return {origin: Storage(local, session)}
    return {}


def renewed(given: dict[str, Storage], left: dict[str, Storage]) -> dict[str, Storage]:
    """The origins in which a page has replaced a value that it was given, as it does a token.

    What it adds is let go, so that no page depends on those that were read before it.
    """

    def updated(before: dict[str, str], after: dict[str, str]) -> dict[str, str]:
        return {name: after.get(name, value) for name, value in before.items()}

    found = {
        origin: Storage(updated(old.local, new.local), updated(old.session, new.session))
        for origin, new in left.items()
        if (old := given.get(origin))
    }
    return {origin: each for origin, each in found.items() if each != given[origin]}


async def cookies_of(page: Page) -> list[Any]:
    """Those that the page's scripts could have set."""
    with suppress(PlaywrightError):
        return [cookie for cookie in await page.context.cookies() if not cookie["httpOnly"]]
    return []


def cookie_lines(cookies: list[Any]) -> Iterator[tuple[str, bytes]]:
    """For each of a browser's cookies, a URL and the Set-Cookie line from it that would set it."""
    for cookie in cookies:
        scheme = "https" if cookie["secure"] else "http"
        yield f"{scheme}://{cookie['domain'].lstrip('.')}/", _line(cookie).encode()


def _line(cookie: Mapping[str, Any]) -> str:
    parts = [f"{cookie['name']}={cookie['value']}", f"Path={cookie['path']}"]
    if cookie["domain"].startswith("."):
        parts.append(f"Domain={cookie['domain']}")
    if cookie["expires"] > 0:
        parts.append(f"Expires={formatdate(cookie['expires'], usegmt=True)}")
    return "; ".join(parts + [flag for flag in ("secure", "httpOnly") if cookie[flag]])
