# Sourced by `run` and `test`. `install TARGET [PIP_FLAG]` puts the project in .venv, at the pinned
# versions.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv

install() {
    # The stamp makes a second call free, until the dependencies change.
    stamp=$venv/installed-$(echo "$1" | cat - "$root/pyproject.toml" "$root/constraints.txt" | cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && return
    python=${PYTHON:-python3}
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "sitewatch needs Python 3.11 or later. Name one with PYTHON=python3.11." >&2
        exit 1
    fi
    echo "Installing sitewatch in $venv. This takes about a minute, once." >&2
    "$python" -m venv "$venv" >&2
    (cd "$root" && "$venv/bin/pip" install -q --disable-pip-version-check -c constraints.txt -e "$@") >&2
    touch "$stamp"
}
