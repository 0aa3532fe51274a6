"""A service and a timer for each job, for the user's own systemd."""

import re

from sitewatch.errors import AlreadyRunning
from sitewatch.schedule.plan import CHECK, Plan
from sitewatch.schedule.timing import DAYS


def units(plan: Plan) -> dict[str, str]:
    """The text of each unit, by its file's name."""
    repeat = f"/{plan.step}" if plan.step < 60 else ""
    calendar = f"*-*-* *:{plan.seed % plan.step:02}{repeat}:00"
    found = _job(plan, CHECK, "Check what is due with sitewatch", calendar)
    if plan.digest:
        day = "" if plan.digest.day is None else f"{DAYS[plan.digest.day][:3]} "
        calendar = f"{day}*-*-* {plan.digest.clock}:00"
        found |= _job(plan, plan.digest_job, "Make the digest with sitewatch", calendar)
    return found


def starting_command(names: list[str]) -> str:
    timers = " ".join(name for name in names if name.endswith(".timer"))
    return f"systemctl --user daemon-reload && systemctl --user enable --now {timers}"


def _job(plan: Plan, job: tuple[str, ...], purpose: str, calendar: str) -> dict[str, str]:
    variables = [f"Environment={_quoted('='.join(pair))}" for pair in plan.variables.items()]
    service = [
        *("[Unit]", f"Description={purpose}", ""),
        *("[Service]", "Type=oneshot", *variables, f"ExecStart={_command_line(plan.command(job))}"),
        f"SuccessExitStatus={AlreadyRunning.exit_status}",
    ]
    timer = [
        *("[Unit]", f"Description={purpose}", ""),
        *("[Timer]", f"OnCalendar={calendar}", "AccuracySec=1s", "Persistent=true", ""),
        *("[Install]", "WantedBy=timers.target"),
    ]
    name = f"{plan.name}-{job[0]}"
    return {f"{name}.service": "\n".join(service) + "\n", f"{name}.timer": "\n".join(timer) + "\n"}


def _command_line(words: tuple[str, ...]) -> str:
    if re.search(r"""["'\\$]""", words[0]):  # systemd takes these in arguments only
        words = ("/bin/sh", "-c", 'exec "$@"', "sh", *words)
    return " ".join(_quoted(word).replace("$", "$$") for word in words)


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.=:+-]+", word, re.ASCII):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'
