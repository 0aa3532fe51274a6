"""CPU time to compare large pages, and to extract the Python manual.

python -m benchmarks.compare_speed
"""

import random
from time import process_time

import sitewatch
from benchmarks.manuals import PYTHON, pages_of
from sitewatch.config.model import PageRules
from sitewatch.content import Capture, extract

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("aeioubdgklmnprst", k=CHANCE.randint(2, 9))) for _ in range(5000)]


def sentence():
    return " ".join(CHANCE.choices(WORDS, k=12)).capitalize() + "."


def paragraphs(count):
    return [f"<p>{sentence()} <b>{sentence()}</b> {sentence()}</p>" for _ in range(count)]


def page(parts):
    return f"<title>Large</title><main><h1>Large</h1>{''.join(parts)}</main>".encode()


def table(rows):
    cells = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return page(["<table><tr><th>Part<th>Kind<th>Size<th>Weight<th>Price</tr>", *cells, "</table>"])


def cards(prices):
    card = '<div class="card"><h3>Part {}</h3><p>${}</p><button>Buy</button></div>'
    return page(card.format(*each) for each in enumerate(prices))


def pairs():
    text = paragraphs(20_000)
    text[::20] = [f"<h2>{sentence()}</h2>" for _ in text[::20]]
    yield (
        "a 5 MB page, one new paragraph",
        page(text),
        page(text[:9001] + paragraphs(1) + text[9001:]),
    )
    rows = [
        [f"Part {n}", CHANCE.choice(WORDS), n % 7, n % 90, f"${n % 500}"] for n in range(10_000)
    ]
    one = [[*row[:4], "$777"] if n == 6000 else row for n, row in enumerate(rows)]
    yield "10,000 rows, one changed cell", table(rows), table(one)
    yield "10,000 rows, every price changed", table(rows), table([*r[:4], r[4] + "9"] for r in rows)
    yield "10,000 rows, shuffled", table(rows), table(CHANCE.sample(rows, len(rows)))
    yield "5,000 paragraphs, all rewritten", page(paragraphs(5000)), page(paragraphs(5000))
    yield "2,000 cards, every price changed", cards(range(2000)), cards(range(1, 2001))


def main():
    for name, before, after in pairs():
        started = process_time()
        changes = sitewatch.compare(before, after).changes
        seconds = process_time() - started
        print(f"{seconds:5.2f} s  {name} ({len(after) / 1e6:.1f} MB; events: {len(changes):,})")
    pages = list(pages_of(PYTHON).items())[:500]
    captures = [Capture(f"https://example.org{p}", text.encode(), "text/html") for p, text in pages]
    started = process_time()
    for capture in captures:
        extract(capture, PageRules())
    print(f"{process_time() - started:5.2f} s  extracting 500 pages of the Python manual")


if __name__ == "__main__":
    main()
