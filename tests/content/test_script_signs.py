"""What earns a page a trial in the browser."""

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, extract
from sitewatch.content.script_signs import script_signs
from tests.sites import html


def signs(markup, head="<script src=app.js></script>"):
    capture = Capture(
        "https://acme.example/", html("Plans", markup, head=head).encode(), "text/html"
    )
    return script_signs(extract(capture, PageRules()))


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Team costs <span id=team></span> a month.</p>",
        "<p><span id=team></span> a month</p><script>show('team')</script>",
        "<div id=plans>\n</div>",
        "<div data-widget=plans></div>",
        "<p>Team: <span data-plan=team></span></p>",
        "<p>Today: <span class=share-price></span></p>",
        "<p class=product-price>$0.00</p>",
        "<table><tr><td>Team<td id=team>—</table>",
        "<p>Loading prices…</p>",
        "<p>Price: <b>Loading</b></p>",
        "<p>Team costs {{ plan.price }} a month.</p>",
        "<div class=skeleton><div></div></div>",
        "<plan-table></plan-table>",
    ],
)
def test_a_sign_counts_only_beside_a_script(markup):
    assert signs(markup)
    assert not signs(markup.partition("<script")[0], head="")


@pytest.mark.parametrize(
    "markup",
    [
        "<section><span id=module-os></span><h2>Files</h2></section>",
        "<p><span class=target id=index-0></span>Opens a file.</p>",
        "<span class=target id=func-str><span id=index-10></span></span><p>Text.</p>",
        "<form><input name=q></form> <div id=search-results></div>",
        "<a href=#fees>Fees</a><div id=fees></div>",
        "<div class=clearfix></div><div></div><p></p><div id=ad-top></div>",
        "<h2>Lazy loading</h2><pre>Loading...</pre><p>Write <code>{{ name }}</code>.</p>",
        "<p id=price>$40</p><div id=photo><img src=a.png></div>",
    ],
)
def test_anchors_ornaments_and_words_about_loading_are_no_signs(markup):
    assert not signs(markup)
