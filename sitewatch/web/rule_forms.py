"""The forms "mute this" and "watch this". A GET previews a rule, and a POST writes it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from secrets import token_hex
from typing import Any, cast
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, Response, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.local import LocalProxy

from sitewatch.config.model import Region, Site
from sitewatch.config.tables import Place
from sitewatch.content.diff.locating import MOST_OUTLINED
from sitewatch.content.mutes.reach import (
    MUTE_KEYS,
    Mute,
    Silenced,
    fields_of,
    silenced_by,
    values_of,
)
from sitewatch.content.values import Unreadable
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.history.mutes import GLANCE, SEARCH, Budget, StoredSite
from sitewatch.history.replay import Stepwise
from sitewatch.history.suggestions import EVERY_PAGE, match_for
from sitewatch.history.versions import StoredCapture
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.web import mute_choice, previews, queries, rules
from sitewatch.web.captures import as_capture, capture_or_404, shows_as_html
from sitewatch.web.context import (
    changing,
    config,
    event_or_404,
    now,
    page_or_404,
    site_or_404,
    store,
)
from sitewatch.web.filters import can_mute
from sitewatch.web.mute_choice import Weighed
from sitewatch.web.picker import Picker
from sitewatch.web.previews import Preview
from sitewatch.web.rules import InTheWay, Rule
from sitewatch.wording.text import count

_REGION_KEYS = ("name", "css", "kind", "layer", "decision")
# A preview may replay years of captures, so a request works on it only until it is this old.
TURN = timedelta(milliseconds=80)
MOST_UNFINISHED = 8
# Each turn reads through its own request's connection, so none stays open between turns.
_PAST = cast(Store, LocalProxy(store))

views = Blueprint("rule_forms", __name__)


class Unfinished(Struct):
    """A preview that needs another request."""

    work: Stepwise[Preview]
    url: str  # of its next turn
    draw: Callable[..., str]  # its form, given `preview`
    steps: int = 0


class Part(Struct):
    """A row of the form: a rule, what it silences, and the URLs of the form with it altered."""

    mute: Mute
    is_chosen: bool
    silenced: list[Silenced]
    wider: str = ""
    narrower: str = ""


@views.before_request
def next_turn() -> str | None:
    """The form of an unfinished preview, one turn further. None for any other request."""
    if request.method != "GET" or "ticket" not in request.args:
        return None
    preview = _waiting().pop(_url_with(request.args["ticket"]), None)
    return _take_turn(preview, now()) if preview else None


@views.route("/events/<event_id>/mute", methods=["GET", "POST"])
def mute(event_id: str) -> ResponseReturnValue:
    began, event = now(), event_or_404(event_id)
    if not can_mute(event):
        raise UsageError("Only an edit on a page can be muted, and only if it was reported.")
    form = _MuteForm(event)
    weighed, error, status = None, "", 200
    try:
        if form.mutes or request.method == "POST":
            rules.check_mutes(form.match, form.mutes)
        if (adjusted := form.adjusted()) is not None:
            return redirect(form.url(adjusted), 303)
    except UsageError as problem:
        error, status = str(problem), 400
    try:
        if form.mutes and form.is_valid():
            weighed = form.weighed(SEARCH if request.method == "POST" else GLANCE)
            if request.method == "POST" and is_confirmed(weighed):
                form.save()
                return redirect(url_for("inbox.events", _anchor=f"event-{event.id}"), 303)
            status = 409 if request.method == "POST" else status
    except UsageError as problem:
        error, status = str(problem), 400
    shown = {"event": event, "site": form.site, "form": form, "weighed": weighed}
    draw = partial(render_template, "mute.html", **shown, error=error)
    if weighed and request.method == "GET":
        work = previews.preview_mute(_PAST, form.site, form.page, form.match, form.mutes)
        return _begin(work, draw, began), status
    return draw(preview=None), status


class _MuteForm:
    """The rules proposed for an event, and those that the request has chosen."""

    def __init__(self, event: Event) -> None:
        self._event = event
        self.site, self.page = site_or_404(event.site), page_or_404(event.doc_id or "")
        self._stored = stored = StoredSite(store(), self.site)
        self.proposal, is_for_site = stored.propose(self.page, event, GLANCE)
        proposed = list(self.proposal.mutes)
        self.recurring = stored.recurring(self.page, event, proposed) if proposed[1:] else []
        given = [Mute(k, v) for k in MUTE_KEYS for v in request.values.getlist(k) if v.strip()]
        is_chosen = given or "chosen" in request.values
        self.mutes = list(dict.fromkeys(given)) if is_chosen else self.recurring or proposed
        self.scope = request.values.get("scope", "site" if is_for_site else "page")
        self.match = EVERY_PAGE if self.scope == "site" else match_for(self.site, self.page.url)
        self._sides = stored.sides(self.page, event)[:: 1 if event.kind == "removed" else -1]
        self._sides = self._sides or list(filter(None, [stored.read(self.page)]))
        self.shown = self._sides[0] if self._sides else None
        self._fields = fields_of(event.region, event.current_value or event.previous_value)

    def is_valid(self, mutes: Sequence[Mute] = ()) -> bool:
        try:
            rules.check_mutes(self.match, mutes or self.mutes)
        except UsageError:
            return False
        return True

    def adjusted(self) -> list[Mute] | None:
        """The rules after a click in the page or on "Wider". None without either."""
        if not (self.shown and request.method == "GET"):
            return None
        page, given = self.shown.document, request.args
        if 0 <= (at := given.get("wider", -1, type=int)) < len(self.mutes):
            return mute_choice.wider(self.mutes, self.mutes[at], page)
        if 0 <= (at := given.get("pick", -1, type=int)) < len(mute_choice.elements_of(page)):
            return mute_choice.with_element(self.mutes, mute_choice.elements_of(page)[at], page)
        return None

    def url(self, mutes: Sequence[Mute], **more: Any) -> str:
        more |= {key: list(values_of(mutes, key)) for key in MUTE_KEYS}
        return url_for(".mute", event_id=self._event.id, chosen=1, scope=self.scope, **more)

    def parts(self) -> list[Part]:
        """The chosen rules that can be tried, then the proposed ones that none of them covers."""
        parts: list[Part] = []
        covered = set(self.mutes)
        for each in (*self.mutes, *self.proposal.mutes):
            is_chosen = each in self.mutes and each not in (part.mute for part in parts)
            if not (is_chosen or each not in covered) or not self.is_valid([each]):
                continue
            part = Part(each, is_chosen, self._silenced(each))
            if is_chosen and self.shown and any(found.node for found in part.silenced):
                inner = mute_choice.within(each, self.proposal.mutes, self.shown.document)
                rest = [other for other in self.mutes if other != each]
                covered.update(inner)
                # What changed only once may be news, and is left unticked as it was at first.
                noise = [each for each in inner if each in self.recurring] or inner
                part.narrower = self.url(rest + noise) if inner else ""
                part.wider = self.url(self.mutes, wider=self.mutes.index(each))
            parts.append(part)
        return parts

    def outline(self, parts: list[Part]) -> dict[str, str]:
        """The frame's parameters. A pattern's paragraph is outlined only if nothing else is."""
        elements = mute_choice.elements_of(self.shown.document) if self.shown else []
        numbers = {node.mem_id: str(at) for at, node in enumerate(elements)}
        for key, style in (("ignore", {}), ("ignore_text", {"edge": "within"})):
            chosen = (part for part in parts if part.is_chosen and part.mute.key == key)
            nodes = (each.node for part in chosen for each in part.silenced if each.node)
            if found := [numbers[node.mem_id] for node in nodes if node.mem_id in numbers]:
                return {"elements": ",".join(found[:MOST_OUTLINED]), **style}
        return {}

    def weighed(self, budget: Budget) -> Weighed:
        """On the event's capture, on the page as it is now, and on the others that it is for."""
        reads = [*self._sides[:1]]
        if self.match == EVERY_PAGE:
            reads += self._stored.latest(EVERY_PAGE, budget, but=self.page)
        latest = self._stored.read(self.page)
        own = [each for each in (*self._sides[1:], latest) if each and each is not self.shown]
        return mute_choice.weigh(self._stored, self.match, self.mutes, reads, own, self._fields)

    def save(self) -> None:
        with changing("Muted from the next check on.") as tables:
            rules.add_rules(tables, self.site.name, [Rule(self.match, m) for m in self.mutes])
        queries.mark_events(store(), [self._event.id], read=True)

    def _silenced(self, mute: Mute) -> list[Silenced]:
        with suppress(Unreadable):  # too slow a pattern, which `weighed` tells of
            found = (silenced_by(mute, each.document, self._fields) for each in self._sides)
            return next(filter(None, found), [])
        return []


def is_confirmed(weighed: Weighed) -> bool:
    """Whether there is nothing to ask, or the request has the answer to this very question."""
    return not weighed.concerns or request.form.get("confirm") == weighed.token


@views.route("/pages/<doc_id>/watch", methods=["GET", "POST"])
def watch(doc_id: str) -> ResponseReturnValue:
    began, page = now(), page_or_404(doc_id)
    site, capture = site_or_404(page.site), _capture_to_pick_from(page)
    form = {key: request.values.get(key, "") for key in _REGION_KEYS}
    work, found, error, status = None, None, "", 200
    in_the_way = InTheWay()
    try:
        if request.method == "POST" or form["css"] or form["name"]:
            region = rules.region_on(site, page, form)
            in_the_way = rules.try_region(
                as_capture(_latest_capture(page), doc_id), site, page, region
            )
            if request.method == "POST" and save_region(site, region, in_the_way):
                return redirect(url_for("pages.page", doc_id=doc_id), 303)
            found = Picker(as_capture(capture, doc_id)).by_css(form["css"])
            if request.method == "POST":
                status = 409
            else:
                freed = previews.without(site, [rule.mute for rule in in_the_way.rules])
                work = previews.preview_region(_PAST, freed, page, region)
    except UsageError as problem:
        error, status = str(problem), 400
    shown = {"page": page, "site": site, "capture": capture, "form": form, "found": found}
    draw = partial(render_template, "watch.html", **shown, in_the_way=in_the_way, error=error)
    return _begin(work, draw, began) if work else draw(preview=None), status


def save_region(
    site: Site, region: Region, in_the_way: InTheWay, number: int | None = None
) -> bool:
    """Add the region, or put it in place of that `number`.

    Returns False, and writes nothing, until the request says what becomes of the rules in its way.
    """
    answer = request.form.get("rules")
    taken = in_the_way.rules if answer == "take back" else []
    if in_the_way.rules and not (taken or (answer == "keep" and not in_the_way.is_total)):
        return False
    also = f" Took back {count(len(taken), 'rule')} that muted it." if taken else ""
    with changing(f"Watching “{region.name}”.{also}") as tables:
        rules.take_back(tables, site.name, taken)
        keys = rules.keys_of_region(region)
        if number is not None:
            was = rules.keys_of_region(site.regions[number])
            changed = {key: value for key, value in keys.items() if value != was[key]}
            tables.set(Place("region", site.name, number), changed)
        elif region not in site.regions:
            tables.add("region", site.name, keys)
    return True


@views.get("/captures/<digest>/proposal")
def proposal(digest: str) -> Response:
    """A region proposal as JSON, for a clicked element, a piece of text or a selector."""
    given = request.args
    picker = Picker(as_capture(capture_or_404(digest), given.get("page")))
    if "element" in given:
        found = picker.by_number(given.get("element", -1, type=int))
    else:
        found = picker.by_css(given["css"]) if "css" in given else picker.by_text(given["text"])
    return Response(msgspec.json.encode(found), mimetype="application/json")


def _latest_capture(page: Page) -> StoredCapture:
    if page.baseline is None:
        raise UsageError(f"{page.url} has not been read yet. Check its site first.")
    return capture_or_404(page.baseline.capture)


def _capture_to_pick_from(page: Page) -> StoredCapture:
    digest = request.values.get("capture")
    capture = capture_or_404(digest) if digest else _latest_capture(page)
    if not shows_as_html(capture):
        raise UsageError(
            "Only a part of an HTML page can be picked. For JSON or XML, add a [[site.region]]"
            f" with `json` or `xpath` to {config().path.name}."
        )
    return capture


def _begin(work: Stepwise[Preview], draw: Callable[..., str], began: datetime) -> str:
    """The form, with as much of its preview as the request still has time for."""
    preview = Unfinished(work, _url_with(token_hex(8)), draw)
    return _take_turn(preview, began) if now() < began + TURN else _put_off(preview)


def _take_turn(preview: Unfinished, began: datetime) -> str:
    """The form, after at least one more step of its preview."""
    try:
        while True:
            next(preview.work)
            preview.steps += 1
            if now() >= began + TURN:
                break
    except StopIteration as end:
        return preview.draw(preview=end.value)
    return _put_off(preview)


def _put_off(preview: Unfinished) -> str:
    waiting = _waiting()
    waiting[preview.url] = preview
    for abandoned in list(waiting)[:-MOST_UNFINISHED]:
        waiting.pop(abandoned, None)
    return preview.draw(preview=preview)


def _waiting() -> dict[str, Unfinished]:
    return cast(dict[str, Unfinished], current_app.extensions.setdefault("previews", {}))


def _url_with(ticket: str) -> str:
    query = urlencode({**request.args.to_dict(flat=False), "ticket": ticket}, doseq=True)
    return f"{request.script_root}{request.path}?{query}"
