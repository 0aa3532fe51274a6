"""The posts of a made-up gardening site: the same on every run, and no two alike."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from random import Random

NAME = "Fernhill Garden Notes"
TAGLINE = "What we grow, and what we learn"
AUTHOR = "Marta Lind"
CATEGORIES = ("Growing", "Projects", "Kitchen")
TAGS = ("soil", "water", "seeds", "tools", "pests", "harvest")
PAGES = {
    "About": "We are forty neighbours who have shared two acres behind the old mill since 1998.",
    "Membership": "A full plot costs $120 a year and a half plot $70. Ask at the gate to join.",
}
_TITLES = """Starting tomatoes indoors|A cold frame from old windows|Pickling the last beetroot
Why our garlic rotted|Laying a brick path|Nettle soup for twelve|Pruning the apple cordons
Rain barrels on a slope|Drying herbs in the loft|Slugs and the lettuce bed|Mending the shed roof
Rhubarb three ways|Potatoes under straw|A pond for the frogs|Storing squash until spring
Beans that climb too far|Building compost bays|Elderflower cordial|Thinning carrots by hand
Netting the currants|Green chutney in bulk|Leeks after the flood|A bench by the hedge
Bread from the clay oven|Saving pea seed"""
_WHO = """Marta|Our oldest member|The Saturday crew|A visitor from the college|Idris|The treasurer
Everyone on the east side|The school class|Old Mr Okafor|A new volunteer|Priya|The committee"""
_DID = """measured|cleared|argued about|photographed|rebuilt|watered|covered|sorted|weighed|moved
repaired|labelled|inspected|borrowed|painted|emptied|sketched|dug around|tidied|gave up on"""
_WHAT = """the lower terrace|a barrow of leaf mould|the seed trays|two rows of onions|the gate
the leaking hose|a crate of jars|the north border|our only ladder|the wormery|a heap of gravel
the hazel poles|the greenhouse staging|some cracked pots|the strawberry runners|the notice board"""
_WHEN = """before the frost came|after a week of rain|while the kettle boiled|at first light
during the open day|in a stiff wind|once the ground had dried|between two showers|late on Sunday
with borrowed gloves|against all advice|for the third time|without much hope|ahead of the show"""
_SO = """and nobody has complained since|which took most of the afternoon|though the robins objected
so the rest can wait|and it cost us nothing|but the result was uneven|and we would do it again
because the old way had failed|which surprised the neighbours|and the difference shows
although the handbook says otherwise|so bring boots next time|and the notes are in the shed"""


@dataclass(frozen=True)
class Post:
    number: int
    title: str
    date: datetime
    category: str
    tags: tuple[str, ...]
    paragraphs: tuple[str, ...]

    @property
    def slug(self):
        return self.title.lower().replace(" ", "-")

    def edited(self, index, old, new):
        """The post with the first `old` of one paragraph replaced."""
        paragraphs = list(self.paragraphs)
        paragraphs[index] = paragraphs[index].replace(old, new, 1)
        return replace(self, paragraphs=tuple(paragraphs))


def _choices(text):
    return text.replace("\n", "|").split("|")


def write(number, title, date, new_tag=None):
    random = Random(number)

    def sentence():
        parts = (random.choice(_choices(part)) for part in (_WHO, _DID, _WHAT, _WHEN, _SO))
        return "{} {} {} {}, {}.".format(*parts)

    paragraphs = tuple(" ".join(sentence() for _ in range(random.randint(3, 4))) for _ in range(4))
    tags = (*random.sample(TAGS, 2), *([new_tag] if new_tag else []))
    return Post(number, title, date, CATEGORIES[number % len(CATEGORIES)], tags, paragraphs)


def first_posts():
    """25 posts, from January to August 2024."""
    start = datetime(2024, 1, 8, 9, 30, tzinfo=UTC)
    titles = enumerate(_choices(_TITLES))
    return [write(n, title, start + timedelta(days=9 * n)) for n, title in titles]
