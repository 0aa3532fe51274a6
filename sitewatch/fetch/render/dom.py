"""What runs inside the page: telling when it has settled, what it shows, and writing it out."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, NamedTuple

from msgspec import Struct, convert
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

# Counted in looks, not seconds: on a busy machine a page may get no turn to run for a while.
QUIET_POLLS = 6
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

# Notes who asks for data, whether anything waits for the answer, and whether a failure is caught.
# A POST whose answer nothing waits for reads nothing, so it is held until something does.
WATCH_CALLS = r"""(() => {
  const state = Object.assign(window.__sitewatch, {calls: [], threw: false});
  const {fetch, Promise, Request} = window, {then} = Promise.prototype, origins = new WeakMap();
  const note = (url, awaited) => {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 100;
    const caller = String(new Error().stack).match(/https?:\/\/[^\/\s]+/g)?.at(-1) ?? "";
    Error.stackTraceLimit = limit;
    const call = {url, caller, awaited, unhandled: false};
    state.calls.push(call);
    return call;
  };
  // Without its constructor, a promise has its `then` called by `await` too.
  const watched = (promise, onWait) => Object.defineProperties(promise, {
    constructor: {value: undefined, configurable: true, writable: true},
    then: {configurable: true, writable: true, value(use, recover) {
      const next = then.call(promise, use, recover);
      if (typeof use !== "function") return watched(next, onWait);
      onWait();
      return next;
    }},
  });
  window.fetch = (...given) => {
    let request, release;
    try { request = new Request(...given); } catch (error) { return Promise.reject(error); }
    const call = note(request.url, false);
    const answer = request.method === "POST"
      ? then.call(new Promise(resolve => release = resolve), () => fetch(request))
      : fetch(request);
    then.call(answer, response => {
      // An error is handled once the script has looked at its status.
      call.unhandled = !response.ok;
      for (const name of response.ok ? [] : ["ok", "status"]) {
        const value = response[name];
        Object.defineProperty(response, name, {get() { call.unhandled = false; return value; }});
      }
    }, error => origins.set(Object(error), call));
    return watched(then.call(answer), () => { call.awaited = true; release?.(); });
  };
  const {open} = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (...given) {
    open.apply(this, given);
    note(new URL(given[1], document.baseURI).href, true);
  };
  addEventListener("unhandledrejection", ({reason}) => {
    if (origins.has(reason)) origins.get(reason).unhandled = true;
  });
  addEventListener("error", ({error}) => { state.threw ||= error instanceof ReferenceError; });
})()"""

# What the page's content shows: all but its margins and what floats over it, or all of a `scope`.
_VIEW = r"""(roots, scope) => {
  const MARGINS = `header, nav, footer, aside, dialog, [role=banner], [role=navigation],
    [role=contentinfo], [role=complementary], [role=dialog], svg, select`;
  const LABELS = "a, button, label, code, pre, th, dt, li, h1, h2, h3, h4, h5, h6, b, strong, em";
  const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";
  const MEDIA = "img, picture, video, iframe, canvas", SLOT_LENGTH = 30, SHORT_LENGTH = 100;
  const view = {lines: [], has_slot: false, has_spinner: false, is_scoped: scope};
  const floats = element => getComputedStyle(element).position === "fixed"
    && element.offsetWidth * element.offsetHeight < innerWidth * innerHeight / 2;
  const spins = element => element.matches(BUSY) || (
    /skeleton|spinner|shimmer|loader|loading/i.test(element.getAttribute("class"))
    && element.offsetHeight > 0 && !element.textContent.trim()
    // Pictures are never loaded, so what stands in for one stays.
    && ![element, ...element.parentNode.children].some(near => near.matches(MEDIA))
    && !element.querySelector(MEDIA));
  const isSlot = element => {
    if (element.childElementCount || element.shadowRoot) return false;
    const isBox = element.matches("div, p, section, main, article, ul, ol, table, tbody, td");
    const text = element.textContent.trim();
    const isNamed = element.id || Object.keys(element.dataset ?? {}).length;
    if (text) return element.id && isBox && text.length < SLOT_LENGTH && !/\d/.test(text);
    return element.localName.includes("-") || (isBox && isNamed);
  };
  for (const open = roots; open.length; ) {
    const element = open.pop(), {display, visibility, opacity} = getComputedStyle(element);
    if (display === "none" || visibility === "hidden" || element.matches("noscript")) continue;
    if (!scope && (element.matches(MARGINS) || floats(element))) continue;
    view.has_spinner ||= opacity !== "0" && spins(element);
    view.has_slot ||= !scope && Boolean(isSlot(element));
    for (const node of [...element.childNodes, ...element.shadowRoot?.childNodes ?? []]) {
      const text = node.nodeType === Node.TEXT_NODE && node.data.trim().toWellFormed();
      if (text) view.lines.push({text, is_label: Boolean(element.closest(LABELS))});
      else if (node.nodeType === Node.ELEMENT_NODE) open.push(node);
    }
  }
  return {
    ...view,
    is_short: view.lines.reduce((sum, line) => sum + line.text.length, 0) < SHORT_LENGTH,
    async_scripts: [...document.scripts].filter(script => script.async).map(script => script.src),
    calls: window.__sitewatch?.calls ?? [],
    threw: window.__sitewatch?.threw ?? false,
  };
}"""

_STATE = """() => [
  window.__sitewatch?.changes,
  window.__sitewatch?.timers.size,
  document.readyState === "complete" && !window.__sitewatch?.leaving,
]"""

# A reader sees a closed shadow root as any other.
OPEN_ROOTS = """(() => {
  const {attachShadow} = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, {...options, mode: "open"});
  };
})()"""

# Links are read against the page's own address, from which a step has led away.
KEEP_BASE = """() => {
  const base = document.querySelector("base[href]") ?? document.createElement("base");
  base.href = document.baseURI.split(/[?#]/)[0];
  document.head?.prepend(base);
}"""

# Shadow roots are written in place of their hosts' children, as a reader sees them. With `frames`,
# a frame without an address gets what scripts have written into it as its `srcdoc`.
_WRITE = """([limit, frames]) => {
  const inert = document.implementation.createHTMLDocument();
  const isWritten = node => frames && node.localName === "iframe" && !/^http/.test(node.src)
    && node.contentDocument?.body?.textContent.trim();
  const flat = node => {
    const copy = inert.importNode(node, false), slotted = node.assignedNodes?.() ?? [];
    if (isWritten(node)) copy.srcdoc = flat(node.contentDocument.documentElement).outerHTML;
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes)
      copy.appendChild(flat(child));
    return copy;
  };
  const hasMore = [...document.querySelectorAll("*")].some(e => e.shadowRoot || isWritten(e));
  const root = document.documentElement ?? inert.documentElement;
  const html = "<!DOCTYPE html>" + (hasMore ? flat(root) : root).outerHTML;
  return html.slice(0, limit + 1);
}"""


class Activity(NamedTuple):
    """What the page has asked for so far, and whether any of it is still to come."""

    navigations: int
    requests: int
    loading: bool


class Call(Struct, frozen=True):
    """A script's request for data."""

    url: str
    caller: str  # the origin of the script that set it off
    awaited: bool
    unhandled: bool  # it failed, and the script neither caught that nor read the status


class Line(Struct, frozen=True):
    text: str
    is_label: bool  # a heading, a link, a list item or the like, which may say anything


class View(Struct, frozen=True):
    """What a settled page shows, and what its scripts did."""

    lines: list[Line]
    is_short: bool
    is_scoped: bool  # to the content that the user named
    has_slot: bool  # an element that is named for a script to fill, and holds next to nothing
    has_spinner: bool
    async_scripts: list[str]  # those that the page does not wait for
    calls: list[Call]
    threw: bool  # a script used a name that nothing had defined


async def settle(
    page: Page, activity: Callable[[], Activity], patience: float, polls: int = QUIET_POLLS
) -> bool:
    """Returns once nothing has loaded or changed for a moment, and says whether that came.

    A page that never rests is taken as it is after `patience` seconds, not counting the time it
    spent loading.
    """
    seen, quiet_polls, polled = None, 0, monotonic()
    while True:
        # Whole documents can come and go during one look, each with the same number of changes.
        before = activity()
        changes, timers, is_here = await evaluate(page, _STATE)
        after, now = activity(), monotonic()
        is_loaded = is_here and not after.loading and after.navigations == before.navigations
        is_quiet = is_loaded and not timers and seen == (changes, after)
        quiet_polls = quiet_polls + 1 if is_quiet else 0
        seen = changes, after
        if is_loaded:
            patience -= now - polled
            if quiet_polls >= polls or patience <= 0:
                return quiet_polls >= polls
        polled = now
        await asyncio.sleep(_POLL_SECONDS)


async def write(page: Page, limit: int, *, with_frames: bool) -> bytes:
    """The DOM in UTF-8, cut just past `limit`."""
    html: str = await evaluate(page, _WRITE, [limit, with_frames])
    return html.encode(errors="replace")


async def view(page: Page, scope: str | None) -> View:
    """The view of what the selector `scope` matches, or of the page's content."""
    roots = page.locator(f"css={scope or 'html > body'}")
    return convert(await unless_leaving(lambda: roots.evaluate_all(_VIEW, bool(scope))), View)


async def evaluate(page: Page, script: str, argument: Any = None) -> Any:
    """What the script returns, in whichever document the page has come to."""
    return await unless_leaving(lambda: page.evaluate(script, argument))


async def unless_leaving(look: Callable[[], Awaitable[Any]]) -> Any:
    """Looks again if the document was replaced meanwhile."""
    while True:
        try:
            return await look()
        except PlaywrightError as error:
            if "navigat" not in error.message:
                raise
        await asyncio.sleep(_POLL_SECONDS)
