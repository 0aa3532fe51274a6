"""A site's mute rules and regions: listed, edited and taken back."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sitewatch.config.model import REGION_KEYS, Region, Site
from sitewatch.config.tables import Place
from sitewatch.content.ignoring import IGNORED
from sitewatch.content.mutes.reach import Mute
from sitewatch.content.patterns import IGNORED_TEXT
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.history.mutes import GLANCE, SEARCH, StoredSite
from sitewatch.history.suggestions import EVERY_PAGE
from sitewatch.store import pages
from sitewatch.web import mute_choice, rules
from sitewatch.web.context import back, changing, find_site, not_found, site_or_404, store
from sitewatch.web.rule_forms import is_confirmed, save_region
from sitewatch.web.rules import InTheWay, Rule

views = Blueprint("rule_list", __name__, url_prefix="/rules")
views.add_app_template_global(rules.rules_of)


@views.app_template_global()
def rules_behind(event: Event) -> list[Rule] | None:
    """The rules that muted the event and are still in force. None if no such rule muted it."""
    if event.muted not in (IGNORED, IGNORED_TEXT):
        return None
    site, page = find_site(event.site), pages.by_id(store(), event.doc_id or "")
    return rules.rules_behind(event, site, page) if site and page else None


@views.get("")
def listing() -> str:
    site = _site()
    return render_template("rules.html", site=site, rules=rules.rules_of(site))


@views.post("/take-back")
def take_back() -> ResponseReturnValue:
    site = _site()
    with changing("Took the rule back. Its text is watched from the next check on.") as tables:
        rules.take_back(tables, site.name, [_rule("was_")])
    return back()


@views.route("/mute", methods=["GET", "POST"])
def edit_mute() -> ResponseReturnValue:
    site, was = _site(), _rule("was_")
    if was not in rules.rules_of(site):
        not_found(f"{site.name} no longer has that rule.")
    rule = _rule("") if "value" in request.values else was
    weighed, error, status = None, "", 200
    try:
        rules.check_mutes(rule.match, [rule.mute])
        stored = StoredSite(store(), site)
        reads = list(stored.latest(rule.match, SEARCH if request.method == "POST" else GLANCE))
        weighed = mute_choice.weigh(stored, rule.match, [rule.mute], reads)
        if request.method == "POST" and (rule == was or is_confirmed(weighed)):
            with changing("Changed the rule. It holds from the next check on.") as tables:
                rules.add_rules(tables, site.name, [rule])
                rules.take_back(tables, site.name, [] if rule == was else [was])
            return redirect(url_for(".listing", name=site.name), 303)
        status = 409 if request.method == "POST" else 200
    except UsageError as problem:
        error, status = str(problem), 400
    shown = {"site": site, "was": was, "rule": rule, "weighed": weighed, "error": error}
    return render_template("edit_mute.html", **shown), status


@views.route("/region", methods=["GET", "POST"])
def edit_region() -> ResponseReturnValue:
    site = _site()
    number = _region_number(site)
    was = site.regions[number]
    form = {key: request.form.get(key, getattr(was, key) or "") for key in REGION_KEYS}
    in_the_way, error, status = InTheWay(), "", 200
    if request.method == "POST":
        try:
            region = rules.region_of(site, form, replaced=was)
            in_the_way = _tried(site, region)
            if save_region(site, region, in_the_way, number):
                return redirect(url_for(".listing", name=site.name), 303)
            status = 409
        except UsageError as problem:
            error, status = str(problem), 400
    shown = {"site": site, "was": was, "form": form, "in_the_way": in_the_way, "error": error}
    return render_template("edit_region.html", **shown), status


@views.post("/region/take-back")
def take_back_region() -> ResponseReturnValue:
    site = _site()
    number = _region_number(site)
    summary = f"Took back the region “{site.regions[number].name}”. Its events are kept."
    with changing(summary) as tables:
        tables.remove(Place("region", site.name, number))
    return back()


def _site() -> Site:
    return site_or_404(request.args.get("name", ""))


def _rule(prefix: str) -> Rule:
    match, key, value = (request.values.get(prefix + n, "") for n in ("match", "key", "value"))
    mute = Mute("ignore" if key == "ignore" else "ignore_text", value.replace("\r\n", "\n"))
    return Rule(match.strip() or EVERY_PAGE, mute)


def _region_number(site: Site) -> int:
    """By its name and page, since its number moves when the file is edited."""
    wanted = request.args.get("region"), request.args.get("on")
    found = (at for at, each in enumerate(site.regions) if (each.name, each.page) == wanted)
    number = next(found, None)
    return not_found(f"{site.name} no longer has that region.") if number is None else number


def _tried(site: Site, region: Region) -> InTheWay:
    """What mutes the region on its first stored page. Raises UsageError if it finds nothing."""
    first = next(StoredSite(store(), site).latest(region.page or site.url, GLANCE), None)
    return rules.try_region(first.capture, site, first.page, region) if first else InTheWay()
