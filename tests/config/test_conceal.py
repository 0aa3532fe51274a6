"""A secret is found in any spelling, and nothing else is touched."""

import html
import json
import random
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest

from sitewatch.config.conceal import Concealer, with_parts
from sitewatch.config.secrets import Secrets

ESCAPES = [
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    lambda text: json.dumps(text)[1:-1].replace("&", "\\u0026").replace("+", "\\u002B"),
    html.escape,
    lambda text: html.escape(text).replace("/", "&#x2F;").replace("+", "&plus;"),
    lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    lambda text: "".join(f"&#{ord(c)};" for c in text),
    lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    quote,
    quote_plus,
]


def concealer(value):
    return Concealer(with_parts("X", value))


def test_nested_escapes_are_concealed_and_their_surroundings_kept():
    chance = random.Random(1)
    pieces = [*"abcXYZ019/+= &<'\"\\%é€😀", "%2F", "&amp;"]
    for _ in range(500):
        secret = "k" + "".join(chance.choices(pieces, k=10)) + "z"
        before, echo, after = "a/b & 5% (", secret, ') "c"'
        for escape in chance.choices(ESCAPES, k=chance.randrange(4)):
            before, echo, after = escape(before), escape(echo), escape(after)
        hiding = Concealer({secret: "${X}"})
        assert hiding.text(before + echo + after) == before + "${X}" + after, (secret, echo)


def test_each_character_may_be_escaped_in_its_own_way():
    echo = r"a\x2fb%2Fc&#X2f;d\u{2F}e&sol;f%u002fg&#47h"
    assert concealer("a/b/c/d/e/f/g/h").text(echo) == "${X}"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "cp1251", "koi8-r", "shift_jis", "utf-16", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("secret", ["abcd/1234", "пароль/12"])
def test_a_body_keeps_its_encoding(encoding, secret):
    page = "<p>Ключ: {}.</p>"
    body = page.format(secret.replace("/", "&#47;")).encode(encoding)
    assert concealer(secret).body(body) == page.format("${X}").encode(encoding)


def test_a_body_without_a_secret_is_kept_byte_for_byte():
    chance = random.Random(2)
    for size in range(200):
        body = b"\0" + chance.randbytes(size)
        assert concealer("abcd/1234").body(body) == body


@pytest.mark.parametrize("secret", ["/abcd1234", "abcd1234\\", '"abcd1234"', "12345678"])
def test_json_stays_json(secret):
    value = int(secret) if secret.isdigit() else secret.strip('"')
    body = json.dumps({"key": value, "n": 9123456789}).replace("/", "\\/").encode()
    assert json.loads(concealer(secret).body(body)) == {"key": "${X}", "n": 9123456789}


LOGIN = b64encode(b"Administrator:open sesame").decode()


@pytest.mark.parametrize(
    ("value", "text", "concealed"),
    [
        ("Bearer abcdefgh", "abcdefgh", "${X}"),
        ("Acme Monitoring", "Monitoring by Acme Monitoring", "Monitoring by ${X}"),
        ("sid=abcd1234; b=efgh%3A5678", "abcd1234 efgh:5678", "${X.sid} ${X.b}"),
        ("sid=abcd1234; b=1", "sid=abcd1234; b=1", "${X}"),
        ("consent=accepted; token=abcdefgh", "accepted abcdefgh", "accepted ${X.token}"),
        (f"Basic {LOGIN}", "Administrator, open sesame", "Administrator, ${X.password}"),
        (LOGIN, "Administrator:open+sesame", "${X}"),
        ("YWJjZGVmZ2hpag==", "YWJjZGVmZ2hpag.", "${X}."),
    ],
)
def test_parts_of_a_value(value, text, concealed):
    assert concealer(value).text(text) == concealed


def test_messages_are_concealed_too(tmp_path):
    (tmp_path / ".env").write_text("COOKIE='a=1; sid=abcd/1234'\n")
    secrets = Secrets(tmp_path)
    secrets.resolve("${COOKIE}")
    assert secrets.redact("GET /?s=abcd%252f1234") == "GET /?s=${COOKIE.sid}"
