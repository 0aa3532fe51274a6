"""Documentation builders run their examples at each build."""

import pytest

from tests.content.pages import edited, values

KNITR = "<pre>show(x)\n#&gt; @@\nclose(x)</pre>"
BLOCKS = [
    KNITR,
    "<pre>show(x)</pre><pre>## Result:\n## @@</pre>",
    "<pre>&gt;&gt;&gt; show(x)\n@@</pre>",
    '<div class="output_area"><div class="highlight"><pre>@@</pre></div></div>',
    '<div class="sphx-glr-script-out"><div><pre>@@</pre></div></div>',
    '<div class="cell-output cell-output-stdout"><pre><code>@@</code></pre></div>',
]
DRAWN = "<pre>runif(2)\n#&gt; [1] @@</pre>"
ADDRESSES = "Rope at 0x7f3a5c2b1d90", "Rope at 0x7f11e04c8a10"
MACHINE = "machine values in an example's output"


def reasons(result):
    assert result.verdict == "unchanged"
    return {change.muted for change in result.muted}


@pytest.mark.parametrize("block", BLOCKS)
def test_output_is_known_by_its_margin_its_prompt_or_its_box(block):
    assert reasons(edited(block, *ADDRESSES)) == {MACHINE}


@pytest.mark.parametrize(
    "block",
    [
        "<pre>@@</pre>",
        "<pre>## Set up\n## @@\nmake</pre>",
        "<pre>$ show x\n@@</pre>",
        "<pre>&gt;&gt;&gt; find('@@')\nTrue</pre>",
        "<pre>&gt;&gt;&gt; find(\n...   '@@')\nTrue</pre>",
        "<pre>find('@@')\n#&gt; TRUE</pre>",
        '<div class="mw-parser-output"><div class="mw-highlight"><pre>@@</pre></div></div>',
        '<section id="output"><pre>@@</pre></section>',
        '<div class="jp-mod-noOutputs layout"><pre>@@</pre></div>',
    ],
)
def test_what_an_author_wrote_is_news(block):
    assert edited(block, "Wall time: 980 ms", "Wall time: 1.02 s").verdict == "changed"


@pytest.mark.parametrize(
    ("block", "old", "new"),
    [
        (KNITR, '"/tmp/RtmpKqWzab/file1c0a7be2.csv"', '"/tmp/Rtmp4hhTe1/file22d90f1a.csv"'),
        (KNITR, "Saved. See /tmp/tmpab_cdefg/plot.png", "Saved. See /tmp/tmp9xk2m1qz/plot.png"),
        (KNITR, '"2026-01-09 08:10:31 CET"', '"2026-07-02 17:44:05 CEST"'),
        (KNITR, "Wall time: 980 ms", "Wall time: 1.02 s"),
        (KNITR, "/usr/lib/python3.11/io.py:/bin", "/usr/lib/python3.12/io.py:/bin"),
        (
            KNITR,
            '[1] "/tmp/Rtmpaaaaaa" "/opt/R/4.1.0/lib"\n#&gt; [3] "base"',
            '[1] "/tmp/Rtmpbbbbbb"\n#&gt; [2] "/opt/R/4.10.1/lib" "base"',
        ),
        (DRAWN, "0.2875775 -0.7883051", "0.04555650 0.52810549"),
    ],
)
def test_machine_values_are_muted(block, old, new):
    assert reasons(edited(block, old, new)) == {MACHINE}


@pytest.mark.parametrize(
    ("block", "old", "new"),
    [
        (KNITR, "Error: no /tmp/RtmpKqWzab", "Warning: no /tmp/Rtmp4hhTe1"),
        (KNITR, "/tmp/RtmpKqWzab/plot.png", "/tmp/Rtmp4hhTe1/plot.svg"),
        (KNITR, "/usr/lib/rope", "/usr/share/rope"),
        (KNITR, "rope 1.2.0", "rope 1.3.0"),
        (KNITR, "https://example.org/opt/1.2/a", "https://example.org/opt/1.3/a"),
        (KNITR, "mask 0x0000ffff", "mask 0x00ffffff"),
        (KNITR, "2020-03-01 10:15:07 UTC", "2020-03-01 11:15:07 CET"),
        (KNITR, "retry after 30 s", "retry after 60 s"),
        (KNITR, "total time limit: 30 s", "total time limit: 60 s"),
        (KNITR, "[1] 0.2875775", "[1] 0.7883051"),
        (KNITR, "a", "a\n#&gt; 0x7f3a5c2b1d90"),
        (f"<pre>set.seed(1)</pre>{DRAWN}", "0.2875775", "0.7883051"),
        (DRAWN, "tolerance 0.0001", "tolerance 0.0005"),
        (DRAWN, "$0.012345", "$0.023456"),
        (DRAWN, "0.2875775", "0.7883051 0.4089769"),
        ("<pre>pip install rope==@@</pre>", "1.2.0", "1.3.0"),
    ],
)
def test_other_differences_in_output_are_news(block, old, new):
    assert edited(block, old, new).verdict == "changed"


def test_an_edit_beside_a_machine_value_is_told_alone():
    old, new = (f"show({n})\n#&gt; {at}" for n, at in zip("xy", ADDRESSES, strict=True))
    assert values(edited("<pre>@@</pre>", old, new).changes) == [("show(x)", "show(y)")]


def test_a_gallerys_running_time_is_a_clock():
    line = "<p><b>Total running time of the script:</b> (0 minutes @@ seconds)</p>"
    assert reasons(edited(line, "1.204", "0.981")) == {"clock"}


CITATION = (
    "<h2>Citation</h2><p>Ames R (@@). <em>rope: Tie Knots</em>. R package version 1.2.</p>"
    "<pre>@Manual{,\n  title = {rope: Tie Knots},\n  year = {@@},\n}</pre>"
)


def test_the_year_of_a_suggested_citation_turns_with_the_build():
    assert reasons(edited(CITATION, "2025", "2026")) == {"citation year"}


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        (CITATION.replace("Citation", "References"), "2025", "2026"),
        ("<h2>Citation</h2><p>Ames R (@@). Knots. Journal of Rope 4, 1-9.</p>", "2025", "2026"),
        ("<h2>Citation</h2><p>@@, rope version 1.2</p>", "Ames (2025)", "Bell (2026)"),
    ],
)
def test_other_edits_of_a_citation_are_news(markup, old, new):
    assert edited(markup, old, new).verdict == "changed"
