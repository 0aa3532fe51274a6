"""What routes would have got of the stored events. It needs no secret, and sends nothing."""

from collections.abc import Iterator
from datetime import datetime

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Route
from sitewatch.config.templates import check_templates
from sitewatch.digest.capture_links import review_links
from sitewatch.digest.contents import entries_of
from sitewatch.notify.conditions import slow_expression
from sitewatch.notify.message import Channel, alert, alert_subject
from sitewatch.notify.own_wording import OwnWording, is_worded
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.sandbox import TemplateFailed
from sitewatch.notify.targets import wanted
from sitewatch.store.database import Store
from sitewatch.store.events import search
from sitewatch.wording.alerts import alert_lines, alerts_of
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import count, moment, printable

_TERMINAL = Channel(markup="plain", room=30_000, subject_room=250)


def preview(
    store: Store, config: Config, routes: list[Route], since: datetime
) -> tuple[list[Line], list[str]]:
    """Each route's alerts, oldest first, and the last in its own wording. Then any problems."""
    check_templates(config)
    start = stamp(since)
    stored = [(site, list(search(store, site=site.name, since=start))) for site in config.sites]
    total = count(sum(len(events) for _, events in stored), "event")
    lines: list[Line] = []
    problems: list[str] = []
    texts = PageTexts(store, config)
    for route in routes:
        passed = [event for site, events in stored for event in wanted(route, site, events, texts)]
        problems += filter(None, [slow_expression(route, passed, texts)])
        share = f"{len(passed):,} of {total} since {moment(start)} UTC"
        lines.append(Line(f"Route {route.name!r} would have got {share}.", "heading"))
        alerts = sorted(alerts_of(passed), key=lambda each: each.lead.observed_at)
        lines += [line for each in alerts for line in alert_lines(each, "  ")]
        news = [each.events for each in alerts if is_worded(route, each.lead)]
        if news and (route.subject or route.template):
            events = [event for event in news[-1] if is_worded(route, event)]
            entries, links = entries_of(store, events), review_links(config, events)
            lines += _sample(OwnWording(route, entries, links, failures=problems))
    return lines, problems


def _sample(own: OwnWording) -> list[Line]:
    """The message under a heading, or nothing if the template fails."""
    try:
        shown = printable("\n".join(_worded(own))).splitlines()
    except TemplateFailed as error:
        own.note_failure("template", error)
        return []
    heading = Line("  The latest news, in the route's own wording:", "heading")
    return [heading, *(Line(f"    {line}".rstrip(), "plain") for line in shown)]


def _worded(own: OwnWording) -> Iterator[str]:
    route = own.route
    if route.to or not route.template:
        subject = own.subject() or alert_subject(own.entries)
        if route.template:
            text = own.text(subject, _TERMINAL)
        else:
            text = alert(own.entries, _TERMINAL, own.links, subject)
        yield f"{text.subject}\n\n{text.body}"
    if route.webhook and route.template:
        yield from (body.decode() for _, body in own.bodies(route.webhook))
