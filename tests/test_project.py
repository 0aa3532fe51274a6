"""A user's Scrapy settings count, or are refused by name."""

import pytest
from scrapy.settings import Settings

import sitewatch
from sitewatch import project
from sitewatch.errors import ConfigError
from tests.project import use_settings
from tests.sites import publish

GUARD = "sitewatch.middlewares.guard.GuardMiddleware"
STOCK_HANDLER = "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"


def settings_with(given):
    settings = Settings()
    settings.setmodule("sitewatch.settings", "project")
    settings.setdict(given, "cmdline")
    project.prepare_for_checks(settings)
    return settings


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("DEPTH_LIMIT", "2", "max_depth"),
        ("HTTPCACHE_ENABLED", "1", "cache"),
        ("DOWNLOAD_TIMEOUT", "soon", "number"),
        ("DOWNLOAD_TIMEOUT", "0", "number"),
        ("RETRY_TIMES", "-1", "number"),
        ("ROBOTSTXT_OBEY", "False", "robots.txt"),
        ("PLAYWRIGHT_CDP_URL", "http://localhost:9222", "browser"),
        ("DOWNLOAD_VERIFY_CERTIFICATES", False, "verify_tls"),
        ("DEFAULT_REQUEST_HEADERS", {"cookie": "a=b"}, "headers"),
        ("DOWNLOADER_MIDDLEWARES", {GUARD: None}, GUARD),
        ("DOWNLOADER_MIDDLEWARES", {"scrapy.Spider": 10_000}, "below 9998"),
        ("DOWNLOAD_HANDLERS", {"https": STOCK_HANDLER}, "HttpHandler"),
        ("ITEM_PIPELINES", {"sitewatch.pipelines.diff.Diff": None}, "Diff"),
        ("ITEM_PIPELINES", {"sitewatch.pipelines.diff.Diff": 50}, "order"),
    ],
)
def test_a_setting_is_refused_by_name(name, value, advice):
    with pytest.raises(ConfigError, match=f"{name}.*{advice}"):
        project.refuse_unusable(settings_with({name: value}))


def test_settings_that_say_what_holds_anyway_are_taken():
    given = {
        "ROBOTSTXT_OBEY": "1",
        "HTTPCACHE_ENABLED": "0",
        "DEPTH_LIMIT": "0",
        "DOWNLOAD_DELAY": 1,
    }
    settings = settings_with(given)
    project.refuse_unusable(settings)
    assert (settings["DOWNLOAD_DELAY"], settings["CONCURRENT_ITEMS"]) == (1, 1)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("HTTPCACHE_ENABLED = True", "HTTPCACHE_ENABLED"),
        ("import nothing_of_the_kind", "'mine' cannot be imported"),
        ("EXTENSIONS = {'mine.Missing': 0}", "Missing"),
    ],
)
def test_a_refusal_comes_before_any_request(server, user, code, said):
    user.configure(server.url())
    use_settings(user, code)
    assert said in user.run("check", status=2).err and not server.log


def test_the_settings_count_in_the_command_the_doctor_and_python(server, user):
    publish(server)
    user.configure(server.url())
    use_settings(user, "USER_AGENT = 'mybot/1.0'\nprint('a line of my own')")
    user.run("check")
    user.run("doctor", "acme")
    assert sitewatch.Monitor(user.folder).check_url_updates()["unchanged"]
    assert {request.headers["user-agent"] for request in server.log} == {"mybot/1.0"}


def test_a_check_loads_no_browser_and_no_listener(server, user):
    publish(server)
    user.configure(server.url())
    use_settings(user, "import atexit, sys\natexit.register(lambda: print(*sys.modules))")
    done = user.program("sitewatch", "check")
    assert (done.returncode, done.stderr) == (0, "") and "sitewatch.spiders.full" in done.stdout
    for unwanted in ("playwright", "tldextract", "extensions.telnet", "extensions.remote_control"):
        assert unwanted not in done.stdout


def test_scrapys_log_has_the_stats_and_no_secret(server, user):
    publish(server)
    server.redirect("/", "/home?id=s3cret-token")
    server["/home"] = "<h1>Home</h1>"
    user.configure(server.url(), headers={"X-Api-Key": "${KEY}"})
    user.env["KEY"] = "s3cret-token"
    use_settings(user, "LOG_LEVEL = 'DEBUG'")
    log = user.run("check").err
    assert "Crawled (200)" in log and "'downloader/response_status_count/301': 1" in log
    assert "'scheduler/dequeued': 2" in log and "s3cret" not in log


@pytest.mark.parametrize("name", ["CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"])
def test_a_limit_holds_though_it_is_scrapys_default(name):
    assert settings_with({name: Settings()[name]})[name] == Settings()[name]


def test_our_tables_can_be_edited_in_place(server, user):
    publish(server)
    user.configure(server.url())
    code = """
    from sitewatch.spiders.full import FullSpider
    SPIDER_MODULES += ["mine"]
    ITEM_PIPELINES["mine.Part"] = 250
    class Mine(FullSpider):
        custom_settings = {"USER_AGENT": "mine/1"}
    class Part:
        def process_item(self, item):
            print("seen")
            return item
    """
    use_settings(user, code)
    done = user.program("scrapy", "crawl", "full")
    assert (done.returncode, done.stderr) == (0, "") and "seen" in done.stdout
    assert server.log[-1].headers["user-agent"] == "mine/1"
