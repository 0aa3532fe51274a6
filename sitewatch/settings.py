"""Scrapy's settings. A user's own lie over them: see docs/scrapy.md.

Ours are in the `*_BASE` tables, so that a user's table adds to them, as it does to Scrapy's own.
"""

from copy import deepcopy

BOT_NAME = "sitewatch"
SPIDER_MODULES = ["sitewatch.spiders"]
SPIDER_LOADER_CLASS = "sitewatch.project.SpiderLoader"
COMMANDS_MODULE = "sitewatch.commands"

ITEM_PIPELINES_BASE = {
    "sitewatch.pipelines.normalize.Normalize": 100,
    "sitewatch.pipelines.section.Section": 200,
    "sitewatch.pipelines.hash.Hash": 300,
    "sitewatch.pipelines.diff.Diff": 400,
    "sitewatch.pipelines.store.Store": 500,
}
ITEM_PIPELINES = dict(ITEM_PIPELINES_BASE)

DOWNLOADER_MIDDLEWARES_BASE = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": 50,
    "sitewatch.middlewares.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": 300,
    "sitewatch.middlewares.frames.FramesMiddleware": 540,
    "sitewatch.middlewares.session.SessionMiddleware": 542,
    "sitewatch.middlewares.render.RenderMiddleware": 545,
    "sitewatch.middlewares.retries.RetryMiddleware": 550,
    "sitewatch.middlewares.redirects.RedirectMiddleware": 600,
    "sitewatch.middlewares.credentials.CredentialsMiddleware": 700,
    "sitewatch.middlewares.login.LoginMiddleware": 720,
    "sitewatch.middlewares.proxy.ProxyMiddleware": 750,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900,
    # Last, so that nothing can keep a turn from ending, or change what was vetted.
    "sitewatch.middlewares.pace.PaceMiddleware": 9998,
    "sitewatch.middlewares.guard.GuardMiddleware": 9999,
}

# No other scheme, or a link could lead to file:///etc/passwd.
DOWNLOAD_HANDLERS_BASE = {
    "http": "sitewatch.fetch.handler.HttpHandler",
    "https": "sitewatch.fetch.handler.HttpHandler",
}
DOWNLOAD_VERIFY_CERTIFICATES = True
ROBOTSTXT_OBEY = True

EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.logstats.LogStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "scrapy.extensions.memdebug.MemoryDebugger": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "scrapy.extensions.remote_control.RemoteControl": 0,
    "scrapy.extensions.spiderstate.SpiderState": 0,
    "scrapy.extensions.telnet.TelnetConsole": 0,
    "scrapy.extensions.throttle.AutoThrottle": 0,
    "sitewatch.project.SettingsCheck": 0,
}
# Both would listen on a port, and run the code that they are sent.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "WARNING"  # so that cron has nothing to mail
LOG_VERSIONS: list[str] = []

# A user's module that imports these may edit them in place, as with `SPIDER_MODULES += [...]`.
as_shipped = deepcopy({name: value for name, value in globals().items() if name.isupper()})
