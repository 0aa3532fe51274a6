"""Links that act when they are followed: they sign out, delete, revert, vote, buy or unsubscribe.

HTTP says that a GET changes nothing, and much site software breaks that rule. What a link will do
cannot be asked, so its words are the evidence.
"""

import re
from urllib.parse import unquote

from sitewatch.config.model import Site
from sitewatch.config.rules import matches, named_urls
from sitewatch.config.secrets import REFERENCE
from sitewatch.sitewide.logins import is_console, is_login_page
from sitewatch.sitewide.verbs import (
    AMBIGUOUS,
    CHANGING,
    COMMANDING,
    COMMITTING,
    DESTROYING,
    LEAVING,
    OBJECTS,
    VERBS,
    word_set,
    words,
)
from sitewatch.urls import Address, address_of

_PUBLIC_VERBS = DESTROYING | COMMITTING
_ACCOUNT_VERBS = _PUBLIC_VERBS | CHANGING | COMMANDING

_CREDENTIAL_HEADER = re.compile(
    r"cookie|auth(?!or(?!i[sz]))|token|secret|passw|session|credential|jwt|bearer|(?:api|[-_])key"
)

# The last is Joomla's, whose name is the random part.
_NONCE = re.compile(
    r".*(?:nonce|[cx]srf).*|sesskey|form_?(?:key|token)|.*(?:ty|ion)_?token|[0-9a-f]{32}"
)
# A `token` may also be a coin's symbol, so its value must look random.
_MAY_BE_NONCE = re.compile(r".*token|sectok|(?:my_)?post_?key|logout(?:hash|key)")
# Alone, one of these names a commit or a file. Beside other parameters, it signs them.
_MAY_BE_SIGNATURE = word_set("auth hash")
_NONCE_IN_PATH = word_set("form_key sesskey")
_CURSOR = re.compile(r".*(?:pagination|continuation|page_?token|next_?token).*")
_RANDOM = re.compile(r"(?=.*[\d+=])\S{6,}|\S{16,}")

# Parameters, by what their value is. A route is the path where one script serves every page.
_COMMAND = word_set("action act do op cmd command task mode method func function a aktion accion")
_ROUTE = word_set("route r path page p q main_page controller option view layout")
_SEARCH = word_set("s search query term keys keyword keywords word filter sort tab")
_PRESENTATION = word_set("lang language locale hl v version page paged pg start offset ref_type")
_ID = re.compile(r"(?!(?:un)?paid|void|(?:in)?valid)[a-z_-]*id|id_[a-z]+")
_SUBJECT = word_set(
    "t f title slug name sku pagefrom limitstart post post_type article story topic showtopic"
    " thread forum board course doc document item product variant event node cat category cpath"
    " tag author year month section chapter pagekey spacekey"
)
_NAMING = _ROUTE | _PRESENTATION | _SUBJECT
_SHOWING = re.compile(r"(?:view|show|display)[a-z]*|read|list|index|browse|print|discuss")

_SCRIPT = re.compile(r"(.+?)(?:!\w+)?\.(?:php|aspx?|ashx|jspa?|cgi|pl|cfm|do|action)", re.I)
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d+")  # a year is rather the name of an archive's page
_FILLS_CART = re.compile(r"(?:cart|basket)\W(?:\S*\W)?(add|change|update)(?![a-z])|/(cart)/\d+:\d")
_TITLE_WORDS = word_set("how why what when to the a an of we i you your is and for with in")
_LONGEST_COMMAND = 4  # words, as in `admin-ajax-delete-user`. A longer name is a title.
_VERB_AND_OBJECT = 2  # words


def has_credentials(site: Site) -> bool:
    """Whether the site's requests may speak for an account."""
    return site.login is not None or any(
        _CREDENTIAL_HEADER.search(name.lower()) or REFERENCE.search(value)
        for name, value in site.headers.items()
    )


class Actions:
    """Tells which URLs one site's checks must not request."""

    def __init__(self, site: Site) -> None:
        self.is_signed_in = has_credentials(site)
        self._site, self._include = site, site.include
        chosen = (*named_urls(site), *site.sitemaps, *site.feeds)
        self._chosen = {address_of(url).key for url in chosen}
        self.ways_out: set[str] = set()  # the keys of links that a member's page labels "Sign out"

    def is_chosen(self, link: Address) -> bool:
        """Whether the configuration gives this very URL."""
        return link.key in self._chosen

    def acts(self, link: Address, *, allow_nonce: bool = False) -> bool:
        """Whether the URL's words show an action that the configuration has not asked for."""
        if not (link.query or self.is_signed_in) or self.is_chosen(link):
            return False
        if self._site.login and is_login_page(self._site, link):
            return True  # on many sites, to open it ends the session
        if link.key in self.ways_out:
            return True
        signs = _verbs_of(link, self.is_signed_in) | (set() if allow_nonce else nonces_of(link))
        if self._site.login and is_console(self._site, link):
            signs.add("admin")
        # A glob that only happens to fit, as `/wiki/*` does a rollback link, asks for no action.
        return bool(signs) and not any(_spells_out(glob, signs) for glob in self._globs_for(link))

    def is_unproven(self, link: Address) -> bool:
        """Whether it needs a sitemap's or a feed's word: with credentials, any query may act."""
        if not (link.query and self.is_signed_in) or self.is_chosen(link):
            return False
        names_a_page = all(_names_a_page(*pair, link.path) for pair in _parameters(link))
        return not (names_a_page or any("?" in glob for glob in self._globs_for(link)))

    def is_asked_for(self, link: Address) -> bool:
        """Whether `include` spells out the end of the URL, or its query."""
        return any("?" in glob or not glob.endswith("*") for glob in self._globs_for(link))

    def _globs_for(self, link: Address) -> list[str]:
        return [glob for glob in self._include if matches((glob,), link.url)]


def nonces_of(link: Address) -> set[str]:
    """The names of the parameters that guard an action against forgery, in lower case."""
    pairs = [(name.lower(), value) for name, value in _parameters(link)]
    return {name for name, value in pairs if _is_nonce(name, value, is_alone=len(pairs) == 1)}


def _is_nonce(name: str, value: str, *, is_alone: bool) -> bool:
    if _CURSOR.fullmatch(name):
        return False
    may_be_one = _MAY_BE_NONCE.fullmatch(name) or (name in _MAY_BE_SIGNATURE and not is_alone)
    return bool(_NONCE.fullmatch(name) or (may_be_one and _RANDOM.fullmatch(value)))


def _spells_out(glob: str, signs: set[str]) -> bool:
    return all(sign in glob.lower() or sign in words(glob) for sign in signs)


def _parameters(link: Address) -> list[tuple[str, str]]:
    """The query's names and values, also where `;` separates them, as in SMF.

    A bare path, as in XenForo's `?threads/hello.7/`, comes back as a `route`.
    """
    pairs = []
    for name, value in link.parameters:
        if not value and re.match(r"[\w-]+/|\d+-", name):
            pairs.append(("route", name))
            continue
        first, *others = value.split(";")
        pairs.append((name, first))
        pairs += [(other.partition("=")[0], other.partition("=")[2]) for other in others]
    return pairs


def _names_a_page(name: str, value: str, path: str) -> bool:
    """Whether the parameter is known to choose what is shown."""
    if name.lower() in _COMMAND:
        return bool(_SHOWING.fullmatch(value.lower()))
    if not VERBS.isdisjoint(words(name)):
        return False
    if name.lower() in _NAMING or _ID.fullmatch(name.lower()):
        return True
    # Elsewhere `d=41` may delete, but not in `discuss.php`.
    script = _SCRIPT.fullmatch(path.rpartition("/")[2])
    return len(name) == 1 and value.isdigit() and bool(script and _SHOWING.fullmatch(script[1]))


def _verbs_of(link: Address, is_signed_in: bool) -> set[str]:
    """The words of the URL that name an action."""
    pairs = _parameters(link)
    path = unquote(link.path)
    found = _in_path(path) if is_signed_in else _in_public_path(path, [name for name, _ in pairs])
    for name, value in pairs:
        others = [other for other, _ in pairs if other != name]
        found |= _in_name(name, path) | _in_value(name.lower(), value, others, is_signed_in)
    return found


def _in_name(name: str, path: str) -> set[str]:
    """The verbs of a parameter's name. In `vote_id` and `purchase_date` they are nouns."""
    found = set(DESTROYING.intersection(words(name)))
    if not _ID.fullmatch(name.lower()):
        found |= _in_slug(name, COMMITTING)
    return found | _fills_cart(f"{path}/{name}")


def _in_value(name: str, value: str, others: list[str], is_signed_in: bool) -> set[str]:
    """The verbs of a parameter's value. `others` are the names of the parameters beside it."""
    if name in _COMMAND:
        is_unknown = is_signed_in and not _SHOWING.fullmatch(value.lower())
        return set(_ACCOUNT_VERBS.intersection(words(value))) or ({name} if is_unknown else set())
    if value in ("cart", "basket") and "add" in others:
        return {"add"}
    is_way_back = value.startswith(("/", "http:", "https:")) and name not in _ROUTE
    if is_way_back or name in _SEARCH:
        return set()
    is_naming = name in _NAMING or _ID.fullmatch(name)
    if is_naming and is_signed_in:
        return _in_path(value)
    if name in _ROUTE:
        segments = value.rstrip("/").split("/")
        own_ids = ["id" for segment in segments if _NUMBER.fullmatch(segment)]
        return _in_public_path(value, others + own_ids) | _in_command(segments[-1], LEAVING)
    if is_naming:
        return set()
    return _in_command(value, DESTROYING)


def _in_path(path: str) -> set[str]:
    """The verbs of a path, for a site with credentials."""
    segments = _named_segments(path)
    found = _fills_cart(path) | _NONCE_IN_PATH.intersection(segments)
    for segment in segments:
        found |= _in_slug(segment, _ACCOUNT_VERBS)
    # `/posts/7/archive` and `/archive/7` have something to act on, and `/archive` has not.
    if segments and "/" in path.strip("/"):
        found |= _in_slug(segments[-1], VERBS)
    return found


def _in_public_path(path: str, parameters: list[str]) -> set[str]:
    """The verb that ends a path, if the parameters give it something to act on.

    So `/delete.php?id=4` has one, and `/docs/api/delete?lang=python` has none.
    """
    operands = [name.lower() for name in parameters if name.lower() not in _PRESENTATION]
    segments = _named_segments(path)
    if not segments or not operands:
        return set()
    has_id = any(_ID.fullmatch(name) or name in ("key", "item", "product") for name in operands)
    # `/buy?plan=team` is a form, and `/vote?year=2026` a list.
    verbs = _PUBLIC_VERBS | {"add"} if has_id else DESTROYING
    return _in_command(segments[-1], verbs) | _fills_cart(path)


def _named_segments(path: str) -> list[str]:
    """The path's segments, without the numbers. A wiki's `Special:Block` is two."""
    return [name for name in re.split("[/:]", path) if name and not _NUMBER.fullmatch(name)]


def _fills_cart(path: str) -> set[str]:
    return {found[1] or found[2] for found in _FILLS_CART.finditer(path.lower())}


def _in_command(name: str, verbs: frozenset[str]) -> set[str]:
    """The verbs of a script's name, or of a name that is too short for a title."""
    is_short = len(words(name)) <= _VERB_AND_OBJECT
    return _in_slug(name, verbs) if is_short or _SCRIPT.fullmatch(name) else set()


def _in_slug(slug: str, verbs: frozenset[str]) -> set[str]:
    """The words of one segment that are used as verbs. The middle of a title holds none."""
    if script := _SCRIPT.fullmatch(slug):
        return set(verbs.intersection(words(script[1])))
    said = words(slug.removesuffix(".html"))
    is_title = len(said) > _LONGEST_COMMAND or not _TITLE_WORDS.isdisjoint(said)
    last = len(said) - 1
    return {
        word
        for place, word in enumerate(said)
        if word in verbs and (place in (0, last) or not is_title) and _is_verb(said, place)
    }


def _is_verb(said: tuple[str, ...], place: int) -> bool:
    """Whether the word is used as a verb.

    An ambiguous word is a verb alone, beside its object, or as the end of `bulk-trash`.
    """
    word = said[place]
    if word not in AMBIGUOUS or len(said) == 1:
        return True
    ends_strongly = word in _PUBLIC_VERBS and place == len(said) - 1
    return ends_strongly or not OBJECTS.isdisjoint(said[max(place - 1, 0) : place + 2])
