"""The troubleshooting page is complete, and its queries run."""

import re
from pathlib import Path
from typing import get_args

from sitewatch.status.summary import SiteStatus, Undelivered
from sitewatch.vocabulary import Cause
from tests.server import Reply
from tests.sites import html, publish

PAGE = (Path(__file__).parents[2] / "docs" / "troubleshooting.md").read_text("utf-8")


def test_every_cause_and_every_field_of_status_is_explained():
    assert [cause for cause in get_args(Cause) if f"\n| `{cause}` |" not in PAGE] == []
    fields = SiteStatus.__struct_fields__ + Undelivered.__struct_fields__
    assert [field for field in fields if f"`{field}`" not in PAGE] == []


def test_the_queries_give_recent_checks_and_the_urls_that_fail_most(user, server):
    publish(server, "/pricing", "/terms", "/a", "/b")
    user.configure(server.url())
    user.check()
    server["/pricing"] = server["/terms"] = Reply(status=500)
    user.check()
    server["/terms"] = html("/terms")
    user.check()
    text = PAGE.replace("https://acme.example", server.origin)
    recent, failing = map(user.query, re.findall(r"```sql\n(.*?)```", text, re.DOTALL))
    assert [row[1:3] for row in recent] == [(500, "http_error"), (500, "http_error"), (200, None)]
    assert failing == [
        (server.url("/pricing"), 2, 3, "http_error"),
        (server.url("/terms"), 1, 3, "http_error"),
    ]
