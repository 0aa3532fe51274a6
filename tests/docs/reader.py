"""Someone who does what a guide's code blocks say, with a loopback site for its example one.

sh            is run, line by line
toml, dotenv  are added to sitewatch.toml and .env
crontab       is installed, as is what `sitewatch schedule cron` prints
text          must have been printed since the section began; a line "…" stands for others
mail          must be in the latest mail
"""

import re
import shlex
from collections import defaultdict
from itertools import dropwhile

from tests.docs.pages import ROOT, code_blocks

_VARYING = re.compile(r"\w{3} \d{4}-\d\d-\d\d \d\d:\d\d|[\d.]+ s\)")


class Reader:
    def __init__(self, user, guide, host, server, mail=None):
        self.user, self.home, self.mail = user, user.folder, mail
        self.host, self.server = host, server
        self.crontab, self.printed = [], ""
        self.unread = defaultdict(list)
        for heading, language, text in code_blocks(ROOT / "docs" / guide):
            self.unread[heading].append((language, self._made_local(text)))
        user.env["HOME"] = str(self.home)

    def follow(self, heading, then=None):
        """`then` is what happens before the section's first example of output."""
        self.printed = ""
        for language, text in self.unread.pop(heading):
            if then and language in ("text", "mail"):
                then()
                then = None
            getattr(self, f"_{language}")(text)

    def cron(self, words):
        """Run the one installed line that holds these words. Returns what cron would mail."""
        (line,) = [line for line in self.crontab if words in line]
        folder, self.user.folder = self.user.folder, self.home
        printed = self._run(line.split(maxsplit=5)[5])
        self.user.folder = folder
        return printed

    def _made_local(self, text):
        text = text.replace(f"https://{self.host}", self.server.origin)
        text = text.replace(f"/{self.host}/", f"/127.0.0.1+{self.server.port}/")
        if self.mail:
            account = "mailtos://USER:PASSWORD@example.org?smtp=mail.example.org"
            text = text.replace(account, f"mailto://127.0.0.1:{self.mail.port}?from=a@example.org")
        return text

    def _sh(self, text):
        for line in text.splitlines():
            printed = self._run(line)
            if line.startswith("sitewatch schedule cron"):
                self._crontab(printed)

    def _run(self, line):
        printed = "".join(map(self._command, line.replace("~", str(self.home)).split(" && ")))
        self.printed += printed
        return printed

    def _command(self, text):
        command, _, file = text.partition(" > ")
        words = shlex.split(command, comments=True)
        # A crontab line first sets what it took from the shell, which the user has already.
        program, *arguments = dropwhile(re.compile(r"\w+=").match, words)
        if program == "cd":
            self.user.folder /= arguments[0]
            return ""
        if not program.endswith("sitewatch"):
            return self.user.program(program, *arguments, check=True).stdout
        done = self.user.run(*arguments)
        if file:
            (self.user.folder / file).write_bytes(done.bytes)
        return done.err if file else done.out + done.err

    def _toml(self, text, file="sitewatch.toml"):
        with (self.user.folder / file).open("a", encoding="utf-8") as added_to:
            added_to.write("\n" + text)

    def _dotenv(self, text):
        self._toml(text, ".env")

    def _crontab(self, text):
        self.crontab += [line for line in text.splitlines() if line[:1].isdigit()]

    def _text(self, promised):
        _assert_holds(self.printed, promised)

    def _mail(self, promised):
        latest = self.mail.mails[-1]
        text = re.sub(r"<[^>]*>", "", latest.get_body().get_content())
        _assert_holds(f"{latest['Subject']}\n{text}", promised)


def _assert_holds(text, promised):
    for line in promised.splitlines():
        assert line == "…" or _VARYING.sub("", line) in _VARYING.sub("", text), f"{line}\n{text}"
