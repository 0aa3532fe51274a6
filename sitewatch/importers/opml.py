"""A feed reader's subscriptions."""

import re
from xml.etree import ElementTree

from sitewatch.crawl.sitemaps import with_bare_ampersands_escaped
from sitewatch.importers.input_file import InputFile
from sitewatch.importers.job import Job, JobList

TITLE = "an OPML file"
MAX_FOLDER_DEPTH = 50
_ROOT = re.compile(r"<opml[\s>]", re.IGNORECASE)


def recognises(source: InputFile) -> bool:
    return _ROOT.search(source.text) is not None


def read(source: InputFile) -> JobList:
    # The prolog is left out, and with it any entities that it defines; its lines still count.
    start = next(_ROOT.finditer(source.text)).start()
    text = "\n" * source.text.count("\n", 0, start) + source.text[start:]
    try:
        root = ElementTree.fromstring(with_bare_ampersands_escaped(text))
    except ElementTree.ParseError as error:
        raise source.mistake(f"Its XML is damaged: {error}. Mend it or export it again.") from None
    jobs: list[Job] = []
    _collect(source, root, (), jobs)
    return JobList(jobs)


def _collect(
    source: InputFile, parent: ElementTree.Element, folders: tuple[str, ...], jobs: list[Job]
) -> None:
    if len(folders) > MAX_FOLDER_DEPTH:
        raise source.mistake(f"Its folders are over {MAX_FOLDER_DEPTH} deep. Flatten them.")
    for element in parent:
        fields = {name.lower(): value.strip() for name, value in element.items()}
        name = fields.get("title") or fields.get("text", "")
        url = fields.get("xmlurl") or fields.get("url") or fields.get("htmlurl")
        if url:
            job = Job(place=f"outline {len(jobs) + 1}", url=url, name=name)
            job.home_url = fields.get("htmlurl", "") if fields.get("xmlurl") else ""
            for tag in (*folders, *re.split("[,/]", fields.get("category", ""))):
                job.add("tags", tag.strip())
            jobs.append(job)
        _collect(source, element, (*folders, "" if url else name), jobs)
