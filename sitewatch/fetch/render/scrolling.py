"""Scrolls a page down as a reader would, until it stops growing."""

from collections.abc import Awaitable, Callable

from playwright.async_api import Locator, Page

from sitewatch.fetch.render import dom

MAX_ROUNDS = 20  # an endless feed is read that far

# The page, and its largest box that scrolls by itself.
_BOXES = """
  const overflows = box => box.scrollHeight > box.clientHeight + 1;
  const area = box => box.clientWidth * box.clientHeight;
  const [inner] = [...document.querySelectorAll("body, body *")]
    .filter(box => area(box) > innerWidth * innerHeight / 8 && overflows(box)
      && /auto|scroll/.test(getComputedStyle(box).overflowY))
    .sort((one, other) => area(other) - area(one));
  const boxes = [document.scrollingElement, inner].filter(box => box && overflows(box));
  const painted = () => new Promise(requestAnimationFrame);
"""
_HEIGHT = f"""() => {{ {_BOXES}
  return boxes.reduce((sum, box) => sum + box.scrollHeight, 0);
}}"""
# A screen at a time, and only as far as a box reached when the round began, so that a round loads
# the same on any machine.
_DOWN = f"""async () => {{ {_BOXES}
  const MOST_STEPS = 100;
  for (const box of boxes) {{
    const end = box.scrollHeight - box.clientHeight;
    const stride = Math.max(box.clientHeight, end / MOST_STEPS);
    for (let top = box.scrollTop; top < end; await painted())
      box.scrollTo({{top: top = Math.min(top + stride, end), behavior: "instant"}});
  }}
  await painted();
}}"""
_INTO_VIEW = """async box => {
  const top = box.scrollTop;
  box.scrollIntoView({block: "end", behavior: "instant"});
  box.scrollTo({top: box.scrollHeight, behavior: "instant"});
  await new Promise(requestAnimationFrame);
  return box.scrollTop > top;
}"""
_IS_SCROLLED = f"() => {{ {_BOXES} return boxes.some(box => box.scrollTop > 0); }}"
_UP = f"""async () => {{ {_BOXES}
  for (const box of boxes) box.scrollTo({{top: 0, behavior: "instant"}});
  await painted();
  await painted();
}}"""


async def scroll(
    page: Page, rest: Callable[[], Awaitable[object]], may_go_on: Callable[[], bool]
) -> bool:
    """Whether the page's end was reached. `rest` waits for whatever a move has set off.

    The page is left at its top, where a list that keeps only the rows in view shows its first.
    """
    is_at_end = await scroll_down(page, rest, may_go_on)
    if await dom.evaluate(page, _IS_SCROLLED):
        await dom.evaluate(page, _UP)
        await rest()
    return is_at_end


async def scroll_down(
    page: Page,
    rest: Callable[[], Awaitable[object]],
    may_go_on: Callable[[], bool],
    most: int | None = None,
) -> bool:
    """As `scroll`, for at most this many rounds, and the page stays where it has got to."""
    rounds, reached = most or MAX_ROUNDS, 0
    while (height := await dom.evaluate(page, _HEIGHT)) > reached and rounds and may_go_on():
        await dom.evaluate(page, _DOWN)
        await rest()
        rounds, reached = rounds - 1, height
    return bool(height <= reached)


async def scroll_to(
    target: Locator, rest: Callable[[], Awaitable[object]], most: int | None = None
) -> None:
    """Brings an element into view. If it scrolls by itself, it is scrolled to its end."""
    for _ in range(most or MAX_ROUNDS):
        has_moved = await target.evaluate(_INTO_VIEW, timeout=0)
        await rest()
        if not (has_moved and await target.count()):
            return
