"""The form of the lists of phrases. They are matched in lower case, with plain apostrophes."""

import re
from functools import cache
from typing import NamedTuple


class Wording(NamedTuple):
    """Each is a list of expressions, split at `;` and at line ends."""

    name: str  # a whole headline
    hint: str  # a whole headline that real pages have too
    speech: str  # part of a sentence addressed to the visitor


def folded(text: str) -> str:
    return text.lower().replace("’", "'")


@cache
def any_of(expressions: str) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, map(str.strip, re.split(r"[;\n]", expressions)))))
