"""`sitewatch login`: a person signs in, in a browser with a window, and the session is kept."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

from playwright.async_api import BrowserContext, ProxySettings, async_playwright
from playwright.async_api import Error as PlaywrightError

from sitewatch.config.model import Config, Site
from sitewatch.config.proxies import proxy_of
from sitewatch.config.rules import named_urls
from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError
from sitewatch.fetch.render import storage
from sitewatch.fetch.render.executable import BROWSER_VARIABLE, find_browser, named_browser
from sitewatch.fetch.session import Session, Storage
from sitewatch.login.files import SessionFiles
from sitewatch.urls import is_same_domain, parse_url

_POLL_SECONDS = 0.3


def sign_in_by_hand(config: Config, site: Site, on_open: Callable[[], None]) -> None:
    """Returns once the person has pressed Enter or closed the window, and the session is kept."""
    user = Secrets(config.folder).resolve(site.login.user) if site.login else ""
    session = asyncio.run(_watch(config, site, on_open))
    if not session.values():
        raise SitewatchError(
            f"{site.url} left no cookie or token in the browser, so nothing was kept. Run the"
            " command again, and go on until the site shows its own pages."
        )
    files = SessionFiles(config.folder, site)
    kept = files.load()
    kept.user, kept.cookies, kept.storage = user, session.cookies.kept(), session.storage
    files.save(kept)


async def _watch(config: Config, site: Site, on_open: Callable[[], None]) -> Session:
    path, named = find_browser(config.browser), named_browser(config.browser)
    if named and not path:
        raise SitewatchError(
            f"The browser {named!r} was not found. Mend `browser` or {BROWSER_VARIABLE}."
        )
    proxy = _browser_proxy(config, site)
    async with async_playwright() as playwright:
        try:
            # The person's own browsing: it reaches any host, as single sign-on needs.
            browser = await playwright.chromium.launch(
                executable_path=path,
                headless=False,
                proxy=proxy,
                chromium_sandbox=sys.platform != "linux" or os.geteuid() != 0,
            )
        except PlaywrightError as error:
            raise SitewatchError(_why_not(error)) from None
        # Some sites tie a session to the user agent that opened it.
        context = await browser.new_context(
            user_agent=site.user_agent, ignore_https_errors=not site.verify_tls, no_viewport=True
        )
        page = await context.new_page()
        with suppress(PlaywrightError):  # the window shows why
            await page.goto(site.login.url if site.login else site.url, wait_until="commit")
        on_open()
        return await _last_session(context, site)


def _browser_proxy(config: Config, site: Site) -> ProxySettings | None:
    """The site's own, since a session may hold only for the address that opened it."""
    proxy = proxy_of(site.name, site.proxy, Secrets(config.folder))
    if proxy is None:
        return None
    if proxy.is_socks and proxy.user:
        raise SitewatchError(
            "A browser window cannot give a SOCKS5 proxy its login. Use an HTTP `proxy`, or sign in"
            " with `login.fields` or `login.steps`."
        )
    server = proxy._replace(scheme=proxy.scheme.removesuffix("h"), user="").url
    login = ProxySettings(server=server, username=proxy.user, password=proxy.password)
    return login if proxy.user else ProxySettings(server=server)


async def _last_session(context: BrowserContext, site: Site) -> Session:
    """It is read all along, since a window that is closed takes it with it."""
    pressed: list[str] = []
    Thread(target=lambda: pressed.extend(sys.stdin.readline()), daemon=True).start()
    cookies: list[Any] = []
    stored: dict[str, Storage] = {}
    with suppress(PlaywrightError):
        while True:
            is_done = bool(pressed) or not context.pages
            cookies = await context.cookies()
            for page in context.pages:
                stored |= await storage.read(page)
            if is_done:
                break
            await asyncio.sleep(_POLL_SECONDS)
    # A single sign-on's own session opens far more than this site, and is not needed.
    hosts = {url.host for url in map(parse_url, named_urls(site)) if url}

    def is_own(url: str) -> bool:
        parsed = parse_url(url)
        return parsed is not None and any(is_same_domain(host, parsed.host) for host in hosts)

    session = Session(storage={origin: each for origin, each in stored.items() if is_own(origin)})
    for url, line in storage.cookie_lines(cookies):
        if is_own(url):
            session.cookies.keep(url, [line])
    return session


def _why_not(error: PlaywrightError) -> str:
    if "X server" in error.message or "XServer" in error.message:
        return (
            "The browser needs a screen, and there is none here. Run `sitewatch login` on a machine"
            " that has one, with the same configuration, and copy its .sessions folder."
        )
    reason = error.message.partition("\n")[0].rstrip(". ")
    return (
        f"The browser did not start: {reason}. Install one with `{sys.executable} -m playwright"
        f" install --with-deps chromium`, or name one in the `browser` key or {BROWSER_VARIABLE}."
    )
