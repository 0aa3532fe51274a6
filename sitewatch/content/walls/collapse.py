"""A collapse: a short page, in any language, without the content and template of its baseline."""

from sitewatch.content.values import Version
from sitewatch.content.walls.view import SHORT, View

_LONGEST_BARE = 5000  # characters: a notice in several languages, or a debugging page
_SHRUNK = 1 / 5  # of the content: no redesign cuts so much
_KEPT = 1 / 3  # of the text or the links: a wall may repeat the site's name and a link or two
_SMALL_MENU = 6  # passages or links
_THIN = 3  # fewer passages, such as a byline or a date, do not show that there was a template
_TINY = 200  # characters: a status page, which is replaced whole when the status changes
_SHEETS = "link[rel=stylesheet]"
_ERROR_FORMATS = ("text", "json", "xml")  # beside HTML, what servers write their errors in


def is_collapse(before: Version, after: Version) -> bool:
    """Whether `after` stands in for `before`."""
    if len(after.text) > _LONGEST_BARE or (after.data and after.data.format not in _ERROR_FORMATS):
        return False
    old, new = View.of(before), View.of(after)
    if before.data:  # a data file has no template but its format
        return after.data is None and _is_notice(old, new) and _lost_content(old, new)
    conditions = _is_notice, _lost_template, _lost_links, _had_template, _lost_content
    return all(holds(old, new) for holds in conditions)  # the cheapest come first


def _is_kept(old: set[str], new: set[str]) -> bool:
    """A whole menu is enough, however large the rest of the template was."""
    return bool(old) and len(old & new) >= min(_KEPT * len(old), _SMALL_MENU)


def _is_notice(old: View, new: View) -> bool:
    """Short, and either without menus of its own or a fraction of what was there."""
    if new.is_bare:
        return new.length <= max(SHORT, min(old.length, _LONGEST_BARE))
    return new.length <= min(SHORT, _SHRUNK * old.length)


def _lost_template(old: View, new: View) -> bool:
    return not _is_kept(old.template, new.texts)


def _lost_content(old: View, new: View) -> bool:
    shown = " ".join(new.content)
    return sum(len(text) for text in old.content if text in shown) <= _KEPT * old.length


def _lost_links(old: View, new: View) -> bool:
    """Links outlast a translation, and show a menu that was not known for one."""
    return len(old.links) < _THIN or not _is_kept(old.links, new.links)


def _had_template(old: View, new: View) -> bool:
    """Of a page with little or no template, the title must go too, and more besides."""
    if len(old.template) >= _THIN:
        return True
    has_shrunk = old.length > SHORT and new.length <= _SHRUNK * old.length
    was, now = ({each.attrs.get("href") for each in page.css(_SHEETS)} for page in (old, new))
    if old.template or len(old.links) >= _THIN:
        return old.title != new.title and (has_shrunk or (old.length > _TINY and not was & now))
    return old.title != new.title and has_shrunk and not was & now
