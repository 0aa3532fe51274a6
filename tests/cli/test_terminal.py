"""Nothing that a page or a server sends can steer a terminal."""

import io
import json
import os
import pty
import random
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from sitewatch.wording.terminal import as_json, guard_device
from tests.server import Reply, Server
from tests.user import User

CODES = "\x1b]0;title\x07\x1b[8m\x9b2J\u202e\u2066\u200f\x08\x0c"
STEERING = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("hostile"))
    with Server() as server:
        user.configure(server.url(), crawl=False)
        for word in ("before", "after"):
            server["/"] = Reply(
                f"The marker {word} {CODES} ends.\n", type="text/plain; charset=utf-8"
            )
            user.check()
        user.url, user.body = server.url(), f"The marker after {CODES} ends.\n".encode()
        user.event = user.events()[0]
        yield user


def on_a_terminal(user, *command):
    ours, theirs = pty.openpty()
    shown = b""
    details = {"cwd": user.folder, "env": user.env, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([sys.executable, *command], **details):
        os.close(theirs)
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(
    "command",
    [
        "events",
        "diff {url} --json",
        "evidence {id}",
        "digest --since 2026-01-01 --format html",
        "export events --format csv",
        "export events --format csv -o /dev/stdout",
        "export warc -",
    ],
)
def test_a_terminal_gets_the_text_without_the_codes(hostile, command):
    words = command.format(url=hostile.url, id=hostile.event["id"]).split()
    shown = on_a_terminal(hostile, "-m", "sitewatch", *words)
    without_our_styles = re.sub(r"\x1b\[(?:[012]|3[123])m", "", shown)
    assert "marker" in shown and not STEERING.search(without_our_styles)


def test_logs_and_tracebacks_are_filtered_too(hostile):
    program = f"""
import logging
from sitewatch.cli import main

@main.command()
def fail():
    logging.getLogger("sitewatch").info("logged %s", {CODES!r})
    raise RuntimeError("raised " + {CODES!r})

main(["-v", "fail"])"""
    shown = on_a_terminal(hostile, "-c", program)
    assert "logged" in shown and "raised" in shown and "]0;title" in shown
    assert not re.search("\x1b]|\x1b\\[8m|[\x07\x9b\u202e]", shown)


def test_a_file_gets_the_exact_bytes(hostile):
    assert hostile.run("evidence", hostile.event["id"]).bytes == hostile.body
    assert hostile.body in hostile.run("export", "warc", "-").bytes


def test_json_keeps_every_value_and_holds_no_control():
    value = [CODES, "\\\x85", "".join(map(chr, range(0x2100)))]
    printed = as_json(value).decode()
    assert json.loads(printed) == value and not STEERING.search(printed)


def test_no_way_of_splitting_the_bytes_gets_a_code_through():
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    dice = random.Random(1)
    for _ in range(200):
        terminal = Terminal()
        stream, rest = guard_device(terminal), f"é{CODES}€".encode() + dice.randbytes(20)
        while rest:
            size = dice.randint(1, 4)
            stream.write(rest[:size])
            rest = rest[size:]
        shown = terminal.getvalue().decode()
        assert shown.startswith("é") and "€" in shown and not STEERING.search(shown)
