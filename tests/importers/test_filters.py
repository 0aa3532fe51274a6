import random

import jmespath
import pytest
from parsel import Selector
from selectolax.lexbor import LexborHTMLParser

from sitewatch.importers.filters import json_path_as_jmespath, xpath_as_css


def random_markup(rng, depth=4):
    return "".join(
        f'<{tag} id="n{rng.random()}" class="{rng.choice(["a", "b", "a b"])}">'
        f"{random_markup(rng, depth - 1) if depth else ''}</{tag}>"
        for tag in rng.choices(["div", "span"], k=rng.randrange(1, 3))
    )


def test_a_converted_xpath_finds_the_same_elements():
    rng = random.Random(6)
    predicates = ["", "", "[1]", "[2]", "[@class='a']", '[contains(@class, "b")]', "[2][@class]"]
    for _ in range(200):
        page = f"<html><body>{random_markup(rng)}</body></html>"
        xpath = "//body" + "".join(
            rng.choice(["/", "//"]) + rng.choice(["div", "span", "*"]) + rng.choice(predicates)
            for _ in range(rng.randrange(1, 4))
        )
        found = {node.attributes["id"] for node in LexborHTMLParser(page).css(xpath_as_css(xpath))}
        assert found == set(Selector(text=page).xpath(xpath + "/@id").getall())


@pytest.mark.parametrize(
    "xpath", ["//a/@href", "//p[@class='a'][2]", "(//p)[1]", "//p[text()='x']", "//a|//b", ""]
)
def test_an_xpath_that_css_cannot_say_is_not_converted(xpath):
    assert xpath_as_css(xpath) is None


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("$.plans[0].price", 10),
        (".plans[] | .price", [10, 20]),
        ("$.plans[*].price", [10, 20]),
        ("$['next-run']", "soon"),
        ('."next-run"', "soon"),
        (".plans[-1].price", 20),
    ],
)
def test_a_converted_json_path_finds_the_same_value(path, value):
    document = {"plans": [{"price": 10}, {"price": 20}], "next-run": "soon"}
    assert jmespath.search(json_path_as_jmespath(path), document) == value


@pytest.mark.parametrize("path", ["$..price", ".plans | length", "$.plans[?(@.price > 1)]"])
def test_a_json_path_that_computes_is_not_converted(path):
    assert json_path_as_jmespath(path) is None
