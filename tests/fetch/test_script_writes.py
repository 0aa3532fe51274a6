"""Which requests of a page's scripts would change something."""

import json

import pytest

from sitewatch.fetch.hop import Hop
from sitewatch.fetch.render.writes import writes
from sitewatch.urls import parse_url


def hop(line, body="", **headers):
    method, target = line.split()
    body = body if isinstance(body, str) else json.dumps(body)
    address = parse_url(f"https://acme.example{target}")
    return Hop(
        address=address, max_size=1, timeout=1, method=method, body=body.encode(), headers=headers
    )


@pytest.mark.parametrize(
    "request_",
    [
        hop("GET /api/plans?_wpnonce=1&sort=votes&q=delete"),
        hop("GET /docs/api/delete.md"),
        hop("GET /assets/Delete-a1b2.js"),
        hop("GET /api/articles/how-to-delete"),
        hop("GET /api/articles/delete-your-account"),
        hop("GET /api/items?deleted=false&trash=0"),
        hop("GET /posts/7/edit"),
        hop(
            "POST /graphql", {"query": 'query { plans(note: "} mutation {") { mutation { id } } }'}
        ),
        hop("POST /graphql", {"query": "{ a { id } mutation(id: 1) { id } }"}),
        hop("POST /1/indexes/*/queries", {"requests": [{"query": "delete"}]}),
        hop("POST /api/search", {"query": "mutation testing"}),
        hop("POST /wp-admin/admin-ajax.php", "action=load_more&nonce=1"),
        hop("POST /rpc", {"method": "getLastUpdate"}),
        hop("POST /graphql", {"operationName": "PlansQuery"}),
        hop("POST /api/items/list", {"_method": "GET"}),
        hop("POST /api/search", "[" * 100_000),
    ],
)
def test_reads_are_sent_even_when_signed_in(request_):
    assert not writes(request_, signed_in=True)


@pytest.mark.parametrize(
    "request_",
    [
        hop("DELETE /api/items/7"),
        hop("PUT /api/items/7"),
        hop("PATCH /api/items/7"),
        hop("POST /api/items/7", "_method=delete"),
        hop("POST /api/items/7", **{"x-http-method-override": "PUT"}),
        hop("POST /graphql", [{"query": "{ a }"}, {"query": "# Seen\nmutation Seen { seen }"}]),
        hop("POST /graphql", "fragment F on A { id } mutation { a { ...F } }"),
        hop("POST /graphql", {"operationName": "LikeMutation"}),
        hop("POST /api/auth/signout"),
        hop("POST /ajax", '--b\r\nContent-Disposition: x; name="action"\r\n\r\ndelete_post\r\n--b'),
        hop("GET /index.php?action=rollback&title=Main"),
        hop("GET /?logout"),
        hop("GET /shop?add-to-cart=7"),
    ],
)
def test_writes_are_sent_for_nobody(request_):
    assert writes(request_, signed_in=False) and writes(request_, signed_in=True)


@pytest.mark.parametrize(
    "request_",
    [
        hop("GET /logout.php"),
        hop("GET /users/sign_out"),
        hop("GET /posts/delete/7/"),
        hop("POST /api/notifications/mark-read"),
        hop("POST /cart/add.js"),
        hop("POST /api/orders", {"plan": "team"}),
        hop("POST /api/orders", {"query": '{"plan": 1}'}),
        hop("POST /api/saveSearch"),
        hop("POST /graphql", {"operationName": "PlaceOrder"}),
        hop("POST /rpc", [{"method": "getCart"}, {"method": "order"}]),
        hop("GET /api/notifications/mark-all-read"),
        hop("GET /index.php?action=watch"),
        hop("POST /rpc", {"method": "user.updateProfile"}),
    ],
)
def test_credentials_raise_the_bar(request_):
    assert writes(request_, signed_in=True) and not writes(request_, signed_in=False)


def test_the_user_may_vouch_for_an_address_but_not_for_a_mutation():
    assert not writes(hop("POST /api/plans"), signed_in=True, vouched_for=True)
    assert writes(hop("POST /graphql", "mutation { a }"), signed_in=True, vouched_for=True)


def test_a_posted_form_acts_unless_it_is_a_search():
    assert writes(hop("POST /orders"), signed_in=False, navigates=True)
    assert not writes(hop("POST /search"), signed_in=True, navigates=True)
