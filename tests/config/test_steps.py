"""The ways to write a step, and the mistakes that are named before any request."""

from pathlib import Path

import pytest

from sitewatch.config.load import parse_config
from sitewatch.config.rules import rules_for
from sitewatch.config.steps import Step
from sitewatch.errors import ConfigError

URL = "https://acme.example/"


def site(keys):
    return parse_config(f'[[site]]\nurl = "{URL}"\n{keys}', Path("sitewatch.toml")).sites[0]


@pytest.mark.parametrize(
    ("written", "step"),
    [
        ('click = "text=It\'s (yearly"', Step("click", "text=It's (yearly")),
        ("click = 'a:has-text(\"x\") >> nth=1'", Step("click", 'a:has-text("x") >> nth=1')),
        ('click = "input[name=a.b]"', Step("click", "input[name=a.b]")),
        ("click = \"//a[@id='x']\"", Step("click", "//a[@id='x']")),
        ('clickIfPresent = "#ok", timeout = "3s"', Step("click_if_present", "#ok", timeout=3)),
        ('click_until_gone = "#more", max = 5', Step("click_until_gone", "#more", limit=5)),
        ('fill = "#q", value = 25', Step("fill", "#q", "25")),
        ('fill = ["#q", ""]', Step("fill", "#q", "")),
        ('fill = { selector = "#q", text = "${Q}" }', Step("fill", "#q", "${Q}")),
        ('fill = { "#q" = "x" }', Step("fill", "#q", "x")),
        ('select = "#c", option = "EUR"', Step("select", "#c", "EUR")),
        ('press = "enter"', Step("press", "", "Enter")),
        ('press = "ctrl+a", selector = "#q"', Step("press", "#q", "Control+a")),
        ('press = "#q", key = "ArrowDown"', Step("press", "#q", "ArrowDown")),
        ('scroll = "bottom"', Step("scroll")),
        ("scroll = 3", Step("scroll", limit=3)),
        ("scroll = 800", Step("scroll", pixels=800)),
        ('scroll = "#list"', Step("scroll", "#list")),
        ('wait_for = "500ms"', Step("wait_for", timeout=0.5)),
    ],
)
def test_spellings(written, step):
    assert site(f"steps = [{{ {written} }}]").steps == (step,)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ('{ clik = "#a" }', "Did you mean `click`"),
        ('{ evaluate = "hunter2" }', "The steps are"),
        ('"click #a"', "as a table"),
        ('{ click = "#a", fill = "#b" }', "a step of its own"),
        ('{ click = "#a", value = "hunter2" }', "takes no 'value'"),
        ('{ click = "a[href" }', "not a selector"),
        ('{ click = "name=q" }', "[name=…]"),
        ('{ click = "" }', "empty"),
        ('{ fill = "#q" }', "needs a value"),
        ('{ fill = ["#q", "hunter2${"] }', "${NAME}"),
        ('{ press = "hunter2" }', "takes a key"),
        ('{ click_until_gone = "#a", limit = 0 }', "out of range"),
    ],
)
def test_a_mistake_names_its_step_and_shows_no_value(written, words):
    with pytest.raises(ConfigError) as raised:
        site(f'steps = [{{ click = "#a" }}, {written}]')
    message = str(raised.value)
    assert "`steps`: Step 2" in message and words in message and "hunter2" not in message


def test_steps_imply_rendering_unless_a_page_says_never():
    acme = site('steps = { click = "#a" }\n[[site.page]]\nmatch = "/plain"\nrender = "never"')
    assert rules_for(acme, URL).render == "always"
    assert (rules_for(acme, URL + "plain").render, rules_for(acme, URL + "plain").steps) == (
        "never",
        (),
    )
    with pytest.raises(ConfigError, match="need a browser"):
        site('steps = { click = "#a" }\nrender = "never"')
