"""A GitHub Actions workflow, which needs no server."""

import glob
import json
import re
import zlib
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from msgspec import Struct

from sitewatch.config.model import Config
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError
from sitewatch.operations.running.mirroring import BRANCH_VARIABLE, REMOTE_VARIABLE, folder_of
from sitewatch.schedule.origin import installed_from
from sitewatch.schedule.plan import digest_job, refuse_unprintable, secret_names
from sitewatch.schedule.timing import DigestTime, cron_times, minutes_between_checks

_MIRROR_BRANCH = "sitewatch-mirror"
_SHORTEST_STEP = 5  # GitHub's limit, in minutes
_OWN_REPOSITORY = "https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}"


class Workflow(Struct, frozen=True):
    text: str
    advice: list[str]  # what is left for the user to do


def workflow(config: Config, digest: DigestTime | None, install: str | None) -> Workflow:
    folder = config.folder.resolve()
    root = next((f for f in (folder, *folder.parents) if (f / ".git").exists()), folder)
    path = _literal((folder / config.path.name).relative_to(root).as_posix())
    seed = zlib.crc32(path.encode())  # the same in every clone, since it names the state
    install = install or installed_from(root)
    step = max(minutes_between_checks(config), _SHORTEST_STEP)
    variables = {"SITEWATCH_CONFIG": path} | {name: _secret(name) for name in secret_names(config)}
    pushes_here = config.mirror is not None and config.mirror.remote is None
    if pushes_here:
        variables |= {REMOTE_VARIABLE: _OWN_REPOSITORY, BRANCH_VARIABLE: _MIRROR_BRANCH}
    text = _render(
        name=f"sitewatch-{seed:08x}",
        check_times=cron_times(step, seed),
        digest_times=digest.cron if digest else None,
        digest_job=" ".join(digest_job(config)),
        may_write=pushes_here or "GITHUB_TOKEN" in variables,
        install=install and REFERENCE.sub(lambda found: _secret(found[1]), _literal(install)),
        data=_cached(folder / "data", root),
        mirror=_mirror_folder(config, root),
        variables=variables,
    )
    return Workflow(text, _advice(config, root, install))


def _render(**values: object) -> str:
    # Other brackets than the usual, which GitHub's own expressions use.
    jinja = Environment(
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    jinja.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    template = files(__package__).joinpath("templates/workflow.yml").read_text("utf-8")
    return jinja.from_string(template).render(values)


def _secret_name(name: str) -> str:
    """GitHub keeps the names that start with GITHUB_ for itself."""
    return name if name == "GITHUB_TOKEN" else re.sub("(?i)^GITHUB_", "GH_", name)


def _secret(name: str) -> str:
    return f"${{{{ secrets.{_secret_name(name)} }}}}"


def _literal(text: str) -> str:
    refuse_unprintable(text)
    if "${{" in text:
        raise UsageError(f"GitHub would take {text} for an expression. Write it without ${{{{.")
    return text


def _cached(folder: Path, root: Path) -> str:
    """The cache reads a path as a pattern."""
    return "./" + glob.escape(_literal(folder.relative_to(root).as_posix()))


def _mirror_folder(config: Config, root: Path) -> str | None:
    if config.mirror is None:
        return None
    folder = folder_of(config, config.mirror)
    if root not in folder.parents or config.mirror.path.startswith(("/", "~")):
        raise UsageError(
            f"On GitHub the mirror needs a folder of its own inside the repository, and"
            f' {config.mirror.path} is none. Under [mirror], set path = "mirror".'
        )
    return _cached(folder, root)


def _advice(config: Config, root: Path, install: str | None) -> list[str]:
    advice = [f"Save the workflow as {root / '.github/workflows/sitewatch.yml'}, and push it."]
    wanted = {*secret_names(config), *REFERENCE.findall(install or "")} - {"GITHUB_TOKEN"}
    if wanted:
        names = ", ".join(sorted(map(_secret_name, wanted)))
        advice.append(f"Add these under Settings > Secrets and variables > Actions: {names}.")
    if install is None:
        advice.append(
            "This copy of sitewatch came from no place that GitHub can reach. Run this again with"
            " --install git+https://HOST/OWNER/sitewatch, or give that address to the repository"
            " as the variable SITEWATCH_INSTALL."
        )
    if config.mirror and config.mirror.remote is None:
        advice.append(f"The mirror will be the repository's branch {_MIRROR_BRANCH}.")
    elif config.mirror and not (config.mirror.remote or "").startswith(("http", "${")):
        advice.append(
            "GitHub's machine has no key or path to the mirror's remote. Write it as"
            " https://USER:${TOKEN}@HOST/PATH, and run this again."
        )
    return advice
