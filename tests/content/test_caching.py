"""A comparison leaves no parsed page for the collector to find."""

import gc

from sitewatch import compare
from sitewatch.content.html.outline import Outline


def shop(price):
    cards = "".join(
        f'<article><h2><a href="/{name}">{name}</a></h2><p>{price}</p></article>'
        for name in ("Spade", "Rake", "Hoe")
    )
    table = f"<table><tr><th>Plan<th>Price<tr><td>Team<td>{price}</table>"
    return f"<title>Shop</title><main><h1>Shop</h1>{cards}{table}</main>".encode()


def count_outlines():
    return sum(type(each) is Outline for each in gc.get_objects())


def test_the_pages_are_freed_without_a_collection():
    gc.collect()
    gc.disable()
    try:
        before = count_outlines()
        assert compare(shop("$19"), shop("$29")).verdict == "changed"
        assert count_outlines() == before
    finally:
        gc.enable()
