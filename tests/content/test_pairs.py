"""Each pair of files in pairs/ is a test. Its README says how to add one."""

from pathlib import Path

import pytest

import sitewatch

BEFORE = sorted((Path(__file__).parent / "pairs").glob("*/*.before.html"))


@pytest.mark.parametrize("before", BEFORE, ids=lambda path: f"{path.parent.name}/{path.name[:-12]}")
def test_a_pair_gets_the_verdict_that_its_folder_names(before):
    after = before.with_name(before.name.replace(".before.", ".after."))
    result = sitewatch.compare(before.read_bytes(), after.read_bytes())
    assert result.verdict == before.parent.name, result
