"""Seeded random input for what reads a server's bytes."""

import gzip
import random
import tracemalloc
import zlib
from datetime import UTC, datetime

import brotli
import pytest

from sitewatch.content.decompress import BrokenStream, codings_of, decompress, zstd
from sitewatch.middlewares.pace import seconds_asked
from sitewatch.sitewide.cadence import LONGEST_HOLD
from sitewatch.urls import parse_url
from tests.server import Reply

PACKERS = [
    ("gzip", lambda body: gzip.compress(body, 1)),
    ("deflate", lambda body: zlib.compress(body, 1)),
    ("deflate", lambda body: zlib.compress(body, 1, wbits=-15)),
    ("br", lambda body: brotli.compress(body, quality=1)),
    ("zstd", zstd.compress),
]


def jumble(chance, pieces):
    return "".join(chance.choices(pieces, k=chance.randint(0, 9)))


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
def test_a_stream_is_whole_or_over_the_limit_or_broken(coding, pack):
    chance = random.Random(1)
    for _ in range(60):
        body = chance.randbytes(chance.randint(1, 30_000)) * chance.randint(1, 3)
        packed, limit = pack(body), chance.randint(0, 2 * len(body))
        assert decompress(packed, [coding], limit) == body[: limit + 1]
        with pytest.raises(BrokenStream):
            decompress(packed[: chance.randrange(1, len(packed))], [coding], len(body))


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
def test_memory_stays_near_the_limit(coding, pack):
    packed = pack(bytes(30_000_000))
    tracemalloc.start()
    try:
        assert len(decompress(packed, [coding], 1_000_000)) == 1_000_001
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


def test_gzip_members_stray_bytes_and_stacked_codings_are_read():
    members = gzip.compress(b"one ") + gzip.compress(b"two") + b"\n<!-- cached -->"
    assert decompress(brotli.compress(members), codings_of("GZIP, utf-8, br"), 999) == b"one two"


def test_any_text_is_no_address_or_one_that_reads_back_the_same():
    chance = random.Random(2)
    pieces = [*"/:@[]?#%\\ .\n\0é\ud800", "a.test", "::1", "80", "99999", "%2F", "u:p@", "ß"]
    for _ in range(5000):
        if address := parse_url("http://" + jumble(chance, pieces)):
            assert address.href.isascii() and address.href.isprintable() and " " not in address.href
            assert parse_url(address.href).href == address.href


def test_no_header_breaks_a_fetch_or_the_next_one(site, web):
    chance = random.Random(4)
    names = ["Set-Cookie", "Set-Cookie", "Location", "Refresh", "ETag", "Content-Type", "Date"]
    pieces = [*'=;,"\\ \t\x01\x7f\xe9/[%', "a", "0;url=", "Max-Age=", "Expires=", "9" * 400, "$b"]
    web["/fine"] = "Fine"
    for _ in range(300):
        headers = {name: "a"[: chance.randint(0, 1)] + jumble(chance, pieces) for name in names}
        web["/"] = Reply("<p>", status=chance.choice([200, 302, 500]), headers=headers)
        assert repr(site.fetch(stop_at=lambda url: True)).encode()
        assert site.fetch("/fine").body == b"Fine"


def test_any_retry_after_is_a_sane_number_of_seconds():
    chance, now = random.Random(3), datetime(2026, 1, 6, tzinfo=UTC)
    pieces = ["Tue, ", "06 ", "Jan ", "2026 ", "99999 ", "10:00:00 ", "25:61 ", "+9999", "GMT", "²"]
    for _ in range(5000):
        seconds = seconds_asked(jumble(chance, pieces), jumble(chance, pieces), now)
        assert 0 <= seconds <= int(LONGEST_HOLD.total_seconds())
