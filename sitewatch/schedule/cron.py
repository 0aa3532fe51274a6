"""Lines for a crontab."""

import shlex

from sitewatch.schedule.plan import CHECK, Plan
from sitewatch.schedule.timing import cron_times


def crontab(plan: Plan) -> str:
    lines = [
        "# sitewatch: add these lines with `crontab -e`.",
        f"{cron_times(plan.step, plan.seed)} {_command(plan, CHECK)}",
    ]
    if plan.digest:
        lines.append(f"{plan.digest.cron} {_command(plan, plan.digest_job)}")
    return "\n".join(lines) + "\n"


def _command(plan: Plan, job: tuple[str, ...]) -> str:
    variables = (f"{name}={shlex.quote(value)} " for name, value in plan.variables.items())
    line = "".join(variables) + shlex.join(plan.command(job))
    # To cron, % is a line break. Crons differ on two backslashes in a row, so quotes part them.
    return line.replace("\\", "\\''").replace("%", "\\%")
