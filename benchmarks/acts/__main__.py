"""Takes each site through the steps, and prints its score."""

import argparse
import json
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import acts
from benchmarks.acts import hugo, mediawiki, wordpress
from benchmarks.acts.relay import Relay
from benchmarks.acts.steps import POSTS, STEPS
from benchmarks.measuring import configure, measure

SITES = {"hugo": hugo.running, "wordpress": wordpress.running, "mediawiki": mediawiki.running}
TELLING = ("source_url", "pages", "previous_value", "current_value")


def check(folder, mode, origin):
    """The run's report, with addresses as paths."""
    cost = measure(folder, "sitewatch", "check", "--mode", mode, "--json")
    return json.loads(cost.output.replace(origin, ""))


def score(step, reports, listing):
    """Prints the step's row, and returns whether it met its goal."""
    events = [event for report in reports for event in report["events"]]
    told = " ".join(str(event[field]) for event in events for field in TELLING).casefold()
    act_told = step.sign.casefold() in told
    word_told = not step.word or any(step.word in (e["current_value"] or "") for e in events)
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
    return met


def chosen_steps(names):
    """Each step to take, with its number and whether it is scored. The first takes the baseline."""
    wanted = [n for n, step in enumerate(STEPS) if n and (not names or step.name in names)]
    return [(n, STEPS[n], n in wanted) for n in sorted({*wanted, *(n - 1 for n in wanted)})]


def run(name, options):
    print(f"{name:26} pages events goal", flush=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        relay = stack.enter_context(Relay().serving())
        watch = configure((options.keep or scratch / "watch") / name, {"url": relay.origin + "/"})
        if not options.replay:
            site = stack.enter_context(SITES[name](options.software, scratch, relay.origin, POSTS))
        results = []
        for number, step, scored in chosen_steps(options.only):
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
                results.append(score(step, reports, options.list))
    print(f"{name}: {sum(results)} of {len(results)} acts meet their goal")
    if options.replay and relay.unrecorded:
        print("Not recorded, so answered with 404:", *sorted(relay.unrecorded))


def main():
    parser = argparse.ArgumentParser(
        description=acts.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, names = parser.add_argument, [step.name for step in STEPS[1:]]
    add("sites", nargs="*", metavar="SITE")
    add("--software", type=Path, metavar="FOLDER", help="the unpacked packages")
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
    if sites != ["hugo"] and not (options.software or options.replay):
        parser.error("WordPress and MediaWiki need --software or --replay")
    if options.keep and any((options.keep / name).exists() for name in sites):
        parser.error(f"{options.keep} holds an earlier store: name a new folder")
    for name in sites:
        run(name, options)


if __name__ == "__main__":
    main()
