"""The user's Scrapy project: its settings and spiders, laid over ours, and what they may not do."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from configparser import ConfigParser
from configparser import Error as ConfigParserError
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider, spiderloader
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from scrapy.utils.conf import build_component_list, closest_scrapy_cfg
from scrapy.utils.misc import load_object

from sitewatch import settings as ours
from sitewatch.errors import ConfigError

# Above Scrapy's defaults, and below all that a command, an add-on or a user sets.
_OUR_PRIORITY = 5
_OUR_VALUES = ours.as_shipped

_FOR_CHECKS: dict[str, Any] = {
    # Each site has its own `concurrency`, which also bounds how many bodies are held.
    "CONCURRENT_REQUESTS": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 10_000,
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": sys.maxsize,
    "ITEM_PROCESSOR": "sitewatch.pipelines.ItemProcessor",
    # The frontier has dealt with depth and duplicates, and a check reads every status.
    "SPIDER_MIDDLEWARES_BASE": {},
    "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
    "DOWNLOADER_MIDDLEWARES_BASE": {
        path: order
        for path, order in _OUR_VALUES["DOWNLOADER_MIDDLEWARES_BASE"].items()
        if path.startswith("sitewatch.") or path.endswith("DownloaderStats")
    },
    # These save CPU for each request.
    "CONCURRENT_ITEMS": 1,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
# Scrapy imports an extension even if it is off. Each of these waits for a setting that starts so.
_ON_DEMAND = {
    "CloseSpider": "CLOSESPIDER_",
    "FeedExporter": "FEED",
    "MemoryDebugger": "MEMDEBUG_",
    "MemoryUsage": "MEMUSAGE_",
    "RemoteControl": "REMOTE_CONTROL_",
    "SpiderState": "JOBDIR",
    "TelnetConsole": "TELNETCONSOLE_",
    "AutoThrottle": "AUTOTHROTTLE_",
}

# By the start of their names: settings of Scrapy's parts that ours replace, and what to do instead.
_UNSUPPORTED = {
    "COMPRESSION_ENABLED": "Give a site an Accept-Encoding in `headers`",
    "COOKIES_DEBUG": "Log the cookies in a middleware of your own",
    "DNS_": "Names go to the system's resolver, within the site's `timeout`",
    "DOWNLOADER_CLIENT": "Use `verify_tls`, or name an authority in SSL_CERT_FILE",
    "DOWNLOAD_BIND_ADDRESS": "Send the requests through a proxy, with HTTPS_PROXY",
    "DOWNLOAD_FAIL_ON_DATALOSS": "A body that is cut off is always a fault",
    "DOWNLOAD_TLS_": "Use `verify_tls`, or name an authority in SSL_CERT_FILE",
    "DOWNLOAD_WARNSIZE": "Use `max_size`",
    "HTTPPROXY_AUTH_ENCODING": "Percent-encode the password in the proxy's URL",
    "METAREFRESH_IGNORE_TAGS": "Only an immediate refresh outside <noscript> is followed",
    "METAREFRESH_MAXDELAY": "Only an immediate refresh is followed",
    "PLAYWRIGHT_": "Use `browser`, `render`, `wait_for` and `timeout`",
    "REDIRECT_PRIORITY_ADJUST": "A redirect keeps its request's priority",
    "RETRY_EXCEPTIONS": "Use `retries`",
    "RETRY_GIVE_UP_LOG_LEVEL": "What fails is in the report",
    "RETRY_PRIORITY_ADJUST": "A retry keeps its request's priority",
    "ROBOTSTXT_PARSER": "robots.txt is read by RFC 9309",
    "ROBOTSTXT_USER_AGENT": "Use `user_agent`",
    "TWISTED_DNS_RESOLVER": "Names go to the system's resolver",
}
# These are fine for a user's own spider.
_UNSUPPORTED_IN_CHECKS = {
    "DEPTH_": "Use `max_depth`",
    "DOWNLOAD_VERIFY_CERTIFICATES": "Set `verify_tls = false` for the site that needs it",
    "DUPEFILTER_DEBUG": "Use `ignore_params` to say which URLs are one page",
    "HTTPAUTH_": "Give the site an Authorization in `headers`",
    "HTTPCACHE_ENABLED": "A check that is served from a cache sees no change. Use `quick_every`",
    "HTTPERROR_": "A check reads every status. Use `exclude` for pages that you do not want",
    "JOBDIR": "A run that is cut short loses nothing, and the next one does the rest",
    "REDIRECT_ENABLED": "Without redirects, no move would be seen. Use `exclude`",
    "REFERER_ENABLED": "No Referer is sent, unless a site has one in `headers`",
    "REFERRER_": "No Referer is sent, unless a site has one in `headers`",
    "ROBOTSTXT_OBEY": "A check always obeys robots.txt. Allow the site's `user_agent` there",
    "TWISTED_REACTOR": "Checks run on the asyncio reactor",
    "URLLENGTH_LIMIT": "Use `exclude`",
}
_OPTIONAL_MIDDLEWARES = ("RetryMiddleware", "ProxyMiddleware")


def _settings_module_of(folder: Path) -> str | None:
    """The name of the user's own settings module, found as `scrapy` would in that folder."""
    config = ConfigParser()
    try:
        config.read(folder / "scrapy.cfg", encoding="utf-8-sig")
    except (ConfigParserError, UnicodeError) as error:
        raise ConfigError(f"{folder / 'scrapy.cfg'} cannot be read: {error}. Mend it.") from None
    project = os.environ.get("SCRAPY_PROJECT", "default")
    name = os.environ.get("SCRAPY_SETTINGS_MODULE") or config.get("settings", project, fallback="")
    return name if name and name != ours.__name__ else None


def load_settings(folder: Path) -> Settings:
    """Our settings, with those of the Scrapy project in `folder` over them."""
    settings = Settings()
    settings.setdict(_OUR_VALUES, _OUR_PRIORITY)
    if name := _settings_module_of(folder):
        sys.path.append(str(folder))
        try:
            settings.setmodule(name, "project")
        except Exception as error:  # a user's own code
            raise ConfigError(
                f"The Scrapy settings module {name!r} cannot be imported ({type(error).__name__}:"
                f" {error}). Mend it, or its name in scrapy.cfg or SCRAPY_SETTINGS_MODULE."
            ) from None
    return settings


def config_location(arguments: Mapping[str, Any]) -> Path | None:
    """Where `-a config=` or the project says that sitewatch.toml is. None for the usual place."""
    if "config" in arguments:
        return Path(arguments["config"])
    # Scrapy also runs from a folder below the project's.
    found = closest_scrapy_cfg()
    is_elsewhere = "SITEWATCH_CONFIG" in os.environ or Path("sitewatch.toml").exists()
    return Path(found).parent if found and not is_elsewhere else None


def prepare_for_checks(settings: BaseSettings) -> None:
    """Lays what our spiders need under the user's settings."""
    for name, value in _OUR_VALUES.items():
        settings.set(name, value, _OUR_PRIORITY)
    has_addons, given = bool(settings["ADDONS"]), _given_names(settings)

    def is_wanted(extension: str) -> bool:
        prefix = _ON_DEMAND.get(extension.rpartition(".")[2])
        return not prefix or has_addons or any(name.startswith(prefix) for name in given)

    extensions = {path: 0 for path in _OUR_VALUES["EXTENSIONS_BASE"] if is_wanted(path)}
    for name, value in (_FOR_CHECKS | {"EXTENSIONS_BASE": extensions}).items():
        # Scrapy's default is a limit too, if the user has written it down.
        is_limit = name.startswith("CONCURRENT_REQUESTS") and is_set(settings, name)
        # Above the value that is there, which Scrapy sets once more. That is the user's priority
        # where `from sitewatch.settings import *` has handed one of ours back.
        if name not in given and not is_limit:
            settings.set(name, value, 1 + (settings.getpriority(name) or 0))


def is_set(settings: BaseSettings, name: str) -> bool:
    """Whether the user has given this setting, which is none of ours."""
    return (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["command"]


def refuse_unusable(settings: BaseSettings) -> None:
    """Raises `ConfigError` for a setting that a check cannot honour, or that would blind it."""
    _refuse(settings, _UNSUPPORTED)
    _refuse(settings, _UNSUPPORTED_IN_CHECKS, ", or move it to a spider of your own")
    headers = {name.lower() for name in settings.getdict("DEFAULT_REQUEST_HEADERS")}
    if not headers.isdisjoint(("authorization", "cookie")):
        raise ConfigError(
            "The Scrapy setting DEFAULT_REQUEST_HEADERS holds credentials, which would go to every"
            " host. Give them to one site, in its `headers`."
        )
    _refuse_bad_numbers(settings)
    _refuse_missing_parts(settings)


def refuse_for_workers(settings: BaseSettings) -> None:
    """Raises `ConfigError` for a setting that cannot hold where one spider serves every run."""
    _refuse(settings, {"CLOSESPIDER_": "A worker's spider never closes. Use `max_pages`"})


def has_readers_of_events(settings: BaseSettings) -> bool:
    """Whether the user has added anything that may want the items."""
    readers = ("FEEDS", "ITEM_PIPELINES", "EXTENSIONS", "ADDONS")
    return any(name in readers for name in _given_names(settings))


class SettingsCheck:
    """An extension that stops any spider with a setting that our parts would ignore."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        _refuse(crawler.settings, _UNSUPPORTED)
        return cls()


class SpiderLoader:
    """Finds our spiders whatever SPIDER_MODULES says. A user's spider of the same name wins."""

    def __init__(self, settings: BaseSettings) -> None:
        our_modules = _OUR_VALUES["SPIDER_MODULES"]
        modules = [m for m in settings.getlist("SPIDER_MODULES") if m not in our_modules]
        warn_only = settings.getbool("SPIDER_LOADER_WARN_ONLY")
        self._theirs, self._ours = (
            spiderloader.SpiderLoader(
                BaseSettings({"SPIDER_MODULES": each, "SPIDER_LOADER_WARN_ONLY": warn_only})
            )
            for each in (modules, our_modules)
        )

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(settings)

    def load(self, spider_name: str) -> type[Spider]:
        return (self._theirs if spider_name in self._theirs.list() else self._ours).load(
            spider_name
        )

    def find_by_request(self, request: Request) -> list[str]:
        return self._theirs.find_by_request(request)

    def list(self) -> list[str]:
        return sorted({*self._theirs.list(), *self._ours.list()})


def filter_logs(clean: Callable[[str], str]) -> None:
    """Passes every message and traceback through `clean`, since Scrapy's quote whole URLs."""

    def apply(record: logging.LogRecord) -> bool:
        record.msg, record.args = clean(record.getMessage()), None
        if record.exc_info:
            record.exc_text = clean(logging.Formatter().formatException(record.exc_info))
        return True

    for handler in (*logging.root.handlers, *logging.getLogger("sitewatch").handlers):
        handler.addFilter(apply)


def skip_unseen_logs() -> None:
    """Scrapy leaves the level to its handler, and would make unseen records for each request."""
    lowest = min((handler.level for handler in logging.root.handlers), default=logging.NOTSET)
    for logger in (logging.getLogger("scrapy"), logging.root):
        logger.setLevel(lowest)


def _refuse(settings: BaseSettings, advice_by_prefix: dict[str, str], or_else: str = "") -> None:
    for name in _given_names(settings):
        for prefix, advice in advice_by_prefix.items():
            if name.startswith(prefix):
                raise ConfigError(
                    f"sitewatch cannot honour the Scrapy setting {name}. {advice}. Take the setting"
                    f" out{or_else}."
                )


def _refuse_bad_numbers(settings: BaseSettings) -> None:
    """These take the place of a site's keys, and so escape the configuration's own checks."""
    for name, read, least in (
        ("DOWNLOAD_TIMEOUT", settings.getfloat, 0.001),
        ("DOWNLOAD_MAXSIZE", settings.getint, 0),
        ("RETRY_TIMES", settings.getint, 0),
    ):
        with suppress(TypeError, ValueError):
            if read(name) >= least:
                continue
        raise ConfigError(
            f"The Scrapy setting {name} takes a number from {least} up, not {settings[name]!r}."
        )


def _refuse_missing_parts(settings: BaseSettings) -> None:
    """Each of our parts must be there, itself or as a subclass, and in its order."""
    middlewares = [
        path
        for path in _OUR_VALUES["DOWNLOADER_MIDDLEWARES_BASE"]
        if path.startswith("sitewatch.") and not path.endswith(_OPTIONAL_MIDDLEWARES)
    ]
    for table, needed in (
        ("DOWNLOADER_MIDDLEWARES", middlewares),
        ("ITEM_PIPELINES", _OUR_VALUES["ITEM_PIPELINES"]),
    ):
        found = build_component_list(settings.get_component_priority_dict_with_base(table))
        places = [_place_of(path, found, table) for path in needed]
        is_last = table == "ITEM_PIPELINES" or places[-2:] == [len(found) - 2, len(found) - 1]
        if places != sorted(places) or not is_last:
            raise ConfigError(
                f"The Scrapy setting {table} changes the order of sitewatch's own parts, or puts a"
                " middleware after the pace and the guard. Give yours a number below 9998, and"
                " leave the others theirs."
            )
    for scheme, path in _OUR_VALUES["DOWNLOAD_HANDLERS_BASE"].items():
        _place_of(path, [settings.getwithbase("DOWNLOAD_HANDLERS")[scheme]], "DOWNLOAD_HANDLERS")
    _place_of(_FOR_CHECKS["ITEM_PROCESSOR"], [settings["ITEM_PROCESSOR"]], "ITEM_PROCESSOR")


def _place_of(path: str, components: list[Any], setting: str) -> int:
    needed = load_object(path)
    for place, component in enumerate(components):
        found = load_object(component) if component else None
        if isinstance(found, type) and issubclass(found, needed):
            return place
    raise ConfigError(
        f"The Scrapy setting {setting} takes out {path}, without which a check is blind or unsafe."
        " Put it back, or a subclass of it."
    )


def _given_names(settings: BaseSettings) -> list[str]:
    """The settings to which the user has given another value than they would have."""
    usual = Settings(_OUR_VALUES)

    def differs(name: str) -> bool:
        if isinstance(usual[name], bool):
            return bool(settings.getbool(name) != usual[name])
        # What comes from the command line is text.
        return bool(settings[name] != usual[name] and str(settings[name]) != str(usual[name]))

    names = (name for name in settings if isinstance(name, str))
    return [name for name in names if is_set(settings, name) and differs(name)]
