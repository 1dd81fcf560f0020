"""Checks a request against Discord's OpenAPI file, and against the limits that the file leaves out."""

import json
from contextlib import suppress
from functools import cache, lru_cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.support.command import ROOT

SPEC = ROOT.parent / "shared" / "specs" / "discord" / "openapi.json"
_MAX_CONTENT, _MAX_EMBEDS = 2000, 6000


def breaches(method, path, query, body):
    found = list(_of_message(body.get("data", body))) if isinstance(body, dict) else []
    if SPEC.exists():
        found += _of_spec(method, path, query, body)
    return [f"{method} {path}: {each}" for each in found]


def _of_message(message):
    content, embeds = message.get("content") or "", message.get("embeds") or []
    if len(content) > _MAX_CONTENT:
        yield f"content is longer than {_MAX_CONTENT}"
    if sum(len(each.get(part, "")) for each in embeds for part in ("title", "description")) > _MAX_EMBEDS:
        yield f"embeds are longer than {_MAX_EMBEDS}"
    if content and message.get("allowed_mentions") != {"parse": []}:
        yield "it may ping somebody"


def _of_spec(method, path, query, body):
    segments = path.split("/")
    fitting = [each for each in _routes(method.lower(), len(segments)) if _fits(each.split("/"), segments)]
    if not fitting:
        return ["there is no such route"]
    template = min(fitting, key=lambda each: each.count("{"))
    _, parameters = _validator(method.lower(), template)
    given = {name[1:-1]: value for name, value in zip(template.split("/"), segments, strict=True) if "{" in name}
    given = {name: _parsed(value, parameters.get(name, {})) for name, value in (given | query).items()}
    request = {"parameters": given} | ({} if body is None else {"body": _as_documented(body)})
    return _errors(method.lower(), template, json.dumps(request))


@lru_cache(maxsize=256)  # every scenario declares the same commands
def _errors(method, template, request):
    error = best_match(_validator(method, template)[0].iter_errors(json.loads(request)))
    return [f"{error.json_path}: {error.message[-200:]}"] if error else []


def _fits(template, segments):
    return all(part == segment or "{" in part for part, segment in zip(template, segments, strict=True))


def _parsed(value, schema):
    """An address holds only text."""
    text = str(value)
    if schema.get("type") == "boolean":
        return {"1": True, "true": True, "0": False, "false": False}.get(text.lower(), text)
    if schema.get("type") == "integer":
        with suppress(ValueError):
            return int(text)
    return text


def _as_documented(value, key=""):
    """Discord takes ids and sets of permissions as numbers or as text. The file lists one form of each."""
    if isinstance(value, dict):
        is_component = "type" in value and "allow" not in value  # whose id really is a number
        return {
            name: each if is_component and name == "id" else _as_documented(each, name) for name, each in value.items()
        }
    if isinstance(value, list):
        return [_as_documented(each) for each in value]
    if key in ("id", "parent_id", "recipient_id") and isinstance(value, int):
        return str(value)
    return int(value) if key in ("allow", "deny") and str(value).isdecimal() else value


@cache
def _spec():
    return json.loads(SPEC.read_bytes())


@cache
def _routes(method, length):
    return [path for path, item in _spec()["paths"].items() if method in item and path.count("/") + 1 == length]


@cache
def _validator(method, template):
    item = _spec()["paths"][template]
    parameters = {
        each["name"]: each["schema"] for each in item.get("parameters", []) + item[method].get("parameters", [])
    }
    body = item[method].get("requestBody", {})
    schema = {
        "properties": {
            "parameters": {"properties": parameters, "additionalProperties": False},
            "body": body["content"]["application/json"]["schema"] if body else False,
        },
        "required": ["body"] if body.get("required") else [],
        "components": _spec()["components"],
    }
    return Draft202012Validator(schema), parameters
