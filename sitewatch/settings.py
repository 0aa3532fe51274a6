"""Scrapy's settings.

Scrapy imports every component that a `*_BASE` setting names, even one that is switched off, so
those settings are replaced whole. That also leaves out the Telnet console, the remote control
and the handlers of schemes other than http and https.
"""

BOT_NAME = "sitewatch"
SPIDER_MODULES = ["sitewatch.spiders"]
COMMANDS_MODULE = "sitewatch.commands"

ITEM_PIPELINES = {
    "sitewatch.pipelines.normalize.Normalize": 100,
    "sitewatch.pipelines.section.Section": 200,
    "sitewatch.pipelines.hash.Hash": 300,
    "sitewatch.pipelines.diff.Diff": 400,
    "sitewatch.pipelines.store.Store": 500,
}
CONCURRENT_ITEMS = 1

DOWNLOAD_HANDLERS_BASE = {
    "http": "sitewatch.fetch.handler.HttpHandler",
    "https": "sitewatch.fetch.handler.HttpHandler",
}
# Robots, redirects, cookies, retries and pacing follow each site's own rules, in sitewatch.fetch.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
# A request has had its turn when it reaches Scrapy. It must not queue a second time.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 10_000
DOWNLOAD_DELAY = 0

# No request goes through the scheduler.
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"

EXTENSIONS_BASE = {"scrapy.extensions.feedexport.FeedExporter": 0}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
FEED_EXPORT_ENCODING = "utf-8"

LOG_ENABLED = False
LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
STATS_DUMP = False
