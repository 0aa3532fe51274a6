"""The OpenAPI 3.1 description, made from the endpoints' signatures and the types in them."""

import inspect
from collections.abc import Sequence
from typing import Any

import msgspec

from sitewatch import __version__
from sitewatch.export.schemas import require_every_field
from sitewatch.web.api.endpoints import PREFIX, Endpoint, File, Problem

_COMPONENT = "#/components/schemas/{name}"
_OF_ANY_REQUEST = (400, 401, 403, 413, 429, 503)
_ERRORS = {
    400: "A parameter, the body or a setting is refused.",
    401: "The token is missing or wrong.",
    403: "The API has no token and is shut, or does not answer to this host name.",
    404: "There is no such thing, or it has been pruned.",
    409: "That cannot be done in the present state.",
    410: "The store has been replaced since this cursor was given.",
    413: "The body is too large.",
    429: "Too many wrong tokens, or too many waiting checks. See Retry-After.",
    503: "The configuration needs mending, or the store cannot be used.",
}

Schema = dict[str, Any]


def describe(endpoints: Sequence[Endpoint]) -> Schema:
    """The whole document."""
    answers = [each.signature.return_annotation for each in endpoints]
    answers = [Problem, *(kind for kind in answers if kind not in (File, None))]
    given = [each.annotation for e in endpoints for each in e.signature.parameters.values()]
    # An answer has every field, and a request need not. So no struct may be in both.
    of_answers, components = msgspec.json.schema_components(answers, ref_template=_COMPONENT)
    for component in components.values():
        require_every_field(component)
    components["Attachment"]["required"] = ["digest"]  # it leaves out what is empty
    of_given, bodies = msgspec.json.schema_components(given, ref_template=_COMPONENT)
    assert not components.keys() & bodies.keys()

    schemas = dict(zip(map(id, answers + given), of_answers + of_given, strict=True))
    paths: dict[str, Schema] = {}
    for each in endpoints:
        paths.setdefault(each.path, {})[each.method.lower()] = _operation(each, schemas)
    errors = {
        str(status): {"description": meaning, "content": _json(schemas[id(Problem)])}
        for status, meaning in _ERRORS.items()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "sitewatch", "version": __version__},
        "servers": [{"url": PREFIX}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components | bodies,
            "responses": errors,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint, schemas: dict[int, Schema]) -> Schema:
    """`schemas` are by each type's `id`, since not every annotation can be hashed."""
    summary, _, description = (inspect.getdoc(endpoint.view) or "").partition("\n\n")
    parameters = dict(endpoint.signature.parameters)
    body = parameters.pop("body", None)
    errors = {*_OF_ANY_REQUEST, *endpoint.errors, *([404] if endpoint.path_names else [])}
    operation = {
        "operationId": endpoint.view.__name__,
        "tags": [endpoint.view.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": description,
        "parameters": [
            _parameter(each, schemas[id(each.annotation)], name in endpoint.path_names)
            for name, each in parameters.items()
        ],
        "responses": {str(endpoint.status): _answer(endpoint.signature.return_annotation, schemas)}
        | {str(status): {"$ref": f"#/components/responses/{status}"} for status in sorted(errors)},
    }
    if body:
        operation["requestBody"] = {
            "required": True,
            "content": _json(schemas[id(body.annotation)]),
        }
    return {key: value for key, value in operation.items() if value}


def _parameter(parameter: inspect.Parameter, schema: Schema, is_in_path: bool) -> Schema:
    schema = dict(schema)
    about = {"description": schema.pop("description")} if "description" in schema else {}
    if parameter.default is None:  # a query has no null: the parameter is left out
        (schema,) = (each for each in schema["anyOf"] if each != {"type": "null"})
    elif not is_in_path:
        schema["default"] = parameter.default
    place = "path" if is_in_path else "query"
    return {"name": parameter.name, "in": place, "required": is_in_path, **about, "schema": schema}


def _answer(kind: Any, schemas: dict[int, Schema]) -> Schema:
    if kind is None:
        return {"description": "It is done."}
    if kind is File:
        header = {"description": "The type that the site gave.", "schema": {"type": "string"}}
        return {
            "description": "The exact bytes.",
            "headers": {"X-Stored-Content-Type": header},
            "content": {"application/octet-stream": {}},
        }
    return {"description": "The answer.", "content": _json(schemas[id(kind)])}


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}
