"""Writes crates/sim/models/: what the simulator needs of AWS's API models, from botocore's copy.

Run it after adding a service or an operation to the simulator, or raising botocore's version.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import botocore.session

SIMULATOR = Path(__file__).resolve().parents[2] / "crates" / "sim"
SOURCE = SIMULATOR / "src" / "services"
SERVICES = sorted(folder.name for folder in SOURCE.iterdir() if folder.is_dir())
# Where botocore's name for a service is not its folder's.
BOTOCORE_NAMES = {
    "key_value_store": "cloudfront-keyvaluestore",
    "tagging": "resourcegroupstaggingapi",
}
# Look-around, Unicode classes and Java's escapes are beyond the simulator's regular expressions.
UNPORTABLE = re.compile(r"\(\?[!=<]|\\[pPu]")
# Shapes whose choices or pattern in the model are not what AWS enforces.
UNCHECKED = {
    "BucketCannedACL",
    "BucketLocationConstraint",
    "FilterRuleName",
    "S3ResourceArn",
}
# The root elements of S3's replies, which botocore's model leaves out and other SDKs check.
S3_ROOTS = {
    "CompleteMultipartUpload": "CompleteMultipartUploadResult",
    "CreateMultipartUpload": "InitiateMultipartUploadResult",
    "DeleteObjects": "DeleteResult",
    "GetBucketAccelerateConfiguration": "AccelerateConfiguration",
    "GetBucketAcl": "AccessControlPolicy",
    "GetBucketCors": "CORSConfiguration",
    "GetBucketLifecycleConfiguration": "LifecycleConfiguration",
    "GetBucketLogging": "BucketLoggingStatus",
    "GetBucketRequestPayment": "RequestPaymentConfiguration",
    "GetBucketTagging": "Tagging",
    "GetBucketVersioning": "VersioningConfiguration",
    "GetBucketWebsite": "WebsiteConfiguration",
    "GetObjectAcl": "AccessControlPolicy",
    "GetObjectTagging": "Tagging",
    "ListBuckets": "ListAllMyBucketsResult",
    "ListMultipartUploads": "ListMultipartUploadsResult",
    "ListObjectVersions": "ListVersionsResult",
    "ListObjects": "ListBucketResult",
    "ListObjectsV2": "ListBucketResult",
    "ListParts": "ListPartsResult",
}


def table(service: str) -> str:
    """The file for one service, with a line for each operation and shape."""
    loader = botocore.session.get_session().get_component("data_loader")
    model = loader.load_service_model(BOTOCORE_NAMES.get(service, service), "service-2")
    about, source = model["metadata"], {**model["shapes"], "": {"type": "structure"}}
    protocol, quoted = about["protocol"], quoted_words(service)
    if protocol == "smithy-rpc-v2-cbor":
        protocol = "json"
    operations: dict[str, Any] = {}
    shapes: dict[str, Any] = {}
    for name, operation in model["operations"].items():
        request = operation.get("input", {}).get("shape", "")
        reply = operation.get("output", {}).get("shape", "")
        # A REST call names no operation, so refusing one by name takes its route.
        entry = route(operation, source[request]) if "rest" in protocol else {}
        if name in quoted:
            entry["input"] = request
            collect(request, source, shapes)
            located = any("location" in it for it in members(source[reply]))
            if protocol == "rest-xml" or located:
                entry["output"] = reply
                collect(reply, source, shapes)
            if service == "s3" and name in S3_ROOTS:
                entry["root"] = S3_ROOTS[name]
        operations[name] = entry
    head = {
        "protocol": protocol,
        "version": about["apiVersion"],
        "target": about.get("targetPrefix", ""),
        "namespace": namespace(model),
    }
    return f'{json.dumps(head)[:-1]}, "operations": {{\n{lines(operations)}\n}}, "shapes": {{\n{lines(shapes)}\n}}}}\n'


def quoted_words(service: str) -> set[str]:
    """An operation is simulated if the service's source has its name in quotes."""
    files = (it for it in (SOURCE / service).rglob("*.rs") if it.name != "needs.rs")
    texts = (it.read_text(encoding="utf-8") for it in files)
    return {word for text in texts for word in re.findall(r'"([A-Z]\w+)"', text)}


def namespace(model: dict[str, Any]) -> str:
    declared = re.search(r'"xmlNamespace": (?:{"uri": )?"([^"]+)"', json.dumps(model))
    return declared[1] if declared else ""


def members(shape: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, **it} for name, it in shape.get("members", {}).items()]


def route(operation: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    http = operation["http"]
    marks = [
        it.get("locationName", it["name"])
        for it in members(request)
        if it["name"] in request.get("required", [])
        and it.get("location") in ("header", "querystring")
    ]
    entry = {
        "method": http["method"],
        "path": http["requestUri"],
        "status": http.get("responseCode", 200),
    }
    return {**entry, "marks": marks} if marks else entry


def collect(name: str, source: dict[str, Any], shapes: dict[str, Any]) -> None:
    if name in shapes:
        return
    shape = source[name]
    plain = "type required min max enum sensitive payload timestampFormat"
    kept = shapes[name] = {key: shape[key] for key in plain.split() if key in shape}
    if "pattern" in shape and not UNPORTABLE.search(shape["pattern"]):
        kept["pattern"] = shape["pattern"]
    if name in UNCHECKED:
        shapes[name] = {"type": "string"}
    for key in ("member", "key", "value"):
        if key in shape:
            kept[key] = shape[key]["shape"]
            collect(kept[key], source, shapes)
    if "locationName" in shape.get("member", {}):
        kept["item"] = shape["member"]["locationName"]
    for member in members(shape):
        if source[member["shape"]].get("flattened"):
            member["flattened"] = True
        wanted = "name shape location locationName flattened xmlAttribute"
        kept.setdefault("members", []).append(
            {key: member[key] for key in wanted.split() if key in member}
        )
        collect(member["shape"], source, shapes)


def lines(entries: dict[str, Any]) -> str:
    return ",\n".join(
        f'"{name}":{json.dumps(entries[name], separators=(",", ":"))}'
        for name in sorted(entries)
    )


if __name__ == "__main__":
    for folder in SERVICES:
        (SIMULATOR / "models" / f"{folder}.json").write_text(
            table(folder), encoding="utf-8"
        )
