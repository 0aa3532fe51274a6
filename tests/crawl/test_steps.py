"""A user's steps, in a real Chromium."""

from pathlib import Path

from tests.reports import only, values
from tests.server import Reply
from tests.sites import html, paths, sentences

SECRET = "postcode-4711-secret"
PRICING = """
<label><input id=yearly type=checkbox hidden>Yearly</label><p id=price>$12 a month</p>
<ul id=list><li>Feature 0</li></ul><button id=more>Load more</button>
<script>
  const text = url => fetch(url).then(answer => answer.text());
  yearly.onchange = async () => price.textContent = await text("/yearly");
  more.onclick = async () => {
    more.hidden = true;
    const entry = await text("/features/" + list.children.length);
    list.insertAdjacentHTML("beforeend", `<li>${entry}</li>`);
    more.hidden = list.children.length == 3;
  };
</script>"""
FORM = """
<form method=post action=/quotes/ask target=_blank><input name=zip>
<select name=currency><option>USD<option value=EUR>Euro</select></form>
<form method=post action=/account/delete><button id=leave>Leave</button></form>"""


def test_a_price_switch_and_a_list_are_watched_and_editing_steps_is_no_news(user, server):
    server["/"] = html("Pricing", PRICING)
    server["/yearly"], server["/features/1"], server["/features/2"] = "$100 a year", "SSO", "Logs"
    steps = [{"click": "text=Yearly"}, {"click_until_gone": "#more"}]
    user.configure(server.url(), steps=steps)
    assert paths(user.check()["baselined"]) == ["/"]
    server["/yearly"], server["/features/2"] = "$120 a year", "Logs for 30 days"
    report = user.check("quick")
    changed = sorted(event["current_value"] for event in report["events"])
    assert len(changed) == 2 and "$120" in changed[0] and "30 days" in changed[1]
    assert len(server.requests("/yearly")) == 3  # the second fetch too
    server["/features/2"] = Reply(status=403)
    [fault] = user.check("quick", status=1)["failed"]
    assert 'Step 2 (click_until_gone "#more") failed' in str(fault)
    user.configure(server.url(), steps=[{"click_until_gone": "#more", "limit": 1}])
    report = user.check()
    assert not [event for event in report["events"] if event["kind"] != "recovered"]
    assert "unwatched" in str(report)


def test_a_form_is_posted_and_its_answer_is_the_page(user, server):
    def quote(price):
        body = (
            f"<p>For {SECRET}</p><p>{sentences('Quote')}</p><p>{price}</p><a href=terms>Terms</a>"
        )
        server["/quotes/7"] = html("Quote", body)

    server["/"], server["/ask"] = html("Home", links=["/ask"]), html("Ask", FORM)
    server["/quotes/terms"] = html("Terms")
    server.redirect("/quotes/ask", "/quotes/7", 303)
    quote("€10")
    user.env["ZIP"] = SECRET
    steps = [
        {"select": "select", "value": "Euro"},
        {"fill": "input", "value": "${ZIP}"},
        {"press": "Enter"},
    ]
    user.configure(server.url(), page=[{"match": "/ask", "steps": steps}])
    assert paths(user.check()["baselined"]) == ["/", "/ask", "/quotes/terms"]
    assert server.requests("/quotes/ask")[0].body.decode() == f"zip={SECRET}&currency=EUR"
    quote("€12")
    event = only(user.check("quick"), "changed")
    assert (event["source_url"], *values(event)) == (server.url("/ask"), "€10", "€12")
    assert b"For ${ZIP}" in user.run("evidence", event["evidence_ref"]).bytes


def test_doctor_shows_each_step_and_a_picture_of_the_one_that_fails(user, server, tmp_path_factory):
    server["/"] = html("Ask", FORM)
    # Chromium makes a socket there, whose path must be short.
    user.env |= {"ZIP": SECRET, "TMPDIR": str(tmp_path_factory.mktemp("t"))}
    steps = [{"fill": ["input", "${ZIP}"]}, {"click": "#leave"}, {"scroll": "bottom"}]
    user.configure(server.url(), steps=steps)
    found = user.json("doctor", "acme", status=1)
    assert [step["result"] for step in found["steps"]] == ["ok", "failed", "skipped"]
    assert found["stages"][0]["cause"] == "blocked" and not server.requests("/account/delete")
    assert Path(found["picture"]).read_bytes().startswith(b"\x89PNG")
    user.configure(server.url(), steps=[{"fill": ["#none", "${ZIP}"], "timeout": 1}])
    said = user.run("doctor", "acme", status=1).out
    assert 'Step 1 (fill "#none") failed. Nothing matched after 1 s.' in said and ".png" in said
    assert SECRET not in said + str(found)
