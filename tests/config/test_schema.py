import re
import tomllib
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from sitewatch.config.edit import STARTER
from sitewatch.config.load import parse_config
from sitewatch.config.model import (
    MIRROR_KEYS,
    MODEL_KEYS,
    PAGE_KEYS,
    REGION_KEYS,
    ROUTE_KEYS,
    SITE_KEYS,
    TOP_KEYS,
    Site,
)
from sitewatch.config.schema import config_schema
from sitewatch.errors import ConfigError

MANUAL = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()
SITE = "[[site]]\nurl = 'acme.example'\n"


def fits(text):
    return Draft202012Validator(config_schema()).is_valid(tomllib.loads(text))


def test_the_schema_is_a_schema():
    Draft202012Validator.check_schema(config_schema())


def test_every_key_is_in_the_manual():
    keys = [*SITE_KEYS, *REGION_KEYS, *PAGE_KEYS, *ROUTE_KEYS, *MIRROR_KEYS, *MODEL_KEYS]
    assert [key for key in keys if f"`{key}`" not in MANUAL] == []


def test_a_site_reaches_a_worker_with_its_page_rules():
    text = SITE + "ignore = '.a'\n[[site.page]]\nmatch = '/*'\nignore = '.b'\nquick_every = '1h'"
    [site] = parse_config(text, Path("sitewatch.toml")).sites
    assert msgspec.json.decode(msgspec.json.encode(site), type=Site) == site


def test_each_top_level_key_is_read_and_in_the_manual():
    values = {"browser": "chrome", "review_url": "https://watch.example/", "broker": "${REDIS}"}
    text = "".join(f"{key} = '{value}'\n" for key, value in values.items())
    config = parse_config(text, Path("sitewatch.toml"))
    assert {key: getattr(config, key) for key in TOP_KEYS if f"`{key}`" in MANUAL} == values


@pytest.mark.parametrize("url", ["watch.example", "https://me:pw@watch.example", "https://a/${B}"])
def test_a_review_url_is_fit_to_be_shown(url):
    with pytest.raises(ConfigError, match="review_url"):
        parse_config(f"review_url = '{url}'", Path("sitewatch.toml"))


@pytest.mark.parametrize(
    "text",
    [
        re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1],
        re.sub(r"(?m)^# (?=\[|\w+ = )", "", STARTER),
        SITE + "tags = 'one'\ntimeout = '1m'\nkeep_checks = 'forever'\nmax_size = 1000",
    ],
    ids=["manual", "starter", "short forms"],
)
def test_real_files_load_and_fit_the_schema(text):
    assert parse_config(text, Path("sitewatch.toml")).sites
    assert fits(text)


def test_the_defaults_in_the_schema_are_those_of_a_site():
    properties = config_schema()["properties"]["defaults"]["properties"]
    defaults = {key: about["default"] for key, about in properties.items() if "default" in about}
    assert defaults["audit_every"] == "14d"
    read = {key: SITE_KEYS[key].kind.read(value) for key, value in defaults.items()}
    assert Site(name="a", url="b", **read) == Site(name="a", url="b")


@pytest.mark.parametrize(
    "text",
    [
        "[[site]]",
        SITE + "max_page = 1",
        SITE + "max_pages = 0",
        SITE + "render = 'often'",
        SITE + "full_every = 'weekly'",
        SITE + "[[site.region]]\nname = 'r'\ncss = 'a'\njson = 'b'",
        "[[route]]\nname = 'r'",
        "[defaults]\nname = 'n'",
    ],
)
def test_the_schema_refuses_what_loading_refuses(text):
    with pytest.raises(ConfigError):
        parse_config(text, Path("sitewatch.toml"))
    assert not fits(text)
