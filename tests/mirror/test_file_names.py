import random
import subprocess
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from sitewatch.file_names import MAX_NAME_BYTES, file_name, folder_name
from sitewatch.urls import address_of

HOSTS = ["a.example", "a.example:8080", "a.example+8080", "[::1]:81", "con.example", "news.md"]
AWKWARD = """a A b index Index a.md a.txt .md .git .GIT git~1 .gitattributes con CON.txt nul com1
lpt¹ conin$ . .. %2e%2e %2F %5C %00 %0A %20 %FF ? ?a=1 &b=2 : * < | " \\ + ++ - ~
é e\u0301 É ß ss ı İ \u212a \u200c \u202e 価格 한글 😀"""
PIECES = [*AWKWARD.split(), " ", "x" * 99, "語" * 90, *["/"] * 14]


def name_of(url):
    return file_name(address_of(url).key)


def as_any_system_sees(name):
    return unicodedata.normalize("NFD", name.upper().casefold())


@pytest.fixture(scope="module")
def names():
    dice = random.Random(5)
    urls = (
        f"https://{dice.choice(HOSTS)}/" + "".join(dice.choices(PIECES, k=dice.randint(0, 7)))
        for _ in range(6000)
    )
    keys = {address_of(url).key for url in urls}
    return [file_name(key, suffix) for key in sorted(keys) for suffix in (".md", ".txt")]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://www.acme.example/", "acme.example/index.md"),
        ("http://acme.example/docs", "acme.example/docs.md"),
        ("https://acme.example/docs/", "acme.example/docs/index.md"),
        ("https://acme.example:8443/3.11/os.html#top", "acme.example+8443/3.11/os.html.md"),
    ],
)
def test_an_ordinary_url_reads_as_its_path(url, name):
    assert name_of(url) == name


@pytest.mark.parametrize(
    ("path", "start"),
    [("/About", "about+"), ("/list?page=2", "list-page-2+"), ("/цены", "цены+"), ("/nul", "nul+")],
)
def test_any_other_can_still_be_recognised(path, start):
    assert name_of(f"https://acme.example{path}").startswith(f"acme.example/{start}")


def test_different_pages_get_different_files_whatever_the_file_system_folds(names):
    assert len({as_any_system_sees(name) for name in names}) == len(names) > 8000


def test_no_file_has_the_name_of_a_folder_and_no_folder_has_two_spellings(names):
    folders = {str(folder) for name in names for folder in PurePosixPath(name).parents}
    folded = set(map(as_any_system_sees, folders))
    assert len(folded) == len(folders)
    assert not folded & set(map(as_any_system_sees, names))


def test_every_name_is_allowed_everywhere(names):
    assert max(len(name.encode()) for name in names) <= MAX_NAME_BYTES
    for part in {p for name in names for p in name.split("/")} | set(map(folder_name, PIECES)):
        assert part and part[0] not in ".-" and part[-1] not in ". "
        assert part.isprintable() and not set(part) & set('<>:"/\\|?*~ ')
        assert not PureWindowsPath(part).is_reserved()
        assert unicodedata.is_normalized("NFC", part)


def test_git_takes_every_name_with_its_guards_for_macos_and_windows_on(names, tmp_path):
    def git(*args, **options):
        guards = ["-c", "core.protectHFS=true", "-c", "core.protectNTFS=true"]
        command = ["git", "-C", tmp_path, *guards, *args]
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout

    git("init")
    blob = git("hash-object", "-w", "--stdin", input="").strip()
    git("update-index", "--index-info", input="".join(f"100644 {blob}\t{n}\n" for n in names))
    assert len(git("ls-files").splitlines()) == len(names)
