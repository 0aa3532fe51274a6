"""Which requests of a page's scripts would change something."""

import json

import pytest
from scrapy import Request

from sitewatch.fetch.render.writes import writes


def asked(line, body="", **headers):
    method, target = line.split()
    body = body if isinstance(body, str) else json.dumps(body)
    return Request(f"https://acme.example{target}", method=method, body=body, headers=headers)


@pytest.mark.parametrize(
    "request_",
    [
        asked("GET /api/plans?_wpnonce=1&sort=votes&q=delete"),
        asked("GET /docs/api/delete.md"),
        asked("GET /assets/Delete-a1b2.js"),
        asked("GET /api/articles/how-to-delete"),
        asked("GET /api/articles/delete-your-account"),
        asked("GET /api/items?deleted=false&trash=0"),
        asked("GET /posts/7/edit"),
        asked(
            "POST /graphql", {"query": 'query { plans(note: "} mutation {") { mutation { id } } }'}
        ),
        asked("POST /graphql", {"query": "{ a { id } mutation(id: 1) { id } }"}),
        asked("POST /1/indexes/*/queries", {"requests": [{"query": "delete"}]}),
        asked("POST /api/search", {"query": "mutation testing"}),
        asked("POST /wp-admin/admin-ajax.php", "action=load_more&nonce=1"),
        asked("POST /rpc", {"method": "getLastUpdate"}),
        asked("POST /graphql", {"operationName": "PlansQuery"}),
        asked("POST /api/items/list", {"_method": "GET"}),
        asked("POST /api/search", "[" * 100_000),
    ],
)
def test_reads_are_sent_even_when_signed_in(request_):
    assert not writes(request_, signed_in=True)


@pytest.mark.parametrize(
    "request_",
    [
        asked("DELETE /api/items/7"),
        asked("PUT /api/items/7"),
        asked("PATCH /api/items/7"),
        asked("POST /api/items/7", "_method=delete"),
        asked("POST /api/items/7", **{"x-http-method-override": "PUT"}),
        asked("POST /graphql", [{"query": "{ a }"}, {"query": "# Seen\nmutation Seen { seen }"}]),
        asked("POST /graphql", "fragment F on A { id } mutation { a { ...F } }"),
        asked("POST /graphql", {"operationName": "LikeMutation"}),
        asked("POST /api/auth/signout"),
        asked(
            "POST /ajax", '--b\r\nContent-Disposition: x; name="action"\r\n\r\ndelete_post\r\n--b'
        ),
        asked("GET /index.php?action=rollback&title=Main"),
        asked("GET /?logout"),
        asked("GET /shop?add-to-cart=7"),
    ],
)
def test_writes_are_sent_for_nobody(request_):
    assert writes(request_, signed_in=False) and writes(request_, signed_in=True)


@pytest.mark.parametrize(
    "request_",
    [
        asked("GET /logout.php"),
        asked("GET /users/sign_out"),
        asked("GET /posts/delete/7/"),
        asked("POST /api/notifications/mark-read"),
        asked("POST /cart/add.js"),
        asked("POST /api/orders", {"plan": "team"}),
        asked("POST /api/orders", {"query": '{"plan": 1}'}),
        asked("POST /api/saveSearch"),
        asked("POST /graphql", {"operationName": "PlaceOrder"}),
        asked("POST /rpc", [{"method": "getCart"}, {"method": "order"}]),
        asked("GET /api/notifications/mark-all-read"),
        asked("GET /index.php?action=watch"),
        asked("POST /rpc", {"method": "user.updateProfile"}),
    ],
)
def test_credentials_raise_the_bar(request_):
    assert writes(request_, signed_in=True) and not writes(request_, signed_in=False)


def test_the_user_may_vouch_for_an_address_but_not_for_a_mutation():
    assert not writes(asked("POST /api/plans"), signed_in=True, vouched_for=True)
    assert writes(asked("POST /graphql", "mutation { a }"), signed_in=True, vouched_for=True)


def test_a_posted_form_acts_unless_it_is_a_search():
    assert writes(asked("POST /orders"), signed_in=False, navigates=True)
    assert not writes(asked("POST /search"), signed_in=True, navigates=True)
