"""PowerShell that registers the jobs with the Task Scheduler."""

import re
from subprocess import list2cmdline

from sitewatch.schedule.plan import CHECK, Plan
from sitewatch.schedule.timing import DAYS

_PREAMBLE = """\
# sitewatch: paste this into PowerShell.
$settings = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -StartWhenAvailable `
    -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
"""


def powershell(plan: Plan) -> str:
    repeat = f"-RepetitionInterval (New-TimeSpan -Minutes {plan.step})"
    parts = [_PREAMBLE, _task(plan, CHECK, f"-Once -At '00:{plan.seed % plan.step:02}' {repeat}")]
    if digest := plan.digest:
        days = "-Daily" if digest.day is None else f"-Weekly -DaysOfWeek {DAYS[digest.day]}"
        parts.append(_task(plan, plan.digest_job, f"{days} -At '{digest.clock}'"))
    return "\n".join(parts)


def _task(plan: Plan, job: tuple[str, ...], trigger: str) -> str:
    program, *arguments = _command(plan, job)
    return (
        f"$action = New-ScheduledTaskAction -Execute {_quoted(list2cmdline([program]))} `\n"
        f"    -Argument {_quoted(list2cmdline(arguments))}\n"
        f"$trigger = New-ScheduledTaskTrigger {trigger}\n"
        f"Register-ScheduledTask -TaskName '{plan.name}-{job[0]}' -Force `\n"
        "    -Action $action -Trigger $trigger -Settings $settings\n"
    )


def _command(plan: Plan, job: tuple[str, ...]) -> tuple[str, ...]:
    """A task cannot set variables, so where there are any, it starts a PowerShell that does."""
    if not plan.network:
        return plan.command(job)
    lines = [f"$env:{name} = {_quoted(value)}" for name, value in plan.network.items()]
    lines += [f"& {' '.join(map(_quoted, plan.command(job)))}", "exit $LASTEXITCODE"]
    return ("powershell.exe", "-NoProfile", "-Command", "; ".join(lines))


def _quoted(text: str) -> str:
    """PowerShell takes curly quotes for straight ones."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
