"""Which frames are content, and how a capture with frames reads."""

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, extract
from sitewatch.content.frames.bundle import Framed, bundled, unbundled
from sitewatch.content.frames.placing import addresses, as_if_read

URL = "https://acme.example/permits/"


def read(source, frames=(), encoding="utf-8", **rules):
    shown = {URL + name: Framed(URL + name, html) for name, html in dict(frames).items()}
    capture = Capture(
        URL, bundled(source.encode(encoding), shown), f"text/html; charset={encoding}"
    )
    return extract(capture, PageRules(**rules))


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="/road-map" title="Road map" height="0"></iframe>',
        '<iframe src="/job-ads" title="Consent form" class="address"></iframe>',
        '<div class="video-container"><iframe src="https://docs.google.com/d/1/pub"></iframe></div>',
        '<div class="cmp-embed ad-free"><iframe src=a style="width:1px; min-width:100%"></iframe>',
        '<div hidden><iframe src="about:blank" data-src="tab"></iframe></div>',
        "<article><footer><iframe src=fees></iframe></footer></article>",
        '<iframe srcdoc="<iframe src=fees></iframe>"></iframe>',
        "<frameset><FRAME SRC=fees><noframes><iframe src=other></iframe></noframes></frameset>",
    ],
)
def test_a_frame_is_content_unless_it_shows_otherwise(markup):
    assert len(addresses(markup, URL)) == 1


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="https://www.youtube-nocookie.com/embed/1"></iframe>',
        '<iframe src="https://www.google.com/maps/embed?pb=1"></iframe>',
        '<iframe src="https://ads.other.example/1"></iframe>',
        '<iframe src="/e" title="YouTube video player"></iframe>',
        '<iframe src="/e" title="Advertisement"></iframe>',
        '<iframe src="/e" id="sp_message_iframe_7"></iframe>',
        '<iframe src="/e" style="display: none"></iframe>',
        '<main><div class="ad-slot"><iframe src="/e"></iframe></div></main>',
        '<body><noscript><iframe src="/e"></iframe></noscript>',
        '<footer><iframe src="/e"></iframe></footer>',
        '<iframe src="file:///e"></iframe><iframe src="http://[bad"></iframe><iframe></iframe>',
    ],
)
def test_furniture_is_not_requested(markup):
    assert addresses(markup, URL) == []


def test_frames_stand_in_their_places_and_each_is_shown_once():
    source = "<p>Café</p><iframe src=a></iframe><iframe srcdoc='<p>Inline'></iframe><p>End</p>"
    frames = {"a": '<main><p>"Żubr" &amp;lt;</p><iframe src=b></iframe>', "b": "Deep<iframe src=a>"}
    text = read(source, frames, "latin-1").text
    assert text.splitlines() == ["Café", '"Żubr" &lt;', "Deep", "Inline", "End"]
    assert read(source, frames, ignore=("iframe",)).text == "Café\nEnd"


def test_a_frameset_is_read_with_its_links():
    frames = {"m/menu": "<a href=fees>Fees</a>", "home": "<p>Open on Mondays.</p>"}
    version = read("<frameset><frame src=m/menu><frame src=home></frameset>", frames)
    assert "Open on Mondays." in version.text
    assert version.links == (URL + "m/fees",)


def test_a_body_that_only_looks_like_a_bundle_is_all_the_page_s():
    body = bundled(b"<p>Own", {"a": Framed("a", "x")}) + b"<p>More</p><iframe></iframe>\n"
    assert unbundled(body) == (body, {})


def test_only_a_frame_that_was_there_is_lent_to_the_earlier_capture():
    earlier = Capture(URL, b"<iframe src=a?t=1></iframe><iframe src=down></iframe>", "text/html")
    a, new = Framed(URL, "A"), Framed(URL, "New")
    today = {URL + "new": new, URL + "a?t=2": a, URL + "down": None}
    assert as_if_read(earlier, today) == {URL + "a?t=1": a}
