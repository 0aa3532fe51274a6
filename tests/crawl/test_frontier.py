"""The frontier, over seeded random link graphs."""

import random

from sitewatch.crawl.frontier import Frontier, Lead
from sitewatch.urls import address_of


def graph(dice):
    pages = [address_of(f"http://acme.example/{number}") for number in range(dice.randrange(2, 40))]
    return pages, {page: dice.choices(pages, k=dice.randrange(4)) for page in pages}


def walk(starts, links, dice):
    """Pages answer, and list their links, in any order."""
    frontier, visits = Frontier(), []
    for start in starts:
        frontier.offer(Lead(start, 0))
    for level in frontier.levels():
        visits += [(lead.address, lead.depth) for lead in level]
        for lead in dice.sample(level, len(level)):
            for link in dice.sample(links[lead.address], len(links[lead.address])):
                frontier.offer(Lead(link, lead.depth + 1))
    return visits


def distances(starts, links):
    found = dict.fromkeys(starts, 0)
    for page in (queue := list(found)):
        for link in links[page]:
            if link not in found:
                found[link] = found[page] + 1
                queue.append(link)
    return found


def test_each_reachable_page_is_visited_once_at_its_shortest_depth():
    dice = random.Random(1)
    for _ in range(300):
        pages, links = graph(dice)
        assert sorted(walk(pages[:2], links, dice)) == sorted(distances(pages[:2], links).items())


def test_the_order_does_not_depend_on_timing():
    dice = random.Random(2)
    for _ in range(300):
        pages, links = graph(dice)
        assert walk(pages[:1], links, dice) == walk(pages[:1], links, dice)
