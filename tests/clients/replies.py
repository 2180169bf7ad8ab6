"""Checks a raw reply against AWS's model: no unknown field, none of the required ones missing."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

JSON_TYPES: dict[str, type | tuple[type, ...]] = {
    "structure": dict,
    "map": dict,
    "list": list,
    "string": str,
    "blob": str,
    "boolean": bool,
    "integer": int,
    "long": int,
    "float": (int, float),
    "double": (int, float),
    "timestamp": (int, float, str),
}
# Where AWS itself is known to depart from its model.
TOLERATED = (
    "GetFunctionCodeSigningConfig lacks CodeSigningConfigArn",
    ".PermissionsBoundaryType is 'Policy'",
    ".LastUpdateStatusReasonCode is 'Creating'",
    # The official provider relies on a store without a comment having none.
    "KeyValueStore lacks Comment",
    "ListKeyValueStores.Items[] lacks Comment",
    "FilterRule.Name is 'Prefix'",
    # ACM takes these with an underscore, and gives them with a hyphen.
    ".KeyAlgorithm is 'RSA-2048'",
    ".KeyAlgorithm is 'EC-prime256v1'",
    ".KeyAlgorithm is 'EC-secp384r1'",
    # A private zone has none.
    "CreateHostedZone lacks DelegationSet",
)


def check_reply(http_response: Any, model: Any, **_: Any) -> None:
    """A handler for botocore's after-call event."""
    if http_response.status_code >= 300:
        return
    found = [
        problem
        for problem in problems(http_response, model)
        if not problem.endswith(TOLERATED)
    ]
    assert not found, "\n".join(found)


def problems(response: Any, model: Any) -> Iterator[str]:
    shape = model.output_shape
    expected_status = model.http.get("responseCode")
    if (
        expected_status
        and response.status_code != expected_status
        and model.name != "Invoke"
    ):
        yield f"{model.name} answered {response.status_code}, not {expected_status}"
    if shape is None or model.has_streaming_output:
        return
    if payload := shape.serialization.get("payload"):
        shape = shape.members[payload]
    if shape.type_name != "structure" or not response.content:
        return
    if "json" in model.service_model.resolved_protocol:
        yield from json_problems(json.loads(response.content), shape, model.name)
        return
    root = ElementTree.fromstring(response.content)
    if wrapper := shape.serialization.get("resultWrapper"):
        root = next(child for child in root if tag(child) == wrapper)
    yield from xml_problems(root, shape, model.name)


def json_problems(value: Any, shape: Any, path: str) -> Iterator[str]:
    if not isinstance(value, JSON_TYPES[shape.type_name]):
        yield f"{path} is {value!r}, not a {shape.type_name}"
    elif shape.type_name == "structure":
        yield from field_problems(set(value), shape, path)
        for name, member in body_members(shape).items():
            if name in value:
                yield from json_problems(value[name], member, f"{path}.{name}")
    elif shape.type_name == "list":
        for item in value:
            yield from json_problems(item, shape.member, f"{path}[]")
    elif shape.type_name == "map":
        for key, item in value.items():
            yield from json_problems(item, shape.value, f"{path}[{key}]")
    else:
        yield from enum_problems(value, shape, path)


def xml_problems(element: ElementTree.Element, shape: Any, path: str) -> Iterator[str]:
    if shape.type_name == "structure":
        yield from field_problems({tag(child) for child in element}, shape, path)
        members = body_members(shape)
        for child in element:
            if member := members.get(tag(child)):
                inner = (
                    member.member if member.serialization.get("flattened") else member
                )
                yield from xml_problems(child, inner, f"{path}.{tag(child)}")
    elif shape.type_name == "list":
        for child in element:
            if tag(child) != shape.member.serialization.get("name", "member"):
                yield f"{path} has an item called {tag(child)}"
            yield from xml_problems(child, shape.member, f"{path}[]")
    else:
        yield from enum_problems(element.text or "", shape, path)


def field_problems(present: set[str], shape: Any, path: str) -> Iterator[str]:
    members = body_members(shape)
    required = {
        shape.members[name].serialization.get("name", name)
        for name in shape.required_members
    }
    yield from (
        f"{path} has the unknown field {name}"
        for name in sorted(present - set(members))
    )
    yield from (
        f"{path} lacks {name}" for name in sorted((required & set(members)) - present)
    )


def enum_problems(value: Any, shape: Any, path: str) -> Iterator[str]:
    if getattr(shape, "enum", None) and value not in shape.enum:
        yield f"{path} is {value!r}"


def body_members(shape: Any) -> dict[str, Any]:
    """By their names on the wire."""
    return {
        member.serialization.get("name", name): member
        for name, member in shape.members.items()
        if not {"location", "xmlAttribute"} & set(member.serialization)
    }


def tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
