import pytest


def test_bash_completes_a_command(user):
    script = """eval "$(sitewatch completion bash)"
        COMP_WORDS=(sitewatch export mar); COMP_CWORD=2
        _sitewatch_completion sitewatch; echo "${COMPREPLY[@]}" """
    assert user.program("bash", "-c", script).stdout == "markdown\n"


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_their_own_script(user, shell):
    assert f"_SITEWATCH_COMPLETE={shell}_complete" in user.run("completion", shell).out
