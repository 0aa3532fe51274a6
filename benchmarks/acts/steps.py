"""What the editor does, in order, and how many events each act should raise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from benchmarks.acts.posts import PAGES, first_posts, write

WORDS = ("quillwort", "zedoary", "xanthium", "jaborandi", "yohimbe", "vetiver", "kudzu")
SMALL_RUNS = ("discover", "quick", "full")
TYPOS = {22: "teh", 13: "thw"}  # by the post's number


@dataclass(frozen=True)
class Step:
    name: str
    act: Callable  # takes the site
    most: int = 1  # events
    sign: str = ""  # stands in some event, if the act itself was told
    word: str = ""  # planted in an unrelated post
    modes: tuple[str, ...] = ("full",)
    needs: str = ""  # what not all software has


def _misspelt(post):
    if post.number not in TYPOS:
        return post
    return post.edited(0, ",", f" near {TYPOS[post.number]} well,")


POSTS = [_misspelt(post) for post in first_posts()]


def _new_post(number, title, month, tag):
    post = write(number, title, datetime(2024, month, 12, 9, 30, tzinfo=UTC), tag)
    return Step("new post", lambda site: site.save(post), sign=title.split()[0])


def _acts(new_post, misspelt, deleted, renamed, title, name, theme):
    fixed = misspelt.edited(0, TYPOS[misspelt.number], "the")
    retitled = replace(renamed, title=title)
    return [
        new_post,
        Step("typo", lambda site: site.save(fixed), sign=TYPOS[misspelt.number]),
        Step("deleted post", lambda site: site.delete(deleted), sign=deleted.title.split()[0]),
        Step("rename", lambda site: site.rename(renamed, retitled), sign=title.split()[0]),
        Step("site name", lambda site: site.set_name(name), sign=name.split()[0]),
        Step("theme switch", lambda site: site.set_theme(theme), most=3, needs="themes"),
        Step("rebuild", lambda site: None, most=0),
    ]


def _with_edit(step, post, word):
    # The paragraph varies, so that some words show in excerpts and most don't.
    edited = post.edited(post.number % len(post.paragraphs), ",", f" beside the {word},")

    def act(site):
        step.act(site)
        site.save(edited)

    return replace(step, name=f"{step.name} + edit", act=act, most=step.most + 1, word=word)


def _steps():
    alone = _acts(
        _new_post(25, "Quinces at last", 9, "orchard"),
        *(POSTS[22], POSTS[17], POSTS[19], "Keeping pigeons off fruit", "Millbrook Allotments", 1),
    )
    again = _acts(
        _new_post(26, "Hedgehogs move in", 10, "wildlife"),
        *(POSTS[13], POSTS[11], POSTS[15], "Taming tall runners", "Larkfield Growers", 0),
    )
    unrelated = (POSTS[number] for number in (2, 4, 5, 7, 9, 20, 1))
    found = _new_post(27, "Mulching for winter", 11, "frost")
    dearer = PAGES["Membership"].replace("$120", "$135")
    added = ("Volunteering", "Come on any Saturday at ten. We lend you gloves, a fork and a mug.")
    retagged = replace(POSTS[21], tags=(POSTS[21].tags[0], "brassicas"))
    return [
        Step("baseline", lambda site: None, most=0),
        *alone,
        *map(_with_edit, again, unrelated, WORDS),
        replace(found, name="new post, in small runs", modes=SMALL_RUNS),
        Step("price", lambda site: site.save_page("Membership", dearer), sign="$135"),
        Step("menu item", lambda site: site.save_page(*added), sign=added[0]),
        Step("tag", lambda site: site.save(retagged), sign="brassicas", needs="tags"),
        Step("rebuild, in small runs", lambda site: None, most=0, modes=SMALL_RUNS),
    ]


STEPS = _steps()
