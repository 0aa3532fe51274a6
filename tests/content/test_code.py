import pytest

import sitewatch
from tests.content.pages import compared, edited, page, values, version_of

OLD, NEW = (
    ["server:", "  port: 80", "  tls: on"],
    ["server:", "  host: a", "  port: 80", "  tls: on"],
)


def each_line(line):
    return lambda lines: "<pre><code>{}</code></pre>".format(
        "".join(line.format(n=n, text=text) for n, text in enumerate(lines, 1))
    )


def beside(frame, number="{}\n"):
    return lambda lines: frame.format(
        numbers="".join(number.format(n + 1) for n in range(len(lines))), code="\n".join(lines)
    )


STYLES = {
    "plain": each_line("{text}\n"),
    "a block for each line": each_line("<div>{text}</div>"),
    "Pygments inline": each_line('<span class="linenos">{n:2}</span>{text}\n'),
    "Chroma inline": each_line(
        '<span class="line"><span class="ln">{n}</span><span class="cl">{text}\n</span></span>'
    ),
    "Chroma without classes": each_line(
        '<span style="display:flex"><span style="user-select:none">{n}</span>{text}\n</span>'
    ),
    "Pygments table": beside(
        '<table><tr><td class="linenos"><div><pre>{numbers}</pre></div></td>'
        '<td class="code"><div><pre><span></span>{code}</pre></div></td></tr></table>'
    ),
    "Chroma table": beside(
        "<table><tr><td><pre><code>{numbers}</code></pre></td>\n"
        "<td><pre><code>{code}</code></pre></td></tr></table>",
        "<span>{}\n</span>",
    ),
    "Prism": beside(
        '<pre class="line-numbers"><code>{code}<span class="line-numbers-rows">{numbers}</span>'
        "</code></pre>",
        "<span></span>",
    ),
    "VitePress": beside(
        '<div><pre>{code}</pre><div class="line-numbers-wrapper">{numbers}</div></div>',
        "<span>{}</span><br>",
    ),
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_a_line_and_its_indentation_count_and_its_number_does_not(style):
    def changes(after):
        return values(compared(page(style(OLD)), page(style(after))).changes)

    assert changes(NEW) == [(None, "  host: a")]
    assert changes([*OLD[:2], "    tls: on"]) == [("  tls: on", "    tls: on")]
    assert changes(["server:  ", "  port:   80", "  tls: on"]) == []


def test_numbers_in_the_code_itself_count():
    code = '<pre><span class="m">1</span> a\n<span class="m">@@</span> b</pre>'
    assert values(edited(code, "2", "3").changes) == [("2 b", "3 b")]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", b"if a:\n    b()\nc()\n", b"if a:\n    b()\n    c()\n"),
        ("a.yml", b"a:\n  b: 1\nc: 2\n", b"a:\n  b: 1\n  c: 2\n"),
        ("a.tsv", b"day\tam\tpm\nMon\tAda\t\n", b"day\tam\tpm\nMon\t\tAda\n"),
    ],
)
def test_spacing_that_has_a_meaning_in_a_file(name, before, after):
    result = sitewatch.compare(before, after, f"https://example.org/{name}", "text/plain")
    assert len(result.changes) == 1


def test_shadow_roots_are_read_with_their_slots_in_order():
    inner = (
        '<x-price><template shadowrootmode="open"><p>From <slot></slot></p></template>{}</x-price>'
    )
    card = (
        '<x-card><template shadowrootmode="closed"><h2><slot name="title">Plan</slot></h2>'
        f'{inner.format("<slot></slot>")}<p><slot name="note">No notes</slot></p></template>'
        '$10 &amp; up<b slot="title">Team</b><i slot="unused">Never shown</i></x-card>'
    )
    assert version_of(page(card)).text.endswith("\nTeam\nFrom $10 & up\nNo notes")
