import random
from datetime import timedelta
from pathlib import Path

import pytest

from sitewatch.config.load import find_config, load_config, parse_config
from sitewatch.config.model import Mirror, PageOverride, Region, Route, Site
from sitewatch.errors import ConfigError

PATH = Path("/watch/sitewatch.toml")
SITE = '[[site]]\nname = "acme"\nurl = "https://acme.example/docs/"\n'
REGION = SITE + '[[site.region]]\nname = "Price"\n'
ROUTE = SITE + '[[route]]\nname = "desk"\n'
WHOLE = f"""\
browser = "/opt/chrome"
[defaults]
delay = "500ms"
ignore = [".ad"]
headers = {{ Accept-Language = "en", X-Key = "old" }}
{SITE}tags = "rival"
pages = ["/pricing", "intro", "www.acme.example/a b", "//cdn.example/x.pdf", "/pricing"]
feeds = "../feed.xml"
headers = {{ x-key = "${{KEY}}" }}
ignore = []
max_size = "1.5MB"
keep_muted = "forever"
audit_every = "0s"
[[site.region]]
name = "Price"
xpath = "//b[has-class('price') and (re:test(., 'concat2(.)'))]"
kind = "price"
min_change = 10
[[site.page]]
match = "/blog/*"
quick_every = "2w"
[[route]]
name = "desk"
sites = ["acme"]
kinds = ["changed", "page_new"]
webhook = "${{HOOK}}"
secret = "${{HOOK_KEY}}"
[mirror]
path = "mirror"
"""


def mistake(text):
    with pytest.raises(ConfigError) as raised:
        parse_config(text, PATH)
    return str(raised.value)


def test_a_file_becomes_typed_rules_with_defaults_applied():
    config = parse_config(WHOLE, PATH)
    [site] = config.sites
    assert site == Site(
        name="acme",
        url="https://acme.example/docs/",
        tags=("rival",),
        delay=0.5,
        pages=(
            "https://acme.example/pricing",
            "https://acme.example/docs/intro",
            "https://www.acme.example/a%20b",
            "https://cdn.example/x.pdf",
        ),
        feeds=("https://acme.example/feed.xml",),
        headers={"Accept-Language": "en", "x-key": "${KEY}"},
        max_size=1_500_000,
        keep_muted=None,
        audit_every=timedelta(0),
        regions=(Region(name="Price", xpath=site.regions[0].xpath, kind="price", min_change="10"),),
        overrides=(PageOverride.of(match="/blog/*", quick_every=timedelta(days=14)),),
    )
    assert config.routes == (
        Route(
            name="desk",
            sites=("acme",),
            kinds=("changed", "page_new"),
            webhook="${HOOK}",
            secret="${HOOK_KEY}",
        ),
    )
    assert (config.mirror, config.browser) == (Mirror(path="mirror"), "/opt/chrome")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "sitewatch.toml"
    path.write_text("# café\n" + WHOLE, encoding, newline="\r\n")
    assert load_config(path) == parse_config(WHOLE, path)


def test_keys_and_fixed_words_may_be_in_any_letter_case():
    shouted = '[[Site]]\nURL = "ACME.example"\nRender = "Never"'
    assert parse_config(shouted, PATH) == parse_config(shouted.lower(), PATH)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SITE + "max_page = 1", "site 'acme': unknown key 'max_page'. Did you mean `max_pages`?"),
        (SITE + "selector = 'a'", "Did you mean `select`?"),
        (SITE + "zzz = 1", "The keys here are: name, url"),
        (SITE + "browser = 'x'", "belongs at the top"),
        (SITE + "page = '/a'", "Did you mean `pages`?"),
        (SITE + "URL = 'b.example'", "twice"),
        (REGION + "css = 'a'\nmax_depth = 1", "`max_depth` belongs under [[site]]"),
        ("[defaults]\nurl = 'a.example'", "[defaults]: unknown key 'url'"),
        ("[[sites]]", "Did you mean `site`?"),
        ("[site]\nurl = 'a.example'", "double brackets"),
        ("[[mirror]]\npath = 'm'", "single brackets"),
        ("[[site]]\nname = 'x'", "`url` is missing"),
        ("[[site]]\nurl = 'a.example'\ndelay = -1", "site 1 ('a.example'), key `delay`"),
        ("[[site]]\nurl = 'ftp://a.example'", "Only http and https"),
        (SITE + "sitemaps = ['file:///etc/passwd']", "key `sitemaps`: Only http and https"),
        (SITE + "pages = ['/blog/*']", "`include`"),
        (SITE + "max_pages = '10'", "key `max_pages`: Write a whole number, not text"),
        (SITE + "max_pages = true", "not true or false"),
        (SITE + "max_pages = 0", "0 is out of range"),
        (SITE + "delay = '0.5'", "Write a number of seconds, not text in quotes"),
        (SITE + "delay = nan", "out of range"),
        (SITE + "crawl = 'no'", "true or false"),
        (SITE + "tags = [1]", "text in quotes"),
        (SITE + "render = 'allways'", 'Did you mean "always"?'),
        (SITE + "quick_every = 60", 'such as "90s"'),
        (SITE + "full_every = 'forever'", "not a duration"),
        (SITE + "keep_checks = 'never'", 'write "forever"'),
        (SITE + "max_size = '20'", "not a size"),
        (SITE + "select = ['a[']", "key `select`: 'a[' is not a CSS selector"),
        (SITE + "ignore = '//div'", "looks like XPath"),
        (SITE + "wait_for = ' '", "empty"),
        (SITE + "ignore_text = ['(']", "not a regular expression"),
        (SITE + 'ignore_text = ["\\d"]', "single quotes"),
        (SITE + 'user_agent = "a\\nb"', "line break"),
        (SITE + "headers = { A = '${NO-DASH}' }", "letters, digits and _"),
        (SITE + SITE, "two sites are named 'acme'"),
        (REGION, "site 'acme', region 'Price': nothing says where"),
        (REGION + "css = 'a'\njson = 'b'", "`css` and `json`"),
        (REGION + "xpath = '//a['", "not XPath"),
        (REGION + "xpath = '//a[ends-with(., 1)]'", "no ends-with()"),
        (REGION + "json = '$.price'", "leading $"),
        (REGION + "json = 'lenght(a)'", "not JMESPath"),
        (REGION + "json = 'a'\nattr = 'b'", "no attributes"),
        (REGION + "css = 'a'\nmin_change = '5%'", 'kind = "price"'),
        (REGION + "css = 'a'\nkind = 'price'\nmin_change = '-5'", "not an amount"),
        (REGION + "css = 'a'\n[[site.region]]\nname = 'Price'\ncss = 'b'", "two regions"),
        (SITE + "[[site.page]]\nmatch = '/a'\nunstabel = true", "page '/a': unknown key"),
        (ROUTE, "route 'desk': it has no target"),
        (ROUTE + "to = 'x://'\nsites = 'acne'", "Did you mean 'acme'?"),
        (ROUTE + "to = 'x://'\nlayers = ['products']", 'Did you mean "product"?'),
        (ROUTE + "to = 'x://'\nsecret = 'k'", "Add `webhook`"),
        ("[mirror]\npath = 'm'\nbranch = '--force'", "as a branch"),
        (SITE + "delay = ", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_is_named_with_its_place_and_the_way_out(text, words):
    message = mistake(text)
    assert message.startswith(str(PATH))
    assert words in message


@pytest.mark.parametrize(
    "text",
    [
        "[[site]]\nurl = 'https://me:hunter2@acme.example/'",
        "[[site]]\nurl = 'me:hunter2/x@acme.example/'",
        "[[site]]\nurl = 'https://acme.example/?key=hunter2'\ndelay = -1",
        SITE + 'headers = { Authorization = "hunter2\\r\\nX: y" }',
        SITE + 'headers = { "Authorization: hunter2" = "" }',
        SITE + 'headers = ["Authorization: hunter2"]',
        SITE + "heartbeat = 'ftp://hunter2'",
        ROUTE + "to = ['hunter2']",
        ROUTE + "to = slack://hunter2",
        ROUTE + "webhook = ['https://hunter2.example']",
        "[[route]]\nurl = 'https://hooks.example/hunter2'",
    ],
)
def test_an_error_never_shows_a_secret(text):
    assert "hunter2" not in mistake(text)


def test_any_value_under_any_key_loads_or_is_explained():
    rng = random.Random(2)
    values = ["0", "-1", "1e99", "inf", "true", "''", "'x'", "'[x'", "[]", "[[]]", "{}", "[{}]"]
    values += ["2026-01-01", "'http://['", "'//['", "{ a = 1 }", '"\\u0000"', "'9999999999y'"]
    lines = WHOLE.splitlines()
    for _ in range(600):
        at = rng.choice([n for n, line in enumerate(lines) if " = " in line])
        line = f"{lines[at].split(' = ')[0]} = {rng.choice(values)}"
        try:
            assert parse_config("\n".join([*lines[:at], line, *lines[at + 1 :]]), PATH).sites
        except ConfigError as error:
            assert str(error).startswith(str(PATH))


def test_the_configuration_is_found_by_flag_then_variable_then_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SITEWATCH_CONFIG", raising=False)
    assert find_config(None) == tmp_path / "sitewatch.toml"
    monkeypatch.setenv("SITEWATCH_CONFIG", "other/mine.toml")
    assert find_config(None) == tmp_path / "other/mine.toml"
    assert find_config(Path("acme.example")) == tmp_path / "acme.example/sitewatch.toml"


def test_a_missing_file_says_how_to_start(tmp_path):
    with pytest.raises(ConfigError, match="sitewatch add URL"):
        load_config(tmp_path / "sitewatch.toml")


def test_a_file_in_another_encoding_names_the_line(tmp_path):
    path = tmp_path / "sitewatch.toml"
    path.write_text(SITE + "# café", "cp1252")
    with pytest.raises(ConfigError, match="line 4 is not UTF-8"):
        load_config(path)
