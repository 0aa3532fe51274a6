"""How much of a manual's source the Markdown export gives back.

python -m benchmarks.markdown_export FOLDER [SOURCE ...]

Builds each source with MkDocs Material, Sphinx or VitePress, crawls it on loopback and exports it.
A CommonMark parser reads both the source and the export. The tools and the other projects' docs are
installed into FOLDER, with pip and npm. What was not found is listed in FOLDER/missed.txt.
"""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from textwrap import dedent, indent
from threading import Thread
from urllib.parse import unquote, urljoin, urlsplit

import yaml
from markdown_it import MarkdownIt

from benchmarks.measuring import configure, measure

PYTHON_TOOLS = ("mkdocs-material==9.8.3", "sphinx==9.0.4", "myst-parser")
NODE_TOOL = "vitepress@1.6.4"
# The tool, and the package whose docs/ is built. Without one, it is `own_pages`.
SOURCES = {
    "own-mkdocs": ("mkdocs", None),
    "own-sphinx": ("sphinx", None),
    "own-vitepress": ("vitepress", None),
    "starlette": ("mkdocs", "starlette==1.11.2"),
    "black": ("sphinx", "black==26.12.0"),
    "fastify": ("vitepress", "fastify@5.12.10"),
    "structlog": ("sphinx", "structlog==26.1.0"),
}
KINDS = ("headings", "links", "list items", "lines of code", "languages")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])

MKDOCS = """\
site_name: Manual
use_directory_urls: false
theme: {name: material, font: false, features: [content.code.copy, navigation.footer]}
markdown_extensions:
  [admonition, attr_list, md_in_html, pymdownx.details, pymdownx.superfences,
   toc: {permalink: true}, pymdownx.tabbed: {alternate_style: true},
   pymdownx.highlight: {pygments_lang_class: true, linenums: true}]
"""
SPHINX = """\
project, root_doc, extensions = "Manual", "all-pages", ["myst_parser"]
myst_heading_anchors, myst_enable_extensions = 4, ["colon_fence", "deflist"]
"""
PAGE = """\
# Backups, part NUMBER

Copy `data/*.db` as [the next part](NEXT.md#restoring) says, or see [the FAQ](https://faq.example/a_(b)).

## Steps for `<name>` & co

1. Stop the service.
2. Copy the files:

    ```python
    def copy(files):
        for file in files:

            print(f"<{file}> | NUMBER")
    ```

3. Check them:
    - by size
    - by hash
        1. SHA-256
        2. [BLAKE2](https://hash.example/?a=1&b=2)

| Plan | Kept for |
|---|---|
| [Daily](NEXT.md) | 30 days |

## Restoring

````markdown
```sh
restore --all
```
````

### See also

- [The next part](NEXT.md)
- [The first part](index.md)
"""
NOTE = "Mind [the limits](NEXT.md).\n\n- Files over 2 GB\n\n```toml\n[backup]\nkeep = 3\n```\n"
TABS = {"Linux": "```sh\napt install tool\n```\n", "Windows": "```bat\nsetup.exe /q\n```\n"}
WIDGETS = {
    "mkdocs": f"!!! note\n\n{indent(NOTE, '    ')}"
    + "".join(f'\n=== "{name}"\n\n{indent(code, "    ")}' for name, code in TABS.items()),
    "sphinx": f":::{{note}}\n\n{NOTE}\n:::\n\n"
    "```{code-block} c\n:linenos:\n\nint a;\n  b();\n```\n",
    "vitepress": f"::: tip\n\n{NOTE}\n:::\n\n::: code-group\n\n"
    + "\n".join(code.replace("\n", f" [{name}]\n", 1) for name, code in TABS.items())
    + "\n:::\n",
}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def install(folder):
    if not (folder / "venv").exists():
        run(sys.executable, "-m", "venv", "venv", cwd=folder)
        run(folder / "venv/bin/pip", "install", *PYTHON_TOOLS, cwd=folder)
    if not (folder / "node_modules").exists():
        run("npm", "install", "--prefix", folder, NODE_TOOL, cwd=folder)


def own_pages(tool):
    names = ["index", "second", "third", "fourth"]
    text = PAGE.replace("## Restoring", f"{WIDGETS[tool]}\n## Restoring")
    for number, name in enumerate(names, 1):
        following = names[number % len(names)]
        yield f"{name}.md", text.replace("NUMBER", str(number)).replace("NEXT", following)


def packaged_pages(folder, package):
    """The Markdown files under the package's docs/."""
    name, version = re.split("==|@", package)
    pattern = f"{name}-{version}.t*gz"
    if not any(folder.glob(pattern)):
        pip = (folder / "venv/bin/pip", "download", "--no-deps", "--no-binary", name)
        run(*(("npm", "pack") if "@" in package else pip), package, cwd=folder)
    with tarfile.open(next(folder.glob(pattern))) as archive:
        for member in archive:
            if member.isfile() and (path := re.fullmatch(r"[^/]+/docs/(.+\.md)", member.name)):
                yield path[1], archive.extractfile(member).read().decode()


def build(tool, folder, work, pages):
    """Builds work/site. Its menu links every page."""
    for name, text in pages.items():
        (work / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (work / "docs" / name).write_text(text)
    if tool == "mkdocs":
        (work / "mkdocs.yml").write_text(MKDOCS)
        run(folder / "venv/bin/mkdocs", "build", cwd=work)
    elif tool == "sphinx":
        (work / "docs/conf.py").write_text(SPHINX)
        (work / "docs/all-pages.md").write_text("# Pages\n\n```{toctree}\n:glob:\n\n**\n```\n")
        run(folder / "venv/bin/sphinx-build", "docs", "site", cwd=work)
    else:
        sidebar = [{"text": name[:-3], "link": f"/{name[:-3]}"} for name in pages]
        config = {
            "outDir": "../site",
            "ignoreDeadLinks": True,
            "markdown": {"lineNumbers": True},
            "themeConfig": {"sidebar": sidebar},
            "vue": {"template": {"transformAssetUrls": {"img": []}}},  # pictures are not copied
        }
        (work / "docs/.vitepress").mkdir()
        (work / "docs/.vitepress/config.mjs").write_text(f"export default {json.dumps(config)}")
        run(folder / "node_modules/.bin/vitepress", "build", "docs", cwd=work)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def list_directory(self, path):
        self.send_error(404)


def exported(work):
    """The site's origin, and the body of each exported page by its path."""
    handler = partial(QuietHandler, directory=work / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        configure(work, {"name": "manual", "url": f"{origin}/index.html", "render": "never"})
        measure(work, "sitewatch", "check", statuses=(0, 1))
        server.shutdown()
    measure(work, "sitewatch", "export", "markdown", "kb")
    parts = (file.read_text().split("---\n", 2) for file in (work / "kb").rglob("*.md"))
    return origin, {target(yaml.safe_load(about)["url"], origin): body for _, about, body in parts}


def target(url, origin):
    """An outside address whole. Of the site's own, the page: each tool makes its own fragments."""
    if not url.startswith(origin):
        return unquote(url)
    return re.sub(r"(/index)?(\.md|\.html)?/?$", "", unquote(urlsplit(url).path).lower(), count=1)


def as_commonmark(text):
    """The source without front matter, and with the tools' boxes opened."""
    text = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)
    box = re.compile(r'^(?:!!!|\?\?\?\+?|===) +["\w].*\n((?:(?: {4}.*)?\n)*)', re.MULTILINE)
    if ":::{glossary}" in text:  # whose definitions are indented, and no code
        text = re.sub(r"^ +", "", text, flags=re.MULTILINE)
    while box.search(text):
        text = box.sub(lambda found: f"\n{dedent(found[1])}\n", text)
    return text


def words(inline):
    """Letters and digits only, since the tools make quotes and dashes typographic.

    None where a role or footnote stands for words from elsewhere, such as another page's title.
    """
    if re.search(r"\{[\w:]+\}`|\[\^", inline.content):
        return None
    text = "".join(each.content for each in inline.children if each.type in ("text", "code_inline"))
    return re.sub(r"[\W_]", "", text)


def items_of(text, resolve):
    """Each heading with its level, link's target, item with its lists, and line as indented."""
    tokens, lists = PARSER.parse(text), []
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            yield "headings", token.tag, words(tokens[at + 1])
        elif token.tag in ("ul", "ol"):
            lists = [*lists, token.tag] if token.nesting > 0 else lists[:-1]
        elif token.type == "list_item_open":
            is_worded = tokens[at + 1].type == "paragraph_open"
            yield "list items", *lists, words(tokens[at + 2]) if is_worded else ""
        elif token.type == "inline":
            links = (each.attrs["href"] for each in token.children if each.type == "link_open")
            yield from (("links", resolve(href)) for href in links)
        elif token.type in ("fence", "code_block"):
            yield from code_items(token.info.strip(), token.content, resolve)


def code_items(info, content, resolve):
    if directive := re.match(r"\{([\w-]+)\} *(.*)", info):  # of MyST
        content, info = re.sub(r"\A(:[\w-]+:.*\n)*", "", content), directive[2]
        if directive[1] in ("note", "warning", "tip", "important", "admonition", "caution"):
            yield from items_of(content, resolve)
        if directive[1] != "code-block":
            return
    if language := re.match(r"[\w+#-]+", info):
        yield "languages", language[0].lower()
    lines = (line.expandtabs(4).rstrip() for line in content.splitlines())
    yield from (("lines of code", line) for line in lines if line)


def score(name, folder, missed):
    tool, package = SOURCES[name]
    work = folder / "sites" / name
    shutil.rmtree(work, ignore_errors=True)
    pages = dict(packaged_pages(folder, package) if package else own_pages(tool))
    build(tool, folder, work, pages)
    origin, bodies = exported(work)
    wanted, lost = Counter(), Counter()
    labels = {
        label: f"{origin}/{path}"
        for path, text in pages.items()
        for label in re.findall(r"^\((\S+)\)=$", text, re.MULTILINE)  # MyST's link targets
    }
    for path, text in pages.items():
        url = f"{origin}/{path}"
        source = Counter(items_of(as_commonmark(text), partial(resolved, url, origin, labels)))
        # Not resolved: a link that the export left relative is a miss.
        kept = Counter(
            items_of(bodies.get(target(url, origin), ""), partial(target, origin=origin))
        )
        wanted.update(item[0] for item in source.elements())
        for item in missing(source, kept):
            lost[item[0]] += 1
            print(name, path, *item, file=missed)
    counts = (f"{wanted[kind] - lost[kind]:,} of {wanted[kind]:,} {kind}" for kind in KINDS)
    print(f"{name} ({tool}, {len(pages)} pages): {', '.join(counts)}", flush=True)


def resolved(base, origin, labels, href):
    return target(labels.get(href) or urljoin(base, href), origin)


def missing(source, kept):
    """The source's items that were not kept. One of unknown words takes any other in its place."""
    spare = Counter(item[:-1] for item in (kept - source).elements())
    for item in (source - kept).elements():
        if item[-1] is None and spare[item[:-1]]:
            spare[item[:-1]] -= 1
        else:
            yield item


if __name__ == "__main__":
    if not sys.argv[1:] or set(sys.argv[2:]) - set(SOURCES):
        sys.exit(f"{__doc__}\nThe sources: {', '.join(SOURCES)}")
    home = Path(sys.argv[1]).resolve()
    home.mkdir(parents=True, exist_ok=True)
    install(home)
    with (home / "missed.txt").open("w", buffering=1) as listing:
        for each in sys.argv[2:] or SOURCES:
            score(each, home, listing)
