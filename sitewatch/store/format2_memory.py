"""A part of the step to format 2: each page's memory, with one form for all its places."""

import json
from hashlib import sha256
from typing import Any

from sqlite_utils import Database

Json = dict[str, Any]

_OF_THE_PLACE = ("kind", "region", "layer", "confidence", "place", "selector", "peripheral")
_NO_VALUES = {"previous_value": None, "current_value": None}


def convert_memories(db: Database) -> None:
    sql = """SELECT doc_id, CAST(baseline AS TEXT) FROM page_states
        WHERE json_extract(baseline, '$.memory') IS NOT NULL"""
    for doc_id, stored in db.execute(sql).fetchall():
        baseline = json.loads(stored)
        memory = baseline["memory"]
        memory["passages"] = [p for spot in memory.get("passages", ()) for p in _passages(spot)]
        memory["fields"] = list(map(_field, memory.pop("held", ())))
        memory["regions"] = list(map(_region, memory.get("regions", ())))
        baseline["memory"] = {name: value for name, value in memory.items() if value}
        converted = json.dumps(baseline, ensure_ascii=False, separators=(",", ":"))
        db.execute("UPDATE page_states SET baseline = ? WHERE doc_id = ?", [converted, doc_id])


def _passages(spot: Json) -> list[Json]:
    """Format 1 had a record for all the passages of one markup, and a change for each sentence."""
    owed = spot.get("owed", [])
    regions = [each["region"] for each in owed if each["current_value"]] or [None]
    groups: dict[str | None, list[Json]] = {region: [] for region in regions}
    for each in sorted(owed, key=lambda each: not each["current_value"]):
        groups.get(each["region"], groups[regions[0]]).append(each)
    common = {"keys": [spot["spot"]], "rounds": spot.get("rounds", 0)}
    places = []
    for changes in groups.values():
        told, shown = ([each[side] for each in changes if each[side]] for side in _NO_VALUES)
        place = common | _lines(told, shown, spot.get("variants", []))
        place["is_rotating"] = bool(changes) or not spot.get("calm")
        if changes:
            place["about"] = _NO_VALUES | {
                n: changes[0][n] for n in _OF_THE_PLACE if n in changes[0]
            }
            place["since"] = min(
                (each["since"] for each in changes), key=lambda s: s["observed_at"]
            )
        places.append(place)
    return places


def _field(held: Json) -> Json:
    region = held["region"]
    whole = "\0" if region.endswith(" (order)") else "\n"
    told, shown = (list(filter(None, (held[side] or "").split(whole))) for side in _NO_VALUES)
    about = {"kind": "changed", "region": region, "place": region, "layer": held["layer"]}
    return _lines(told, shown, []) | {
        "keys": [region],
        "about": about | _NO_VALUES | {"confidence": "anchored"},
        "since": _since(held),
        "rounds": 1,
        "is_rotating": True,
    }


def _region(reported: Json) -> Json:
    variants = [_mark(json.dumps(items)) for items in reported["variants"]]
    place: Json = {"keys": [reported["name"], reported["rule"]], "seen": variants}
    if reported["items"] is not None:
        place |= {"told": [json.dumps(reported["items"])], "since": _since(reported)}
    return place | {"is_rotating": bool(variants)}


def _lines(told: list[str], shown: list[str], seen: list[str]) -> Json:
    return {"told": told, "shown": shown, "seen": [*map(_mark, told + shown), *seen]}


def _since(record: Json) -> Json:
    return {name: record[name] for name in ("evidence_ref", "observed_at")}


def _mark(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]
