import pytest
from click.testing import CliRunner

from sitewatch.cli import main


@pytest.fixture
def run(folder):
    def run(content, *flags):
        file = folder.path / "urls.yaml"
        file.write_text(content)
        arguments = ["import", str(file), "--config", str(folder.config_path), *flags]
        return CliRunner().invoke(main, arguments, color=True)

    return run


def test_import_writes_sites_unless_it_is_a_dry_run(run, folder):
    assert "crawl = false" in run("url: acme.example", "--dry-run").stdout
    assert not folder.config_path.parent.exists()
    assert run("url: acme.example", "--crawl").exit_code == 0
    assert [(site.url, site.crawl) for site in folder.config.sites] == [
        ("https://acme.example/", True)
    ]
    again = run("url: acme.example")
    assert (again.exit_code, "1 already there." in again.stdout) == (0, True)


def test_a_file_with_nothing_to_import_is_a_usage_error(run):
    done = run("command: date")
    assert (done.exit_code, "It runs a command" in done.stdout) == (2, True)


def test_text_from_the_file_cannot_drive_the_terminal(run):
    done = run('url: acme.example\nname: "a\\e[2Jb"\n"\\e[2J": 1')
    assert "Not carried over" in done.stdout and "\x1b[2J" not in done.stdout
