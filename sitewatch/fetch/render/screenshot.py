"""Takes the screenshot of a settled page, and reads what stands where on it."""

from base64 import b64decode
from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace
from playwright.async_api import Page

from sitewatch.content.appearance.screenshot import Layout
from sitewatch.content.muted_parts import as_standard_css, masked_zones
from sitewatch.fetch.render import dom, stillness
from sitewatch.fetch.render.picture import conceal_secrets
from sitewatch.fetch.shot import MAX_HEIGHT, WIDTH, Shot

# Raise it with any change to what `_LAYOUT` returns, so that no stored layout is compared with it.
_LAYOUT_RELEASE = 2

_OVERWRITE = """(fields, text) =>
  fields.forEach(field => field[field.isContentEditable ? "textContent" : "value"] = text)"""
_HTML = "() => document.documentElement.outerHTML.toWellFormed()"

# Gives a `Layout` as JSON. A box is an element that is not inline, or a picture. A style holds
# computed values, such as `50%` and `auto`, which stay the same whatever the box holds.
_LAYOUT = r"""({zones, ignore, images, width, maxHeight, release}) => {
  const DEEPEST = 60, TEXT = `color background-color font-family font-size font-weight font-style
    text-decoration-line text-transform letter-spacing`.split(/\s+/);
  const BLOCK = [...TEXT, ...`display position float visibility opacity transform filter width
    height max-width min-height top left margin-top margin-bottom margin-left padding-top
    padding-bottom padding-left padding-right border-top-width border-top-color border-left-width
    border-left-color border-bottom-width border-bottom-color border-top-left-radius box-shadow
    background-size line-height text-align flex-direction flex-wrap flex-basis justify-content
    align-items column-gap grid-template-columns order fill`.split(/\s+/)];
  const PICTURES = "img, svg, canvas, video, input, select, textarea, button";
  const UNREAD = "head, script, style, noscript, template", UNLOADED = "iframe, embed, object";
  const UNSTOPPABLE = "marquee, progress:indeterminate";  // the browser itself moves them
  const URLS = /url\("((?:[^"\\]|\\.)*)"\)/g;
  const hash = text => {
    let one = 17, other = 5381;
    for (let at = 0; at < text.length; at++) {
      one = Math.imul(one ^ text.charCodeAt(at), 16777619);
      other = Math.imul(other, 33) + text.charCodeAt(at) | 0;
    }
    return text && (one >>> 0).toString(36) + (other >>> 0).toString(36);
  };
  const matching = selectors => new Set(selectors.flatMap(selector => {
    try { return [...document.querySelectorAll(selector)]; } catch { return []; }
  }));
  const ignored = matching(ignore), muted = matching(zones), range = new Range();
  for (const each of [...muted, ...ignored])  // what floats would cover the page
    if (getComputedStyle(each).position === "fixed")
      each.style.setProperty("display", "none", "important");
  const areaOf = ({left, top, right, bottom}) => {
    const x = Math.round(left + scrollX), y = Math.round(top + scrollY);
    return [x, y, Math.round(right + scrollX) - x, Math.round(bottom + scrollY) - y];
  };
  const union = (one, other) => !one ? other : {
    left: Math.min(one.left, other.left), top: Math.min(one.top, other.top),
    right: Math.max(one.right, other.right), bottom: Math.max(one.bottom, other.bottom),
  };
  const paint = (element, names, into) => {
    const computed = element.computedStyleMap();
    const extras = ["::before", "::after"].map(name => getComputedStyle(element, name))
      .filter(style => style.content !== "none");
    const backdrops = [computed.get("background-image"), ...extras.map(e => e.backgroundImage)]
      .map(String);
    const own = [element.currentSrc, element.poster].filter(Boolean);
    into.urls.push(...own, ...[...backdrops.join().matchAll(URLS)].map(found => found[1]));
    into.hasBackdrop ||= backdrops.some(each => each !== "none");
    into.styles.add([
      ...names.map(name => computed.get(name)),
      ...extras.map(style => style.color + style.backgroundColor),
      ...backdrops.map(each => each.replace(URLS, "")),
    ].join());
  };
  const childrenOf = node => node.assignedNodes?.().length
    ? node.assignedNodes() : (node.shadowRoot ?? node).childNodes;
  const contentOf = element => element.matches("img, svg") ? "\ufffc"
    : element.matches("del, s, ins, :disabled") ? element.localName : "";
  const drawingOf = svg => [...svg.querySelectorAll("[d], [points]")]
    .map(shape => shape.getAttribute("d") ?? shape.getAttribute("points")).join();
  const bytesOf = url => images[url.split("#")[0]] ?? (url.startsWith("data:") ? url : "none");
  const blank = () => ({text: "", styles: new Set(), urls: [], children: []});
  // Returns the node's content. What shows goes into the box that is being read, if there is one.
  const read = (node, into, depth) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.replace(/\s+/g, "").toWellFormed();
      if (text && into) {
        range.selectNodeContents(node);
        const rect = range.getBoundingClientRect();
        into.text += text;
        if (rect.width) into.rect = union(into.rect, rect);
      }
      return text;
    }
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(UNREAD)) return "";
    const isMuted = ignored.has(node) || muted.has(node) || __sitewatch.restless.has(node)
      || node.matches(UNLOADED) || node.matches(UNSTOPPABLE);
    if (isMuted) {
      // A box whose children all float has no size of its own.
      const rect = node.getBoundingClientRect();
      range.selectNodeContents(node);
      const area = areaOf(rect.height ? rect : range.getBoundingClientRect());
      into?.children.push({area, is_muted: true, is_ignored: ignored.has(node)});
      return "";
    }
    const inside = (box, level) => contentOf(node) + (node.matches("svg") ? ""
      : [...childrenOf(node)].map(child => read(child, box, level)).join(""));
    if (!into) return inside(null, depth);
    const {display} = getComputedStyle(node);
    const isInline = ["inline", "contents"].includes(display) && !node.matches(PICTURES);
    if (isInline || (depth > DEEPEST && display !== "none")) {
      paint(node, TEXT, into);
      return inside(into, depth);
    }
    const area = areaOf(node.getBoundingClientRect());
    const own = blank();
    const isShown = display !== "none" && area[1] < maxHeight;
    if (isShown) paint(node, BLOCK, own);
    else if (display === "none") own.styles.add(display);
    if (isShown && node.matches("input:not([type=password]), textarea")) {
      own.text = (node.value || node.placeholder).replace(/\s+/g, "").toWellFormed();
      if (own.text) own.rect = node.getBoundingClientRect();
    }
    const content = own.text + inside(isShown ? own : null, depth + 1);
    const drawing = isShown && node.matches("svg") ? drawingOf(node) : "";
    into.children.push({
      area,
      name: hash([node.localName, node.getAttribute("class"), node.getAttribute("style")].join()),
      content: hash(content),
      text: own.text,
      text_area: own.rect && areaOf(own.rect),
      style: hash([...own.styles].sort().join()),
      source: hash(own.urls.join() + drawing),
      image: hash(own.urls.map(bytesOf).join() + drawing),
      has_backdrop: Boolean(own.hasBackdrop),
      is_drawing: node.matches("svg, canvas"),
      children: own.children,
    });
    return content;
  };
  const page = blank(), root = document.documentElement;
  read(root, page, 0);
  const full = Math.max(root.scrollHeight, document.body?.scrollHeight ?? 0, innerHeight);
  const area = [0, 0, width, Math.min(full, maxHeight)];
  // The body's background fills the window, however small the body is.
  const has_backdrop = [root, document.body ?? root]
    .some(each => getComputedStyle(each).backgroundImage !== "none");
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const fonts = ["serif", "sans-serif", "monospace", "system-ui", "Arial"].map(family => {
    pen.font = `16px ${family}`;
    return pen.measureText("Sphinx of black quartz, 0123").width;
  });
  return JSON.stringify({
    root: {...page.children[0], area, has_backdrop},
    setting: hash([release, ...fonts].join()),
    is_cut: full > maxHeight,
  });
}"""


async def take(
    page: Page, shot: Shot, rest: Callable[[], Awaitable[object]], redact: Callable[[str], str]
) -> None:
    """Fills in the shot, with the page's secrets rewritten. `rest` waits for what it loads."""
    await stillness.load_all(page)
    await rest()
    await stillness.stop(page)
    await conceal_secrets(page, redact)
    # A field may have put its secret in capitals or in groups, where no search finds it.
    for selector, name in shot.filled.items():
        await page.locator(selector).evaluate_all(_OVERWRITE, name)
    browser = page.context.browser
    html = await dom.evaluate(page, _HTML)
    given = {
        "zones": masked_zones(page.url, html.encode()),
        "ignore": as_standard_css(shot.ignore, html),
        "images": shot.images,
        "width": WIDTH,
        "maxHeight": MAX_HEIGHT,
        "release": f"{_LAYOUT_RELEASE} {browser and browser.version}",
    }
    layout = msgspec.json.decode(await dom.evaluate(page, _LAYOUT, given), type=Layout)
    shot.png = await _capture(page, layout.root.area.height)
    shot.layout = replace(layout, lost=frozenset(shot.lost))


async def _capture(page: Page, height: int) -> bytes:
    session = await page.context.new_cdp_session(page)
    # Chromium resizes the window to draw what lies below it, which no script must answer.
    await session.send("Emulation.setScriptExecutionDisabled", {"value": True})
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": height, "scale": 1}
    options = {"clip": clip, "captureBeyondViewport": True, "optimizeForSpeed": True}
    taken = await session.send("Page.captureScreenshot", options)
    await session.send("Emulation.setScriptExecutionDisabled", {"value": False})
    return b64decode(taken["data"])
