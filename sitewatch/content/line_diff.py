"""Two short texts compared by line, as one change."""

from sitewatch.content.formats.lines import edited_lines, value_change
from sitewatch.content.values import Change


def line_changes(region: str, before: str, after: str) -> Change | None:
    """Order counts, since a rule of robots.txt belongs to the crawler named above it."""
    old, new = (
        [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        for text in (before, after)
    )
    if old == new:
        return None
    edits = edited_lines(old, new)
    gone = "\n".join(line for was, _ in edits for line in old[was])
    come = "\n".join(line for _, now in edits for line in new[now])
    if gone == come:  # a move shows only among its neighbours
        (first, _), (last_old, last_new) = edits[0], edits[-1]
        start = max(first.start - 1, 0)
        gone, come = "\n".join(old[start : last_old.stop]), "\n".join(new[start : last_new.stop])
    return value_change(region, gone or None, come or None, "site")
