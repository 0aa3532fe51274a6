"""CPU time of sitewatch and urlwatch on the first 500 pages of the Python manual.

python -m benchmarks.against_urlwatch [--runs N] [--alone]

It installs urlwatch in a temporary environment. Both tools ask loopback for the same list of URLs.
"""

import argparse
import secrets
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import median

import yaml

from benchmarks.manuals import PYTHON, pages_of
from benchmarks.measuring import PROGRAMS, configure, measure
from tests.server import Reply, Server

PAGES = 500
URLWATCH = ("urlwatch==2.29", "html2text")


def with_token(page):
    token = '<meta name="csrf-token" content="{}"></head>'
    return lambda request: Reply(
        page.replace("</head>", token.format(secrets.token_hex(16)), 1), etag=False
    )


# In this order, each scene's earlier run has left the state that it needs.
SCENES = {
    "First run": lambda page: page,
    "Unchanged, 304s": lambda page: page,
    "Unchanged, no validators": lambda page: Reply(page, etag=False),
    "Only a token differs": with_token,
}


def sitewatch_in(folder, urls):
    configure(folder, {"url": urls[0], "crawl": False, "pages": urls[1:]})

    def run():
        cost = measure(folder, "sitewatch", "check", "--json")
        report = cost.json
        assert len(report["baselined"] + report["unchanged"]) == PAGES, report["failed"]
        return cost

    return run


def urlwatch_in(folder, urls, program):
    folder.mkdir(parents=True)
    jobs = [{"url": url, "filter": [{"html2text": {"method": "pyhtml2text"}}]} for url in urls]
    (folder / "urls.yaml").write_text(yaml.safe_dump_all(jobs))
    files = ("--urls", "urls.yaml", "--config", "urlwatch.yaml", "--cache", "cache.db")
    return lambda: measure(folder, program, *files, HOME=str(folder))


def install_urlwatch(folder):
    subprocess.run([PROGRAMS / "uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    install = ["pip", "install", "-q", "--compile-bytecode", "--python", folder / "bin/python"]
    subprocess.run([PROGRAMS / "uv", *install, *URLWATCH], check=True)
    return folder / "bin/urlwatch"


def main(runs, alone):
    pages = dict(islice(pages_of(PYTHON).items(), PAGES))
    seconds = defaultdict(lambda: defaultdict(list))
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        urls = list(map(server.url, pages))
        program = None if alone else install_urlwatch(Path(scratch, "environment"))
        for run in range(runs):
            tools = {"sitewatch": sitewatch_in(Path(scratch, f"ours-{run}"), urls)}
            if program:
                tools["urlwatch"] = urlwatch_in(Path(scratch, f"theirs-{run}"), urls, program)
            for scene, reply in SCENES.items():
                server.replies = {path: reply(page) for path, page in pages.items()}
                for name, tool in tools.items():
                    server.log.clear()
                    seconds[scene][name].append(tool().cpu)
                    assert set(server.paths()) >= set(pages), f"{name} skipped pages"
    for scene, by_tool in seconds.items():
        medians = {name: median(times) for name, times in by_tool.items()}
        figures = ", ".join(f"{name} {time:.2f} s" for name, time in medians.items())
        ratio = "" if alone else f": {medians['urlwatch'] / medians['sitewatch']:.1f} times less"
        print(f"{scene}: {figures}{ratio}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="to take the median of")
    parser.add_argument("--alone", action="store_true", help="leave urlwatch out")
    main(**vars(parser.parse_args()))
