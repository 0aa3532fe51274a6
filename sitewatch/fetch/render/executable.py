"""Finds a Chromium on the machine. Imports neither Scrapy nor Playwright."""

import os
import shutil
from pathlib import Path

BROWSER_VARIABLE = "SITEWATCH_BROWSER"
_USUAL = (
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def named_browser(setting: str | None) -> str | None:
    """What the user chose: the `browser` key, else the environment variable."""
    return setting or os.environ.get(BROWSER_VARIABLE) or None


def find_browser(setting: str | None) -> str | None:
    """The path of the browser to use. One that is named but missing is not replaced by another.

    With none named and none found, Playwright may still have its own.
    """
    if named := named_browser(setting):
        return shutil.which(str(Path(named).expanduser()))
    return next(filter(None, map(shutil.which, _USUAL)), None)
