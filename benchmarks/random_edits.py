"""Changes one word at a time in real pages, and counts the edits that raise no event.

    python -m benchmarks.random_edits [--edits N] [--seed N] [CORPUS...]

The pages are the two manuals', or those of each CORPUS: a folder with `pairs/*/before.html.gz`.
A plain selector chooses the places, so that the extractor does not mark its own work.
"""

import argparse
import gzip
import random
import re
from collections import Counter
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

import sitewatch
from benchmarks.manuals import POSTGRES, PYTHON, pages_of

BODIES = {POSTGRES: "body > div:not(.navheader):not(.navfooter)", PYTHON: "div.body"}
CONTENT = "main, [role=main]"
# What HTML itself sets apart from the content, and what a page's author names so.
APART = "nav, aside, header, footer, dialog, [role=navigation], form, svg, noscript"
APART += ", [class*=breadcrumb], [class*=pagination], [class*=pager], [id*=breadcrumb]"
APART += ", .header, .footer"
UNSEEN = "script, style, template, iframe"


def edited(source, selector, chance, apart=UNSEEN):
    """The page before and after, and the new word. None if the page has no words there."""
    tree = LexborHTMLParser(source)
    before = tree.html
    bodies = tree.css(selector)
    left_out = {
        node.mem_id
        for body in bodies
        for part in body.css(apart)
        for node in part.traverse(include_text=True)
    }
    places = [
        node
        for body in bodies
        for node in body.traverse(include_text=True)
        if node.is_text_node and node.mem_id not in left_out
        if re.search(r"\w", node.text_content)
    ]
    if not places:
        return None
    node = chance.choice(places)
    text = node.text_content
    old = chance.choice(list(re.finditer(r"\w+", text)))
    letters = "".join(chance.choices("bdgklmnprstvz", k=7))
    word = str(int(old[0]) + chance.randint(1, 9)) if old[0].isdecimal() else letters
    node.replace_with(text[: old.start()] + word + text[old.end() :])
    return before, tree.html, word


def sources(corpora):
    """For each source of pages: those pages, the selector of their content, and what it omits."""
    if not corpora:
        return [(list(pages_of(each).items()), body, UNSEEN) for each, body in BODIES.items()]
    files = ([*sorted(Path(each).glob("pairs/*/before.html.gz"))] for each in corpora)
    pages = ([(f"/{f.parent.name}", gzip.decompress(f.read_bytes())) for f in fs] for fs in files)
    return [(each, CONTENT, f"{APART}, {UNSEEN}") for each in pages]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance, tally, found = random.Random(options.seed), Counter(), sources(options.corpora)
    while tally.total() < options.edits:
        pages, body, apart = found[tally.total() % len(found)]
        path, source = chance.choice(pages)
        if not (edit := edited(source, body, chance, apart)):
            continue
        before, after, word = edit
        result = sitewatch.compare(before.encode(), after.encode(), f"https://example.org{path}")
        is_shown = any(word in (change.current_value or "") for change in result.changes)
        outcome = "missed" if not is_shown else "one event" if len(result.changes) == 1 else "more"
        tally[outcome] += 1
        if outcome != "one event":
            seen = [(c.muted, c.region, c.current_value) for c in result.changes + result.muted]
            print(f"{outcome}: {path} {word} {result.verdict} {seen}"[:300])
    print(f"{options.edits} edits: {tally['missed']} missed, {tally['more']} gave several events")


if __name__ == "__main__":
    main()
