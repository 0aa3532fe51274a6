"""As much of a site's tree of pages as fits in one view."""

from itertools import islice

from msgspec import Struct

from sitewatch.store import site_tree
from sitewatch.store.database import Store
from sitewatch.store.site_tree import Mark, Node

PER_LEVEL = 100
_UNFOLDED_PAGES = 200  # in all; larger folders are opened one at a time
_UNFOLDED_DEPTH = 6


class Branch(Struct, frozen=True):
    node: Node
    label: str  # its key, less the folder that it is shown in
    branches: list["Branch"]  # empty for a page, and for a folder that is left closed


class Outline(Struct, frozen=True):
    folder: str
    trail: list[str]  # the folders from the site's root down to `folder`
    branches: list[Branch]
    next_start: str | None


def outline(
    store: Store,
    site: str,
    since: str,
    *,
    folder: str | None = None,
    start: str = "",
    text: str = "",
    mark: Mark | None = None,
) -> Outline:
    """With `text` or `mark`, it is a flat list of the pages that fit."""
    root = site_tree.root(store, site)
    if text or mark:
        folder = root
        nodes = site_tree.matching(
            store, site, since, text=text, mark=mark, start=start, limit=PER_LEVEL + 1
        )
    else:
        folder = folder if folder and folder.startswith(root) else root
        nodes = list(islice(site_tree.children(store, site, folder, since, start), PER_LEVEL + 1))
    room = _UNFOLDED_PAGES

    def branch(node: Node, within: str, depth: int) -> Branch:
        nonlocal room
        inner: list[Branch] = []
        if node.doc_id is None and node.pages <= min(room, 25) and depth < _UNFOLDED_DEPTH:
            room -= node.pages
            children = site_tree.children(store, site, node.key, since)
            inner = [branch(child, node.key, depth + 1) for child in children]
        return Branch(node, node.key.removeprefix(within), inner)

    trail = [folder[:end] for end in range(len(root), len(folder) + 1)]
    return Outline(
        folder=folder,
        trail=[each for each in trail if each == root or each.endswith("/")],
        branches=[branch(node, folder, 0) for node in nodes[:PER_LEVEL]],
        next_start=nodes[PER_LEVEL].key if len(nodes) > PER_LEVEL else None,
    )
