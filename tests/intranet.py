"""A small private site on a test server, which counts its sign-ins."""

import json
from itertools import count
from urllib.parse import parse_qsl

from tests.server import Reply

PASSWORD = "c0rrect h&rse/battery"
LOGIN = {"url": "/login", "fields": {"username": "watcher", "password": "${SITE_PASSWORD}"}}
FORM = """<title>Sign in</title>{notice}
<form action="/search"><input name="q"></form>
<form method="post" action="/login"><input type="hidden" name="token" value="{token}">
<input name="log"><input name="pwd" type="password"><button name="go" value="in">Log in</button>
</form>"""


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


class Intranet:
    """`wall` is what a visitor gets in place of a page: a reply, or None for its public part."""

    def __init__(self, server, wall=None, pages=5):
        self.server, self.wall = server, wall
        self.texts = {f"/p{n}": f"Room {n} is free on Mondays." for n in range(pages)}
        self.news = "The canteen opens at noon."  # the members' part of the start page
        self.sessions, self.issued, self.attempts = set(), [], []
        self.password, self.form = PASSWORD, FORM
        self.ends_sessions_at = None  # a path, once
        self._tokens = count(1000)
        server.fallback = self._page
        server["/login"] = self._login
        server["/robots.txt"] = server["/sitemap.xml"] = Reply(status=404)

    def watch(self, user, login=LOGIN, **keys):
        user.env["SITE_PASSWORD"] = PASSWORD
        user.configure(self.server.url(), login=login, **keys)

    def open_session(self):
        self.issued.append(f"{len(self.issued)}f9c2a7be41d08c35e6b")
        self.sessions.add(self.issued[-1])
        return self.issued[-1]

    def session_of(self, request):
        given = request.headers.get("cookie", "") + request.headers.get("authorization", "")
        return next((session for session in self.sessions.copy() if session in given), None)

    def _login(self, request):
        if request.method != "POST":
            return self._form()
        self.attempts.append(sent := dict(parse_qsl(request.body.decode())))
        has_token = f"probe={sent.get('token')}" in request.headers.get("cookie", "")
        if not (has_token and sent.get("go") == "in" and sent.get("pwd") == self.password):
            return self._form(f"<p>{sent.get('pwd')} is not the password.</p>")
        return redirect("/", **{"Set-Cookie": f"sid={self.open_session()}; HttpOnly; Path=/"})

    def _form(self, notice=""):
        token = next(self._tokens)
        body = self.form.format(notice=notice, token=token)
        return Reply(body, headers={"Set-Cookie": f"probe={token}"})

    def _page(self, request):
        if request.path == self.ends_sessions_at:
            self.ends_sessions_at = None
            self.sessions.clear()
        session = self.session_of(request)
        if not session and self.wall:
            return self.wall
        if request.path != "/" and request.path not in self.texts:
            return Reply(status=404)
        menu = "".join(
            f'<a href="{path}">{path}</a>' for path in (*self.texts, "/logout", "/admin/")
        )
        text = self.texts.get(request.path, self.news)
        echo = f"<script>var me = {json.dumps([session, self.password])}</script>"
        return (
            f"<title>Page {request.path}</title><nav>{menu}</nav><main><h1>Page {request.path}</h1>"
            f"<p>What everybody may know of {request.path}.</p>"
            f"{f'<p>{text}</p>{echo}' if session else ''}</main>"
        )
