"""Where an address leads, when two are of one download or picture, and how an event shows one."""

import re
from collections import Counter
from string import ascii_letters, digits
from typing import Literal
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

REBUILT = "a picture under another build hash or folder"
SAME_BYTES = "the same picture at another address"

PICTURE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif|svg|bmp|tiff?|heic|jxl)(?![a-z\d])", re.I)

# Hexadecimal with both letters and digits, which a date is not, or a short run of base 64.
_HEX = r"(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{8,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_BASE64 = r"(?!\w*[A-Za-z][a-z]{2})(?=\w*[a-z])(?=\w*[A-Z])\w{8}"
_HASH = re.compile(
    rf"(?<=/)(?:{_HEX}|v(?:ersion)?\d{{9,}})/"  # a folder
    rf"|(?<=[^/])(?:[._-](?:{_HEX}|{_BASE64})|\.1\d{{9}})"  # or a time, before the ending
    r"(?=(?:_\w+)?(?:\.[a-zA-Z\d]{2,5}){0,2}$)"
)
_RUN = re.compile(r"[A-Z]+|[a-z]+|\d+")
_SHORTEST_HASH = 6  # letters and digits
_MOST_IN_COMMON = 2  # characters that two hashes have in the same place
_WIDTHS = "320|480|640|768|800|1024|1200|1280|1600|1920"  # the usual ones, of screens
_RELEASE = re.compile(r"(?<=/)v?\d+\.\d+\.\d+/")  # for a download, this is the news
_DRAWN = re.compile(r"[/_-](?:random|rotating|rotator)/")  # a folder that each visit draws from
_DATED = re.compile(r"(?:19|20)\d\d[\d-]*")
_RENDITION = re.compile(
    rf"^[^/]*//[^/]*|{PICTURE.pattern}|\d+x\d*(?![a-z])|\b(?:[whq]|width|height|size)[=_]?\d+",
    re.IGNORECASE,
)
_OPAQUE = re.compile(rf"/(?:{_HEX})(?:\.\w+)?$")
_SIZE = re.compile(
    r"(?:[-_.](?:\d{2,4}x\d{0,4}|x\d{2,4}|\d{3,4}w|w\d{2,4}|scaled|thumb(?:nail)?|small|medium|large"
    rf"|{_WIDTHS}|grande|compact|crop_center|(?:width|max|fill)-[\dx]+)"
    r"|[@_-][123]x|_hu_?[\da-f]{6,}[^/]*)+$|^\d{2,4}px-"
)
_SIZE_FOLDER = re.compile(
    r"(?:(?:[a-z]{1,3}_|[a-z-]+[=:])[^/,]++,?)++|\d+x\d*|[swh]\d{2,4}(?:-[\w-]+)?"
    rf"|{_WIDTHS}|thumbs?|thumbnails?|small|medium|large|originals?|resized?|fit-in|cdn-cgi"
)
_TRANSFORM = re.compile(r"[,=:]|^(?:[whqc]|f|dpr)_(?:\d+|auto|fill|fit)$|^[^_]*$")
# Drupal's and PrestaShop's
_STYLE_FOLDER = re.compile(r"/styles/[^/]+/public(?=/)|(?<=\d)-[a-z]+_default(?=/)")
_OF_THE_FILE = re.compile(r"(?!s(?:ession)?_?id)\w*id|file\w*|name|path|key|title|text|f", re.I)
_IN_A_VALUE = re.compile(
    r"\(((?:https?|ftp|mailto|tel):\S+)\)(?!\S)|^((?:https?|mailto|tel):\S+)$", re.M
)
_LONGEST_URL = 2000  # characters; a longer one is taken as it is, since the search is quadratic
_LONGEST_LABEL = 120  # characters; a link may hold a whole card
_PARTS_OF_ORIGIN = 3  # of a URL that is split at its slashes

Likeness = Literal["same", "rebuilt", "other"]


def absolute(base: str, reference: str) -> str:
    """The URL that a reference on the page at `base` leads to, or "" if it is malformed."""
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return ""


def file_identity(url: str) -> str:
    """What two addresses of one download share: its path and query, without build hashes."""
    path, mark, query = url.partition("//")[2].partition("/")[2].partition("?")
    return _without_hashes(f"/{path}") + mark + query


def picture_likeness(old: str, new: str) -> Likeness:
    """How alike two pictures' addresses are.

    "same": only the host, size, format or signature differs.
    "rebuilt": a build hash differs, or a folder came or went, so only the bytes can tell.
    """
    was, now = picture_path(old), picture_path(new)
    if was == now or (_DRAWN.search(was) and was.rpartition("/")[0] == now.rpartition("/")[0]):
        return "same"
    unhashed = (_RELEASE.sub("", _without_hashes(each)) for each in (was, now))
    if not (_is_refiled(*unhashed) or _is_rehashed(was, now)):
        return "other"
    # Another size, format or server makes other bytes of the same picture.
    return "rebuilt" if _RENDITION.findall(old) == _RENDITION.findall(new) else "same"


def picture_name(url: str) -> str:
    """The last part of a picture's address, without its size and format."""
    return picture_path(url).rpartition("/")[2]


def _is_refiled(one: str, other: str) -> bool:
    """Whether one path only has more folders, such as a CDN's, and no year among them."""
    short, long = sorted((path.split("/") for path in (one, other)), key=len)
    more = Counter(long) - Counter(short)
    is_within = short[-1] == long[-1] and not Counter(short) - Counter(long)
    return is_within and not any(map(_DATED.fullmatch, more))


def _is_rehashed(one: str, other: str) -> bool:
    """Whether the paths differ only in a folder or a name's end that is random, and drawn anew.

    Many a hash could be a word when seen alone. Beside the one that it replaces, it cannot.
    """
    pairs = enumerate(zip(one, other, strict=False))
    parting = next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
    head = one[:parting].rstrip(ascii_letters + digits)
    one, other = one[len(head) :], other[len(head) :]
    (was, _, rest), (now, _, other_rest) = one.partition("/"), other.partition("/")
    is_whole_name = head.endswith("/") and not rest
    if is_whole_name or rest != other_rest or "?" in head + one + other:
        return False
    runs = [_RUN.findall(each) for each in (was, now)]
    sizes = [len("".join(each)) for each in runs]
    is_random = any(2 * len(each) >= size for each, size in zip(runs, sizes, strict=True))
    in_common = sum(a == b and a.isalnum() for a, b in zip(was, now, strict=False))
    is_alike_in_form = min(sizes) >= _SHORTEST_HASH and abs(len(was) - len(now)) <= 1
    return is_random and is_alike_in_form and in_common <= _MOST_IN_COMMON


def _without_hashes(path: str) -> str:
    return path if len(path) > _LONGEST_URL or _OPAQUE.search(path) else _HASH.sub("", path)


def picture_path(url: str) -> str:
    """A picture's path, without its size and format."""
    if len(url) > _LONGEST_URL:
        return url
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = parse_qsl(parts.query)
    # A service that resizes is given the picture's own address.
    inner = next((value for _, value in query if PICTURE.search(value)), None)
    is_file = PICTURE.search(parts.path) is not None
    path = unquote(parts.path if is_file or not inner else inner.partition("?")[0])
    path = _STYLE_FOLDER.sub("", "/" + re.sub(r".*https?:/+[^/]*", "", path).lstrip("/"))
    if ending := PICTURE.search(path):
        path = path[: ending.start()]  # also before "/220px-Name.jpg" and "/v1/fill/w_90/name.jpg"
    *folders, name = path.split("/")
    kept = [
        _SIZE.sub("", each)
        for each in folders
        if not (_SIZE_FOLDER.fullmatch(each) and _TRANSFORM.search(each))
    ]
    name = _SIZE.sub("", re.sub(r"=[swh]\d+[\w-]*$", "", name)) or name
    named = [] if ending else sorted(f"{k}={v}" for k, v in query if _OF_THE_FILE.fullmatch(k))
    return "/".join([*kept, name]) + "".join(f"?{each}" for each in named)


def labelled(label: str, url: str) -> str:
    """A link or a picture as a line of an event's value: "label (url)"."""
    label = label[:_LONGEST_LABEL]
    return f"{label} ({url})" if label and url else label or url


def addresses_in(value: str | None) -> list[str]:
    """The addresses in the value of an edit of links or pictures."""
    return [bracketed or bare for bracketed, bare in _IN_A_VALUE.findall(value or "")]


def swap_of(old: str, new: str) -> tuple[str, str]:
    """What took the place of what, without the folders and the name that both end in."""
    was, now = old.rstrip("/").split("/"), new.rstrip("/").split("/")
    while min(len(was), len(now)) > _PARTS_OF_ORIGIN and was[-1] == now[-1]:
        del was[-1], now[-1]
    return "/".join(was), "/".join(now)
