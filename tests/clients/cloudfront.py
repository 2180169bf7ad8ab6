"""Pieces of CloudFront's requests, and the steps that many tests share."""

from __future__ import annotations

import uuid
from typing import Any

from simulator import ACCOUNT, Reply, Simulator

DEPLOY = 240
CACHING_DISABLED = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
CACHING_OPTIMIZED = "658327ea-f89d-4fab-a63d-7e88639e58f6"
ALL_VIEWER = "216adef6-5c7f-47e4-b989-5492eafa07d3"
ALL_METHODS = ["GET", "HEAD", "OPTIONS", "PUT", "POST", "PATCH", "DELETE"]
CERTIFICATE = {
    "ACMCertificateArn": f"arn:aws:acm:us-east-1:{ACCOUNT}:certificate/1",
    "SSLSupportMethod": "sni-only",
}
# A public key whose private half signed test_edge.py's URLs, and was thrown away.
PEM = """-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAtPj6OkmnaczHWH//EIdk
VUsjsnL6ng4KlTTN1DoPu6qHMKDafJnJ074AmwrpmZSJENrLnGtfGAjW0k2MWTXz
ZImeEB5aQuKeoxIzJqdqsfm2yLmboKGP/s1YJpoKrgcRU36y02hNgpe9EBkdiXq+
Ho6WZeXavuDK+W2CAV+h1EeRvQFAXTt6bm3wow2wRCxwaQukwaHc2tGaoaJJwljS
s29mRO5DICgAzOzGcCzmhDaei1HstnH3HKLMvNV1uNoCPlf3Xlw4kmN/oWXgttu8
qO2/F1YtckH6z1LqFnS9cKL4IvW18PVRKchaVVhN+aItQ7fO+PHp6EhymgDbXyUR
CQIDAQAB
-----END PUBLIC KEY-----
"""


def counted(*items: Any, **beside: Any) -> dict[str, Any]:
    return {"Quantity": len(items), "Items": list(items), **beside}


def origin(name: str = "app", **more: Any) -> dict[str, Any]:
    custom = {"HTTPPort": 80, "HTTPSPort": 443, "OriginProtocolPolicy": "https-only"}
    return present(
        {
            "Id": name,
            "DomainName": f"{name}.example.com",
            "CustomOriginConfig": custom,
            **more,
        }
    )


def behavior(**more: Any) -> dict[str, Any]:
    return present(
        {
            "TargetOriginId": "app",
            "ViewerProtocolPolicy": "allow-all",
            "CachePolicyId": CACHING_DISABLED,
            **more,
        }
    )


def legacy(**forwarded: Any) -> dict[str, Any]:
    """What a behavior has in place of a cache policy."""
    values = {"QueryString": False, "Cookies": {"Forward": "none"}, **forwarded}
    return {"CachePolicyId": None, "ForwardedValues": values, "MinTTL": 0}


def config(default: dict[str, Any] | None = None, **more: Any) -> dict[str, Any]:
    required = {
        "CallerReference": str(uuid.uuid4()),
        "Comment": "",
        "Enabled": True,
        "Origins": counted(origin()),
    }
    return {**required, "DefaultCacheBehavior": behavior(**(default or {})), **more}


def present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def functions(**events: str) -> dict[str, Any]:
    """Associations, from arguments such as viewer_request=ARN."""
    items = [
        {"EventType": event.replace("_", "-"), "FunctionARN": arn}
        for event, arn in events.items()
    ]
    return {"FunctionAssociations": counted(*items)}


def lambdas(include_body: bool = False, **events: str) -> dict[str, Any]:
    items = [
        {
            "EventType": event.replace("_", "-"),
            "LambdaFunctionARN": arn,
            "IncludeBody": include_body,
        }
        for event, arn in events.items()
    ]
    return {"LambdaFunctionAssociations": counted(*items)}


def publish(cf: Any, code: str, name: str = "fn", **settings: Any) -> str:
    """Creates or updates a CloudFront Function, publishes it, and gives its ARN."""
    request = {
        "Name": name,
        "FunctionCode": code.encode(),
        "FunctionConfig": {"Comment": "", "Runtime": "cloudfront-js-2.0", **settings},
    }
    try:
        cf.update_function(IfMatch=cf.describe_function(Name=name)["ETag"], **request)
    except cf.exceptions.NoSuchFunctionExists:
        cf.create_function(**request)
    published = cf.publish_function(
        Name=name, IfMatch=cf.describe_function(Name=name)["ETag"]
    )
    return str(published["FunctionSummary"]["FunctionMetadata"]["FunctionARN"])


class Site:
    """A distribution that has deployed."""

    def __init__(
        self, sim: Simulator, default: dict[str, Any] | None = None, **more: Any
    ) -> None:
        self.sim, self.cf = sim, sim.client("cloudfront")
        made = self.cf.create_distribution(DistributionConfig=config(default, **more))[
            "Distribution"
        ]
        self.id, self.arn, self.host = made["Id"], made["ARN"], made["DomainName"]
        sim.advance(DEPLOY)

    def read(self) -> Any:
        return self.cf.get_distribution(Id=self.id)["Distribution"]

    def etag(self) -> str:
        return str(self.cf.get_distribution_config(Id=self.id)["ETag"])

    def update(self, default: dict[str, Any] | None = None, **changes: Any) -> Any:
        """Reads, changes and writes back, without waiting. None removes a field."""
        new = present({**self.read()["DistributionConfig"], **changes})
        new["DefaultCacheBehavior"] = present(
            {**new["DefaultCacheBehavior"], **(default or {})}
        )
        return self.cf.update_distribution(
            Id=self.id, IfMatch=self.etag(), DistributionConfig=new
        )

    def delete(self) -> None:
        self.cf.delete_distribution(Id=self.id, IfMatch=self.etag())

    def destroy(self) -> None:
        self.update(Enabled=False)
        self.sim.advance(DEPLOY)
        self.delete()

    def get(self, path: str = "/", **headers: str) -> Reply:
        return self.send("GET", path, **headers)

    def send(
        self, method: str, path: str = "/", body: bytes = b"", **headers: str
    ) -> Reply:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.sim.request(method, path, {"Host": self.host, **named}, body)
