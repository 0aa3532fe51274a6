"""Short ways to read what a report says of faults."""

from tests.sites import path_of


def causes(report):
    return {path_of(page["url"]): page["cause"] for page in report["failed"]}


def reasons(report):
    return {path_of(page["url"]): page["reason"] for page in report["missing_pages"]}


def health(report):
    (session,) = report["scrape_sessions"]
    return session["health"]


def only(report, kind):
    (event,) = (event for event in report["events"] if event["kind"] == kind)
    return event


def values(event):
    return event["previous_value"], event["current_value"]
