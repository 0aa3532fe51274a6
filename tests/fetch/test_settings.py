"""A whole Scrapy process with sitewatch's settings."""

import json
import os
import subprocess
import sys

from tests.server import certificate

SPIDER = """
import sys
from pathlib import Path

import scrapy

from sitewatch.config.model import Site
from sitewatch.config.secrets import Secrets
from sitewatch.fetch.fetcher import Fetcher
from sitewatch.sitewide.answers import Ask


class One(scrapy.Spider):
    name = "one"

    async def start(self):
        fetcher = Fetcher(self.crawler, secrets=Secrets(Path()))
        answer = await fetcher.for_site(Site(name="one", url=self.url)).fetch(Ask(self.url))
        yield {"body": answer.body.decode(), "modules": list(sys.modules)}
"""
SETTINGS = """
from sitewatch.settings import *

ITEM_PIPELINES, SPIDER_MODULES, COMMANDS_MODULE = {}, [], ""
"""
UNWANTED = ("playwright", "tldextract", "extensions.telnet", "extensions.remote_control")


def test_a_run_is_silent_exports_its_items_and_loads_no_browser_or_listener(serve, tmp_path):
    web = serve(tls=True)
    web["/"] = "Café"
    (tmp_path / "one.py").write_text(SPIDER)
    (tmp_path / "authority.pem").write_bytes(certificate()[1])
    (tmp_path / "lean.py").write_text(SETTINGS)
    command = ["runspider", "one.py", "-a", f"url=https://localhost:{web.port}/", "-O", "out.json"]
    done = subprocess.run(
        [sys.executable, "-m", "scrapy", *command],
        cwd=tmp_path,
        env=os.environ | {"SCRAPY_SETTINGS_MODULE": "lean", "SSL_CERT_FILE": "authority.pem"},
        capture_output=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    (item,) = json.loads((tmp_path / "out.json").read_text("utf-8"))
    assert item["body"] == "Café"
    assert [name for name in item["modules"] if any(part in name for part in UNWANTED)] == []


def test_finding_a_browser_imports_no_scrapy():
    check = "import sys, sitewatch.fetch.browser_path; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
