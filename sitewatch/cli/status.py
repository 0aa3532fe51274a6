"""`status` and `doctor`: finding what is wrong with a site or a page."""

import sys

import click

from sitewatch.cli.app import App, json_option, verbose_option, with_app
from sitewatch.cli.cluster import broker_option, overview_for
from sitewatch.cli.output import print_json, say_lines


@click.command()
@click.argument("sites", nargs=-1, metavar="[SITE]...")
@broker_option
@json_option
@with_app
def status(app: App, sites: tuple[str, ...], broker: str | None, as_json: bool) -> None:
    """List the sites, with their health and what needs attention.

    It reads the store and sends no request. The exit status is 0 whatever it finds.
    """
    from msgspec.structs import asdict

    from sitewatch.status.summary import status_of
    from sitewatch.status.wording import status_lines

    found = status_of(app.config, app.clock(), [app.config.site(name) for name in sites])
    cluster = overview_for(app, broker)
    if as_json:
        print_json({**asdict(found), "cluster": cluster})
    else:
        say_lines(status_lines(found))
        say_lines(cluster.lines() if cluster else ())


@click.command()
@click.argument("url")
@click.option("--site", metavar="NAME", help="Apply this site's rules, if several could apply.")
@json_option
@verbose_option
@with_app
def doctor(app: App, url: str, site: str | None, as_json: bool) -> None:
    """Find out why a page fails, or raises false alarms.

    It fetches the page twice, as a run would, and walks through fetch, parse, normalise and hash up
    to the first stage that is wrong. It shows the sections, what is muted, what each region
    matches, and a rule for any unstable passage.

    The URL need not be watched, and nothing is stored. The exit status is 1 if a stage fails.
    """
    from sitewatch.doctor.diagnose import diagnose
    from sitewatch.doctor.diagnosis import diagnosis_lines

    found = diagnose(app.config_path, url, site, app.clock)
    if as_json:
        print_json(found)
    else:
        say_lines(diagnosis_lines(found))
    sys.exit(int(found.has_failed))
