"""Mutes edits of real pages as proposed, then plants news beside each.

python -m benchmarks.mutes CORPUS...

A corpus has `manifest.jsonl`, and `pairs/ID/before.html.gz` and `after.html.gz` for each line.
"""

import gzip
import json
import random
import sys
from collections import Counter
from pathlib import Path

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Sighting
from sitewatch.content.html.outline import is_within, lineage
from sitewatch.content.judging import compare
from sitewatch.content.mutes.proposal import propose
from sitewatch.content.mutes.reach import silenced_by, unmuted, with_only
from sitewatch.sitewide.events import edit_event

TYPE = "text/html; charset=utf-8"
TURNS = ("Amber rivers build lanterns", "Copper meadows whisper", "Velvet thunder over orchards")
PLANTED = "Zebrafish"
EDITS_OF_A_PAIR = 2
LARGEST_PAGE = 100_000  # bytes, since each is compared dozens of times


def read(body):
    return unmuted(Capture("https://example.org/", body, TYPE), PageRules())


def told(before, after, mutes=()):
    return compare(before, after, content_type=TYPE, rules=with_only(PageRules(), mutes)).changes


def proposed(change, before, after):
    return propose(edit_event("site", change, "", Sighting("", ""), None), before, after)


def texts_in(node):
    found = (each for each in node.traverse(include_text=True) if each.is_text_node)
    return [e for e in found if e.text_content.strip() and e.parent.tag not in ("script", "style")]


def rotated(body, dice):
    """Three versions of a page, in which one element of its main content has another text."""
    outline = read(body).outline
    passages = [p for p in outline.passages if not p.noise and outline.is_in_main(p)]
    own = [p for p in passages if len(texts_in(p.box.node)) == 1]
    if not own:
        return []
    node, versions = dice.choice(own).box.node, []
    for turn in TURNS:
        texts_in(node)[0].replace_with(turn)
        versions.append(node.parser.html.encode())
    return versions


def plantings(body, mutes):
    """The page with a word in a text next to the muted one, or in a twin of it or of its parent."""
    for way in ("insert_before", "insert_after"):
        for level in (None, 0, 1):
            page = read(body)
            muted = [e.node for mute in mutes for e in silenced_by(mute, page) if e.node]
            if not (muted and texts_in(muted[0])):
                return
            tree = muted[0].parser
            if level is None:
                texts, ids = texts_in(tree.body), {each.mem_id for each in muted}
                texts = texts[::-1] if way == "insert_before" else texts
                first = next((at for at, e in enumerate(texts) if is_within(e.parent, ids)), 0)
                for text in [e for e in texts[first:] if not is_within(e.parent, ids)][:1]:
                    text.replace_with(f"{text.text_content} {PLANTED} ")
            else:
                original = list(lineage(muted[0]))[level]
                text = texts_in(muted[0])[-1]
                at = [each.mem_id for each in texts_in(original)].index(text.mem_id)
                getattr(original, way)(original)  # which inserts a copy
                twin = original.prev if way == "insert_before" else original.next
                for each in twin.css("[id]"):
                    del each.attrs["id"]
                texts_in(twin)[at].replace_with(f"{text.text_content} {PLANTED}")
            yield tree.html.encode()


def try_planting(name, body, mutes, counts):
    def tells(planted, rules):
        return any(PLANTED in (each.current_value or "") for each in told(body, planted, rules))

    for planted in plantings(body, mutes):
        if tells(planted, mutes):
            counts["planted words told"] += 1
        elif tells(planted, ()):
            counts["planted words SILENCED"] += 1
            print(f"{name}: a planted word is silenced by {mutes}")


def try_edit(name, change, versions, counts):
    """`versions` are those of the edit, and perhaps a next one."""
    before, after = versions[:2]
    proposal = proposed(change, read(before), read(after))
    counts["edits"] += 1
    if proposal.refusal:
        counts["refused, in whole or part"] += 1
        print(f"{name}: {proposal.refusal[:110]}")
    elif change in told(before, after, proposal.mutes) or (
        versions[2:] and told(*versions[1:], proposal.mutes)
    ):
        counts["still told"] += 1
        print(f"{name}: still told with {proposal.mutes}")
    else:
        counts["muted"] += 1
    try_planting(name, after, proposal.mutes, counts)


def main(corpora):
    real, rotating, sites = Counter(), Counter(), set()
    for corpus in corpora:
        for pair in map(json.loads, (corpus / "manifest.jsonl").read_text().splitlines()):
            name, dice = pair["id"], random.Random(pair["id"])
            files = (corpus / "pairs" / name / f"{side}.html.gz" for side in ("before", "after"))
            bodies = [gzip.decompress(each.read_bytes()) for each in files]
            if len(bodies[1]) > LARGEST_PAGE:
                continue
            found = compare(*bodies, content_type=TYPE)
            if found.verdict == "fault":
                continue
            for change in dice.sample(found.changes, min(EDITS_OF_A_PAIR, len(found.changes))):
                try_edit(f"{name} ({pair['label']})", change, bodies, real)
            if pair["site"] not in sites and (versions := rotated(bodies[1], dice)):
                sites.add(pair["site"])
                for change in told(*versions[:2])[:1]:
                    try_edit(f"{name} (rotating)", change, versions, rotating)
    print(f"Real edits: {dict(real)}\nA rotating text, on its next turn: {dict(rotating)}")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]] or sys.exit(__doc__))
