"""Links that act when they are followed: they sign out, delete, revert, vote, buy or unsubscribe.

HTTP says that a GET changes nothing, and much site software breaks that rule. What a link will do
cannot be asked, so its words are the evidence.
"""

import re
from urllib.parse import unquote

from sitewatch.config.model import Site
from sitewatch.config.rules import matches, named_urls
from sitewatch.config.secrets import REFERENCE
from sitewatch.urls import Address, address_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Found also inside a word, as in `userlogout`.
_LEAVING = re.compile(
    r"(?<![b-df-z])(?:log|sign)[-_ ]?o(?:ut|ff)(?![a-z])|(?:log|sign)out|unsubscribe|opt[-_]?out"
    r"|abmelden|ausloggen|uitloggen|deconnexion|cerrar[-_]?sesion"
)
_DESTROYING = _set(
    "delete del destroy remove erase trash purge revert rollback undo revoke deactivate disable"
    " upvote downvote unvote unwatch unfollow unlike unpublish markread markpatrolled"
    " loeschen supprimer eliminar borrar excluir verwijderen"
)
# These are nouns too: `vote_id=7` names a page, and so does `?listing=buy`.
_COMMITTING = _set("vote buy buynow purchase checkout subscribe cancel approve reject toggle")
# Common in titles, so they count only where they stand for a command.
_COMMANDING = _set(
    "add like follow watch star rate flag ban block lock unlock publish restore reset clear enable"
    " activate accept decline confirm close join leave mark move send run retry switch impersonate"
)
_ADDS_TO_CART = re.compile(r"add[-_ ]?to[-_ ]?[a-z]+|(?:cart|basket)\W(?:\S*\W)?add(?![a-z])")

_NONCE = re.compile(r".*(?:nonce|[cx]srf).*|sesskey|form_?(?:key|token)|.*(?:ty|ion)_?token")
# A `token` may also be a coin's symbol, so its value must look random.
_MAY_BE_NONCE = re.compile(r"_*token|sectok|(?:my_)?post_?key|logouthash")
_RANDOM = re.compile(r"(?=.*[\d+=])\S{6,}|\S{16,}")

_COMMAND = _set("action act do op cmd command task mode method func function a")
_READING = _set("view show read display list index browse print")
_NAMING = re.compile(
    r"id|[a-z]+[_-]?id|p|t|f|q|title|slug|name|path|route|sku|page|paged|pg|start|offset|pagefrom"
    r"|post|article|story|topic|showtopic|thread|forum|doc|document|item|product|event|node|cat"
    r"|category|tag|section|chapter|lang|language|locale|hl|v|version|pagekey|spacekey"
)
_SEARCHING = _set("s search query term keyword keywords word filter sort type tab")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def has_credentials(site: Site) -> bool:
    """Whether the site's requests may speak for an account."""
    names = {name.lower() for name in site.headers}
    return (
        not names.isdisjoint(("cookie", "authorization"))
        or any(REFERENCE.search(value) for value in site.headers.values())
        or any("@" in url.split("/")[2] for url in named_urls(site))
    )


class Actions:
    """Tells which URLs one site's checks must not request."""

    def __init__(self, site: Site) -> None:
        self.is_signed_in = has_credentials(site)
        self._include = site.include
        chosen = (*named_urls(site), *site.sitemaps, *site.feeds)
        self._chosen = {address_of(url).key for url in chosen}

    def is_chosen(self, link: Address) -> bool:
        """Whether the configuration gives this very URL."""
        return link.key in self._chosen

    def acts(self, link: Address, *, allow_nonce: bool = False) -> bool:
        """Whether the URL's words show an action that the configuration has not asked for."""
        if not (link.query or self.is_signed_in) or self.is_chosen(link):
            return False
        signs = _verbs(link, self.is_signed_in) | (set() if allow_nonce else nonces_of(link))
        # A glob that only happens to fit, as `/wiki/*` does a rollback link, asks for no action.
        return bool(signs) and not any(
            all(sign in glob.lower() for sign in signs) for glob in self._globs_for(link)
        )

    def is_unproven(self, link: Address) -> bool:
        """Whether it needs a sitemap's or a feed's word: with credentials, any query may act."""
        if not (link.query and self.is_signed_in) or self.is_chosen(link):
            return False
        names_a_page = all(_names_a_page(name.lower(), value) for name, value in link.parameters)
        return not (names_a_page or any("?" in glob for glob in self._globs_for(link)))

    def is_asked_for(self, link: Address) -> bool:
        """Whether `include` spells out the end of the URL, or its query."""
        return any("?" in glob or not glob.endswith("*") for glob in self._globs_for(link))

    def _globs_for(self, link: Address) -> list[str]:
        return [glob for glob in self._include if matches((glob,), link.url)]


def nonces_of(link: Address) -> set[str]:
    """The names of the parameters that guard an action against forgery."""
    pairs = ((name.lower(), value) for name, value in link.parameters)
    return {
        name
        for name, value in pairs
        if (_NONCE.fullmatch(name) and "pagination" not in name and "continuation" not in name)
        or (_MAY_BE_NONCE.fullmatch(name) and _RANDOM.fullmatch(value))
    }


def _verbs(link: Address, is_signed_in: bool) -> set[str]:
    """The words of the URL that name an action, in lower case."""
    found: set[str] = set()
    for name, value in link.parameters:
        found |= _in_name(name) | _in_value(name.lower(), value, is_signed_in)
    if is_signed_in:
        found |= _in_path(unquote(link.path), has_query=bool(link.query))
    if link.query and _ADDS_TO_CART.search(link.key.lower()) and "add" in link.query.lower():
        found.add("add")
    return found


def _in_name(name: str) -> set[str]:
    return _among(name, _DESTROYING) | ({name.lower()} & _COMMITTING)


def _in_value(name: str, value: str, is_signed_in: bool) -> set[str]:
    if name in _COMMAND:
        verbs = _among(value, _DESTROYING | _COMMITTING | _COMMANDING)
        is_unknown = is_signed_in and not _names_a_page(name, value)
        return verbs or ({name} if is_unknown else set())
    is_way_back = value.startswith(("/", "http:", "https:"))
    if is_way_back or name in _SEARCHING:
        return set()
    if _NAMING.fullmatch(name):
        # Where one script serves every page, this is the path.
        return _in_path(value, has_query=False) if is_signed_in else set()
    return _among(value, _DESTROYING)


def _in_path(path: str, *, has_query: bool) -> set[str]:
    found = _among(path, _DESTROYING | _COMMITTING)
    if _ADDS_TO_CART.search(path.lower()):
        found.add("add")
    # As in /posts/7/like, /like/7 and /like.php?id=7.
    segments = [segment.partition(".")[0].lower() for segment in path.split("/")]
    if has_query or any(segment.isdigit() for segment in segments):
        found |= _COMMANDING.intersection(segments)
    return found


def _among(text: str, verbs: frozenset[str]) -> set[str]:
    words = {word.lower() for word in _WORD.findall(text)}
    return (words & verbs).union(_LEAVING.findall(text.lower()))


def _names_a_page(name: str, value: str) -> bool:
    return value.lower() in _READING if name in _COMMAND else bool(_NAMING.fullmatch(name))
