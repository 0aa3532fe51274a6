"""The language of a route's `subject` and `template`: its names, and a check that runs nothing."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from jinja2 import StrictUndefined, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sitewatch.config.keys import nearest
from sitewatch.config.model import Config
from sitewatch.errors import ConfigError
from sitewatch.events import Event

MAX_LENGTH = 20_000  # characters
Unit = Literal["message", "alert", "event"]

# notify/own_wording.py gives each of these its value.
NAMES = ("event", "alert", "events", "alerts", "route", "unchecked")
FIELDS = {
    "event": (*Event.__struct_fields__, "headline", "percent", "capture_url"),
    "alert": ("site", "url", "pages", "headline", "priority", "when", "capture_url", "events"),
}
_ITEM_OF = {"events": "event", "alerts": "alert"}
_BUILT_IN = {name for kind in (str, list, dict, LoopContext) for name in dir(kind)}
_BUILT_IN |= {"grouper", "list", "depth0"}  # of `groupby`'s items, and of `loop`
# These take a field's name first, and the rest as `attribute=`.
_BY_FIELD = ("selectattr", "rejectattr", "groupby")
# These make markup of a value, or could not be foreseen.
_WITHOUT = ("safe", "forceescape", "urlize", "xmlattr", "attr", "pprint", "random")
# These read files, or turn output back into a value, where page text could no longer be told apart.
_REFUSED_TAGS: dict[type[nodes.Node], str] = {
    nodes.Extends: "extends",
    nodes.Include: "include",
    nodes.Import: "import",
    nodes.FromImport: "from",
    nodes.Block: "block",
    nodes.Macro: "macro",
    nodes.CallBlock: "call",
    nodes.FilterBlock: "filter",
    nodes.AssignBlock: "endset",
    nodes.ScopedEvalContextModifier: "autoescape",
}


def environment(on_output: Callable[[Any], str] = str) -> ImmutableSandboxedEnvironment:
    """The sandbox. What `on_output` returns is written for each `{{ value }}`."""
    # Unoptimised, and with a `finalize` that needs a context, compiling evaluates nothing.
    sandbox = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined,
        finalize=pass_context(lambda _, value: on_output(value)),
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    sandbox.globals = {name: sandbox.globals[name] for name in ("range", "dict", "namespace")}
    for name in _WITHOUT:
        del sandbox.filters[name]
    # Every value is escaped after rendering, so an author's habit must not do it twice.
    sandbox.filters |= dict.fromkeys(("e", "escape"), lambda value: value)
    return sandbox


def unit_of(source: str) -> Unit:
    """What the template is written once for, so that it leaves no event out."""
    tree = environment().parse(source)
    used = {name.name for name in tree.find_all(nodes.Name)} - _assigned(tree)
    if used & _ITEM_OF.keys():
        return "message"
    return "event" if "event" in used else "alert" if "alert" in used else "message"


def check_templates(config: Config) -> None:
    """Raises ConfigError for the first mistake in a route's `subject` or `template`."""
    for route in config.routes:
        for key, source in (("subject", route.subject), ("template", route.template)):
            if source and (mistake := mistake_in(source)):
                raise ConfigError(f"{config.path}, route {route.name!r}, key `{key}`: {mistake}")


def mistake_in(source: str) -> str | None:
    """The first mistake with its line, or None."""
    if len(source) > MAX_LENGTH:
        return f"It has over {MAX_LENGTH:,} characters. Shorten it."
    if "\0" in source:
        return "It holds a NUL character. Take that out."
    sandbox = environment()
    try:
        tree = sandbox.parse(source)
        for line, mistake in sorted(_mistakes(tree, sandbox)):
            return f"Line {line}: {mistake}"
        sandbox.compile(source)
    except TemplateSyntaxError as error:
        return f"Line {error.lineno}: this is not valid Jinja: {error.message}"
    except (RecursionError, SyntaxError, ValueError):
        return "It is too deeply nested, or too odd, to be compiled. Simplify it."
    return None


def _mistakes(
    tree: nodes.Template, sandbox: ImmutableSandboxedEnvironment
) -> Iterator[tuple[int, str]]:
    """Each with its line, also in a branch that a trial would not take."""
    names = {*NAMES, *sandbox.globals, *_assigned(tree), "loop"}
    keys = (pair.key for pair in tree.find_all(nodes.Pair))
    own_keys = {key.value for key in keys if isinstance(key, nodes.Const)}
    own_keys |= {keyword.key for keyword in tree.find_all(nodes.Keyword)}
    own_keys |= {reference.attr for reference in tree.find_all(nodes.NSRef)}
    any_field = {*FIELDS["event"], *FIELDS["alert"], *_BUILT_IN, *own_keys}
    kinds = _kinds_of_names(tree)
    for node in tree.find_all(nodes.Node):
        if tag := _REFUSED_TAGS.get(type(node)):
            yield node.lineno, f"{{% {tag} %}} cannot be used here. Write its content in place."
        elif isinstance(node, nodes.For) and node.recursive:
            yield node.lineno, "A loop cannot be recursive here. Nest two loops."
        elif isinstance(node, nodes.Name) and node.name not in names:
            yield node.lineno, _unknown_name(node.name)
        elif isinstance(node, nodes.Filter) and node.name not in sandbox.filters:
            yield node.lineno, _unknown("filter", node.name, [*sandbox.filters])
        elif isinstance(node, nodes.Test) and node.name not in sandbox.tests:
            yield node.lineno, _unknown("test", node.name, [*sandbox.tests])
        for kind, field in _fields_read(node, kinds):
            if kind in FIELDS and field not in FIELDS[kind]:
                yield node.lineno, _unknown(f"{kind} field", field, [*FIELDS[kind]])
            elif field.startswith("_") or field not in any_field:
                yield node.lineno, _unknown("field", field, [*FIELDS["event"], *FIELDS["alert"]])


def _assigned(tree: nodes.Template) -> set[str]:
    return {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}


def _kinds_of_names(tree: nodes.Template) -> dict[str, str]:
    """What the given names and the loops' variables hold: "event", "alerts" and so on."""
    stored = [name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"]
    kinds = {name: name for name in (*FIELDS, *_ITEM_OF) if name not in stored}
    for loop in tree.find_all(nodes.For):
        if isinstance(loop.target, nodes.Name) and stored.count(loop.target.name) == 1:
            kinds[loop.target.name] = _ITEM_OF.get(_kind(loop.iter, kinds), "")
    return kinds


def _kind(node: nodes.Node | None, kinds: dict[str, str]) -> str:
    """What an expression gives, or "" where that is not plain to see."""
    match node:
        case nodes.Name(name=name):
            return kinds.get(name, "")
        case nodes.Getattr(attr="events"):
            return "events"
        case nodes.Getitem(node=whole, arg=nodes.Const(value=int())):
            return _ITEM_OF.get(_kind(whole, kinds), "")
    return ""


def _fields_read(node: nodes.Node, kinds: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The fields that the node names, each after the kind of what it is read from."""
    match node:
        case nodes.Getattr(node=whole, attr=field):
            yield _kind(whole, kinds), field
        case nodes.Getitem(node=whole, arg=nodes.Const(value=str(field))):
            yield _kind(whole, kinds), field
        case nodes.Filter(node=whole, name=name, args=arguments, kwargs=keywords):
            named = [each.value for each in keywords if each.key == "attribute"]
            for each in named + (arguments[:1] if name in _BY_FIELD else []):
                if isinstance(each, nodes.Const) and str(each.value).isidentifier():
                    yield _ITEM_OF.get(_kind(whole, kinds), ""), each.value


def _unknown_name(name: str) -> str:
    fields = [f"{kind}.{name}" for kind, known in FIELDS.items() if name in known]
    if fields:
        return f"There is no name `{name}`. Did you mean `{fields[0]}`?"
    return _unknown("name", name, [*NAMES])


def _unknown(what: str, word: str, right: list[str]) -> str:
    near = nearest(word, right)
    advice = f"Did you mean `{near}`?" if near else f"Use one of: {', '.join(right)}."
    return f"There is no {what} `{word}`. {advice}"
