"""Checks traffic against GitHub's own OpenAPI description and GraphQL schema.

Stricter than the description: a request may not carry a query parameter or top-level field that is not described.
Looser: error bodies and answers that are not JSON are not checked, and `oneOf` is read as `anyOf`, because the
description's alternatives overlap (a labelled event also fits the catch-all event).
"""

import json
import re
from functools import cache
from pathlib import Path

import jsonschema_rs

# Parameters whose values may hold slashes although the description does not say so.
SLASHED = {"/labels/{name}", "/compare/{basehead}"}


def tool_file(path):
    """A file of an npm tool, looked for as Node would."""
    for folder in Path(__file__).parents:
        if (folder / "node_modules" / path).exists():
            return folder / "node_modules" / path
    raise FileNotFoundError(f"{path} is missing: run `npm install` in tests/")


@cache
def description():
    return json.loads(tool_file("@octokit/openapi/generated/api.github.com.json").read_bytes())


def follow(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return follow(description()["components"][section][name])


def json_schema(node):
    """An OpenAPI 3.0 schema as plain JSON Schema, with references filled in."""
    node = follow(node)
    schema = {key: value for key, value in node.items() if key not in ("oneOf", "example", "description")}
    if "properties" in node:
        schema["properties"] = {name: json_schema(child) for name, child in node["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            schema[key] = json_schema(node[key])
    for key, becomes in (("allOf", "allOf"), ("anyOf", "anyOf"), ("oneOf", "anyOf")):
        if key in node:
            schema[becomes] = [json_schema(child) for child in node[key]]
    return {"anyOf": [{"type": "null"}, schema]} if node.get("nullable") else schema


def matches(template, operation, path):
    if not path.startswith(template.partition("{")[0]):
        return False
    slashed = {p["name"] for p in map(follow, operation.get("parameters", [])) if p.get("x-multi-segment")}
    slashed |= {end.partition("{")[2][:-1] for end in SLASHED if template.endswith(end)}
    return re.fullmatch(re.sub(r"{(.+?)}", lambda m: ".+" if m[1] in slashed else "[^/]+", template), path)


@cache
def template_for(method, path):
    """The described path that fits best: `/issues/comments` wins over `/issues/{issue_number}`."""
    words = set(path.split("/"))
    fitting = [
        template
        for template, operations in description()["paths"].items()
        if method in operations
        and all(word in words or "{" in word for word in template.split("/"))
        and matches(template, operations[method], path)
    ]
    return max(fitting, key=lambda template: len(re.sub("{.+?}", "", template)), default=None)


@cache
def validator(method, template, status=None):
    operation = description()["paths"][template][method]
    part = follow(operation["responses"][str(status)] if status else operation.get("requestBody", {}))
    schema = json_schema(part.get("content", {}).get("application/json", {}).get("schema", {}))
    if status is None and "properties" in schema:
        schema["additionalProperties"] = False
    return jsonschema_rs.Draft4Validator(schema)


def faults(validator, value):
    return [f"{error.message[-300:]} at {error.instance_path}" for error in validator.iter_errors(value)][:3]


def request_faults(request):
    if request.path == "/graphql":
        return graphql_faults(request.json["query"])
    method = request.method.lower().replace("head", "get")
    if not (template := template_for(method, request.path)):
        return ["GitHub has no such route"]
    operation = description()["paths"][template][method]
    known = {p["name"]: follow(p["schema"]) for p in map(follow, operation.get("parameters", [])) if p["in"] == "query"}
    found = [
        f"query parameter {name}={value} is not described"
        for name, value in request.query.items()
        if name not in known or value not in known[name].get("enum", [value])
    ]
    if request.json is not None or operation.get("requestBody", {}).get("required"):
        found += faults(validator(method, template), request.json)
    return found


def response_faults(request, status, body):
    method = request.method.lower()
    if not (template := template_for(method, request.path)) or status >= 300:
        return []
    if str(status) not in description()["paths"][template][method]["responses"]:
        return [f"status {status} is not described"]
    return [] if body is None else [f"answer: {fault}" for fault in faults(validator(method, template, status), body)]


@cache
def graphql_schema():
    from graphql import build_client_schema

    published = json.loads(tool_file("@octokit/graphql-schema/schema.json").read_bytes())
    return build_client_schema(published.get("data", published), assume_valid=True)


@cache
def graphql_faults(query):
    from graphql import parse, validate

    return [error.message for error in validate(graphql_schema(), parse(query))]
