"""The OpenAPI document, derived from the routes' signatures and docstrings."""

import inspect
import re
from collections.abc import Sequence
from http import HTTPStatus
from types import NoneType
from typing import Any

import msgspec
import yaml

from kinesia import __version__
from kinesia.api.adapter.bodies import JSON
from kinesia.api.adapter.fields import fields_of
from kinesia.api.adapter.problems import PROBLEM
from kinesia.api.adapter.routes import Route
from kinesia.contracts.common import Problem
from kinesia.contracts.uploads import Upload

Schema = dict[str, Any]

_BINARY = {"type": "string", "format": "binary"}
_BASE64 = {"type": "string", "description": "Base64, bare or as a data URI."}
_PATH_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
_TICKET = {"type": "apiKey", "in": "query", "name": "ticket"}


class _Document:
    def __init__(self) -> None:
        self.schemas: dict[str, Schema] = {}

    def schema(self, kind: Any, *, inline: bool = False, file: Schema = _BINARY) -> Schema:
        """A reference to a type's schema, or with `inline` the struct's schema itself."""
        [schema], components = msgspec.json.schema_components(
            [kind], ref_template="#/components/schemas/{name}", schema_hook=lambda _: dict(file)
        )
        if inline:
            schema = components.pop(schema["$ref"].rpartition("/")[2])
            del schema["title"]
        for name, component in components.items():
            if self.schemas.setdefault(name, component) != component:
                raise TypeError(f"Two contracts are called {name}.")
        return schema

    def operation(self, route: Route) -> Schema:
        summary, _, description = (inspect.getdoc(route.function) or "").partition("\n\n")
        security: dict[str, list[Schema]] = {
            "open": [{}],
            "ticket": [{"key": []}, {"ticket": []}, {}],
        }
        operation = {
            "operationId": route.function.__name__,
            "tags": [route.resource],
            "summary": summary,
            "description": f"{description}\n\n{_who_may_call(route)}".strip(),
            "security": security.get(route.access),
            "parameters": self._parameters(route),
            "requestBody": self._request_body(route),
            "responses": self._responses(route),
        }
        return {key: value for key, value in operation.items() if value}

    def _parameters(self, route: Route) -> list[Schema]:
        parameters: list[Schema] = [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
            for name in _PATH_PARAMETER.findall(route.path)
        ]
        options = self.schema(route.query, inline=True) if route.query else {}
        for name, schema in options.get("properties", {}).items():
            if schema.get("default", "") is None:  # a query says null by leaving the option out
                schema = next(part for part in schema["anyOf"] if part != {"type": "null"})
            about = {"description": schema.pop("description")} if "description" in schema else {}
            required = {"required": True} if name in options.get("required", ()) else {}
            parameters.append({"name": name, "in": "query", **about, **required, "schema": schema})
        return parameters

    def _request_body(self, route: Route) -> Schema | None:
        if route.body is None:
            return None
        _, parameter_type, body = route.body
        content = {}
        for media, kind in body.media(parameter_type).items():
            is_struct = isinstance(kind, type) and issubclass(kind, msgspec.Struct)
            is_form = is_struct and any(field.is_file for field in fields_of(kind).values())
            file = _BASE64 if media == JSON else _BINARY
            content[media] = {"schema": self.schema(kind, inline=is_form, file=file)}
        return {"required": True, "content": content}

    def _responses(self, route: Route) -> Schema:
        status = 204 if route.result is NoneType and route.status == 200 else route.status
        success: Schema = {"description": HTTPStatus(status).phrase}
        if route.result is not NoneType:
            kind = route.result if route.media == JSON else Upload
            success["content"] = {route.media: {"schema": self.schema(kind)}}
        failure = {
            "description": "A problem",
            "content": {PROBLEM: {"schema": self.schema(Problem)}},
        }
        return {str(status): success, "default": failure}


def _who_may_call(route: Route) -> str:
    if route.access == "open":
        return ""
    scopes = " or ".join(f"`{scope}`" for scope in route.scopes)
    return f"Scope: {scopes}." if scopes else "Only the service's own key may call it."


def openapi_document(routes: Sequence[Route]) -> Schema:
    document = _Document()
    paths: dict[str, Schema] = {}
    for route in routes:
        path = _PATH_PARAMETER.sub(r"{\1}", route.path)
        paths.setdefault(path, {})[route.method.lower()] = document.operation(route)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Kinesia",
            "version": __version__,
            "description": "Reads people in images, video and skeleton data.",
            "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
        },
        "security": [{"key": []}, {}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}, "ticket": _TICKET},
            "schemas": dict(sorted(document.schemas.items())),
        },
    }


def openapi_yaml(routes: Sequence[Route]) -> str:
    # Through JSON, so that nothing is shared and YAML writes no anchors.
    document = msgspec.json.decode(msgspec.json.encode(openapi_document(routes)))
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
