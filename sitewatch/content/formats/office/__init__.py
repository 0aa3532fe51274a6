"""Word, Excel and OpenDocument files. Each reader gives blocks, which are compared as a page is."""

import logging
import warnings
from collections.abc import Callable
from importlib import import_module

from sitewatch.config.model import PageRules
from sitewatch.content.formats.office.blocks import Block, Paragraph, text_of
from sitewatch.content.formats.office.comparing import block_changes
from sitewatch.content.formats.office.limits import Budget, needs_password
from sitewatch.content.sniffing import Body, office_kind
from sitewatch.content.values import Change, Data, Unreadable

logger = logging.getLogger(__name__)

# For each kind: its name, and its reader's module and function, which are imported on first use.
_READERS = {
    "docx": ("Word", "word", "read_docx"),
    "xlsx": ("Excel", "excel", "read_xlsx"),
    "xls": ("Excel", "excel", "read_xls"),
    "odf": ("OpenDocument", "opendocument", "read_odf"),
}


def read(body: Body, rules: PageRules) -> Data:
    blocks = _blocks(body)
    if not blocks:
        raise Unreadable("empty", "The file has no text. Name it under `pages` to watch its bytes.")
    text = text_of(blocks)
    prose = (each.text for each in blocks if isinstance(each, Paragraph) and not each.level)
    return Data(
        format="office",
        title=body.name,
        summary=next(prose, text.partition("\n")[0].lstrip("# ")),
        text=text,
        name=body.name,
        content=blocks,
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    return block_changes(before.content, after.content, after.title, rules)


def _blocks(body: Body) -> list[Block]:
    kind = office_kind(body)
    if kind == "encrypted":
        raise needs_password()
    if kind not in _READERS:
        raise body.broken("Word, Excel or OpenDocument", "it is cut off, or is something else")
    name, module, function = _READERS[kind]
    reader: Callable[[bytes, Budget], list[Block]] = getattr(
        import_module(f"{__name__}.{module}"), function
    )
    try:
        # openpyxl warns of each feature that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            return reader(body.raw, Budget())
    except Unreadable:
        raise
    except Exception as error:  # on a damaged file, these libraries raise anything at all
        logger.info("Failed to read %s", body.capture.url, exc_info=True)
        raise body.broken(name, f"reading it raised {type(error).__name__}") from None
