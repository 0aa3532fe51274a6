"""Declarative shadow DOM, written into the page as a browser shows it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_HOSTS = ":has(> template[shadowrootmode])"
_DEEPEST = 20  # components within components; each level copies all that it holds


def flatten_shadow_roots(tree: LexborHTMLParser) -> None:
    """Puts each shadow root in place of its host's children, and those children in its slots."""
    for _ in range(_DEEPEST):
        hosts = tree.css(_HOSTS)
        if not hosts:
            return
        # Inner ones first, since flattening a host replaces all the nodes in it.
        for host in reversed(hosts):
            _flatten(host)


def _flatten(host: LexborNode) -> None:
    roots: list[LexborNode] = []
    slotted: dict[str, str] = {}
    for child in host.iter(include_text=True):
        attributes = child.attributes if child.is_element_node else {}
        if child.tag == "template" and "shadowrootmode" in attributes:
            roots.append(child)
        elif not child.is_comment_node:
            name = attributes.get("slot") or ""
            slotted[name] = slotted.get(name, "") + (child.html or "")
    shadow = roots[0].template_fragments()[0]
    slots = shadow.css("slot")
    first = {slot.attrs.get("name") or "": slot.mem_id for slot in reversed(slots)}
    for slot in reversed(slots):
        name = slot.attrs.get("name") or ""
        if first[name] == slot.mem_id and slotted.get(name, "").strip():
            slot.inner_html = slotted[name]
    host.inner_html = shadow.html or ""
