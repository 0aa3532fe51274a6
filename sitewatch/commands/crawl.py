"""`scrapy crawl`: the job of `sitewatch check` for our spiders, and Scrapy's own for others."""

import argparse
from pathlib import Path

from msgspec.structs import replace
from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.spiderloader import get_spider_loader

from sitewatch.cli.app import App, log_requests
from sitewatch.cli.check import run_and_tell
from sitewatch.cli.group import exiting_on_error
from sitewatch.errors import UsageError
from sitewatch.project import config_location
from sitewatch.runs.run import SPIDER_ARGUMENTS, RunRequest
from sitewatch.spiders.base import SiteSpider
from sitewatch.wording.terminal import guard_standard_streams


class Command(crawl.Command):
    requires_crawler_process = False

    def syntax(self) -> str:
        return (
            "full|quick|discover [-a site=NAME] [-a report=FILE] [-a max_depth=N] [-a max_pages=N]"
        )

    def short_desc(self) -> str:
        return "Check the sites in sitewatch.toml, or run a spider of your own"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-v", "--verbose", action="store_true", help="log each request")
        parser.add_argument("--config", type=Path, help="sitewatch.toml or its folder")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        guard_standard_streams()
        if opts.verbose:
            log_requests()
        with exiting_on_error():
            loader = get_spider_loader(self.settings)
            if len(args) != 1 or args[0] not in loader.list():
                names, found = ", ".join(loader.list()), " ".join(args) or "none"
                raise UsageError(f"Name one spider: {names}. Found: {found}.")
            spider = loader.load(args[0])
            if issubclass(spider, SiteSpider):
                self.exitcode = self._check(spider, opts)
            else:
                self.crawler_process = AsyncCrawlerProcess(self.settings)
                super().run(args, opts)

    def _check(self, spider: type[SiteSpider], opts: argparse.Namespace) -> int:
        """Returns the exit status."""
        assert self.settings is not None
        others = {
            name: value for name, value in opts.spargs.items() if name not in SPIDER_ARGUMENTS
        }
        # A user's subclass may take more, and Scrapyd adds `_job`.
        unknown = [name for name in others if not name.startswith("_")]
        if unknown and spider.__module__.startswith("sitewatch."):
            names = ", ".join(SPIDER_ARGUMENTS)
            raise UsageError(f"-a {unknown[0]} is unknown. The names are: {names}.")
        app = App(given_config=opts.config or config_location(opts.spargs))
        request = RunRequest.from_arguments(app.config, spider.mode or "full", opts.spargs)
        request = replace(request, spider=spider.name, spider_arguments=others)
        exports_to_stdout = "stdout:" in self.settings.getdict("FEEDS")
        return run_and_tell(app, request, settings=self.settings, err=exports_to_stdout)
