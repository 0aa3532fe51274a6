"""`sitewatch doctor`."""

import sys

import click

from sitewatch.cli.app import App, json_option, verbose_option, with_app
from sitewatch.cli.output import print_json, say_lines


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
