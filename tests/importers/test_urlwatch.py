import pytest
import regex

from sitewatch.config.model import PageOverride, Region
from sitewatch.errors import UsageError

URL = "url: https://acme.example/\n"
JOBS = f"""\
name: Plans
{URL}tags: !!python/object/apply:builtins.frozenset
- - rival
headers: {{Authorization: Bearer hunter2, Accept-Language: de, DNT: 1}}
cookies: {{sid: hunter2}}
max_tries: 3
ssl_no_verify: true
compared_versions: 2
filter:
- css: {{selector: "#plans", exclude: .ad}}
- element-by-class: price
- html2text: {{method: pyhtml2text}}
- grepi: Build \\d+
- sort
---
{URL}filter: "xpath://div[@id='terms']/p[2],html2text"
---
url: https://acme.example/app
use_browser: true
wait_for_selector: {{selector: "#root"}}
filters:
- jq: {{query: ".plans[].price"}}
- delete_lines_containing: (beta)
- re.sub: {{pattern: 'v\\d+'}}
- keep_lines_containing: Price
---
"""


def test_jobs_become_sites(folder):
    plans, terms, app = folder.bring("urls.yaml", JOBS)
    assert (plans.name, plans.tags, plans.crawl) == ("Plans", ("rival",), False)
    assert (plans.select, plans.ignore, plans.ignore_order) == (("#plans .price",), (".ad",), True)
    assert (plans.fail_after, plans.verify_tls) == (3, False)
    assert regex.sub(plans.ignore_text[0], "", "One\nSee Build 7 now\nTwo") == "One\n\nTwo"
    assert terms.select == ("div[id='terms'] > p:nth-of-type(2)",)
    assert (app.render, app.wait_for) == ("always", "#root")
    assert app.regions == (Region(name="acme.example_app", json="plans[*].price"),)
    assert app.ignore_text == (r"(?m)^.*(?:\(beta\)).*$", r"v\d+")


def test_what_is_not_carried_over_is_said_job_by_job(folder):
    folder.bring("urls.yaml", JOBS)
    plans, terms, app = (" ".join(outcome.notes) for outcome in folder.imported.outcomes)
    assert (plans, terms) == ("Not carried over: compared_versions.", "")
    assert "keep_lines_containing" in app and "the rest of the page is watched too" in app


def test_secrets_become_references_that_the_user_is_told_to_set(folder):
    login = "url: https://me:hunter2@beta.example/\nheaders: {X-Id: a1hunter2hunter2hunter2}\n"
    keyed = "url: https://api.example/?api_key=hunter2\nname: https://api.example/?api_key=hunter2"
    plans, *_, beta = folder.bring("urls.yaml", f"{JOBS}{login}---\n{keyed}")
    assert plans.headers == {
        "Authorization": "${PLANS_AUTHORIZATION}",
        "Accept-Language": "de",
        "DNT": "1",
        "Cookie": "${PLANS_COOKIE}",
    }
    assert beta.headers["Authorization"] == "Basic ${BETA_EXAMPLE_BASIC_AUTH}"
    assert "PLANS_COOKIE=" in folder.said and "holds a secret (api_key)" in folder.said
    assert "hunter2" not in folder.all_that_shows


def test_a_login_in_a_headers_address_is_a_secret(folder):
    folder.bring("urls.yaml", "url: acme.example\nreferer: https://me:hunter2@acme.example/")
    assert "hunter2" not in folder.all_that_shows


def test_a_later_import_does_not_reuse_a_reference_for_another_secret(folder):
    folder.bring("one.yaml", f"{URL}name: a.b\nheaders: {{X-Key: one}}")
    sites = folder.bring("two.yaml", "url: b.example\nname: a-b\nheaders: {X-Key: two}")
    assert [site.headers["X-Key"] for site in sites] == ["${A_B_X_KEY}", "${A_B_X_KEY_2}"]


def test_commands_are_never_run(folder):
    touch = f"touch {folder.path}/ran"
    jobs = (
        f"command: {touch}\n---\n{URL}diff_tool: {touch}\nfilter: [{{shellpipe: {touch}}}]\n"
        f"name: !!python/object/apply:os.system ['{touch}']"
    )
    assert len(folder.bring("urls.yaml", jobs)) == 1
    assert not (folder.path / "ran").exists()
    assert "It runs a command" in folder.said and "shellpipe" in folder.said


@pytest.mark.parametrize("key", ["enabled: false", "method: DELETE", "proxy: socks4://a.example:1"])
def test_a_job_that_would_not_be_the_same_is_left_out(folder, key):
    assert folder.bring("urls.yaml", URL + key) == ()
    assert "1 left out" in folder.said


def test_defaults_and_reporters_come_from_the_settings_beside_the_jobs(folder):
    (folder.path / "config.yaml").write_text(
        "job_defaults: {all: {timeout: 12, headers: {A: b}}, browser: {timeout: 60}}\n"
        "report: {tz: null, telegram: {enabled: true, bot_token: hunter2}, email: {enabled: false},"
        " run_command: {enabled: true}}"
    )
    plain, browser = folder.bring("jobs.yaml", f"{URL}headers: {{C: d}}\n---\nnavigate: b.example")
    assert (plain.timeout, plain.headers, browser.timeout) == (12, {"A": "b", "C": "d"}, 60)
    [route] = folder.config.routes
    assert (route.sites, route.to) == ((plain.name, browser.name), ("${NOTIFY_TELEGRAM}",))
    assert "run_command" in folder.said and "hunter2" not in folder.all_that_shows


def test_when_crawling_a_selector_applies_to_its_own_page_only(folder):
    [site] = folder.bring("urls.yaml", URL + "filter: [{css: main}]", crawl=True)
    assert (site.crawl, site.select) == (True, ())
    assert site.overrides == (PageOverride.of(match=site.url, select=("main",)),)


def test_importing_twice_adds_nothing_even_after_a_rename(folder):
    folder.bring("urls.yaml", JOBS)
    edited = folder.config_path.read_text().replace('"Plans"', '"Ours"').replace("'terms'", "'t'")
    folder.config_path.write_text(edited)
    folder.bring("urls.yaml")
    assert folder.config_path.read_text() == edited
    assert "3 already there." in folder.said and not folder.imported.to_set


def test_a_dry_run_shows_what_a_real_one_writes(folder):
    folder.bring("urls.yaml", JOBS, dry_run=True)
    shown = folder.imported.toml
    assert shown in folder.said and not folder.config_path.parent.exists()
    folder.bring("urls.yaml")
    assert folder.config_path.read_text().endswith(shown + "\n")


def test_broken_yaml_names_the_line_but_does_not_quote_it(folder):
    with pytest.raises(UsageError, match="at line 2") as raised:
        folder.bring("urls.yaml", URL + "headers: a: hunter2")
    assert "hunter2" not in str(raised.value)


def test_values_of_any_type_give_a_valid_configuration(folder):
    keys = [
        "url",
        "name",
        "tags",
        "headers",
        "cookies",
        "timeout",
        "max_tries",
        "wait_for",
        "filter",
        "referer",
        "method",
    ]
    values = [
        "1",
        "-1.5",
        "[]",
        "[[a]]",
        "{1: {b: c}}",
        "2026-01-01",
        "null",
        "[{css: [1]}]",
        "' '",
    ]
    jobs = [f"url: a.example/{n}\n{k}: {v}" for k in keys for n, v in enumerate(values)]
    folder.bring("urls.yaml", "\n---\n".join(jobs))
    assert len(folder.imported.outcomes) == len(jobs)


def test_jobs_that_share_a_name_are_numbered_once(folder):
    jobs = "---\n".join(f"name: Home\nurl: {host}.example\n" for host in "abc")
    for _ in range(2):
        assert [site.name for site in folder.bring("urls.yaml", jobs)] == [
            "Home",
            "Home-2",
            "Home-3",
        ]


def test_a_quoted_number_is_read_and_cookies_that_cannot_be_are_named(folder):
    [site] = folder.bring("urls.yaml", "url: acme.example\nmax_tries: '3'\ncookies: sid=hunter2")
    assert site.fail_after == 3
    assert "Not carried over: cookies" in folder.said
    assert "hunter2" not in folder.all_that_shows
