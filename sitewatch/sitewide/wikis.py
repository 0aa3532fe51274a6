"""A wiki's views of a diff, a revision or a history. Each is no page, and points at one."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, unquote

from sitewatch.urls import Address, address_of

# MediaWiki's, and then DokuWiki's, whose revisions are times. `?diff=easy` or `?rev=2` is a page.
_VIEW = re.compile(
    r"(?:^|&)(?:oldid=\d+|diff=(?:prev|next|cur)|diff=\d+&(?:.*&)?title=[^&]+"
    r"|action=history&(?:.*&)?title=[^&]+|do=(?:diff|revisions)|rev=\d{10})(?:&|$)"
)
_OF_THE_VIEW = ("oldid", "diff", "curid", "direction", "action", "type", "do", "rev", "rev2*")
_PARTS_OF_ORIGIN = 3  # of a URL that is split at its slashes
_KEPT_IN_TITLES = ";@$!*(),/~:"  # as MediaWiki writes them in a path


def is_view(address: Address) -> bool:
    return "?" in address.key and bool(_VIEW.search(address.query))


def page_of(view: Address, articles: str | None) -> Address:
    """The page that a view shows. `articles` is as from `article_folder`."""
    title = _title(view)
    if articles and title:
        return address_of(articles + quote(title, safe=_KEPT_IN_TITLES))
    return address_of(view.url, _OF_THE_VIEW)


def article_folder(views: Iterable[Address], known: Iterable[Address]) -> str | None:
    """The URL that titles are appended to, such as `https://wiki.example/wiki/`.

    A view names only its page's title, so the `known` addresses of such pages have to show it.
    None if most have their title in the query, or none is known.
    """
    views = list(views)
    titles = {title for view in views if (title := _title(view))}
    by_query = {page_of(view, None).key for view in views}
    votes: Counter[str | None] = Counter()
    for address in known:
        if address.query:
            votes[None] += address.key in by_query
            continue
        parts = address.url.split("/")
        for cut in range(_PARTS_OF_ORIGIN, len(parts)):
            if unquote("/".join(parts[cut:])) in titles:
                votes["/".join(parts[:cut]) + "/"] += 1
                break
    return max(votes, key=votes.__getitem__, default=None)


def _title(view: Address) -> str:
    return dict(view.parameters).get("title", "").replace(" ", "_")
