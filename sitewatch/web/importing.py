"""Importing a list that is pasted or uploaded: a preview, then one change that can be undone."""

from collections import Counter, deque
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from flask import Blueprint, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.utils import secure_filename

from sitewatch.config.edit import Draft
from sitewatch.config.limits import Refused
from sitewatch.config.secrets import REFERENCE
from sitewatch.config.tables import NO_REFERENCE
from sitewatch.editor import Editing
from sitewatch.errors import UsageError
from sitewatch.importers.formats import read_file
from sitewatch.importers.input_file import MAX_TEXT_BYTES
from sitewatch.importers.merge import Imported, import_into
from sitewatch.web.context import changing, editor
from sitewatch.wording.text import count

views = Blueprint("importing", __name__)

MAX_UPLOAD = MAX_TEXT_BYTES
_UPLOADS_KEPT = 3
_ROWS_SHOWN = 500


class _Upload(Struct, frozen=True):
    """It waits in memory between the preview and the import, since it may hold secrets."""

    id: str
    name: str
    content: bytes


@views.route("/import", methods=["GET", "POST"])
def form() -> ResponseReturnValue:
    request.max_content_length = request.max_form_memory_size = MAX_UPLOAD
    upload, imported, error = None, None, ""
    if request.method == "POST":
        try:
            upload = _upload()
            imported = _merge(Draft(editor().path), upload)
            if "import" in request.form:
                _import(upload)
                return redirect(url_for("sites.listing"), 303)
        except UsageError as refusal:
            error = getattr(refusal, "problem", str(refusal))
    page = render_template(
        "import.html",
        upload=upload,
        imported=imported,
        counts=Counter(each.result for each in imported.outcomes) if imported else None,
        rows_shown=_ROWS_SHOWN,
        error=error,
    )
    return page, 400 if error else 200


def _upload() -> _Upload:
    """The file that was chosen, else the text that was pasted, else the file from before."""
    kept: deque[_Upload] = current_app.extensions.setdefault("uploads", deque(maxlen=_UPLOADS_KEPT))
    file, text = request.files.get("file"), request.form.get("text", "")
    if file and file.filename:
        name = secure_filename(file.filename)[-100:] or "list"
        kept.append(upload := _Upload(token_hex(8), name, file.read()))
    elif text.strip():
        kept.append(upload := _Upload(token_hex(8), "", text.encode()))
    elif found := [each for each in tuple(kept) if each.id == request.form.get("upload")]:
        upload = found[0]
    else:
        raise UsageError("There is nothing to import. Paste a list, or choose a file.")
    return upload


def _merge(draft: Draft, upload: _Upload) -> Imported:
    # A folder of its own, since some formats read the files beside theirs.
    with TemporaryDirectory() as folder:
        file = Path(folder, upload.name or "list")
        file.write_bytes(upload.content)
        encoding = request.form.get("encoding", "").strip() if upload.name else ""
        try:
            title, listed = read_file(file, encoding or None)
            return import_into(draft, title, listed, crawl="crawl" in request.form)
        except UsageError as error:
            told = str(error).replace(str(file), upload.name or "the list").replace(folder, "")
            raise UsageError(told.replace("--encoding ", "")) from None


def _import(upload: _Upload) -> None:
    with changing("") as editing:
        first_new = len(editing.draft.layout.blocks)
        imported = _merge(editing.draft, upload)
        _fill_in_secrets(editing, first_new, imported.to_set)
        added = sum(each.result == "added" for each in imported.outcomes)
        editing.summary = f"Imported {count(added, 'site')}."


def _fill_in_secrets(editing: Editing, first_new: int, to_set: dict[str, str]) -> None:
    """Give each `${NAME}` that the import made the value that was entered, under a new name."""
    blocks = editing.draft.layout.blocks[first_new:]
    if any(name not in to_set for block in blocks for name in REFERENCE.findall(block.body)):
        raise Refused(NO_REFERENCE)
    in_routes = "".join(block.body for block in blocks if block.name == "route")
    references = {}
    for name, hint in to_set.items():
        if not (value := request.form.get(f"secret.{name}", "").strip()):
            raise Refused(f"Enter {hint}.")
        key = "to" if f"${{{name}}}" in in_routes else ""
        references[name] = editing.reference_to(value, name, key)
    for block in blocks:
        block.body = REFERENCE.sub(lambda found: references[found[1]], block.body)
