"""The workflow's own steps, each run on a fresh machine, with a bare repository for GitHub."""

import os
import random
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import yaml

from sitewatch.config.load import load_config
from sitewatch.errors import SitewatchError
from sitewatch.schedule import state
from tests.desks import bodies, change, record
from tests.server import Reply
from tests.sites import html
from tests.user import User

KEY = "0123456789abcdef" * 4


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout


class Actions:
    """Runs the workflow's shell steps, and evaluates its conditions."""

    def __init__(self, user, folder):
        self.user, self.folder, self.runs = user, folder, 0
        self.key, self.is_private, self.cache = KEY, True, None
        self.remote = folder / "repository.git"
        git(folder, "init", "--bare", self.remote)
        git(user.folder, "init")
        self.flow = yaml.safe_load(user.run("schedule", "github", "--config", user.config).out)

    def run(self, new_store=False):
        """Returns the names of the steps that failed. `log` holds what was printed."""
        self.runs += 1
        self.machine = shutil.copytree(self.user.folder, self.folder / f"machine{self.runs}")
        self.log, failed = "", []
        known = {"github.run_number": self.runs, "inputs.new_store": new_store}
        known |= {"steps.check.outcome": "skipped", "always()": True, "cancelled()": False}
        for step in self.flow["jobs"]["check"]["steps"][3:]:
            condition = step.get("if", "True").strip("${} ")
            if (failed and "()" not in condition) or not self._holds(condition, known):
                continue
            if "uses" in step:
                known |= self._restore_cache(step)
                continue
            output = self.machine / "output"
            done = self._shell(step, output)
            self.log += done.stdout + done.stderr
            failed += [step["name"]] * bool(done.returncode)
            known[f"steps.{step.get('id')}.outcome"] = "ended"
            for name, value in re.findall("(.*)=(.*)", output.read_text()):
                known[f"steps.{step['id']}.outputs.{name}"] = value
        return failed

    def refs(self):
        return git(self.remote, "for-each-ref").decode()

    def _holds(self, condition, known):
        text = re.sub(r"\w+\(\)|\w+\.[\w.-]+", lambda m: repr(known.get(m[0], "")), condition)
        return eval(re.sub("!(?!=)", " not ", text).replace("&&", "and").strip())

    def _restore_cache(self, step):
        if not self.cache or step.get("id") != "cache":
            return {}
        shutil.copytree(self.cache, self.machine / step["with"]["path"], dirs_exist_ok=True)
        return {"steps.cache.outputs.cache-matched-key": step["with"]["restore-keys"] + "1-1"}

    def _shell(self, step, output):
        output.write_text("")
        given = {
            state.KEY_VARIABLE: self.key,
            state.REMOTE_VARIABLE: str(self.remote),
            "SITEWATCH_MIRROR_REMOTE": str(self.remote) if self.is_private else "",
        }
        env = {name: given.get(name, value) for name, value in step.get("env", {}).items()}
        env = {name: "" if "${{" in value else value for name, value in env.items()}
        env |= {"IS_PRIVATE": str(self.is_private).lower(), "GITHUB_OUTPUT": str(output)}
        command = ("bash", "-e", "-c", step["run"])
        return self.user.program(*command, cwd=self.machine, env=self.user.env | env)


def price(server, amount):
    server["/"] = html("Home", f"<p>Team costs {amount}.</p>")


@pytest.fixture
def actions(user, server, tmp_path):
    """For a configuration in a folder of the repository, whose page is due in every run."""
    user.config = user.folder / "our sites" / "sitewatch.toml"
    user.config.parent.mkdir()
    price(server, "$249")
    user.configure(server.url(), crawl=False, quick_every="1s", tables={"mirror": {"path": "m"}})
    return Actions(user, tmp_path)


def test_runs_on_fresh_machines_carry_on_from_each_other(actions, server):
    assert actions.run() == []
    price(server, "$299")
    assert actions.run() == []
    mirrored = git(actions.remote, "log", "sitewatch-mirror").decode()
    assert re.search("249.* → .*299", actions.log) and re.search("249.* → .*299", mirrored)


def test_a_public_repository_shows_nothing_of_the_pages(actions, server):
    actions.is_private = False
    assert actions.run() == []
    price(server, "$299")
    assert actions.run() == []
    everything = git(actions.remote, "cat-file", "--batch-all-objects", "--batch")
    assert not re.search(b"Team costs|SQLite|acme", everything + actions.log.encode())
    assert "refs/heads" not in actions.refs()
    assert re.search("249.* → .*299", git(actions.machine / "our sites/m", "log").decode())


def test_no_trouble_puts_a_fresh_store_in_the_place_of_a_good_one(actions):
    actions.run()
    good, remote = actions.refs(), actions.remote
    actions.key = KEY[::-1]
    assert actions.run(new_store=True) == ["Restore the state"] and "does not open" in actions.log
    actions.key = ""
    assert actions.run() == ["Restore the state"] and "openssl rand" in actions.log
    actions.key, actions.remote = KEY, actions.folder / "unreachable.git"
    assert actions.run() == ["Restore the state"] and "was not restored" in actions.log
    actions.remote = remote
    assert actions.refs() == good


def test_a_store_in_the_cache_is_taken_over_even_if_it_first_fails_to_restore(
    actions, user, server, tmp_path
):
    user.run("check", "--config", user.config)
    cached = (user.config.parent / "data").rename(tmp_path / "cache")
    shutil.rmtree(user.config.parent / "m")
    actions.runs = 500
    price(server, "$299")
    assert actions.run() == ["Refuse to start anew unasked"] and not actions.refs()
    actions.cache = cached
    assert actions.run() == [] and re.search("249.* → .*299", actions.log)
    assert "refs/sitewatch/" in actions.refs()


def test_a_new_store_is_started_on_request(actions):
    actions.runs = 2
    assert actions.run(new_store=True) == [] and "refs/sitewatch/" in actions.refs()


@pytest.fixture
def clones(user, server, tmp_path, monkeypatch):
    """A saved state, and `new()`, which gives the configuration in another empty folder."""
    remote = tmp_path / "repository.git"
    git(tmp_path, "init", "--bare", remote)
    monkeypatch.setenv(state.KEY_VARIABLE, KEY)
    monkeypatch.setenv(state.REMOTE_VARIABLE, remote.as_uri())
    price(server, "$249")
    user.configure(server.url(), crawl=False)
    user.check()
    (user.folder / "data" / "large").write_bytes(random.Random(1).randbytes(3_000_000))
    state.save(load_config(user.config), print)

    def new(name, restored=True):
        (tmp_path / name).mkdir()
        config = load_config(shutil.copy(user.config, tmp_path / name / "sitewatch.toml"))
        assert not restored or state.restore(config, replace=False, on_wait=print)
        return config

    return SimpleNamespace(new=new, remote=remote)


def test_only_what_changed_is_uploaded(clones, user):
    config = clones.new("a")
    assert (config.data / "large").read_bytes() == (user.folder / "data" / "large").read_bytes()
    git(clones.remote, "config", "receive.maxInputSize", "300000")
    record(User(config.folder), change())
    state.save(config, print)
    assert len(User(clones.new("b").folder).events()) == 1


@pytest.mark.parametrize("harm", ["unrestored", "overtaken", "emptied", "damaged"])
def test_a_store_that_lacks_the_saved_history_is_not_saved(clones, harm):
    config = clones.new("a", restored=harm != "unrestored")
    store = config.data / "sitewatch.db"
    if harm == "overtaken":
        record(User((other := clones.new("b")).folder), change())
        state.save(other, print)
    elif harm == "emptied":
        store.unlink()
    elif harm == "damaged":
        os.truncate(store, store.stat().st_size // 2)
    before = git(clones.remote, "for-each-ref")
    with pytest.raises(SitewatchError):
        state.save(config, print)
    assert git(clones.remote, "for-each-ref") == before


def test_restoring_overwrites_no_store_unasked(clones, user):
    assert "--replace" in user.run("schedule", "restore", status=2).err


def test_whichever_run_comes_after_its_time_makes_the_digest_once(user, server):
    user.env["TZ"] = "UTC"
    route = {"name": "briefing", "when": "digest", "webhook": server.url("/in")}
    user.configure(server.url(), tables={"route": [route]})
    server["/in"] = Reply(status=503)
    record(user, change())
    user.run("schedule", "digest")
    assert not server.log
    user.wait(hours=5)
    user.run("schedule", "digest", status=1)
    server["/in"] = "ok"
    record(user, change(after="For next week"))
    user.run("schedule", "digest")
    user.run("outbox", "--resend")
    assert len(bodies(server, "/in")) == 1
    user.wait(days=8)
    user.run("schedule", "digest")
    assert [len(body["events"]) for body in bodies(server, "/in")] == [1, 1]
