"""The manual's pages, as GitHub reads them."""

from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def tokens(page):
    """Blocks, each followed by the links and code spans in it."""
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def code_blocks(page):
    """Each as the heading above it, its language and its text."""
    heading, found = None, tokens(page)
    for at, token in enumerate(found):
        if token.type == "heading_open":
            heading = found[at + 1].content
        elif token.type == "fence":
            yield heading, token.info, token.content
