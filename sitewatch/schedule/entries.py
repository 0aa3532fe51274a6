"""A plan as the entries of cron, of the user's own systemd, and of Windows' Task Scheduler."""

import re
import shlex
from subprocess import list2cmdline

from sitewatch.errors import AlreadyRunning
from sitewatch.schedule.plan import CHECK, Plan
from sitewatch.schedule.timing import DAYS, cron_times

_HOUR = 60  # minutes
_POWERSHELL_PREAMBLE = """\
# sitewatch: paste this into PowerShell.
$settings = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -StartWhenAvailable `
    -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
"""


def crontab(plan: Plan) -> str:
    """The lines to add with `crontab -e`."""
    lines = [
        "# sitewatch: add these lines with `crontab -e`.",
        f"{cron_times(plan.step, plan.seed)} {_cron_command(plan, CHECK)}",
    ]
    if plan.digest:
        lines.append(f"{plan.digest.cron} {_cron_command(plan, plan.digest_job)}")
    return "\n".join(lines) + "\n"


def _cron_command(plan: Plan, job: tuple[str, ...]) -> str:
    variables = (f"{name}={shlex.quote(value)} " for name, value in plan.variables.items())
    line = "".join(variables) + shlex.join(plan.command(job))
    # To cron, % is a line break. Crons differ on two backslashes in a row, so quotes part them.
    return line.replace("\\", "\\''").replace("%", "\\%")


def units(plan: Plan) -> dict[str, str]:
    """The text of each unit, by its file's name."""
    repeat = f"/{plan.step}" if plan.step < _HOUR else ""
    calendar = f"*-*-* *:{plan.seed % plan.step:02}{repeat}:00"
    found = _service_and_timer(plan, CHECK, "Check what is due with sitewatch", calendar)
    if plan.digest:
        day = "" if plan.digest.day is None else f"{DAYS[plan.digest.day][:3]} "
        calendar = f"{day}*-*-* {plan.digest.clock}:00"
        found |= _service_and_timer(
            plan, plan.digest_job, "Make the digest with sitewatch", calendar
        )
    return found


def starting_command(names: list[str]) -> str:
    """The shell command that starts the timers among these units."""
    timers = " ".join(name for name in names if name.endswith(".timer"))
    return f"systemctl --user daemon-reload && systemctl --user enable --now {timers}"


def _service_and_timer(
    plan: Plan, job: tuple[str, ...], purpose: str, calendar: str
) -> dict[str, str]:
    variables = [
        f"Environment={_systemd_quoted('='.join(pair))}" for pair in plan.variables.items()
    ]
    service = [
        *("[Unit]", f"Description={purpose}", ""),
        *("[Service]", "Type=oneshot", *variables, f"ExecStart={_exec_start(plan.command(job))}"),
        f"SuccessExitStatus={AlreadyRunning.exit_status}",
    ]
    timer = [
        *("[Unit]", f"Description={purpose}", ""),
        *("[Timer]", f"OnCalendar={calendar}", "AccuracySec=1s", "Persistent=true", ""),
        *("[Install]", "WantedBy=timers.target"),
    ]
    name = f"{plan.name}-{job[0]}"
    return {f"{name}.service": "\n".join(service) + "\n", f"{name}.timer": "\n".join(timer) + "\n"}


def _exec_start(words: tuple[str, ...]) -> str:
    if re.search(r"""["'\\$]""", words[0]):  # systemd takes these in arguments only
        words = ("/bin/sh", "-c", 'exec "$@"', "sh", *words)
    return " ".join(_systemd_quoted(word).replace("$", "$$") for word in words)


def _systemd_quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.=:+-]+", word, re.ASCII):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'


def powershell(plan: Plan) -> str:
    """A script that registers the jobs with the Task Scheduler."""
    repeat = f"-RepetitionInterval (New-TimeSpan -Minutes {plan.step})"
    parts = [
        _POWERSHELL_PREAMBLE,
        _task(plan, CHECK, f"-Once -At '00:{plan.seed % plan.step:02}' {repeat}"),
    ]
    if digest := plan.digest:
        days = "-Daily" if digest.day is None else f"-Weekly -DaysOfWeek {DAYS[digest.day]}"
        parts.append(_task(plan, plan.digest_job, f"{days} -At '{digest.clock}'"))
    return "\n".join(parts)


def _task(plan: Plan, job: tuple[str, ...], trigger: str) -> str:
    program, *arguments = _task_command(plan, job)
    executable = _powershell_quoted(list2cmdline([program]))
    return (
        f"$action = New-ScheduledTaskAction -Execute {executable} `\n"
        f"    -Argument {_powershell_quoted(list2cmdline(arguments))}\n"
        f"$trigger = New-ScheduledTaskTrigger {trigger}\n"
        f"Register-ScheduledTask -TaskName '{plan.name}-{job[0]}' -Force `\n"
        "    -Action $action -Trigger $trigger -Settings $settings\n"
    )


def _task_command(plan: Plan, job: tuple[str, ...]) -> tuple[str, ...]:
    """A task cannot set variables, so where there are any, it starts a PowerShell that does."""
    if not plan.network:
        return plan.command(job)
    lines = [f"$env:{name} = {_powershell_quoted(value)}" for name, value in plan.network.items()]
    lines += [f"& {' '.join(map(_powershell_quoted, plan.command(job)))}", "exit $LASTEXITCODE"]
    return ("powershell.exe", "-NoProfile", "-Command", "; ".join(lines))


def _powershell_quoted(text: str) -> str:
    """A string literal. Curly quotes are doubled too, since PowerShell ends a string at one."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
