"""The Markdown of a stored page, for the export, the mirror and any other reader."""

import json
from contextlib import suppress
from functools import cached_property
from hashlib import sha256

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.content import ROTATING, Capture, Unreadable, Version, extract, judge
from sitewatch.content.formats.volatile import MACHINE_VALUE
from sitewatch.content.html.outline import Outline, Passage
from sitewatch.content.markdown import as_markdown
from sitewatch.content.noise import veto
from sitewatch.content.noise.shapes import SHAPES
from sitewatch.content.patterns import IGNORED_TEXT
from sitewatch.history import queries
from sitewatch.sitewide.acts.template import Template
from sitewatch.sitewide.events import MANY_PAGES
from sitewatch.sitewide.state import Page
from sitewatch.store import captures, journal
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion
from sitewatch.urls import address_of

# Reasons to mute a value that moves by itself, so that its earlier state is as true as its latest.
# A new order, a return to an old value or a picture's new address is muted too, and is not that.
_PASSING = {ROTATING, MACHINE_VALUE, IGNORED_TEXT, "timestamp", "timing", "tracking in a URL"}
_PASSING |= {shape.reason for shape in SHAPES}


class PageMarkdown(Struct, frozen=True, kw_only=True):
    """A page's content as Markdown, and what its front matter says of it."""

    title: str
    description: str
    language: str
    hash: str  # the SHA-256 of the body
    body: str


def page_markdown(
    store: Store, site: Site, page: Page, version: StoredVersion | None = None
) -> PageMarkdown:
    """That version under today's rules, or else the page as the export has it.

    Raises Unreadable if the page was never read, or the rules cannot read its capture.
    """
    markdown = SiteMarkdown(store, site)
    return markdown.of_version(page, version) if version else markdown.latest(page)


def yaml_string(text: str) -> str:
    """The text as a YAML string: JSON, less the characters that YAML forbids."""
    allowed = (each if each.isprintable() or each in "\n\t" else " " for each in text)
    return json.dumps("".join(allowed), ensure_ascii=False)


class SiteMarkdown:
    """Makes the Markdown of one site's pages, and reads the site's template once for them all."""

    def __init__(self, store: Store, site: Site) -> None:
        self._store, self._site = store, site

    def latest(self, page: Page) -> PageMarkdown:
        """The page today, with its clocks, counters and tokens as they were at its last change."""
        if page.baseline is None:
            raise Unreadable("empty", "It has not been read yet. Run `sitewatch check`.")
        today = self.read(page, captures.capture_of(self._store, page.baseline))
        latest = self._markdown(page, today)
        changed = queries.last_change(self._store, page)
        if changed and changed.capture != page.baseline.capture:
            with suppress(Unreadable):
                then = self._read_stored(page, changed)
                settled = self._markdown(page, then)
                if settled != latest and self._differ_in_noise(page, then, today):
                    return settled
        return latest

    def of_version(self, page: Page, version: StoredVersion) -> PageMarkdown:
        return self._markdown(page, self._read_stored(page, version))

    def read(self, page: Page, capture: Capture) -> Version:
        return extract(capture, page.rules(self._site), any_format=True)

    def body_of(self, page: Page, version: Version) -> str:
        return as_markdown(version, self._frame(page, version.outline))

    def text_of(self, page: Page, version: Version) -> str:
        """What the body says, as plain text with a line for each passage."""
        if (outline := version.outline) is None:
            return version.text
        frame = self._frame(page, outline)
        own = (each for each in outline.passages if not each.noise and each not in frame)
        return "\n".join(map(outline.kept_text, own))

    def _read_stored(self, page: Page, version: StoredVersion) -> Version:
        capture = journal.capture_of(self._store, version)
        if capture is None:
            raise Unreadable("empty", "That version's capture was pruned. Ask for a later one.")
        return self.read(page, capture)

    def _markdown(self, page: Page, version: Version) -> PageMarkdown:
        body = self.body_of(page, version)
        return PageMarkdown(
            title=version.title,
            description=version.metadata.description,
            language=version.metadata.lang,
            hash=sha256(body.encode(errors="replace")).hexdigest(),
            body=body,
        )

    def _differ_in_noise(self, page: Page, then: Version, today: Version) -> bool:
        rotating = journal.rotating_regions(self._store, page.doc_id)
        outlines = filter(None, (then.outline, today.outline))
        passing = _PASSING | {p.noise for each in outlines for p in each.passages if p.noise}
        changes = judge(then, today, page.rules(self._site)).changes
        return bool(changes) and all(
            change.muted in passing or change.region in rotating for change in changes
        )

    def _frame(self, page: Page, outline: Outline | None) -> set[Passage]:
        """The passages that the site's other pages show to be its template, though unmarked."""
        if outline is None or page.rules(self._site).select:
            return set()
        others = [each for doc_id, each in self._samples.items() if doc_id != page.doc_id]
        if len(others := others[: MANY_PAGES - 1]) < MANY_PAGES - 1:
            return set()
        template = Template(outline, others)
        content = [passage for passage in outline.passages if not passage.noise]
        frame = {each for each in content if _is_in_frame(each, template)}
        return frame if len(frame) < len(content) else set()

    @cached_property
    def _samples(self) -> dict[str, Outline]:
        """The pages that the others are set against, by `doc_id`.

        The start page comes last, since it often has a layout of its own.
        """
        site, found = self._site, {}
        start = address_of(site.url, site.ignore_params).key
        samples = queries.html_samples(self._store, site.name, MANY_PAGES + 1)
        for page in sorted(samples, key=lambda each: each.key == start)[:MANY_PAGES]:
            assert page.baseline
            with suppress(Unreadable):
                version = self.read(page, captures.capture_of(self._store, page.baseline))
                if outline := version.whole:
                    found[page.doc_id] = outline
        return found


def _is_in_frame(passage: Passage, template: Template) -> bool:
    """A page with little text of its own misleads the template, so `main` and `h1` always stay."""
    if not template.is_repeated(passage) or passage.box.level == 1:
        return False
    if any(box.tag == "main" for box in passage.box.lineage()):
        return False
    is_below = passage.index >= template.content.start
    return template.is_frame(passage.box) and not (is_below and veto.holds_an_offer([passage]))
