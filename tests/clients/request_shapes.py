"""Writes crates/sim/models/: the routes, fields and limits of AWS's requests, from botocore's models.

Run it after adding an operation to the simulator or raising botocore's version.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import botocore.session

SIMULATOR = Path(__file__).resolve().parents[2] / "crates" / "sim"
# The simulator's module, and botocore's name for the service.
SERVICES = {
    "iam": "iam",
    "lambda": "lambda",
    "logs": "logs",
    "scheduler": "scheduler",
    "ssm": "ssm",
    "sts": "sts",
    "tagging": "resourcegroupstaggingapi",
}
# Look-around, Unicode classes and Java's escapes are beyond the simulator's regular expressions.
UNPORTABLE = re.compile(r"\(\?[!=<]|\\[pPu]")


def table(module: str) -> str:
    """The file for one service, with a line for each operation and shape."""
    loader = botocore.session.get_session().get_component("data_loader")
    model = loader.load_service_model(SERVICES[module], "service-2")
    simulated = simulated_operations(module)
    operations: dict[str, Any] = {}
    shapes: dict[str, Any] = {}
    for name, operation in model["operations"].items():
        entry = {}
        # A REST call names no operation, so refusing one by name takes its route.
        if model["metadata"]["protocol"] == "rest-json":
            http = operation["http"]
            entry = {
                "method": http["method"],
                "path": http["requestUri"],
                "status": http.get("responseCode", 200),
            }
        if name in simulated:
            entry["input"] = operation["input"]["shape"]
            collect(entry["input"], model["shapes"], shapes)
        if entry:
            operations[name] = entry
    return f'{{"operations": {{\n{lines(operations)}\n}}, "shapes": {{\n{lines(shapes)}\n}}}}\n'


def simulated_operations(module: str) -> set[str]:
    source = SIMULATOR / "src"
    files = [*source.glob(f"{module}.rs"), *source.glob(f"{module}/*.rs")]
    declared = re.compile(r'(?:\b(?:read|write)\(|name:)\s*"([A-Z]\w+)",')
    return {
        name
        for file in files
        for name in declared.findall(file.read_text(encoding="utf-8"))
    }


def collect(name: str, source: dict[str, Any], shapes: dict[str, Any]) -> None:
    if name in shapes:
        return
    shape = source[name]
    kept = shapes[name] = {
        key: shape[key]
        for key in ("type", "required", "min", "max", "enum", "sensitive")
        if key in shape
    }
    if "pattern" in shape and not UNPORTABLE.search(shape["pattern"]):
        kept["pattern"] = shape["pattern"]
    for key in ("member", "key", "value"):
        if key in shape:
            kept[key] = shape[key]["shape"]
            collect(kept[key], source, shapes)
    for field, member in shape.get("members", {}).items():
        kept.setdefault("members", {})[field] = {
            key: member[key]
            for key in ("shape", "location", "locationName")
            if key in member
        }
        collect(member["shape"], source, shapes)


def lines(entries: dict[str, Any]) -> str:
    return ",\n".join(
        f'"{name}":{json.dumps(entries[name], separators=(",", ":"))}'
        for name in sorted(entries)
    )


if __name__ == "__main__":
    for service in SERVICES:
        (SIMULATOR / "models" / f"{service}.json").write_text(
            table(service), encoding="utf-8"
        )
