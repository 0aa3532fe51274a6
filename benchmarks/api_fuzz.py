"""Runs schemathesis against the API on loopback, with a filled store and its real ids.

    python -m benchmarks.api_fuzz PATH/TO/schemathesis [ITS OPTIONS]

The fuzzer invents sites and starts checks. So a stand-in takes the place of the check runner, and
the serving process can neither look up a name, connect nor start a program. Both are verified
before the first request.
"""

import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import msgspec
from flask import request, request_finished
from werkzeug.test import Client

from benchmarks.measuring import configure, measure
from sitewatch.clock import utc_now
from sitewatch.runs.report import Report
from sitewatch.runs.run import RunResult
from sitewatch.web import check_queue
from sitewatch.web.server import ReviewServer
from tests.server import Reply, Server
from tests.sites import html, publish

TOKEN, SECRET = "the-trials-token", "kept-out-of-every-answer"
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
WAYS_OUT = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}
WAYS_OUT |= {"subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"}
SPARES = [f"spare{number}" for number in range(20)]  # to rename and remove


def fill(folder, server):
    """Two runs, with an edit, noise, a price, and a new, a missing and a failing page."""
    paths = publish(server, "/edited", "/gone", "/same", "/down")
    region = {"name": "Price", "css": ".price", "kind": "price", "page": "/edited"}
    acme = {"name": "acme", "url": server.url(), "region": [region], "fail_after": 1}
    acme |= {"headers": {"X-Api-Key": SECRET}, "page": [{"match": "/same", "ignore": [".ad"]}]}
    spares = [{"name": name, "url": server.url(f"/{name}")} for name in (*SPARES, "paused")]
    configure(folder, acme, *spares, render="never", retries=0)
    (folder / ".env").write_text(f"SITEWATCH_TOKEN={TOKEN}\n")
    for day in (1, 2):
        server["/"] = html("Home", links=[*paths, "/never"])
        server["/edited"] = html("Plans", f'<p class="price">${day}9</p><p>{day} hours ago</p>')
        report = measure(folder, "sitewatch", "check", "acme", "--hold", "--json").output
        paths += publish(server, f"/new{day}")
        server["/down"], server["/gone"] = Reply(status=500), Reply(status=404)
    return msgspec.json.decode(report, type=Report)


def seal(attempts):
    """From now on, each way out of this process is noted and refused."""

    def refuse(event, arguments):
        if event in WAYS_OUT:
            attempts.append(event)
            raise PermissionError(f"The trial allows no {event}.")

    sys.addaudithook(refuse)


def verify(ask, server, attempts):
    """Returns the id of a check, which has reached nothing."""
    server.log.clear()
    check = ask("/checks", {"site": "acme"})["id"]
    assert ask(f"/checks/{check}?wait=30")["run_id"] and not server.log and not attempts
    port = int(server.url().split(":")[2].strip("/"))
    for way_out in (
        lambda: socket.socket().connect(("127.0.0.1", port)),
        lambda: socket.getaddrinfo("127.0.0.1", port),
        lambda: subprocess.run([sys.executable, "-V"]),
    ):
        try:
            way_out()
        except PermissionError:
            continue
        sys.exit("The process is not sealed.")
    attempts.clear()
    return check


def with_real_values(ask, check):
    """The description, in which each id may also be a real one."""
    events = ask("/events")["items"] + ask("/events?muted=true")["items"]
    event_ids, doc_ids = [e["id"] for e in events], [p["doc_id"] for p in ask("/pages")["items"]]
    versions = ["1", "2", "2099-01-01"]
    real = {
        **dict.fromkeys(["id", "event_id"], event_ids),
        **dict.fromkeys(["before", "after", "version"], versions),
        **dict.fromkeys(["name", "site"], ("acme",)),
        "doc_id": doc_ids,
        "subject": [*event_ids, "product"],
        "ref": [e["evidence_ref"] for e in events if e["evidence_ref"]],
        "run_id": [r["run_id"] for r in ask("/reports")["items"]],
        "since": ["7d", "2026-03-01"],
        "url": [e["source_url"] for e in events],
        "cursor": [ask(f"/{each}?limit=1")["cursor"] for each in ("events", "pages", "sites")],
    }
    special = {"get_check": {"id": [check]}, "remove_note": {"id": [1, 2, 3]}}
    special |= {"remove_site": {"name": SPARES[:10]}, "rename_site": {"name": SPARES[10:]}}
    special["edit_site"] = {"name": ["acme", "paused"]}
    special["pause_site"] = {"name": ["paused"]}  # so that acme can still be checked

    def widened(schema, values):
        return {"anyOf": [{"enum": sorted(set(values))}, schema], "examples": list(values)[:3]}

    document = ask("/openapi.json")
    for operation in (each for path in document["paths"].values() for each in path.values()):
        known = real | special.get(operation["operationId"], {})
        for each in operation.get("parameters", ()):
            if each["name"] in known:
                each["schema"] = widened(each["schema"], known[each["name"]])
    bodies = document["components"]["schemas"]
    new_site = document["paths"]["/sites"]["post"]["requestBody"]["content"]["application/json"]
    for body, key in ((bodies["NewCheck"], "site"), (bodies["NewNote"], "subject")):
        body["properties"][key] = widened(body["properties"][key], real[key])
    new_site["schema"]["properties"]["url"] = widened({"type": "string"}, real["url"])
    new_site["schema"]["examples"] = [{"url": real["url"][0], "name": "added"}]
    bodies["NewNote"]["examples"] = [{"subject": each, "text": "Seen."} for each in real["subject"]]
    bodies["NewName"]["examples"] = [{"to": "renamed"}]
    bodies["Acceptance"]["examples"] = [{"events": event_ids[:1]}, {"pages": doc_ids[:2]}]
    return document


def main(schemathesis, *options):
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        folder = Path(scratch)
        report = fill(folder, server)
        check_queue.run_in_child = lambda *given, **named: RunResult(report)
        review = ReviewServer(folder / "sitewatch.toml", "127.0.0.1", 0, (), utc_now)
        client = Client(review._server.application)
        threading.Thread(target=review._server.run, daemon=True).start()

        def ask(path, body=None):
            sent = {"method": "POST" if body else "GET", "json": body}
            sent["headers"] = {"Authorization": f"Bearer {TOKEN}"}
            return client.open(f"/api/v1{path}", environ_base={"REMOTE_ADDR": "::1"}, **sent).json

        # It is started before the seal, and waits for a line that says that the seal holds.
        command = [schemathesis, "run", "openapi.json", "--url", f"{review.url}api/v1"]
        command += ["-H", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS, "--max-redirects=0"]
        fuzzer = subprocess.Popen(
            ["sh", "-c", 'read go && exec "$@"', "sh", *command, *options],
            cwd=folder,
            stdin=subprocess.PIPE,
        )
        seal(attempts := [])
        document = with_real_values(ask, verify(ask, server, attempts))
        (folder / "openapi.json").write_text(json.dumps(document))
        print("Verified: a check reaches nothing, and the process is sealed.", flush=True)

        statuses, succeeded, leaks = Counter(), Counter(), []

        @request_finished.connect
        def count(app, response):
            statuses[response.status_code] += 1
            succeeded[request.endpoint] += response.status_code < 300
            leaks.extend(each for each in (TOKEN, SECRET) if each.encode() in response.data)

        started = time.monotonic()
        fuzzer.communicate(b"go\n")
        succeeded.pop(None, None)
        print(f"{statuses.total():,} requests in {time.monotonic() - started:.0f} s")
        print("By status:", dict(sorted(statuses.items())))
        print("Successes by operation:", dict(succeeded))
        print(f"Secrets in answers: {len(leaks)}. Attempts to reach out: {len(attempts)}.")
        sys.exit(fuzzer.returncode or bool(leaks or attempts))


if __name__ == "__main__":
    main(*sys.argv[1:])
