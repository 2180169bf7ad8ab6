"""A bucket with pages in it, and the origins that lead to it."""

from __future__ import annotations

import json
from typing import Any

from cloudfront import counted, origin
from simulator import Simulator

ARN = "arn:aws:s3:::site"
PUBLIC = {"Principal": "*"}
LIST = {"Action": "s3:ListBucket", "Resource": ARN}
REST = "site.s3.us-east-1.amazonaws.com"
WEBSITE = "site.s3-website-us-east-1.amazonaws.com"


class Bucket:
    """Named `site`, with no access block. Each key holds its own name unless it is given."""

    def __init__(self, sim: Simulator, *keys: str) -> None:
        self.s3 = sim.client("s3")
        self.s3.create_bucket(Bucket="site", ObjectOwnership="ObjectWriter")
        self.s3.delete_public_access_block(Bucket="site")
        for key in keys:
            self.put(key, key)

    def put(self, key: str, body: str = "", **more: Any) -> None:
        fields = {"Body": body, "ContentType": "text/html", **more}
        self.s3.put_object(Bucket="site", Key=key, **fields)

    def allow(self, *statements: dict[str, Any]) -> None:
        """Each statement allows reading, unless it says otherwise."""
        read = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"{ARN}/*"}
        document = {"Statement": [read | it for it in statements]}
        self.s3.put_bucket_policy(Bucket="site", Policy=json.dumps(document))

    def block(self, **flags: bool) -> None:
        self.s3.put_public_access_block(
            Bucket="site", PublicAccessBlockConfiguration=flags
        )

    def host(self, **website: Any) -> None:
        self.s3.put_bucket_website(Bucket="site", WebsiteConfiguration=website)


def rest_origin(identity: str = "", **more: Any) -> dict[str, Any]:
    own = {"CustomOriginConfig": None, "DomainName": REST, **more}
    return counted(origin(S3OriginConfig={"OriginAccessIdentity": identity}, **own))


def website_origin(protocol: str = "http-only") -> dict[str, Any]:
    custom = {"HTTPPort": 80, "HTTPSPort": 443, "OriginProtocolPolicy": protocol}
    return counted(origin(DomainName=WEBSITE, CustomOriginConfig=custom))
