"""Takes each site through the steps, and prints its score."""

import argparse
import json
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks import acts
from benchmarks.acts import dokuwiki, mediawiki, static, wordpress
from benchmarks.acts.relay import Relay
from benchmarks.acts.steps import POSTS, STEPS
from benchmarks.measuring import configure, measure

SITES = {
    "hugo": static.Hugo.running,
    "wordpress": wordpress.running,
    "mediawiki": mediawiki.running,
    "nikola": static.Nikola.running,
    "hexo": static.Hexo.running,
    "mdbook": static.MdBook.running,
    "dokuwiki": dokuwiki.running,
    "ikiwiki": static.Ikiwiki.running,
}
LACKING = {"themes": ("hexo", "mdbook", "dokuwiki", "ikiwiki"), "tags": ("mdbook", "dokuwiki")}
TELLING = ("source_url", "pages", "previous_value", "current_value")


def check(folder, mode, origin):
    """The run's report, with addresses as paths."""
    cost = measure(folder, "sitewatch", "check", "--mode", mode, "--json")
    return json.loads(cost.output.replace(origin, ""))


def tells_act(event, step):
    """An act without a sign is told by any event but that of the planted word."""
    if not step.sign:
        return not (step.word and tells_word(event, step))
    return step.sign.casefold() in " ".join(str(event[field]) for field in TELLING).casefold()


def tells_word(event, step):
    return step.word in (event["current_value"] or "")


def tally(step, events):
    """Counts the step's real changes and alerts. One alert for each change told is no false one."""
    tests = [tells_act] * (step.most > bool(step.word)) + [tells_word] * bool(step.word)
    told = sum(any(tells(event, step) for event in events) for tells in tests)
    return {
        "real changes": len(tests),
        "told": told,
        "alerts": len(events),
        "false alarms": max(0, len(events) - told),
        "runs without change": 0 if tests else len(step.modes),
    }


def score(step, reports, listing):
    """Prints the step's row, and returns its counts."""
    events = [event for report in reports for event in report["events"]]
    act_told = not step.sign or any(tells_act(event, step) for event in events)
    word_told = not step.word or any(tells_word(event, step) for event in events)
    met = len(events) <= step.most and act_told and word_told
    remarks = ["ok" if met else "FAIL"]
    if not act_told:
        remarks.append("act MISSED")
    if step.word:
        remarks.append(f"{step.word} {'told' if word_told else 'MISSED'}")
    if len(reports) > 1:
        remarks += [f"{report['mode']} {len(report['events'])}" for report in reports]
    pages = reports[-1]["scrape_sessions"][0]["docs_count"]
    print(f"{step.name:26}{pages:6}{len(events):7}{step.most:5}  {', '.join(remarks)}", flush=True)
    for event in events if listing else ():
        more = f" (on {len(event['pages'])} pages)" if event["pages"] else ""
        values = f"{event['previous_value']!r:.150} -> {event['current_value']!r:.150}"
        print(f"    {event['kind']} {event['source_url']}{more} [{event['region']}] {values}")
    loud = 0 if step.most else sum(bool(report["events"]) for report in reports)
    return {"acts": 1, "met their goal": met, **tally(step, events), "of them alerted": loud}


def chosen_steps(site, names):
    """Each step to take, with its number and whether it is scored. The first takes the baseline."""
    steps = [step for step in STEPS if site not in LACKING.get(step.needs, ())]
    wanted = [n for n, step in enumerate(steps) if n and (not names or step.name in names)]
    return [(n, steps[n], n in wanted) for n in sorted({*wanted, *(n - 1 for n in wanted)})]


def run(name, options):
    print(f"{name:26} pages events goal", flush=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        relay = stack.enter_context(Relay().serving())
        watch = configure((options.keep or scratch / "watch") / name, {"url": relay.origin + "/"})
        if not options.replay:
            site = stack.enter_context(SITES[name](options.software, scratch, relay.origin, POSTS))
        counts = Counter()
        for number, step, scored in chosen_steps(name, options.only):
            file = Path(name, f"{number:02}.json.gz")
            if options.replay:
                relay.load(options.replay / file)
            else:
                step.act(site)
                site.build()
                relay.refresh(site)
            reports = [check(watch, mode, relay.origin) for mode in step.modes]
            if options.record:
                relay.save(options.record / file)
            if scored:
                counts.update(score(step, reports, options.list))
    print(f"{name}:", ", ".join(f"{count} {what}" for what, count in counts.items()))
    if options.replay and relay.unrecorded:
        print("Not recorded, so answered with 404:", *sorted(relay.unrecorded))


def main():
    parser = argparse.ArgumentParser(
        description=acts.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, names = parser.add_argument, [step.name for step in STEPS[1:]]
    add("sites", nargs="*", metavar="SITE")
    add(
        "--software",
        type=lambda text: Path(text).resolve(),
        metavar="FOLDER",
        help="the unpacked packages",
    )
    add("--list", action="store_true", help="print the events")
    add("--keep", type=Path, metavar="DIR", help="keep each site's store in this new folder")
    add("--record", type=Path, metavar="DIR", help="save each step's responses")
    add("--replay", type=Path, metavar="DIR", help="check saved responses")
    add("--only", action="append", choices=names, metavar="ACT", help="replay just this act")
    options = parser.parse_args()
    sites = options.sites or list(SITES)
    if set(sites) - set(SITES):
        parser.error(f"the sites are {', '.join(SITES)}")
    if options.only and not options.replay:
        parser.error("--only needs --replay, since each act builds on those before it")
    if set(sites) - {"hugo", "nikola", "mdbook"} and not (options.software or options.replay):
        parser.error("all but Hugo, Nikola and mdBook need --software or --replay")
    if options.keep and any((options.keep / name).exists() for name in sites):
        parser.error(f"{options.keep} holds an earlier store: name a new folder")
    for name in sites:
        run(name, options)


if __name__ == "__main__":
    main()
