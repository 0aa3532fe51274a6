"""A plain list: an address on each line, and after a space its tags or a comment."""

import re

from sitewatch.importers.input_file import InputFile
from sitewatch.importers.job import Job, JobList

TITLE = "a list of URLs"
_ADDRESS = re.compile(
    r"[<\"]?(?:[a-z][a-z0-9+.-]*://|(?:localhost|[\w-]+(?:\.[\w-]+)*\.[^\W\d][\w-]+"
    r"|\d+\.\d+\.\d+\.\d+)(?::\d+)?(?:[/?#]|[>\"]?$))",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_MARKDOWN_LINK = re.compile(r"\[([^\]]*)\]\((\S+)\)")


def is_address(text: str) -> bool:
    return _ADDRESS.match(text.strip()) is not None


def recognises(source: InputFile) -> bool:
    return not source.text.lstrip().startswith(("<!", "<?", "<html", "{")) and any(
        is_address(job.url) for job in read(source).jobs
    )


def read(source: InputFile) -> JobList:
    jobs: list[Job] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        text = _BULLET.sub("", line.replace("\u200b", "").strip())
        if not text.strip(',;"\t') or text.startswith(("#", "```")):
            continue
        job = _job(text, f"line {number}")
        # What stands above the first address is a title or a column's heading.
        if jobs or is_address(job.url) or "://" in text:
            jobs.append(job)
    return JobList(jobs)


def _job(text: str, place: str) -> Job:
    if link := _MARKDOWN_LINK.fullmatch(text):
        return Job(place=place, url=link[2], name=link[1])
    url, *rest = text.split(maxsplit=1)
    job = Job(place=place, url=url.rstrip(",;"))
    after = re.split(r"(?:^|\s)#", "".join(rest))[0]
    if not is_address(job.url):
        job.left_out = "The line does not start with a web address."
    elif re.search(r"/|\.\w{2,5}$", after):
        job.left_out = "It holds a space. Write one address on a line, with %20 for a space in it."
    else:
        for tag in after.split(","):
            job.add("tags", tag.strip())
    return job
