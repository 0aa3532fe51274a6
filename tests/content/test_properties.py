"""Seeded properties, on the pages of Debian's `postgresql-doc-15` and `python3.11-doc`."""

import random
import re
from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from benchmarks.random_edits import BODIES, edited
from sitewatch.config.model import Region
from sitewatch.content import as_markdown
from sitewatch.content.html.selectors import selector_of
from tests.content.pages import Watch, compared, page, version_of

SYNONYMS = {"em": "i", "strong": "b", "code": "tt", "section": "div", "blockquote": "div"}
VOID = ("br", "hr", "img", "input", "link", "meta", "col")


def real_page(seed):
    chance = random.Random(seed)
    manual, body = list(BODIES.items())[seed % 2]
    files = [file for file in sorted(manual.rglob("*.html")) if file.stat().st_size < 60_000]
    assert files, "These tests need: apt-get install postgresql-doc-15 python3.11-doc"
    return chance.choice(files).read_text(encoding="utf-8"), body, chance


def rewritten(node, chance):
    """The same text in other tags, whitespace and order of attributes."""
    if node.is_text_node:
        if not node.text_content.strip():
            return node.text_content
        text = re.sub(
            " ", lambda _: chance.choice([" ", " ", "  ", "\t"]), escape(node.text_content)
        )
        return chance.choice([text, text, f"<span>{text}</span>", f"{text}<!-- note -->"])
    if not node.is_element_node or node.tag in ("head", "script", "style", "svg", "pre"):
        return node.html
    attributes = [f'{name}="{escape(value or "")}"' for name, value in node.attributes.items()]
    attributes.append(f'data-v="{chance.random()}"')
    chance.shuffle(attributes)
    tag = SYNONYMS.get(node.tag, node.tag)
    inner = "".join(rewritten(child, chance) for child in node.iter(include_text=True))
    markup = f"<{tag} {' '.join(attributes)}>" + ("" if tag in VOID else f"{inner}</{tag}>")
    return (
        f"<div>{markup}</div>" if tag in ("p", "ul", "table") and chance.random() < 0.3 else markup
    )


@pytest.mark.parametrize("seed", range(40))
def test_rewriting_the_markup_makes_no_event(seed):
    source, _, chance = real_page(seed)
    after = "<!doctype html>" + rewritten(LexborHTMLParser(source).root, chance)
    assert compared(source, after).changes == ()


@pytest.mark.parametrize("seed", range(80))
def test_changing_one_word_makes_one_event_with_that_word(seed):
    before, after, word = edited(*real_page(seed))
    (change,) = compared(before, after).changes
    assert word in change.current_value


@pytest.mark.parametrize("seed", range(20))
def test_editing_the_manuals_navigation_makes_no_event(seed):
    source, _, chance = real_page(seed)
    frame = ".navheader, .navfooter, div.related, .sphinxsidebar, .mobile-nav, div.footer"
    before, after, _ = edited(source, frame, chance)
    assert compared(before, after).verdict == "unchanged"


@pytest.mark.parametrize("seed", range(10))
def test_a_selector_matches_its_element_alone(seed):
    source, _, chance = real_page(seed)
    tree = LexborHTMLParser(source)
    for node in chance.sample(tree.css("body *"), 15):
        assert [each.mem_id for each in tree.css(selector_of(node))] == [node.mem_id]


@pytest.mark.parametrize("seed", range(150))
def test_any_edit_to_repetitive_content_is_reported(seed):
    chance = random.Random(seed)
    shapes = ["<h2>{}</h2>", "<p>{}</p>", "<ul><li>{}</ul>", "<table><tr><td>{}<td>Yes</table>"]
    words = ["Oar", "Cleat", "Yes", "No", "$5", "$9", "12", "Rope. Sail.", "Winch"]

    def block():
        return chance.choice(shapes).format(chance.choice(words))

    old = [block() for _ in range(chance.randint(3, 14))]
    new = old[:]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(new))
        taken = new.pop(at) if chance.random() < 0.6 else block()
        new.insert(chance.randint(0, len(new)), chance.choice([taken, block()]))
    before, after = (f"<h1>Parts of a boat</h1>{''.join(side)}" for side in (old, new))
    is_same = re.sub("<.*?>", "", before) == re.sub("<.*?>", "", after)
    assert is_same or compared(before, after).verdict == "changed"


@pytest.mark.parametrize("seed", range(200))
def test_tag_soup_never_breaks_a_comparison(seed):
    chance = random.Random(seed)
    tags = [
        "div",
        "p",
        "a href=/x",
        "a href=f.pdf",
        "table",
        "tr",
        "td",
        "td rowspan=2",
        "th",
        "h1",
    ]
    tags += ["h3", "li", "nav", "main", "footer", "pre", "br", "b", "dd", "dt", "img alt=A", "i"]
    texts = [
        "Oar",
        "$",
        "5",
        "99",
        "$5",
        " ",
        "Rope. Sail.",
        "¶",
        "3 hours ago",
        "|",
        "1",
        "\u200d",
    ]

    def piece():
        tag = chance.choice(tags)
        return chance.choice([f"<{tag}>", f"</{tag.split()[0]}>", chance.choice(texts)])

    pieces = [piece() for _ in range(120)]
    old, new, again = (
        "".join(piece() if chance.random() < 0.1 else p for p in pieces) for _ in "123"
    )
    rules = chance.choice(
        [{}, {}, {"ignore": ("b", "li")}, {"regions": (Region(name="R", css="a, td"),)}]
    )
    watch = Watch(old, **rules)
    for change in watch.check(new, again) + watch.check(again):
        assert change.region and (change.previous_value or change.current_value)
    assert compared(page(old), page(old), **rules).changes == ()
    assert as_markdown(version_of(page(old), **rules))
