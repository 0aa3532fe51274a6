"""Changes one word at a time in the two manuals, and counts the edits that raise no event.

    python -m benchmarks.random_edits [EDITS [SEED]]

A plain selector chooses the places, so that the extractor does not mark its own work.
"""

import random
import re
import sys
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

import sitewatch
from benchmarks.manuals import POSTGRES, PYTHON, pages_of

BODIES = {POSTGRES: "body > div:not(.navheader):not(.navfooter)", PYTHON: "div.body"}


def edited(source, selector, chance):
    """The page before and after, and the new word. None if the page has no words there."""
    tree = LexborHTMLParser(source)
    before = tree.html
    places = [
        node
        for body in tree.css(selector)
        for node in body.traverse(include_text=True)
        if node.is_text_node and node.parent.tag not in ("script", "style")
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


def main(edits=1000, seed=1):
    chance, tally = random.Random(seed), Counter()
    manuals = [(list(pages_of(manual).items()), body) for manual, body in BODIES.items()]
    while tally.total() < edits:
        pages, body = manuals[tally.total() % 2]
        path, source = chance.choice(pages)
        if not (edit := edited(source, body, chance)):
            continue
        before, after, word = edit
        result = sitewatch.compare(before.encode(), after.encode(), f"https://example.org{path}")
        is_shown = any(word in (change.current_value or "") for change in result.changes)
        outcome = "missed" if not is_shown else "one event" if len(result.changes) == 1 else "more"
        tally[outcome] += 1
        if outcome != "one event":
            found = [(c.muted, c.region, c.current_value) for c in result.changes + result.muted]
            print(f"{outcome}: {path} {word} {result.verdict} {found}"[:300])
    print(f"{edits} edits: {tally['missed']} missed, {tally['more']} gave more than one event")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
