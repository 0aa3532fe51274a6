"""The word-level diff."""

import random

import pytest

from sitewatch.content.diff.words import word_diff
from sitewatch.history.diff import marked


def shown(before, after):
    return "".join(piece.text for piece in marked(word_diff(before, after), indent=""))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Refund in 30 days.", "Refund in 14 days.", "Refund in [-30-]{+14+} days."),
        ("From $1,299.00 a year", "From $1,399.00 a year", "From $[-1,299.00-]{+1,399.00+} a year"),
        ("We never sell data", "We sell data", "We [-never -]sell data"),
        ("A big red car", "A small blue car", "A [-big red-]{+small blue+} car"),
        ("返金は三十日以内", "返金は五十日以内", "返金は[-三-]{+五+}十日以内"),
        ("कीमत बढ़ी है", "कीमत घटी है", "कीमत [-बढ़ी-]{+घटी+} है"),
        ("the integer type", "the whole number type", "the [-integer-]{+whole number+} type"),
        (None, "New", "{+New+}"),
        ("Old", None, "[-Old-]"),
        (None, None, ""),
    ],
)
def test_whole_words_and_numbers_are_marked(before, after, expected):
    assert shown(before, after) == expected


def test_the_pieces_spell_both_texts():
    dice = random.Random(1)
    parts = ["a", "bc", "1.5", " ", " ", "\n", ",", "語", "é", "\u0301", "😀"]
    for _ in range(2000):
        before, after = ("".join(dice.choices(parts, k=dice.randrange(12))) for _ in range(2))
        pieces = word_diff(before, after)
        assert "".join(p.text for p in pieces if p.kind != "added") == before
        assert "".join(p.text for p in pieces if p.kind != "removed") == after


def test_one_word_in_a_very_long_text_is_shown_with_a_little_context():
    filler = "word " * 30_000
    text = shown(f"{filler}old {filler}", f"{filler}new {filler}")
    assert "word [-old-]{+new+} word" in text and len(text) < 200
