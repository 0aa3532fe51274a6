"""Links that do something to a page, such as edit, share or buy. Each page has its own set."""

import re

from sitewatch.structure.urls import Address

_PARAMETER = re.compile(
    r"(?:^|&)(?:"
    # WordPress and WooCommerce
    r"(?:replytocom|add[-_]to[-_][^=&]*|remove_item|_wpnonce|like_comment|(?:outlook-)?ical)=[^&]*"
    r"|share=(?:facebook|twitter|x|linkedin|email|reddit|pinterest|tumblr|pocket|jetpack-\w+)"
    # MediaWiki and DokuWiki
    r"|(?:oldid|diff|veaction|redlink|printable|mobileaction|returnto)=[^&]*"
    r"|title=Special%3A[^&]*"
    r"|(?:action|do)=(?:edit|history|info|raw|purge|watch|revisions|backlink|login|register)"
    # phpBB
    r"|view=(?:print|next|previous|unread)|mode=(?:reply|quote|viewprofile)"
    r")(?:&|$)"
)
_WAY_BACK = re.compile(r"(?:^|&)(?:redirect|return|destination|next|continue)[^=&]*=", re.I)
_LOGIN = re.compile(r"log-?(?:in|out)|sign-?(?:in|up)|register|/ucp\.php", re.IGNORECASE)
_FORUM_POST = re.compile(r"(?:^|&)p=\d")


def is_action(link: Address) -> bool:
    if "/Special:" in link.key:
        return True
    return bool(
        link.query
        and (
            _PARAMETER.search(link.query)
            or (_WAY_BACK.search(link.query) and _LOGIN.search(link.path))
            or link.path.endswith("/posting.php")
            # Each reply has an address of its own, which shows the whole topic.
            or (link.path.endswith("/viewtopic.php") and _FORUM_POST.search(link.query))
        )
    )
