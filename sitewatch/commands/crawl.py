"""`scrapy crawl full|quick|discover`: the same job as `sitewatch check`."""

import argparse
import os
from pathlib import Path
from typing import Any, get_args

from scrapy.commands import BaseRunSpiderCommand
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.conf import closest_scrapy_cfg

from sitewatch.cli.app import App, log_requests
from sitewatch.cli.check import run_and_tell
from sitewatch.cli.group import exiting_on_error
from sitewatch.errors import UsageError
from sitewatch.runs.check import RunRequest
from sitewatch.store import lookup
from sitewatch.vocabulary import Mode
from sitewatch.wording.terminal import guard_standard_streams

_ARGUMENTS = ("site", "report", "max_depth", "max_pages")


class Command(BaseRunSpiderCommand):
    requires_project = True
    requires_crawler_process = False

    def syntax(self) -> str:
        return (
            "full|quick|discover [-a site=NAME] [-a report=FILE] [-a max_depth=N] [-a max_pages=N]"
        )

    def short_desc(self) -> str:
        return "Check the sites in sitewatch.toml"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-v", "--verbose", action="store_true", help="log each request")
        parser.add_argument("--config", type=Path, help="sitewatch.toml or its folder")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        guard_standard_streams()
        if opts.verbose:
            log_requests()
        with exiting_on_error():
            app = App(given_config=opts.config or _project_folder())
            request = _request(app, args, opts.spargs)
            settings = self._given_settings()
            exports_to_stdout = "stdout:" in settings.get("FEEDS", ())
            self.exitcode = run_and_tell(app, request, settings=settings, err=exports_to_stdout)

    def _given_settings(self) -> dict[str, Any]:
        """Those from `-s`, `-o`, `-O` and the logging options."""
        settings, given = self.settings, SETTINGS_PRIORITIES["cmdline"]
        assert settings is not None
        return {name: settings[name] for name in settings if settings.getpriority(name) == given}


def _project_folder() -> Path | None:
    """Scrapy also runs from a folder below the project's."""
    found = closest_scrapy_cfg()
    is_elsewhere = "SITEWATCH_CONFIG" in os.environ or Path("sitewatch.toml").exists()
    return Path(found).parent if found and not is_elsewhere else None


def _request(app: App, args: list[str], given: dict[str, str]) -> RunRequest:
    modes: tuple[Mode, ...] = get_args(Mode)
    mode = next((mode for mode in modes if args == [mode]), None)
    if mode is None:
        raise UsageError(f"Name one spider: {', '.join(modes)}. Found: {' '.join(args) or 'none'}.")
    for name in given.keys() - _ARGUMENTS:
        raise UsageError(f"-a {name} is unknown. The names are: {', '.join(_ARGUMENTS)}.")
    return RunRequest(
        mode=mode,
        sites=(lookup.site_named(app.config, given["site"]).name,) if "site" in given else (),
        report_file=given.get("report"),
        max_depth=_number(given, "max_depth", least=0),
        max_pages=_number(given, "max_pages", least=1),
    )


def _number(given: dict[str, str], name: str, least: int) -> int | None:
    if name not in given:
        return None
    text = given[name].strip()
    if not text.isdecimal() or int(text) < least:
        raise UsageError(f"-a {name} takes a whole number from {least} up, not {text!r}.")
    return int(text)
