"""What a job sends: its headers, body, steps and proxy, with each secret as a `${NAME}`."""

import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from sitewatch.config.edit import free_name
from sitewatch.config.keys import HEADERS, is_secret_header
from sitewatch.config.model import SITE_KEYS
from sitewatch.config.posts import FORM, Post
from sitewatch.config.proxies import DIRECT, parse_proxy
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError
from sitewatch.importers.job import Job

# Takes a secret, words to name it by, and what its value is. Returns its `${NAME}`.
StandIn = Callable[[str, str, str], str]

_SECRET_FIELD = re.compile(
    r"auth(?!or(?!iz))|token|key(?!word)|secret|cookie|sess|pass(?!enger)|pwd|signature|cred|jwt|srf"
    r"|(?<![a-z])(?:pin|otp|pw)(?![a-z])",
    re.IGNORECASE,
)
_SECRET_TEXT = re.compile(r"\$\{|^(?:bearer|basic) |://[^/]*@|(?=[\w+=-]*\d)[\w+=-]{16}", re.I)
# What is typed into any other field may be a password, whatever its selector says.
_PLAIN_FIELD = re.compile(
    r"search|query|filter|zip|post_?code|postal|city|country|date|quantity|qty|seats|amount"
    r"|(?<![a-z])q(?![a-z])",
    re.IGNORECASE,
)
_SECRET_PARAMETER = re.compile(r"api.?key|(?:.*[_-]|access|auth)?(?:token|secret|password)", re.I)
_CREDENTIALS = re.compile(r"^(\s*https?://)([^/?#]*)@", re.IGNORECASE)
_HOLDS_SECRET = re.compile(rf"(?:{_SECRET_FIELD.pattern})\w*\W{{0,2}}[:=>]", re.IGNORECASE)


class References:
    """The `${NAME}`s that an import introduces: one for each distinct secret."""

    def __init__(self, config_text: str) -> None:
        self.to_set: dict[str, str] = {}  # what each name's value is to be, in words
        self._taken = set(REFERENCE.findall(config_text))
        self._names: dict[str, str] = {}

    def standing_for(self, secret: str, words: str, value_hint: str) -> str:
        """The `${NAME}` for a secret. A new one is named after `words`."""
        if secret not in self._names:
            stem = re.sub(r"[^A-Z0-9]+", "_", words.upper()).strip("_")
            stem = stem if stem[:1].isalpha() else f"SITE_{stem}"
            name = self._names[secret] = free_name(stem, self._taken, "_")
            self._taken.add(name)
            self.to_set[name] = value_hint
        return f"${{{self._names[secret]}}}"


def carry_request(job: Job, method: str, body: str, content_type: str = "") -> None:
    """Notes a job's method and body, or leaves out a job that does more than read."""
    if method.upper() not in ("GET", "POST"):
        job.left_out = job.left_out or "Its method is not GET or POST, and sitewatch only reads."
    elif method.upper() == "POST":
        job.keys["method"], job.body = "POST", body
        if body and content_type:
            _declare_type(job, content_type)
    elif body:
        job.lose("the body of a GET")


def carry_proxy(job: Job, url: str) -> None:
    if url == DIRECT or parse_proxy(url):
        job.proxy = url
    elif url:
        job.left_out = job.left_out or (
            "Its proxy is not HTTP or SOCKS5, and without one it would show your own address."
        )


def carry_step(job: Job, step: dict[str, Any]) -> None:
    """Adds a step, if it is valid. Its value may still be a secret."""
    try:
        SITE_KEYS["steps"].kind.read(step | ({"value": ""} if "value" in step else {}))
    except UsageError as error:
        job.lose("a browser step", str(error).partition(": ")[2])
    else:
        job.steps.append(step)


def sent_keys(job: Job, name: str, stand_in: StandIn, credentials: str = "") -> dict[str, Any]:
    """The site's `body`, `steps`, `proxy` and `headers`. `credentials` were in its address."""
    keys: dict[str, Any] = {
        "body": job.body and _body(job, name, stand_in),
        "steps": [_step(step, n, name, stand_in) for n, step in enumerate(job.steps, 1)],
        "proxy": job.proxy and _proxy(job.proxy, stand_in),
    }
    if job.proxy_name:
        hint = f"the URL of the proxy {job.proxy_name!r}, from proxies.json"
        keys["proxy"] = stand_in(job.proxy_name, f"proxy {job.proxy_name}", hint)
    keys["headers"] = _headers(job, name, stand_in, credentials)  # last: a body may add one
    return {key: value for key, value in keys.items() if value}


def split_credentials(url: str) -> tuple[str, str]:
    """The URL without its `user:password@`, and that part."""
    found = _CREDENTIALS.match(url)
    return (found[1] + url[found.end() :], found[2]) if found else (url, "")


def secret_parameter(url: str) -> str | None:
    """The name of a query parameter that holds a secret, if there is one."""
    names = (name for name, _ in parse_qsl(url.partition("?")[2]))
    return next(filter(_SECRET_PARAMETER.fullmatch, names), None)


def _headers(job: Job, name: str, stand_in: StandIn, credentials: str) -> dict[str, str]:
    headers = {}
    for header, value in job.headers.items():
        try:
            HEADERS.read({header: value.replace("${", "")})
        except UsageError as error:
            job.lose("a header", str(error))
            continue
        # Left as it is, a `${` would read one of the user's variables.
        if "${" in value or is_secret_header(header, value):
            hint = f"the value of the {header} header of {name!r}"
            hint += ", as name=value; name=value" if header.lower() == "cookie" else ""
            value = stand_in(value, f"{name} {header}", hint)
        headers[header] = value
    if credentials:
        hint = f"the user:password in the old address of {name!r}, in Base64"
        headers["Authorization"] = f"Basic {stand_in(credentials, f'{name} basic auth', hint)}"
    return headers


def _proxy(url: str, stand_in: StandIn) -> str:
    proxy = parse_proxy(url)
    if url == DIRECT or not (proxy and proxy.user):
        return url
    server = proxy._replace(user="").url
    login = stand_in(url, "proxy login", f"the user:password of the proxy {server}")
    return server.replace("//", f"//{login}@")


def _step(step: dict[str, Any], number: int, name: str, stand_in: StandIn) -> dict[str, Any]:
    value, field = step.get("value"), step.get("fill")
    is_private = field and (_SECRET_FIELD.search(field) or not _PLAIN_FIELD.search(field))
    if not value or not (is_private or _SECRET_TEXT.search(value)):
        return step
    hint = f"what {name!r} enters in {field or step['select']}"
    return step | {"value": stand_in(value, f"{name} step {number}", hint)}


def _body(job: Job, name: str, stand_in: StandIn) -> str:
    """The body as it was, but for its secret fields. One that cannot be parted is one secret."""

    def concealed(field: str, value: Any) -> Any:
        if isinstance(value, dict):
            outer = field if _SECRET_FIELD.search(field) else ""
            return {key: concealed(f"{outer} {key}".strip(), each) for key, each in value.items()}
        if isinstance(value, list):
            return [concealed(field, each) for each in value]
        text = str(value) if type(value) in (str, int) else ""
        if text and (_SECRET_FIELD.search(field) or _holds_secret(text)):
            return stand_in(text, f"{name} {field}", f"the field {field} in the body of {name!r}")
        return value

    body, kind = job.body, Post.of(job.body, "").content_type
    if kind == FORM:
        pairs = [(pair, parse_qsl(pair)) for pair in body.split("&")]
        return "&".join(
            f"{pair.partition('=')[0]}={safe}"
            if field and (safe := concealed(*field[0])) != field[0][1]
            else pair
            for pair, field in pairs
        )
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        if not _holds_secret(body) and "json" not in kind:
            return body
        _declare_type(job, kind)
        return stand_in(body, f"{name} body", f"the body of {name!r}, on one line")
    safe = concealed("", data)
    return body if safe == data else json.dumps(safe, ensure_ascii=False)


def _declare_type(job: Job, content_type: str) -> None:
    if all(header.lower() != "content-type" for header in job.headers):
        job.headers["Content-Type"] = content_type


def _holds_secret(text: str) -> bool:
    without_urls = re.sub(r"https?://[^\s\"'@]*(?![^\s\"'])", "", text)  # such as XML's namespaces
    return bool(_SECRET_TEXT.search(without_urls) or _HOLDS_SECRET.search(text))
