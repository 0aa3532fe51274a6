import random
import re
from html import escape

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, as_markdown, extract
from tests.documents import xlsx

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.validateLink = lambda url: True  # as the least careful reader would
AT = "https://example.org/shop"


def markdown(content, around="", **rules):
    source = f"{around}<main><h1>Parts</h1>{content}</main>"
    capture = Capture(f"{AT}/", source.encode(), "text/html; charset=utf-8")
    return as_markdown(extract(capture, PageRules(**rules))).removeprefix("# Parts").strip()


CASES = {
    "links": (
        '<p>See <a href="a b?utm_source=x&id=2#top">the <b>list</b></a>, <a href="#x">this</a>.',
        f"See [the **list**]({AT}/a%20b?id=2#top), [this]({AT}/#x).",
    ),
    "scripts": ('<a href=" JavaScript:go()">Go</a> <img src="data:image/png,x" alt=A>', "Go"),
    "pictures": (
        '<p><a href=big.png><img src="data:," data-src=oar.png alt="An oar"></a>'
        "<img src=count.gif width=1>",
        f"[![An oar]({AT}/oar.png)]({AT}/big.png)",
    ),
    "card": (
        "<a href=oar><h2>Oar</h2><p>Ash.</p></a>",
        f"## [Oar]({AT}/oar)\n\n[Ash.]({AT}/oar)",
    ),
    "headings": (
        '<h2>Oars<a href="#oars">¶</a></h2><h2><a href="#ash">1. Ash</a></h2><h3>Elm'
        '<span class="mw-editsection">[<a href="?action=edit">edit</a>]</span></h3>',
        "## Oars\n\n## 1. Ash\n\n### Elm",
    ),
    "a heading's anchor names no widget": (
        '<p>Oars.</p><h2 id=sharing>Sharing <a href="#oars">oars</a></h2><p>Ask.</p>',
        f"Oars.\n\n## Sharing [oars]({AT}/#oars)\n\nAsk.",
    ),
    "a wiki's tabs": (
        "<div class=mw-portlet><h3>Views</h3><a href=?h>History</a></div>Row.",
        "Row.",
    ),
    "comment form": (
        "<p>Row.</p><div class=comment-respond><h2>Leave a reply</h2><form><p>Name *</form></div>",
        "Row.",
    ),
    "download": (
        "<p>Plan <a href=a.pdf><i class=pdf></i></a><a href=b.pdf></a></p>",
        f"Plan [a.pdf]({AT}/a.pdf)",
    ),
    "lists": (
        "<ol start=9><li>Row<ul><li>Left<li>Right</ul><li>Rest</li><ul><li>Long</ul></ol>",
        "9. Row\n   - Left\n   - Right\n10. Rest\n    - Long",
    ),
    "a list's own numbers": (
        "<ol reversed><li>Elm<li>Ash</ol><p>Then</p><ol><li value=5>Row<li>Rest</ol>",
        "2. Elm\n1. Ash\n\nThen\n\n5. Row\n6. Rest",
    ),
    "raised and lowered digits": (
        "<p>10<sup>-3</sup> of H<sub>2</sub>O on the 1<sup>st</sup>, for $249<a href=n><sup>1</sup>"
        "</a> or 9<sup>50</sup> € in 2<sup>10</sup> ways<sup>4</sup></p>",
        f"10⁻³ of H₂O on the 1st, for $249[¹]({AT}/n) or 9,50 € in 2¹⁰ ways⁴",
    ),
    "table": (
        "<table><caption>Sizes</caption><tr><td>Part<td>Size<tr><td rowspan=2>a|b<td><code>c\\|d"
        '</code><tr><td><i class="icon-check"></i></table>',
        "Sizes\n\n| Part | Size |\n| --- | --- |\n| a\\|b | `c\\\\|d` |\n|  | ✓ |",
    ),
    "a list in a cell": (
        "<table><tr><th>Woods<td><ul><li>Red oak\n<li><a href=a>Ash</a> <li>Elm</ul></table>",
        f"| Woods | Red oak; [Ash]({AT}/a); Elm |\n| --- | --- |",
    ),
    "numbered code": (
        '<div class="highlight-python"><table><tr><td class=linenos><pre>1\n2</pre><td>'
        "<pre><button>Copy</button>if a:\n  ```</pre></table></div>",
        "````python\nif a:\n  ```\n````",
    ),
    "a block for each line": (
        "<pre data-lang=c><div>a {</div><div>  b<br></div><div><br></div><div>}</div></pre>",
        "```c\na {\n  b\n\n}\n```",
    ),
    "tabs": (
        '<div><div class="tabbed-labels"><label>Mac</label><label>Linux</label></div>'
        "<div><div>Drag it.</div><div>Unpack it.</div></div></div>",
        "**Mac**\n\nDrag it.\n\n**Linux**\n\nUnpack it.",
    ),
    "admonition": (
        '<div class="admonition"><p class="admonition-title">Note</p><p>It floats.</p></div>',
        "> **Note**\n>\n> It floats.",
    ),
    "prices": (
        "<p><b>Oar</b><span>$19</span><sup>99</sup></p><div><div>$</div><div>24</div></div>",
        "**Oar** $19.99\n\n$24",
    ),
    "plain text": ("<p>A well-made oar_lock: 1.5 + 2 = 3.5 [sic], C# & < 4</p>", None),
}


@pytest.mark.parametrize("content, wanted", CASES.values(), ids=CASES)
def test_markup_that_carries_meaning_is_kept(content, wanted):
    assert markdown(content) == (wanted or content[3:-4])


def test_the_template_and_what_the_user_ignores_are_left_out():
    around = "<header><img src=logo.png></header><nav><a href=/>Home</a></nav>"
    content = (
        "<p>Seen <b>12</b> times. <a href=a>Buy</a> <i class=ad>now</i></p>"
        "<pre>a\n  b Seen 3 times.</pre>"
    )
    found = markdown(content, around, ignore=(".ad",), ignore_text=(r"Seen \d+ times\.",))
    assert found == f"[Buy]({AT}/a)\n\n```\na\n  b\n```"


def test_text_is_kept_at_any_depth():
    assert "Ann" in markdown("<ul><li>a<blockquote><div>" * 600 + "Ann")


def test_a_spreadsheet_is_a_table():
    capture = Capture(f"{AT}/a.xlsx", xlsx(Oars=[["Part", "Size"], ["<b>", 2]]), "")
    found = as_markdown(extract(capture, PageRules()))
    assert found == "# Oars\n\n| Part | Size |\n| --- | --- |\n| \\<b> | 2 |\n"


def test_a_file_that_is_no_page_stays_text():
    capture = Capture(f"{AT}/a.txt", b"Use\n```\n<b>this</b>", "text/plain")
    assert as_markdown(extract(capture, PageRules())) == "````\nUse\n```\n<b>this</b>\n````\n"


WORDS = (
    *("<script>", "<b", "[a](javascript:x)", "![", "]", "[", "(x)", "[x]: y", "<a@b.c>", "!", ":"),
    *(
        "`",
        "```",
        "~~~",
        "~",
        "*",
        "**",
        "_",
        "\\",
        "|",
        "#",
        "-",
        "---",
        "+",
        "=",
        ">",
        "1.",
        "2)",
    ),
    *("&amp;", "&", " ", " ", "\n", "\r", "    ", "word", "é"),
)
INLINE = ("{}", "{}", "{}<br>", "<code>{}</code>", '<a href="x)y`|">{}</a>')
BLOCKS = (
    *("<p>{}</p>", "<h2>{}</h2>", "<ol><li>{}<ul><li>{}</ul></ol>", "<pre>{}</pre>"),
    *("<ul><li>{}<pre>{}</pre></ul>", "<blockquote><pre>{}</pre>{}</blockquote>"),
    "<table><tr><th>{}<th>{}<tr><td>{}<td>{}</table>",
)


def random_page(rng, inline=INLINE):
    def text():
        return escape("".join(rng.choices(WORDS, k=rng.randint(1, 3)))).replace("\r", "&#13;")

    def line():
        return "".join(each.format(text()) for each in rng.choices(inline, k=rng.randint(1, 3)))

    return rng.choice(BLOCKS).format(*(line() for _ in range(4)))


def shown(html):
    return "".join(LexborHTMLParser(html).text().split())


def test_a_page_s_text_stays_text():
    rng = random.Random(1)
    for _ in range(500):
        content = random_page(rng)
        assert shown(PARSER.render(markdown(content))) == shown(content), content


def test_no_text_becomes_html_or_a_link():
    rng = random.Random(2)
    inline = (*INLINE, "<b>{}</b>", "<i>{}</i>", "<s>{}</s>", '<img src=p alt="{}">')
    for _ in range(500):
        content = random_page(rng, inline)
        blocks = PARSER.parse(markdown(content))
        for token in (*blocks, *(child for block in blocks for child in block.children or ())):
            assert not token.type.startswith("html"), content
            assert token.attrs.get("href", AT).startswith(AT), content


def random_blocks(rng, depth):
    blocks = []
    for tag in rng.choices(["p", "pre", "h2", "table", *["ul", "ol", "blockquote"] * depth], k=2):
        if tag in ("ul", "ol"):
            inner = "".join(f"<li>{random_blocks(rng, depth - 1)}</li>" for _ in range(2))
        elif tag == "blockquote":
            inner = random_blocks(rng, depth - 1)
        else:
            inner = "<tr><th>a<th>b<tr><td>c<td>d" if tag == "table" else "Oars"
        blocks.append(f"<{tag}{rng.choice(['', ' start=9'])}>{inner}</{tag}>")
    return "".join(blocks)


def nesting(html):
    """The elements' openings and ends, without those that Markdown implies."""
    tags = re.findall(r"</?\w+", LexborHTMLParser(html).body.html)
    return [tag for tag in tags if tag.strip("</") not in ("p", "code", "thead", "tbody")]


def test_blocks_stay_in_their_lists_and_quotes():
    rng = random.Random(3)
    for _ in range(100):
        content = random_blocks(rng, 2)
        assert nesting(PARSER.render(markdown(content))) == nesting(content), content
