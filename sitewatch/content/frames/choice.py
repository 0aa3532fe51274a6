"""Tells the frames that hold content from adverts, players, maps and other furniture.

Only the page's markup is asked, so that a frame which is no content is never requested. A frame
that shows no such sign is content.
"""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from sitewatch.content.html.elements import is_undisplayed

_ADVERTS = """doubleclick.net googlesyndication.com googleadservices.com googletagmanager.com
amazon-adsystem.com adnxs.com criteo.com taboola.com outbrain.com rubiconproject.com pubmatic.com
openx.net media.net adsrvr.org adform.net demdex.net a-ads.com"""
_PLAYERS = """youtube.com youtube-nocookie.com youtu.be vimeo.com dailymotion.com wistia.com
wistia.net brightcove.net jwplayer.com vidyard.com loom.com twitch.tv kaltura.com panopto.com
mediadelivery.net cloudflarestream.com videodelivery.net streamable.com rumble.com bilibili.com
soundcloud.com spotify.com podcasts.apple.com music.apple.com bandcamp.com giphy.com"""
_MAPS = "openstreetmap.org openstreetmap.fr mapbox.com mapquest.com mapy.cz mapy.com waze.com"
_CONSENT = """cookiebot.com cookielaw.org onetrust.com privacy-mgmt.com consensu.org trustarc.com
usercentrics.eu consentmanager.net privacy-center.org"""
_WIDGETS = """facebook.com twitter.com x.com instagram.com tiktok.com disqus.com addthis.com
recaptcha.net hcaptcha.com challenges.cloudflare.com captcha-delivery.com js.stripe.com
accounts.google.com ghbtns.com"""
_DOMAINS = tuple(
    f".{name}" for name in f"{_ADVERTS} {_PLAYERS} {_MAPS} {_CONSENT} {_WIDGETS}".split()
)

# Narrower than ADVERT_NAME, since a frame of "advertisers" would never even be requested.
_ADVERT = r"ads?|advert(?:s|isements?|ising)?|ad ?(?:frame|server|slot|unit|sense)|aswift|dfp"
_CMP = r"cmpbox|sp message|cookiebot|(?:cookie|consent) ?(?:banner|consent|notice|bar|manager)"
_CHAT = r"(?:live ?)?chat(?: widget)?|intercom|launcher"
_MEDIA = r"(?:g|google ?)?maps?|videos?|(?:video ?)?player|you ?tube|vimeo"
# A subdomain or a whole step of the path: /road-map and /job-ads are content.
_STEP = re.compile(
    rf"{_ADVERT}|{_CMP}|{_MEDIA}|cmp|consent|(?:re)?captcha|incapsula resource"
    r"|(?:map|video) (?:embed|widget)|embed (?:map|video)"
)
# The start of a class, an id or a name.
_WRAPPER = re.compile(
    rf"(?:google |div gpt |banner )?(?:{_ADVERT}|{_CMP}|adsbygoogle)"
    r"(?:$| (?:\d|i?frame|container|wrap|banner|box|block|space|top|bottom|side|leader))"
)
_NAME = re.compile(
    rf"{_WRAPPER.pattern}|(?:{_MEDIA}|consent)(?: (?:i?frame|embed|player))?$|{_CHAT}\b"
)
_TITLE = re.compile(
    rf"{_ADVERT}|{_MEDIA}|{_CHAT}|3rd party ad content|sponsored(?: content)?"
    r"|(?:location )?map (?:of|to) .*"
    r"|.*\b(?:video player|google maps?|recaptcha)\b.*|(?:sp )?consent(?: manage\w+| message)?"
    r"|cookie (?:consent|banner|notice|settings|preferences)\b.*"
)
_ADVERT_SIZES = ("300x250", "336x280", "728x90", "970x250", "468x60", "320x50", "160x600")
_NO_WIDTH = re.compile(r"^(?!.*min-width).*(?<![\w-])width\s*:\s*[01](?:px)?\s*(?:;|!|$)")
_MARGINS = frozenset(("nav", "footer", "dialog", "navigation", "contentinfo", "alertdialog"))
_WRAPPERS = 3  # elements above a frame whose names may speak of it


def is_content(frame: LexborNode, address: str) -> bool:
    """Whether a reader takes the frame for part of the page. `address` is empty for a `srcdoc`."""
    attributes = frame.attributes
    return not (
        _is_unseen(attributes)
        or _leads_to_furniture(address)
        or _is_labelled_furniture(attributes, address)
        or _stands_apart(frame)
    )


def _is_unseen(attributes: Mapping[str, str | None]) -> bool:
    """A height says nothing: a script often fits it to the frame's content."""
    style = attributes.get("style") or ""
    is_speck = attributes.get("width") in ("0", "1") or _NO_WIDTH.search(style)
    return bool(is_speck) or is_undisplayed(attributes)


def _leads_to_furniture(address: str) -> bool:
    parts = urlsplit(address)
    host = parts.hostname or ""
    steps = [*host.split(".")[:-2], *(step.partition(".")[0] for step in parts.path.split("/"))]
    return f".{host}".endswith(_DOMAINS) or any(_STEP.fullmatch(_words(step)) for step in steps)


def _is_labelled_furniture(attributes: Mapping[str, str | None], address: str) -> bool:
    title = _words(attributes.get("title") or attributes.get("aria-label") or "")
    size = f"{attributes.get('width')}x{attributes.get('height')}"
    return (
        any(map(_NAME.match, _names(attributes)))
        or bool(_TITLE.fullmatch(title))
        or bool(re.search("picture-in-picture|encrypted-media", attributes.get("allow") or ""))
        or (size in _ADVERT_SIZES and not title and "?" in address)
    )


def _stands_apart(frame: LexborNode) -> bool:
    """Whether it is in a menu, a footer, a dialog, or the box of an advert or a cookie notice."""
    node, height, is_in_margin = frame.parent, 1, False
    while node is not None and node.tag not in ("body", "html", "-document"):
        attributes = node.attributes
        if node.tag in ("main", "article") or attributes.get("role") == "main":
            return False
        is_wrapper = height <= _WRAPPERS and any(map(_WRAPPER.match, _names(attributes)))
        if node.tag == "noscript" or (is_wrapper and node.css_first("h1") is None):
            return True
        is_in_margin |= node.tag in _MARGINS or attributes.get("role") in _MARGINS
        node, height = node.parent, height + 1
    return is_in_margin


def _names(attributes: Mapping[str, str | None]) -> list[str]:
    given = " ".join(attributes.get(name) or "" for name in ("id", "class", "name"))
    return [_words(name) for name in given.split()]


def _words(name: str) -> str:
    """`adSlot_1` gives `ad slot 1`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))
