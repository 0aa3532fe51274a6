"""What runs inside the page: telling when it has settled, and writing it out."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Any, NamedTuple

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

# Counted in looks, not seconds: on a busy machine a page may get no turn to run for a while.
_QUIET_POLLS = 6
_POLL_SECONDS = 0.05

# Counts changes to the DOM, and the short timers that have yet to fire: a page often shows its
# content from one. Timers that set timers without end are a clock, and are not waited for.
# A page counts as leaving only for a while, since a `mailto:` link takes it nowhere.
WATCH = """(() => {
  const state = {changes: 0, timers: new Set(), leaving: 0};
  Object.defineProperty(window, "__sitewatch", {value: state});
  new MutationObserver(() => state.changes++)
    .observe(document, {subtree: true, childList: true, characterData: true});
  const {setTimeout: set, clearTimeout: clear} = window;
  addEventListener("beforeunload", () => { state.leaving++; set(() => state.leaving--, 3000); });
  let depth = 0;
  window.setTimeout = (run, delay, ...rest) => {
    if (typeof run !== "function" || delay > 3000) return set(run, delay, ...rest);
    const level = depth + 1;
    const id = set(() => {
      state.timers.delete(id);
      depth = level;
      try { run.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (level < 3) state.timers.add(id);
    return id;
  };
  window.clearTimeout = id => { state.timers.delete(id); clear(id); };
})()"""

_STATE = """() => [
  window.__sitewatch?.changes,
  window.__sitewatch?.timers.size,
  document.readyState === "complete" && !window.__sitewatch?.leaving,
]"""

# Open shadow roots are written in place of their hosts' children, as a reader sees them.
_WRITE = """limit => {
  const inert = document.implementation.createHTMLDocument();
  const flat = node => {
    const copy = inert.importNode(node, false), slotted = node.assignedNodes?.() ?? [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes)
      copy.appendChild(flat(child));
    return copy;
  };
  const shadowed = [...document.querySelectorAll("*")].some(element => element.shadowRoot);
  const root = document.documentElement ?? inert.documentElement;
  const html = "<!DOCTYPE html>" + (shadowed ? flat(root) : root).outerHTML;
  const blank = !shadowed && (document.body?.innerText ?? "").trim().length < 100;
  return [html.slice(0, limit + 1), blank];
}"""


class Activity(NamedTuple):
    """What the page has asked for so far, and whether any of it is still to come."""

    navigations: int
    requests: int
    loading: bool


async def settle(page: Page, activity: Callable[[], Activity], patience: float) -> None:
    """Returns once nothing has loaded or changed for a moment.

    A page that never rests is taken as it is after `patience` seconds, not counting the time it
    spent loading.
    """
    seen, quiet_polls, polled = None, 0, monotonic()
    while True:
        # Whole documents can come and go during one look, each with the same number of changes.
        before = activity()
        changes, timers, is_here = await _evaluate(page, _STATE)
        after, now = activity(), monotonic()
        is_loaded = is_here and not after.loading and after.navigations == before.navigations
        is_quiet = is_loaded and not timers and seen == (changes, after)
        quiet_polls = quiet_polls + 1 if is_quiet else 0
        seen = changes, after
        if is_loaded:
            patience -= now - polled
            if quiet_polls >= _QUIET_POLLS or patience <= 0:
                return
        polled = now
        await asyncio.sleep(_POLL_SECONDS)


async def write(page: Page, limit: int) -> tuple[bytes, bool]:
    """The DOM in UTF-8, cut just past `limit`, and whether the page shows next to no text."""
    html, blank = await _evaluate(page, _WRITE, limit)
    return html.encode(errors="replace"), blank


async def _evaluate(page: Page, script: str, argument: int | None = None) -> Any:
    while True:
        try:
            return await page.evaluate(script, argument)
        except PlaywrightError as error:
            if "navigat" not in error.message:
                raise
        await asyncio.sleep(_POLL_SECONDS)
