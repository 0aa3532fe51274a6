"""Which links act, in the shapes that common software gives them."""

from pathlib import Path

import pytest

from sitewatch.config.model import Site
from sitewatch.sitewide.actions import has_credentials
from sitewatch.sitewide.scope import Scope

HOME = "https://acme.example"

ACT_ANYWHERE = """
/w.php?title=Maps&action=rollback&from=Ann&token=5e1f0c9a7b%2B%5C /w.php?title=Maps&action=watch
/w.php?title=Maps&action=purge /wp-login.php?action=logout&_wpnonce=3c1d /?add-to-cart=4
/cart/?remove_item=9ab /ucp.php?mode=logout /course/view.php?id=2&sesskey=Xy12Ab34Cd56Ef
/index.php?task=user.logout /index.php?logout /doku.php?id=a&do=subscribe&sectok=81f2ab77
/poll?vote=yes /news?unsubscribe=ann /item.php?delete_id=4 /a?csrfmiddlewaretoken=k /?go=signOut
/cart.php?a=add&pid=3 /cart?add=3 /x?authenticity_token=k /x?cmd=deleteAll /x?_token=a81f2ab77
/index.php?route=account/logout /a?action=deletepost /b?do=removeitem /c?deleteid=4 /b?delid=4
/d?type=delete&id=4 /e?page=logout /g?route=checkout/cart/remove&key=3 /i?buy_now=4 /j?vote_up=3
/k?act=unsub&id=3 /l?cancel_order=true&order_id=3 /delete.php?id=4 /h?p=unsubscribe&uid=ab12
/deleteuser.php?id=4 /delpost.php?id=3
"""
ACT_WITH_CREDENTIALS = """
/logout /users/sign_out /account/log-off /posts/7/delete /docs/api/delete /how-to-buy /abmelden
/posts/7/like /ban.php?id=7 /wiki/Special:UserLogout /index.php?title=Special:UserLogout
/blog/follow /cart/add/7 /w.php?title=Maps&action=frobnicate /list?mark=all
/feed?seen=1 /admin/DeleteUser.aspx /deletepost/4 /c?approve_id=4 /d?ban_id=3 /voteup/3 /unsub/abc
/cart/clear /cart/empty /users/bob/block /notifications/mark-all-read /posts/7/archive
/admin/users/7/suspend /ajax-remove-item /remove-me-from-the-list
"""
PAGES_WITH_CREDENTIALS = """
/ /wiki/Deletion_policy /blog/catalog-of-tools /design-office /index.php?title=Maps /?p=12
/viewtopic.php?f=2&t=7&start=10 /list?page=2 /story?sid=7 /a?article_id=3&lang=fr
/index.php?action=view&id=3 /docs/stars /voters /models/delta /pages/viewpage.action?pageId=98
/es/politica-del-sitio /blog/how-we-remove-bugs /purchase-orders/4 /furniturestore /deleted-scenes
/index.php?option=com_content&view=article&id=4
"""
PAGES_IN_PUBLIC = """
/coins?token=ETH /list?pageToken=a81f2ab77 /search?q=delete /homes?listing=buy /roll?vote_id=7
/index.php?action=archive /index.php?title=Delete /login?next=/logout /a?product_cat=trash-cans
/b?city=playa-del-carmen /c?kb=how-to-delete-your-account /d?portfolio=costa-del-sol
/rooms?checkout=2026-05-01 /shop?purchase_date=2026-05-01
"""


def followed(paths, **keys):
    scope = Scope(Site(name="acme", url=HOME + "/", **keys))
    return [path for path in paths.split() if scope.admits(scope.address(HOME + path))]


def test_a_public_site_s_paths_are_pages_and_its_queries_may_act():
    assert followed(ACT_ANYWHERE) == []
    pages = ACT_WITH_CREDENTIALS + PAGES_WITH_CREDENTIALS + PAGES_IN_PUBLIC
    assert followed(pages) == pages.split()


def test_with_credentials_only_what_names_a_page_is_followed():
    links = ACT_ANYWHERE + ACT_WITH_CREDENTIALS + PAGES_WITH_CREDENTIALS
    assert followed(links, headers={"cookie": "a=b"}) == PAGES_WITH_CREDENTIALS.split()


def test_the_links_of_real_software():
    lines = (Path(__file__).parent / "link_shapes.txt").read_text().splitlines()
    shapes = [line.split() for line in lines if line and not line.startswith("#")]
    wrong = []
    for label, link, *_ in shapes:
        public, signed_in = followed(link), followed(link, headers={"Cookie": "a=b"})
        is_right = {
            "acts": not (public or signed_in),
            "account": not signed_in,
            "page": public and signed_in,
            "public": public,
        }
        wrong += [] if is_right[label] else [link]
    assert wrong == [shape[1] for shape in shapes if "misjudged" in shape]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"headers": {"Authorization": "Basic YTpi"}}, True),
        ({"headers": {"X-Key": "${KEY}"}}, True),
        ({"headers": {"X-Api-Key": "k"}}, True),
        ({"headers": {"X-Auth-Token": "k"}}, True),
        ({"headers": {"X-Author": "Ann"}}, False),
        ({"headers": {"Accept-Language": "de"}, "pages": (HOME + "/@ann",)}, False),
    ],
)
def test_what_counts_as_credentials(keys, expected):
    assert has_credentials(Site(name="acme", url=HOME, **keys)) is expected


@pytest.mark.parametrize(
    ("glob", "link", "is_followed"),
    [
        ("/docs/*/delete", "/docs/api/delete", True),
        ("/w.php?*action=delete*", "/w.php?title=A&action=delete", True),
        ("/users/sign_out", "/users/sign_out", True),
        ("/list?*", "/list?colour=red", True),
        ("/app/*", "/app/logout", False),
        ("/list*", "/list?colour=red", False),
        ("/w.php?title=*", "/w.php?title=A&action=rollback&token=5e1f0c9a7b", False),
    ],
)
def test_include_overrides_what_it_spells_out(glob, link, is_followed):
    assert bool(followed(link, include=(glob,), headers={"Cookie": "a=b"})) is is_followed
