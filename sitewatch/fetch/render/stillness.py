"""Makes a page show the same at each visit: it stops carousels, animations and chance."""

from playwright.async_api import Page

from sitewatch.fetch.render import dom

# A timer that repeats gets a second's worth of turns, which is as many on any machine. A page polls
# for its parts that long, while a carousel or a clock then stands at the same place every time.
# Each turn is a timeout, which `dom.WATCH` has the visit wait for.
_TIMERS = """(isPatient => {
  const LONGEST = 3000, REPEATING = 1000, MOST_TURNS = 100, POSTPONED = 10000;
  const {setTimeout: set, clearTimeout: clear, requestAnimationFrame: frame} = window;
  const state = Object.assign(window.__sitewatch, {frames: 0}), intervals = new Map();
  let chain = {turns: 0, spent: 0};
  const outside = chain, afterwards = new MessageChannel();
  // Not at once: a loop that awaits its timer sets the next one after the callback has returned.
  afterwards.port1.onmessage = () => chain = outside;
  const later = (run, delay, from, repeats) => {
    const next = {turns: from.turns + 1, spent: from.spent + Math.max(Number(delay) || 0, 0)};
    if (next.spent > (repeats ? REPEATING : LONGEST) || next.turns > MOST_TURNS)
      return set(isPatient ? run : () => {}, Math.max(POSTPONED, delay || 0));
    const id = set(() => {
      chain = next;
      afterwards.port2.postMessage(null);
      run();
    }, delay);
    state.timers.add(id);
    return id;
  };
  const bound = (run, rest) => typeof run === "function"
    ? () => run.apply(window, rest) : () => (0, eval)(run);
  window.setTimeout = (run, delay, ...rest) =>
    later(bound(run, rest), delay, chain, chain !== outside);
  window.setInterval = (run, delay, ...rest) => {
    const turn = () => {
      intervals.set(id, later(turn, delay, chain, true));
      bound(run, rest)();
    };
    const id = later(turn, delay, outside, true);
    return id;
  };
  window.clearTimeout = window.clearInterval = id => { clear(id); clear(intervals.get(id)); };
  state.nextFrame = () => new Promise(resolve => frame.call(window, resolve));
  window.requestAnimationFrame = run => { state.frames++; return frame.call(window, run); };
  let seed = 1;
  Math.random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
})"""

_LOAD_ALL = """async () => {
  for (const each of document.querySelectorAll("*")) {
    if (each.loading === "lazy") each.loading = "eager";
    if (getComputedStyle(each).contentVisibility === "auto")
      each.style.setProperty("content-visibility", "visible", "important");
  }
  await __sitewatch.nextFrame();
}"""

# What scripts go on moving or drawing cannot be stopped at one place, so it is noted as restless.
_STOP = """async () => {
  const FRAMES = 6, state = __sitewatch, sheet = new CSSStyleSheet();
  sheet.replaceSync(`*, ::before, ::after, ::placeholder, ::marker {
    transition: none !important; caret-color: transparent !important;
  }`);
  const roots = [document];
  for (const root of roots)
    for (const each of root.querySelectorAll("*")) if (each.shadowRoot) roots.push(each.shadowRoot);
  for (const root of roots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  await document.fonts.ready;
  const shown = [...document.images].filter(image => image.complete);
  await Promise.allSettled(shown.map(image => image.decode()));
  for (const animation of roots.flatMap(root => root.getAnimations())) {
    const isEndless = animation.effect?.getComputedTiming().endTime === Infinity;
    isEndless || !animation.playbackRate ? animation.cancel() : animation.finish();
  }
  for (const drawing of roots.flatMap(root => [...root.querySelectorAll("svg")])) {
    drawing.pauseAnimations?.();  // those of SVG's own <animate>, which are none of the above
    drawing.setCurrentTime?.(0);
  }
  await state.nextFrame();
  const restless = state.restless = new Set(), frames = state.frames;
  const watch = new MutationObserver(changes => {
    for (const {target, attributeName, oldValue} of changes)
      if (target.getAttribute(attributeName) !== oldValue) restless.add(target);
  });
  watch.observe(document.body ?? document, {subtree: true, attributeOldValue: true});
  for (let passed = 0; passed < FRAMES; passed++) await state.nextFrame();
  watch.disconnect();
  restless.delete(document.body);
  if (state.frames > frames) document.querySelectorAll("canvas").forEach(e => restless.add(e));
  window.requestAnimationFrame = () => 0;
  await state.nextFrame();
}"""


async def prepare(page: Page, *, is_patient: bool) -> None:
    """Before the page loads. `is_patient` only postpones timers, for content that waits on one."""
    await page.add_init_script(f"{_TIMERS}({str(is_patient).lower()})")


async def load_all(page: Page) -> None:
    """Asks for the images and shows the parts that wait until they are scrolled to."""
    await dom.evaluate(page, _LOAD_ALL)


async def stop(page: Page) -> None:
    """Returns once fonts and images are drawn, and nothing moves."""
    await dom.evaluate(page, _STOP)
