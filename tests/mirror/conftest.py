import shutil

import pytest

from tests.sites import publish


class Clone:
    """A repository, worked on as a person would."""

    def __init__(self, user, folder):
        self.user, self.folder = user, folder

    def git(self, *args):
        identity = ("-c", "user.name=Someone", "-c", "user.email=someone@acme.example")
        done = self.user.program("git", "-C", self.folder, *identity, *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def subjects(self, branch="main"):
        """Oldest first."""
        return self.git("log", "--reverse", "--topo-order", "--format=%s", branch).splitlines()

    def files(self):
        """Without the folders of the site and its host."""
        names = self.git("ls-tree", "-r", "--name-only", "main").splitlines()
        return sorted(name.rpartition("/")[2] for name in names)

    def last_change(self):
        return self.git("show", "--format=%B", "main")

    def file(self, name):
        (found,) = self.folder.glob(f"acme/**/{name}")
        return found

    def commit(self, name, text):
        (self.folder / name).write_text(text)
        self.git("add", name)
        self.git("commit", "-m", f"Write {name}")

    def delete(self):
        shutil.rmtree(self.folder)


@pytest.fixture
def user(user, tmp_path):
    """One who has never set up git."""
    user.env = {name: value for name, value in user.env.items() if not name.startswith("GIT_")}
    user.env |= {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}
    return user


@pytest.fixture
def configure(user, server):
    publish(server, "/a", "/b")
    return lambda **keys: user.configure(
        server.url(), tables={"mirror": {"path": "mirror", **keys}}
    )


@pytest.fixture
def mirror(user, configure):
    configure()
    return Clone(user, user.folder / "mirror")


@pytest.fixture
def remote(user, tmp_path, mirror, configure):
    user.program("git", "init", "--bare", "--initial-branch=main", tmp_path / "remote.git")
    configure(remote="../remote.git")
    return Clone(user, tmp_path / "remote.git")


@pytest.fixture
def colleague(user, tmp_path, remote):
    user.program("git", "clone", remote.folder, tmp_path / "colleague")
    return Clone(user, tmp_path / "colleague")
