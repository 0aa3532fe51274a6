"""The rules that the digest and `doctor` suggest for a passage that keeps changing."""

import json
import tomllib

from tests.server import Reply
from tests.sites import html

TIPS = ["Take a nap", "Walk far", "Read more", "Sing aloud", "Drink tea"]


def test_only_what_keeps_changing_gets_a_rule_and_only_a_safe_one(user, server):
    user.configure(server.url("/tip"), crawl=False, pages=["/price", "/bare.txt", "/api", "/rare"])
    for at, tip in enumerate(TIPS):
        terms = "Refunds take a week." if at < 4 else "No money is paid back."
        server["/tip"] = html("Tip", f"<p id=tip>{tip}</p><p id=terms>{terms}</p>")
        server["/price"] = html("Price", f"<p id=price>${at + 10}</p>")
        server["/bare.txt"] = Reply(f"Notes\n{tip[::-1]}\n", type="text/plain")
        server["/api"] = Reply(json.dumps({"mood": tip.upper()}), type="application/json")
        server["/rare"] = html("Rare", f"<p id=rare>{TIPS[at // 2]} at noon</p>")
        user.check()
    found = json.loads(user.run("digest", "--format", "json").out)["suggestions"]
    rules = [tomllib.loads(each["rule"])["site"]["page"][0] for each in found]
    assert sorted(rules, key=lambda rule: rule["match"]) == [
        {"match": "/api", "ignore_text": ["^mood: .*"]},
        {"match": "/tip", "ignore": ["#tip"]},
    ]
