import json
import random

import pytest

from sitewatch.store import pruning
from sitewatch.store.captures import body_of, digest_of, shrink
from sitewatch.store.compression import compress
from sitewatch.store.database import Store
from tests.server import Reply
from tests.sites import html, sentences

LONG = f"<p>{sentences('long', 60)}</p>"


def page(offer="by mail", counter=0, token=""):
    body = f'{LONG}<p>Support is {offer}.</p><p class="hits">Seen by {counter}</p><!--{token}-->'
    return html("Plans", body)


def watch(user, server, **keys):
    user.configure(server.url(), crawl=False, ignore=[".hits"], **keys)


def visit(user, server, body, *args, days=1, status=0):
    """Returns the digest of the capture."""
    user.wait(days=days)
    server["/"] = body
    user.check(*args, status=status)
    return digest_of(body.encode())


def stored(user):
    return {digest for (digest,) in user.query("SELECT digest FROM captures")}


def body(user, digest):
    with Store(user.folder / "data") as store:
        return body_of(store, digest).decode()


def test_full_runs_remove_old_noise_and_keep_every_real_change(user, server):
    watch(user, server)
    first = visit(user, server, page())
    noise = [visit(user, server, page(counter=n)) for n in (1, 2)]
    edited = visit(user, server, page("by telephone", counter=2))
    assert stored(user) == {first, *noise, edited}
    assert len(user.events("--muted")) == 2

    visit(user, server, page("by telephone", counter=2), "quick", days=100)
    assert len(user.events("--muted")) == 2
    user.check()
    assert user.events("--muted") == []
    [event] = user.events()
    assert stored(user) == {first, noise[1], edited}
    assert body(user, event["previous_evidence_ref"]) == page(counter=2)
    assert user.query("SELECT kind FROM versions") == [("baseline",), ("changed",)]
    assert user.query("SELECT count(*) FROM checks") == [(2,)]
    assert user.query("SELECT count(*) FROM site_runs") == [(2,)]
    assert len(list((user.folder / "data" / "reports").iterdir())) == 2  # its own, and the last


def test_a_capture_that_only_a_token_told_apart_goes(user, server):
    watch(user, server)
    first, _, last = (visit(user, server, page(token=token)) for token in "abc")
    assert stored(user) == {first, last}


def test_noise_is_stored_as_a_difference_that_outlives_its_version(user, server):
    watch(user, server, keep_history="1d")
    visit(user, server, page())
    noise = visit(user, server, page(counter=1))
    [(size,)] = user.query("SELECT length(body) FROM captures WHERE digest = ?", noise)
    assert size < 60
    visit(user, server, page("by telephone", counter=1))
    user.wait(days=5)
    user.run("prune")
    assert user.query("SELECT kind FROM versions") == [("noise",), ("changed",)]
    assert body(user, noise) == page(counter=1)
    user.wait(days=40)
    user.run("prune")
    assert stored(user) == {digest_of(page("by telephone", counter=1).encode())}


def test_a_dry_run_tells_what_prune_then_does(watched):
    watched.configure(watched.url(), keep_history="1d")
    watched.wait(days=100)
    before = stored(watched), watched.events(), sorted((watched.folder / "data").glob("reports/*"))
    planned = watched.run("prune", "--dry-run").out
    after = stored(watched), watched.events(), sorted((watched.folder / "data").glob("reports/*"))
    assert before == after
    assert "4 events, 1 version, 13 checks, 1 capture, 1 report file" in planned
    assert watched.run("prune").out == planned.replace("Would remove", "Removed")
    assert watched.run("prune").out == "Nothing to remove.\n"


def test_forever_keeps_everything(watched):
    watched.configure(watched.url(), keep_muted="forever", keep_checks="forever")
    watched.wait(days=5000)
    assert watched.run("prune").out == "Nothing to remove.\n"


def test_a_site_that_is_down_for_longer_than_checks_are_kept_keeps_its_last_success(user, server):
    watch(user, server, keep_checks="1d")
    visit(user, server, page())
    [before] = user.json("status")["sites"]
    server["/"] = Reply(status=500)
    user.wait(days=2)
    user.check(status=1)
    [after] = user.json("status")["sites"]
    assert after["last_success"] == before["last_success"] != after["last_run"]


def test_a_pruned_check_leaves_its_id_to_no_other(user, server):
    watch(user, server, keep_checks="0s")
    visit(user, server, page())
    user.run("prune")
    visit(user, server, page())
    assert user.query("SELECT id FROM url_checks") == [(2,)]


def test_each_site_has_its_own_retention(watched):
    other = {"name": "other", "url": watched.url(), "keep_history": "0s", "keep_checks": "0s"}
    watched.write_config({"site": [{"name": "acme", "url": watched.url()}, other]})
    assert watched.run("prune").out == "Nothing to remove.\n"


def test_what_a_page_remembers_a_fault_shows_or_a_note_is_on_stays(watched):
    [edit] = [event for event in watched.events() if event["kind"] == "changed"]
    watched.run("note", edit["id"], "Ask them why")
    for name in "abc":
        watched.query("INSERT INTO captures VALUES (?, '', 0, NULL, '')", name * 64)
    copies = watched.folder / "data" / "evidence"
    copies.mkdir()
    for name in "ac":
        (copies / f"{name * 64}.txt").touch()
    memory = json.dumps({"passages": [{"since": {"evidence_ref": "a" * 64}}]})
    watched.query(
        "UPDATE page_states SET baseline = json_set(baseline, '$.memory', json(?))", memory
    )
    watched.query("UPDATE faults SET evidence_ref = ?", "b" * 64)
    watched.configure(watched.url(), keep_history="0s")
    watched.run("prune")
    assert watched.events() == [edit]
    assert json.loads(watched.run("export", "notes").out)["text"] == "Ask them why"
    [(robots,)] = watched.query("SELECT capture FROM sources WHERE kind = 'robots'")
    assert {"a" * 64, "b" * 64, robots, edit["previous_evidence_ref"]} <= stored(watched)
    assert "c" * 64 not in stored(watched)
    assert [file.name[0] for file in copies.iterdir()] == ["a"]


def test_news_stays_until_it_is_reported_and_accepted(user, server):
    watch(user, server, keep_history="0s")
    visit(user, server, page())
    visit(user, server, page("by telephone"), "quick", "--hold")
    user.run("prune")
    assert len(user.check()["changed"]) == 1
    user.run("prune")
    assert len(user.check()["changed"]) == 1
    user.run("accept", server.url())
    visit(user, server, page("by post"), "quick")
    user.run("prune")
    assert user.query("SELECT count(*) FROM news") == [(1,)]
    assert len(user.check()["changed"]) == 1


def test_an_event_stays_until_it_is_delivered(user, server, new_server):
    hook = new_server()
    hook["/"] = Reply(status=500)
    route = {"route": [{"name": "hook", "webhook": hook.url()}]}
    watch(user, server, keep_history="0s", tables=route)
    first = visit(user, server, page())
    visit(user, server, page("by telephone"), status=1)
    user.run("prune")
    assert first in stored(user)
    hook["/"] = "Thanks"
    user.check()
    [event] = json.loads(hook.log[-1].body)["events"]
    assert event["current_value"] == "Support is by telephone."
    assert user.events() == []


def test_the_space_returns_to_the_disk_while_another_program_has_the_store_open(watched):
    def on_disk():
        return sum(file.stat().st_size for file in (watched.folder / "data").glob("sitewatch.db*"))

    before = on_disk()
    with Store(watched.folder / "data") as store:
        store.execute("INSERT INTO captures VALUES ('x', '', 0, NULL, randomblob(5000000))")
        assert "1 capture: 5.0 MB" in watched.run("prune").out
        assert on_disk() < before + 100_000


def test_a_large_store_is_swept_once_a_tenth_may_be_unused(tmp_path):
    with Store(tmp_path) as store, store.transaction():
        rows = [[str(number)] for number in range(15_000)]
        store.connection.executemany("INSERT INTO captures VALUES (?, '', 0, NULL, '')", rows)
        store.execute(
            "INSERT INTO sources SELECT '', digest, '', digest, 0, '', '', '', '', '', 0, 0"
            " FROM captures"
        )
        assert pruning.sweep_is_due(store, 0)
        assert pruning.sweep(store) == 0
        assert [pruning.sweep_is_due(store, 400) for _ in range(3)] == [False, False, True]


def test_every_kept_capture_reads_back_after_any_history(tmp_path):
    dice = random.Random(1)
    bodies = [b"", *(page(f"way {n % 3}", n).encode() for n in range(12))]
    with Store(tmp_path) as store, store.transaction():
        for day in range(1000, 1400):
            content, doc_id = dice.choice(bodies), dice.choice("ab")
            digest, kind = digest_of(content), dice.choice(["noise", "noise", "changed"])
            row = [digest, compress(content)]
            store.execute("INSERT OR IGNORE INTO captures VALUES (?, '', 0, NULL, ?)", row)
            store.execute(
                "INSERT INTO versions VALUES"
                " (NULL, 's', ?, '', ?, ?, ?, '', '', '', 0, '', '', 0, 0)",
                [doc_id, day, kind, digest],
            )
            if kind == "noise":
                shrink(store, doc_id, digest)
            pruning.expire_noise(store, "s", str(day - dice.randrange(9)))
            pruning.expire_versions(store, "s", str(day - dice.randrange(9)))
            pruning.sweep(store)
            for kept in store.column("SELECT capture FROM versions"):
                assert digest_of(body_of(store, kept)) == kept


def test_a_held_change_keeps_its_event_and_both_versions_until_it_is_accepted(user, server):
    watch(user, server, keep_history="1d")
    visit(user, server, page("by pigeon"))
    before = visit(user, server, page())
    held = visit(user, server, page("by telephone"), "full", "--hold")
    visit(user, server, page("by telephone"), days=10)
    user.run("prune")
    [event] = user.events()
    assert (event["previous_evidence_ref"], event["evidence_ref"]) == (before, held)
    assert stored(user) == {before, held}
    assert "[-mail-]{+telephone+}" in user.run("diff", server.url()).out
    user.run("accept")
    user.run("prune")
    assert (user.events(), stored(user)) == ([], {held})


def test_a_change_keeps_its_event_until_a_full_report_has_covered_it(user, server):
    watch(user, server, keep_history="1d")
    visit(user, server, page())
    visit(user, server, page("by telephone"), "quick")
    user.wait(days=5)
    user.run("prune")
    assert len(user.events()) == len(user.check()["changed"]) == 1
    user.run("prune")
    assert user.events() == []


@pytest.mark.parametrize("when", [{}, {"when": "digest"}])
def test_a_message_that_waits_keeps_its_event_and_both_versions(user, server, when):
    server["/hook"] = Reply(status=500)
    route = {"name": "team", "webhook": server.url("/hook"), **when}
    watch(user, server, keep_history="1d", tables={"route": [route]})
    before = visit(user, server, page())
    after = visit(user, server, page("by telephone"), status=int(not when))
    user.wait(days=5)
    user.run("prune")
    assert len(user.events()) == 1
    assert {before, after} <= stored(user)
    assert "[-mail-]{+telephone+}" in user.run("diff", server.url()).out
