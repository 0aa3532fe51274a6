"""What the manual shows exists: its links, its commands and its configuration."""

import re
import tomllib
from urllib.parse import unquote

import click
import pytest

from scripts import command_reference
from sitewatch.cli import main
from sitewatch.config.load import parse_config
from sitewatch.config.model import SITE_KEYS
from tests.docs.pages import PAGES, ROOT, code_blocks, name_of, tokens

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)
A_SITE = '[[site]]\nname = "acme"\nurl = "https://acme.example/"\n'
# After a prompt, a cron line's times, a program's folder, "$(" or "&&"; not within a sentence.
INVOCATION = re.compile(r"(?:^|\$ |\$\(|&& |\| |bin/)sitewatch ([^|>#;&)\n]*)", re.MULTILINE)
SHELLS = ("sh", "console", "crontab")


@each_page
def test_every_toml_example_loads(page):
    for _, language, text in code_blocks(page):
        if language != "toml":
            continue
        if text.lstrip().startswith("[[site.") or _is_a_sites_keys(text):
            text = A_SITE + text
        elif "[[site]]" not in text:
            text += A_SITE
        parse_config(text, page)


def _is_a_sites_keys(text):
    return not text.lstrip().startswith("[") and tomllib.loads(text).keys() & SITE_KEYS.keys()


@each_page
def test_every_relative_link_leads_somewhere(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    assert [t for t in targets if t and ":" not in t and not _resolves(page, unquote(t))] == []


def _resolves(page, link):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    is_there = target.exists() and target.is_relative_to(ROOT.resolve())
    return is_there and (not anchor or anchor in _anchors(target))


def _anchors(page):
    found = tokens(page)
    headings = (found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


@each_page
def test_every_command_and_option_exists(page):
    spans = [token.content for token in tokens(page) if token.type == "code_inline"]
    # In a sentence, `check --due` goes without the program's name.
    short = [f"sitewatch {s}" for s in spans if s.split(" ")[0] in main.commands and " -" in s]
    blocks = [text for _, language, text in code_blocks(page) if language in SHELLS]
    typed = INVOCATION.findall("\n".join([*spans, *short, *blocks]))
    assert [(line, word) for line in typed for word in _unknown_words(line)] == []


def _unknown_words(line):
    command = main
    for word in re.sub(r"\"[^\"]*\"?|'[^']*'", "", line).split():
        if word.startswith("-") and word != "-":
            options = command.get_params(click.Context(command, **main.context_settings))
            if not any(word.partition("=")[0] in option.opts for option in options):
                yield word
        elif isinstance(command, click.Group) and not word.isupper():
            if word not in command.commands:
                yield word
            command = command.commands.get(word, command)


@pytest.mark.parametrize(
    ("line", "unknown"),
    [("chek", ["chek"]), ("export pages --muted", ["--muted"]), ("export events --muted", [])],
)
def test_a_wrong_command_would_be_noticed(line, unknown):
    assert list(_unknown_words(line)) == unknown


def test_the_command_reference_is_the_commands_own_help():
    written = command_reference.PAGE.read_text("utf-8")
    assert written == command_reference.reference(), "Run: python scripts/command_reference.py"
