"""Reads the frames of a page, and bundles them with its body.

A frame is a document of its own, so it has its own validators, and is asked for whether or not its
page has changed. One that cannot be read keeps what it last showed.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from html import escape
from http import HTTPStatus

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from sitewatch import content
from sitewatch.clock import stamp
from sitewatch.config.model import PageRules
from sitewatch.config.rules import matches
from sitewatch.content import Capture, NotADocument, Unreadable, Version
from sitewatch.content.frames.bundle import Framed, bundled, unbundled
from sitewatch.content.sniffing import decode, is_html
from sitewatch.fetch.answers import GONE_STATUSES, Answer, header, is_renderable, too_large
from sitewatch.fetch.client import Client, own_proxy, trusted_host_of
from sitewatch.sitewide.cadence import is_audit_due
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Baseline, Frame, Validators
from sitewatch.sitewide.trials import Trials, is_filled, trial_of
from sitewatch.store.captures import digest_of
from sitewatch.urls import address_of

MAX_FRAMES = 20  # of a page
_MOST_SHARED = 50  # answers that are kept for the site's other pages
_FRAME_TAG = re.compile(rb"<[iI]?[fF][rR][aA][mM][eE]\b")
_GONE = Failure(cause="http_error", message='It says "not found".')
_TOO_MANY = Failure(cause="too_large", message=f"Only {MAX_FRAMES} frames of a page are read.")
_IF_UNWANTED = "If it is no content, match the frame with `ignore`."

# The answers for the frames of a site's run, since many pages may show the same one.
SharedFrames = dict[tuple[str, Validators | None, bool], asyncio.Task[Answer | Failure]]


class FrameReader:
    """The frames of one page, through all the fetches of one check. It is `meta["frames"]`."""

    def __init__(
        self,
        client: Client,
        rules: PageRules,
        baseline: Baseline | None = None,
        body_of: Callable[[str], bytes] = lambda digest: b"",
        shared: SharedFrames | None = None,
        trials: Trials | None = None,
    ) -> None:
        self._client, self._rules, self._baseline = client, rules, baseline
        self._body_of, self._shared, self._trials = body_of, shared, trials
        self._known = {frame.address: frame for frame in baseline.frames} if baseline else {}
        self._shown: dict[str, Framed] | None = None  # at the last fetch

    async def complete(self, request: Request, response: Response) -> Response:
        """The response with its frames in its body, and their states in `meta["frames_read"]`.

        A 304 gets a body if that is no longer the stored one.
        """
        page = self._page_to_search(request, response)
        if page is None:
            return response
        try:
            shown, frames = await self._read_all(page, request)
        except Unreadable:
            return response  # the pipelines will say why
        request.meta["frames_read"] = tuple(frames)
        # A second fetch is to show what rotates, so it asks anew.
        self._known = {frame.address: replace(frame, validators=None) for frame in frames}
        self._shown, self._shared, self._trials = shown, None, None
        body, baseline = bundled(page.body, shown), self._baseline
        is_confirmed = not response.body and baseline and digest_of(body) == baseline.capture
        return response if is_confirmed else response.replace(body=body)

    def _page_to_search(self, request: Request, response: Response) -> Capture | None:
        """The page's own capture, unless it is known to have no frames in its content."""
        baseline = self._baseline
        had_none = baseline is not None and baseline.is_frameless(self._rules)
        if response.status == HTTPStatus.NOT_MODIFIED:
            if baseline is None or had_none:
                return None
            own = unbundled(self._body_of(baseline.capture))[0]
            is_framing = _FRAME_TAG.search(own) and is_html(baseline.content_type, own)
            return baseline.with_body(own) if is_framing else None
        body = response.body
        if baseline and had_none and digest_of(body) == baseline.capture:
            return None
        if not (_FRAME_TAG.search(body) and is_renderable(response.replace(request=request))):
            return None
        return Capture(response.url, body, header(response, "Content-Type"))

    async def _read_all(
        self, page: Capture, request: Request
    ) -> tuple[dict[str, Framed], list[Frame]]:
        """What each frame shows, and its state. Frames within frames are read too."""
        from sitewatch.content.frames.placing import addresses, take_likeliest

        conceal, ignore = self._client.conceal, self._rules.ignore
        limit = self._client.site.max_size
        earlier, shown, frames = self._earlier(), dict[str, Framed](), list[Frame]()
        waiting, size = addresses(decode(page), page.url, ignore), len(page.body)
        spare = {key: each for key, each in earlier.items() if key not in map(conceal, waiting)}
        seen = {page.url}
        for address in waiting:
            if address in seen:
                continue
            seen.add(address)
            name = conceal(address)
            was = earlier.get(name)
            spare.pop(name, None)
            found = _TOO_MANY if len(frames) >= MAX_FRAMES else await self._read(address, request)
            if isinstance(found, tuple):
                found = await self._after_trial(address, request, *found)
            if isinstance(found, tuple) and size + len(found[0].html) > limit:
                found = too_large(limit, HTTPStatus.OK)
            if isinstance(found, tuple):
                was, frame = found
            else:
                was = was or (None if name in self._known else take_likeliest(name, spare))
                frame = _unread(name, found, was_read=was is not None)
            if len(frames) <= MAX_FRAMES or was:
                frames.append(frame)
            if was:
                shown[name], size = was, size + len(was.html)
                waiting += addresses(was.html, was.url, ignore)
        return shown, frames

    def _earlier(self) -> dict[str, Framed]:
        if self._shown is None:
            stored = self._body_of(self._baseline.capture) if self._baseline else b""
            self._shown = unbundled(stored)[1]
        return self._shown

    async def _read(self, address: str, request: Request) -> tuple[Framed, Frame] | Failure | None:
        """None for a frame that the site's rules leave out."""
        site, rule, name = self._client.site, self._rules.render, self._client.conceal(address)
        if matches(site.exclude, address):
            return None
        was, now = self._earlier().get(name), self._client.environment.clock()
        render = rule == "always" or (rule == "auto" and was is not None and was.rendered)
        known = self._known.get(name) if was and was.rendered == render else None
        is_trusted = known and known.read_at and not is_audit_due(site, known.read_at, now)
        validators = known.validators if known and is_trusted else None
        answer = await self._fetch(address, request, validators, render=render)
        if isinstance(answer, Failure):
            return answer
        if was and known and answer.status == HTTPStatus.NOT_MODIFIED:
            return was, known
        if was and known and known.digest == digest_of(answer.body):
            return was, _state(name, answer, stamp(now))
        shows = _shown_by(answer, had_text=bool(was and was.html))
        if isinstance(shows, Failure) and shows.cause == "needs_js" and rule == "auto":
            answer = await self._fetch(address, request, None, render=True)
            if isinstance(answer, Failure):
                return answer
            shows = _shown_by(answer, had_text=bool(was and was.html))
        return shows if isinstance(shows, Failure) else (shows, _state(name, answer, stamp(now)))

    async def _after_trial(
        self, address: str, request: Request, shows: Framed, frame: Frame
    ) -> tuple[Framed, Frame]:
        """The frame as a browser shows it, if it is due a trial and its scripts fill in text."""
        was, known = self._earlier().get(frame.address), self._known.get(frame.address)
        trials, clock = self._trials, self._client.environment.clock
        trial = known.trial if known else None
        if shows.rendered:
            return shows, frame
        if shows != was:
            trial = trial_of(version, trial) if (version := _version_of(shows)) else None
        # An edit is told first, since the switch to a browser raises no event.
        is_edited = trial and was and was != shows and _text_of(was) != _text_of(shows)
        if trial and trials and not is_edited and trials.take(trial, self._rules, clock):
            answer = await self._fetch(address, request, None, render=True, is_trial=True)
            wide = answer if isinstance(answer, Failure) else _shown_by(answer, had_text=True)
            if isinstance(answer, Answer) and isinstance(wide, Framed):
                plain, rendered = _version_of(shows), _version_of(wide)
                if plain and rendered and is_filled(plain, rendered):
                    return wide, _state(frame.address, answer, stamp(clock()))
            trial = trials.after(trial, wide if isinstance(wide, Failure) else None, stamp(clock()))
        return shows, replace(frame, trial=trial)

    async def _fetch(
        self,
        address: str,
        page: Request,
        validators: Validators | None,
        *,
        render: bool,
        is_trial: bool = False,
    ) -> Answer | Failure:
        shared, key = {} if self._shared is None else self._shared, (address, validators, render)
        if key not in shared:
            if len(shared) >= _MOST_SHARED:
                del shared[next(iter(shared))]
            shared[key] = asyncio.create_task(
                self._client.fetch(
                    address,
                    "frame",
                    validators=validators,
                    render=render,
                    is_trial=is_trial,
                    documents_only=True,
                    trusted_host=trusted_host_of(page),
                    **own_proxy(page),
                )
            )
        return await asyncio.shield(shared[key])


def _version_of(frame: Framed) -> Version | None:
    capture = Capture(frame.url, frame.html.encode(errors="replace"), "text/html; charset=utf-8")
    with suppress(Unreadable):
        return content.extract(capture, PageRules())
    return None


def _text_of(frame: Framed) -> str:
    return version.text if (version := _version_of(frame)) else ""


def _state(address: str, answer: Answer, now: str) -> Frame:
    digest = digest_of(answer.body)
    return Frame(address=address, digest=digest, read_at=now, validators=answer.validators)


def _unread(address: str, failure: Failure | None, *, was_read: bool) -> Frame:
    """What robots.txt or the limit has always kept us from is unwatched, and no fault."""
    if failure is None:
        return Frame(address=address)
    shown = address_of(address).url[:200]
    message = f"The frame {shown} could not be read. {failure.message} {_IF_UNWANTED}"
    is_fault = was_read or not (failure.cause == "robots" or failure is _TOO_MANY)
    return Frame(address=address, problem=message, cause=failure.cause if is_fault else None)


def _shown_by(answer: Answer, *, had_text: bool) -> Framed | Failure:
    """The frame's HTML, unless it is a wall or the like. Another format gives its lines."""
    from sitewatch.content.frames.placing import addresses

    if answer.status in GONE_STATUSES:
        return replace(_GONE, message=f"The server answered {answer.status}.")
    capture = Capture(answer.url, answer.body, answer.content_type)
    blank = Framed(answer.url, "", answer.rendered)
    if answer.not_a_document:
        return blank
    try:
        document = content.normalize(capture, PageRules())
    except NotADocument:
        return blank
    except Unreadable as problem:
        if problem.cause in ("empty", "needs_js") and addresses(decode(capture), answer.url):
            return replace(blank, html=decode(capture))
        is_blank = problem.cause == "empty" or (problem.cause == "needs_js" and answer.rendered)
        if not is_blank:
            return Failure(cause=problem.cause, message=problem.message)
        return Failure(cause="empty", message="It has lost all its text.") if had_text else blank
    if document.not_found:
        return _GONE
    if document.data is None:
        return replace(blank, html=decode(capture))
    lines = document.data.text.splitlines()
    return replace(blank, html="".join(f"<p>{escape(line)}</p>" for line in lines))
