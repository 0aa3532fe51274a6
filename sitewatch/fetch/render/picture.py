"""A picture of a page for its user, without the secrets that it shows."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

_SECONDS = 10
# Each text and each field, as the node and the name of its property.
_PLACES = """() => {
  const places = [];
  for (const open = [document.documentElement]; open.length; ) {
    const node = open.pop();
    if (node.nodeType === Node.TEXT_NODE) places.push([node, "data"]);
    if (node.matches?.("input, textarea")) places.push([node, "value"], [node, "placeholder"]);
    if (node.matches?.("script, style")) continue;
    for (const child of [...node.childNodes, ...node.shadowRoot?.childNodes ?? []])
      open.push(child);
  }
  return places;
}"""
_READ = "places => places.map(([node, name]) => node[name].toWellFormed())"
_WRITE = """(places, texts) => {
  for (const [index, text] of texts) places[index][0][places[index][1]] = text;
}"""


async def picture_of(page: Page, redact: Callable[[str], str]) -> bytes | None:
    """A PNG of what is in view, or None if the page gives none. It rewrites the page's secrets."""
    with suppress(PlaywrightError, TimeoutError):
        async with asyncio.timeout(_SECONDS):
            await conceal_secrets(page, redact)
            return await page.screenshot()
    return None


async def conceal_secrets(page: Page, redact: Callable[[str], str]) -> None:
    """Rewrites each text and field that shows one."""
    places = await page.evaluate_handle(_PLACES)
    texts = enumerate(await places.evaluate(_READ))
    edits = [[index, safe] for index, text in texts if (safe := redact(text)) != text]
    await places.evaluate(_WRITE, edits)
