"""Other monitors' ways to pick out or drop part of a page, in sitewatch's terms."""

import json
import re

from sitewatch.importers.job import Job

_QUOTED = r"""(?:'[^'\\]*'|"[^"\\]*")"""
_STEP = re.compile(r"(//?)(\*|[A-Za-z][A-Za-z0-9-]*)((?:\[[^\[\]]*\])*)")
_PREDICATES = {
    rf"@([\w-]+)\s*=\s*({_QUOTED})": r"[\1=\2]",
    rf"contains\(\s*@([\w-]+)\s*,\s*({_QUOTED})\s*\)": r"[\1*=\2]",
    rf"starts-with\(\s*@([\w-]+)\s*,\s*({_QUOTED})\s*\)": r"[\1^=\2]",
    r"@([\w-]+)": r"[\1]",
}
_JSON_STEP = re.compile(
    rf"\.?\[(?P<index>-?\d+|\*|)\]|\.?\[(?P<quoted>{_QUOTED})\]|\.(?P<key>[^\W\d]\w*|{_QUOTED})"
)


def select_xpath(job: Job, xpath: str) -> None:
    """Watch what the XPath finds: under `select` if CSS can say it, else as a region."""
    if css := xpath_as_css(xpath):
        job.add("select", css)
    else:
        job.add_region("xpath", xpath)


def ignore_xpath(job: Job, xpath: str) -> None:
    if css := xpath_as_css(xpath):
        job.add("ignore", css)
    else:
        job.lose(f"the exclusion {xpath}", "Write it as a CSS selector under `ignore`.")


def select_json(job: Job, path: str) -> None:
    if jmespath := json_path_as_jmespath(path):
        job.add_region("json", jmespath)
    else:
        job.lose(f"the JSON filter {path}", "Write it in JMESPath, as a region's `json`.")


def ignore_lines(job: Job, pattern: str, flags: str = "") -> None:
    """Mute each whole line that holds the pattern, as the other monitors do."""
    job.add("ignore_text", f"(?m{flags})^.*(?:{pattern}).*$")


def literal(text: str) -> str:
    """A regular expression that matches just this text."""
    return re.escape(text).replace("\\ ", " ")


def xpath_as_css(xpath: str) -> str | None:
    """The CSS selector that says the same, or None."""
    rest, css = xpath.strip().removesuffix("/text()").removesuffix("/"), ""
    while rest:
        step = _STEP.match(rest)
        if not step or (conditions := _conditions(step[2], step[3])) is None:
            return None
        # An HTML5 parser puts a tbody above each row, which the XPath may not have seen.
        combinator = " " if step[1] == "//" or step[2] == "tr" else " > "
        css += (combinator if css else "") + step[2] + conditions
        rest = rest[step.end() :]
    return css or None


def _conditions(tag: str, predicates: str) -> str | None:
    css = ""
    for predicate in map(str.strip, re.findall(r"\[([^\]]*)\]", predicates)):
        # After another predicate, a number counts only the elements that passed that one.
        if predicate.isdigit() and not css:
            css = f":nth-{'child' if tag == '*' else 'of-type'}({predicate})"
            continue
        forms = ((re.fullmatch(form, predicate), as_css) for form, as_css in _PREDICATES.items())
        condition = next((found.expand(as_css) for found, as_css in forms if found), None)
        if condition is None:
            return None
        css += condition
    return css


def json_path_as_jmespath(path: str) -> str | None:
    """The JMESPath for a jq or JSONPath expression of only keys and indexes, or None."""
    rest, jmespath = re.sub(r"\s*\|\s*(?=\.)", "", path.strip().removeprefix("$")), ""
    if rest in ("", "."):
        return "@"
    while rest:
        if not (step := _JSON_STEP.match(rest)):
            return None
        if step["index"] is not None:
            jmespath += f"[{step['index'] or '*'}]"
        else:
            key = (step["quoted"] or step["key"]).strip("'\"")
            jmespath += "." + (key if key.isascii() and key.isidentifier() else json.dumps(key))
        rest = rest[step.end() :]
    return jmespath.removeprefix(".")
