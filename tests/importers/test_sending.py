"""Steps, bodies and proxies come along, without their secrets and without any script."""

import json

from sitewatch.config.steps import Step

JOBS = """
name: form
url: https://a.example/search
data: {q: red shoes, api_key: hunter2}
https_proxy: http://ann:hunter3@proxy.example:3128
---
name: json
url: https://a.example/search
data: {query: plans, auth: {user: hunter4}}
data_as_json: true
proxy: socks5://proxy.example:1080
---
name: soap
url: https://a.example/soap
data: <Envelope><Password>hunter5</Password></Envelope>
headers: {Content-Type: text/xml}
---
url: https://a.example/put
method: PUT
"""


def test_urlwatch_bodies_and_proxies(folder):
    sites = folder.bring("urls.yaml", JOBS)
    assert [(*[(p.body, p.content_type) for p in s.posts.values()], s.proxy) for s in sites] == [
        (
            ("q=red+shoes&api_key=${FORM_API_KEY}", "application/x-www-form-urlencoded"),
            "http://${PROXY_LOGIN}@proxy.example:3128",
        ),
        (
            ('{"query": "plans", "auth": {"user": "${JSON_AUTH_USER}"}}', "application/json"),
            "socks5://proxy.example:1080",
        ),
        (("${SOAP_BODY}", "text/xml"), None),
    ]
    assert "hunter" not in folder.all_that_shows and "not GET or POST" in folder.said
    assert folder.bring("urls.yaml", JOBS.replace("name: ", "_note: ")) == sites


def test_changedetection_steps_and_proxies(folder):
    theirs = [
        ("Goto site", "", ""),
        ("Enter text in field", "#p", "hunter2"),
        ("Enter text in field", "#zip", "0150"),
        ("Click element", "/html/body/button", ""),
        ("Click element containing text if exists", "", "Accept"),
        ("Check checkbox", "#yearly", ""),
        ("Execute JS", "", "hunter3()"),
        ("Wait for seconds", "", "2"),
        ("Remove elements", ".ad", ""),
    ]
    steps = [dict(zip(("operation", "selector", "optional_value"), s, strict=True)) for s in theirs]
    watch = {"url": "https://a.example/", "title": "a", "browser_steps": steps, "proxy": "ui-0de"}
    post = {"url": "https://b.example/", "method": "POST", "body": '{"a":1}', "proxy": "no-proxy"}
    proxies = [{"proxy_name": "de", "proxy_url": "socks5://ann:hunter4@de.example:1080"}]
    data = {
        "watching": {"1": watch, "2": post},
        "settings": {"requests": {"extra_proxies": proxies}},
    }
    first, second = folder.bring("url-watches.json", json.dumps(data))
    assert first.steps == (
        Step("fill", "#p", "${A_STEP_1}"),
        Step("fill", "#zip", "0150"),
        Step("click", "xpath=/html/body/button"),
        Step("click_if_present", "text=Accept"),
        Step("click_if_present", "#yearly >> :scope:not(:checked)"),
        Step("wait_for", timeout=2),
    )
    assert (first.ignore, first.proxy) == ((".ad",), "socks5://${PROXY_LOGIN}@de.example:1080")
    assert ([post.body for post in second.posts.values()], second.proxy) == (['{"a":1}'], None)
    assert "hunter" not in folder.all_that_shows and "step 7 (Execute JS)" in folder.said
