"""Real pages: Debian's `postgresql-doc-15` and `python3.11-doc`."""

import sys
from pathlib import Path

POSTGRES = Path("/usr/share/doc/postgresql-doc-15/html")
PYTHON = Path("/usr/share/doc/python3.11/html")


def pages_of(manual):
    """Each HTML file's text by its path, in order."""
    if not manual.is_dir():
        sys.exit("This needs the manuals: apt-get install postgresql-doc-15 python3.11-doc")
    files = sorted(manual.rglob("*.html"))
    return {f"/{file.relative_to(manual)}": file.read_text(encoding="utf-8") for file in files}
