"""The cost of `sitewatch status` on stores with a month of history, written directly.

python -m benchmarks.status
"""

import tempfile
from datetime import timedelta
from pathlib import Path

from benchmarks.measuring import configure, measure
from sitewatch.clock import stamp, utc_now
from sitewatch.store.database import Store

DAYS = 30


def fill(store, table, rows):
    """Columns that a row does not name get their type's blank."""
    rows = list(rows)
    blanks = {
        name: {"TEXT": "", "JSON_TEXT": "[]"}.get(kind, 0)
        for _, name, kind, required, *_ in store.execute(f"PRAGMA table_info({table})")
        if required
    }
    names = list(blanks | rows[0])
    sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})"
    store.connection.executemany(sql, (blanks | row for row in rows))


def add_site(store, site, size, days):
    """One page in a hundred changes each day, and one in five hundred on every day."""
    ids = [f"{site}/{number}" for number in range(size)]
    own = {"site": site}
    fill(store, "sites", [{"name": site, "health": "ok"}])
    fill(store, "last_runs", [own | {"mode": "full", "started_at": days[-1]}])
    run = own | {"ok": 1, "checked": size}
    fill(store, "site_runs", (run | {"run_id": d, "started_at": d, "finished_at": d} for d in days))
    fill(
        store,
        "page_states",
        (own | {"doc_id": i, "key": i, "url": i, "state": "live"} for i in ids),
    )
    version = own | {"section_count": 8, "text_length": 4000}
    fill(
        store, "versions", (version | {"doc_id": i, "at": days[0], "kind": "baseline"} for i in ids)
    )
    restless = ids[499::500]
    edits = [(i, day) for n, day in enumerate(days[1:]) for i in {*ids[n::100], *restless}]
    changed = version | {"kind": "changed"}
    fill(store, "versions", (changed | {"doc_id": i, "at": d, "run_id": d} for i, d in edits))
    event = own | {"kind": "changed", "current_value": "A new sentence."}
    fill(
        store, "event_log", (event | {"id": i + d, "doc_id": i, "observed_at": d} for i, d in edits)
    )
    checked = restless or ids[:1]
    fill(store, "url_checks", (own | {"url_id": i, "run_id": d} for d in days for i in checked))


def main():
    days = [stamp(utc_now() - timedelta(days=ago)) for ago in reversed(range(DAYS))]
    for sites, size in ((1, 100_000), (1000, 100)):
        with tempfile.TemporaryDirectory() as folder:
            names = [f"site{number}" for number in range(sites)]
            configure(Path(folder), *({"name": n, "url": f"https://{n}.example/"} for n in names))
            with Store(Path(folder, "data")) as store, store.transaction():
                for name in names:
                    add_site(store, name, size, days)
            for command in (["--version"], ["status"], ["status", "--json"]):
                costs = [measure(folder, "sitewatch", *command) for _ in range(5)]
                best = min(costs, key=lambda cost: cost.cpu)
                print(f"{sites:,} x {size:,} pages, {' '.join(command)}: {best}")


if __name__ == "__main__":
    main()
