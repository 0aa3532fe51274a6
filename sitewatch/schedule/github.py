"""A GitHub Actions workflow, which needs no server."""

import glob
import json
import re
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from jinja2 import Environment, StrictUndefined
from msgspec import Struct

from sitewatch.config.model import Config
from sitewatch.config.network import (
    PROXY_VARIABLES,
    settings_in_environment,
    settings_in_file,
)
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError
from sitewatch.mirror.git import Git
from sitewatch.mirror.mirroring import BRANCH_VARIABLE, REMOTE_VARIABLE, folder_of
from sitewatch.schedule import state
from sitewatch.schedule.plan import refuse_unprintable, secret_names
from sitewatch.schedule.timing import DigestTime, cron_times, minutes_between_checks

_MIRROR_BRANCH = "sitewatch-mirror"
_SHORTEST_STEP = 5  # GitHub's limit, in minutes
_OWN_REPOSITORY = "https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}"
# Empty in a public repository, where a branch would publish the pages.
_OWN_REPOSITORY_IF_PRIVATE = (
    "${{ github.event.repository.private && format('https://x-access-token:{0}@github.com/{1}',"
    " github.token, github.repository) || '' }}"
)
_ON_A_HOST = re.compile(r"(?:(https?|ssh|git)://)?(?:[^/]*@)?([^/:@]+)(?::(\d+)(?=/))?[:/]/*(.+)")


class Workflow(Struct, frozen=True):
    text: str
    advice: list[str]  # what is left for the user to do


def workflow(config: Config, digest: DigestTime | None, install: str | None) -> Workflow:
    """The workflow's text, and what is left to do. `install` is what it gives to pip."""
    root, seed = state.repository_of(config), state.seed_of(config)
    install = install or installed_from(root)
    step = max(minutes_between_checks(config), _SHORTEST_STEP)
    located = {"SITEWATCH_CONFIG": _literal(state.path_in_repository(config))}
    secrets = [*secret_names(config), *_proxies(config)]
    variables = located | {name: _secret(name) for name in secrets} | _certificates(config, root)
    if config.mirror is not None and config.mirror.remote is None:
        variables |= {REMOTE_VARIABLE: _OWN_REPOSITORY_IF_PRIVATE, BRANCH_VARIABLE: _MIRROR_BRANCH}
    text = _render(
        name=f"sitewatch-{seed:08x}",
        ref=state.ref_of(config),
        check_times=cron_times(step, seed),
        digest=digest,
        install=install and REFERENCE.sub(lambda found: _secret(found[1]), _literal(install)),
        cluster=bool(config.broker),
        data=_cached(config.folder.resolve() / "data", root),
        mirror=_mirror_folder(config, root),
        variables=variables,
        state_variables={
            **located,
            state.KEY_VARIABLE: _secret(state.KEY_VARIABLE),
            state.REMOTE_VARIABLE: _OWN_REPOSITORY,
        },
    )
    return Workflow(text, _advice(config, root, install))


def _network_settings(config: Config) -> dict[str, str]:
    return settings_in_environment() | settings_in_file(config.folder)


def _proxies(config: Config) -> list[str]:
    """The variables in use here. Each is a secret there, since a proxy's URL may hold a login."""
    return [name for name in PROXY_VARIABLES if name in _network_settings(config)]


def _certificates(config: Config, root: Path) -> dict[str, str]:
    """The settings that name a file in the repository. GitHub's machine has no other."""
    paths = {
        name: Path(value).resolve()
        for name, value in _network_settings(config).items()
        if name not in PROXY_VARIABLES
    }
    return {
        name: "${{ github.workspace }}/" + _literal(path.relative_to(root).as_posix())
        for name, path in paths.items()
        if path.is_relative_to(root)
    }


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
    """The name of a variable's secret. GitHub keeps those that start with GITHUB_."""
    return name if name == "GITHUB_TOKEN" else re.sub("(?i)^GITHUB_", "GH_", name)


def _secret(name: str) -> str:
    return f"${{{{ secrets.{_secret_name(name)} }}}}"


def _literal(text: str) -> str:
    refuse_unprintable(text)
    if "${{" in text:
        raise UsageError(f"GitHub would take {text} for an expression. Write it without ${{{{.")
    return text


def _cached(folder: Path, root: Path) -> str:
    """The folder's path as the cache takes it, which is as a pattern."""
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
    advice.append(
        f"The state is encrypted with the repository secret {state.KEY_VARIABLE}. If it has none"
        f" yet, make one with `{state.MAKE_A_KEY}`. Keep a copy: GitHub never shows it again."
    )
    if proxies := _proxies(config):
        advice.append(f"If GitHub should use your proxy, add these secrets: {', '.join(proxies)}.")
    passed = {*PROXY_VARIABLES, *_certificates(config, root)}
    if outside := [name for name in settings_in_file(config.folder) if name not in passed]:
        advice.append(
            f"GitHub's machine lacks what {', '.join(outside)} names. Commit the certificates to"
            " the repository, name them there in .env, and run this again."
        )
    if install is None:
        advice.append(
            "This copy of sitewatch came from no place that GitHub can reach. Run this again with"
            " --install git+https://HOST/OWNER/sitewatch, or give that address to the repository"
            " as the variable SITEWATCH_INSTALL."
        )
    if config.mirror and config.mirror.remote is None:
        advice.append(
            f"In a private repository, the mirror will be the branch {_MIRROR_BRANCH}. In a public"
            " one, it stays in the encrypted state."
        )
    elif config.mirror and not (config.mirror.remote or "").startswith(("http", "${")):
        advice.append(
            "GitHub's machine has no key or path to the mirror's remote. Write it as"
            " https://USER:${TOKEN}@HOST/PATH, and run this again."
        )
    return advice


def installed_from(repository: Path) -> str | None:
    """A pip requirement for this copy, or None. The workflow checks out `repository`."""
    records = (copy.read_text("direct_url.json") for copy in distributions(name="sitewatch"))
    record = next(filter(None, records), None)
    return requirement_of(json.loads(record), repository) if record else None


def requirement_of(record: dict[str, Any], repository: Path) -> str | None:
    """A pip requirement from the `direct_url.json` that pip, uv and pipx leave, or None."""
    url, commit = record["url"], record.get("vcs_info", {}).get("commit_id")
    inner = f"#subdirectory={record['subdirectory']}" if "subdirectory" in record else ""
    if not url.startswith("file:"):
        address = _public(url)
        return address and (f"git+{address}@{commit}" if commit else address) + inner
    path = Path(url2pathname(urlsplit(url).path))
    if path.is_relative_to(repository):
        return f"./{path.relative_to(repository).as_posix()}".removesuffix(".")
    return _from_clone(path, commit) if (path / ".git").exists() else None


def _from_clone(folder: Path, commit: str | None) -> str | None:
    """A requirement for a local clone, at the last commit that its origin is known to have."""
    git = Git(folder)
    try:
        address = _public(git.ask("config", "remote.origin.url") or "")
        pushed = git.ask("merge-base", commit or "HEAD", "@{upstream}")
        commit = pushed or commit or git.ask("rev-parse", "HEAD")
    except OSError:
        return None
    return f"git+{address}@{commit}" if address and commit else None


def _public(url: str) -> str | None:
    """The URL without a login, which must not get into a workflow, and over HTTP. Or None."""
    found = _ON_A_HOST.fullmatch(url)
    if not found or url.startswith("file:") or ":" not in url.partition("/")[0]:
        return None
    scheme, host, port, path = found.groups()
    if scheme in ("http", "https"):
        return f"{scheme}://{host}{f':{port}' if port else ''}/{path}"
    return f"https://{host}/{path}"
