"""What coordinators and workers tell each other through Redis: typed data, in keys that expire."""

import os
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from redis import Redis

import sitewatch
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.store.compression import compress, decompress
from sitewatch.store.transfer import Rows

LEASE_SECONDS = 10  # whoever is silent for this long is taken for dead
RENEW_SECONDS = 1
# After these, Redis drops what a killed process has left behind.
_LEFTOVER_SECONDS = 24 * 3600
_ATTEMPT_SECONDS = 7 * _LEFTOVER_SECONDS


class Order(Struct, frozen=True, kw_only=True):
    """One attempt at one site's run. `${NAME}` references in its rules are still unresolved."""

    attempt: str
    run: str
    job: Job
    hosts: tuple[str, ...]
    holds: dict[str, datetime]
    clock_shift: float  # seconds from the broker's clock to the coordinator's, which alone counts
    pieces: int  # of known state


class Done(Struct, frozen=True, tag=True):
    findings: Findings
    pieces: int
    lacked_browser: bool


class Failed(Struct, frozen=True, tag=True):
    message: str
    is_misconfigured: bool = False  # so that another attempt would end the same way


Result = Rows | Done | Failed
_RESULT = msgspec.msgpack.Decoder(Result)


class Worker(Struct, frozen=True, kw_only=True):
    name: str
    version: str
    browser: bool
    capacity: int
    sites: tuple[str, ...] = ()  # that it is at work on


@cache
def version() -> str:
    """With a digest of the code, since two installs from git can differ under one number."""
    return f"{sitewatch.__version__}+{digest_of_code(Path(sitewatch.__file__).parent)}"


def digest_of_code(root: Path) -> str:
    """Of the modules, the walls' data, and the SQL: rows travel by their columns' positions."""
    # Not rglob, which does not follow the links to spiders/ and pipelines/.
    files = [Path(at, name) for at, _, names in os.walk(root, followlinks=True) for name in names]
    digest = sha256()
    for file in sorted(files, key=Path.as_posix):
        if file.suffix in (".py", ".sql", ".toml"):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]


def queue_name(*, browser: bool) -> str:
    """By version, so that a worker of another is never handed a site."""
    return f"sitewatch:{version()}:{'browser' if browser else 'plain'}"


class Channels:
    """The keys in Redis: who is alive, which attempts are wanted, and their state and results."""

    def __init__(self, redis: Redis) -> None:
        self.redis: Any = redis  # its stubs give every reply as a union with an awaitable

    def now(self) -> float:
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)

    def show_worker(self, worker: Worker) -> None:
        self._show("worker", worker.name, msgspec.json.encode(worker))

    def hide_worker(self, name: str) -> None:
        self.redis.delete(f"sitewatch:worker:{name}")

    def workers(self) -> list[Worker]:
        return [msgspec.json.decode(shown, type=Worker) for shown in self._shown("worker")]

    def show_run(self, run: str, unfinished: int) -> None:
        self._show("run", run, b"%d" % unfinished)

    def hide_run(self, run: str) -> None:
        self.redis.delete(f"sitewatch:run:{run}")

    def unfinished_sites(self) -> int:
        return sum(map(int, self._shown("run")))

    def queued(self, queue: str) -> int:
        return int(self.redis.llen(queue))

    def open(self, attempt: str) -> None:
        self.redis.set(_key(attempt, "wanted"), 1, ex=_ATTEMPT_SECONDS)

    def withdraw(self, attempt: str) -> None:
        self.redis.delete(*(_key(attempt, part) for part in ("wanted", "by", "state", "results")))

    def is_wanted(self, run: str, attempt: str) -> bool:
        return bool(self.redis.exists(f"sitewatch:run:{run}", _key(attempt, "wanted")) == 2)

    def claim(self, attempt: str, worker: str) -> bool:
        """False if the order has been delivered before."""
        return bool(self.redis.set(_key(attempt, "by"), worker, nx=True, ex=_ATTEMPT_SECONDS))

    def claimants(self, attempts: list[str]) -> list[str | None]:
        names = self.redis.mget([_key(attempt, "by") for attempt in attempts]) if attempts else []
        return [name and name.decode() for name in names]

    def put(self, attempt: str, channel: str, piece: Result) -> None:
        self._push(_key(attempt, channel), compress(msgspec.msgpack.encode(piece), level=1))

    def unread(self, attempt: str, channel: str) -> int:
        return int(self.redis.llen(_key(attempt, channel)))

    def take(self, attempts: Iterable[str], channel: str) -> tuple[str, Result] | None:
        """The next piece of any of the attempts, or None after a moment without one."""
        attempt_at = {_key(attempt, channel).encode(): attempt for attempt in attempts}
        found = self.redis.blpop(list(attempt_at), RENEW_SECONDS)
        return (attempt_at[found[0]], _RESULT.decode(decompress(found[1]))) if found else None

    def borrow(self, run: str, attempt: str, digest: str) -> bytes | None:
        """A stored capture from the coordinator, or None if it does not answer."""
        self._push(f"sitewatch:asks:{run}", f"{attempt} {digest}".encode())
        for _ in range(LEASE_SECONDS // RENEW_SECONDS):
            if found := self.redis.blpop([_key(attempt, digest)], RENEW_SECONDS):
                return decompress(found[1])
            if not self.is_wanted(run, attempt):
                break
        return None

    def next_to_lend(self, run: str) -> tuple[str, str] | None:
        """An attempt and the digest that it wants, or None after a moment without one."""
        found = self.redis.blpop([f"sitewatch:asks:{run}"], RENEW_SECONDS)
        attempt, _, digest = found[1].decode().partition(" ") if found else ("", "", "")
        return (attempt, digest) if digest else None

    def stop_lending(self, run: str) -> None:
        """Makes a `next_to_lend` that is waiting return at once."""
        self._push(f"sitewatch:asks:{run}", b"", LEASE_SECONDS)

    def lend(self, attempt: str, digest: str, body: bytes) -> None:
        self._push(_key(attempt, digest), compress(body, level=1), LEASE_SECONDS)

    def _push(self, key: str, value: bytes, seconds: int = _LEFTOVER_SECONDS) -> None:
        self.redis.pipeline().rpush(key, value).expire(key, seconds).execute()

    def _show(self, kind: str, name: str, value: bytes) -> None:
        index = f"sitewatch:{kind}s"
        both = self.redis.pipeline().set(f"sitewatch:{kind}:{name}", value, ex=LEASE_SECONDS)
        both.sadd(index, name).expire(index, LEASE_SECONDS).execute()

    def _shown(self, kind: str) -> list[bytes]:
        index = f"sitewatch:{kind}s"
        names = sorted(name.decode() for name in self.redis.smembers(index))
        values = self.redis.mget([f"sitewatch:{kind}:{name}" for name in names]) if names else []
        if expired := [name for name, value in zip(names, values, strict=True) if value is None]:
            self.redis.srem(index, *expired)
        return [value for value in values if value is not None]


def _key(attempt: str, part: str) -> str:
    return f"sitewatch:attempt:{attempt}:{part}"
