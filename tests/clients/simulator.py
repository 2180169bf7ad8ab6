"""A running `awsedge sim`, and boto3 clients for it."""

from __future__ import annotations

import http.client
import io
import json
import os
import subprocess
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError
from replies import check_reply

PROGRAM = Path(
    os.environ.get("AWSEDGE_PROGRAM")
    or Path(__file__).parents[2] / "target" / "debug" / "awsedge"
)
ACCOUNT = "123456789012"
# One session loads each service's model once.
SESSION = boto3.Session("test", "test", region_name="us-east-1")


@dataclass
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Simulator:
    """Its clock stands still until `advance` moves it, and rate limits are off unless set."""

    def __init__(self, *flags: str, env: dict[str, str] | None = None) -> None:
        assert PROGRAM.is_file(), (
            f"there is no {PROGRAM}: run `cargo build`, or set AWSEDGE_PROGRAM"
        )
        command = [
            PROGRAM,
            "sim",
            "--listen",
            "127.0.0.1:0",
            "--speed",
            "0",
            "--set",
            "rate_limits=false",
            *flags,
        ]
        self.process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **(env or {})},
        )
        assert self.process.stdout
        self.url = self.process.stdout.readline().strip().removeprefix("listening on ")
        assert self.url.startswith("http://127.0.0.1:"), "the simulator did not start"
        # What it prints for viewers' requests.
        self.lines: list[str] = []
        threading.Thread(
            target=self.lines.extend, args=[self.process.stdout], daemon=True
        ).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait(30)

    def client(
        self, service: str, region: str = "us-east-1", key: str = "test", **config: Any
    ) -> Any:
        """A client that never retries, and checks every reply against AWS's model."""
        client = SESSION.client(
            service,
            region,
            endpoint_url=self.url,
            aws_access_key_id=key,
            aws_secret_access_key="test",
            config=Config(retries={"total_max_attempts": 1}, proxies={}, **config),
        )
        client.meta.events.register("after-call.*.*", check_reply)
        return client

    def request(
        self,
        method: str,
        path: str,
        headers: dict[str, str] | None = None,
        body: bytes = b"",
    ) -> Reply:
        connection = http.client.HTTPConnection(
            self.url.removeprefix("http://"), timeout=120
        )
        connection.request(method, path, body or None, headers or {})
        reply = connection.getresponse()
        return Reply(
            reply.status,
            {name.lower(): value for name, value in reply.getheaders()},
            reply.read(),
        )

    def view(self, host: str, path: str = "/", **headers: str) -> Reply:
        return self.request("GET", path, {"Host": host, **headers})

    def control(self, method: str, name: str, **parameters: object) -> Any:
        reply = self.request(method, f"/_sim/{name}?{urlencode(parameters)}")
        assert reply.status == 200, reply.body
        return reply.json()

    def advance(self, seconds: float) -> None:
        self.control("POST", "advance", seconds=seconds)

    def set(self, **settings: object) -> None:
        self.control("POST", "settings", **settings)

    def role(self, name: str = "fn", *services: str) -> str:
        """The ARN of a new role that has propagated. Lambda and Lambda@Edge can assume it."""
        trust = policy(
            Action="sts:AssumeRole",
            Principal={
                "Service": services
                or ["lambda.amazonaws.com", "edgelambda.amazonaws.com"]
            },
        )
        role = self.client("iam").create_role(
            RoleName=name, AssumeRolePolicyDocument=trust
        )
        self.advance(8)
        return str(role["Role"]["Arn"])

    def function(
        self, source: str, name: str = "fn", **settings: Any
    ) -> dict[str, Any]:
        """A new Node.js function that is Active, with a role of its own name."""
        defaults = {"Runtime": "nodejs20.x", "Handler": "index.handler", "Timeout": 30}
        request = {
            "Code": {"ZipFile": zipped({"index.js": source})},
            **defaults,
            **settings,
        }
        request["Role"] = settings.get("Role") or self.role(name)
        function: dict[str, Any] = self.client("lambda").create_function(
            FunctionName=name, **request
        )
        self.advance(2)
        return function


def zipped(files: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def policy(**statement: Any) -> str:
    return json.dumps(
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]}
    )


@contextmanager
def refused(code: str, message: str = "") -> Iterator[None]:
    """Expects AWS's error `code`, with a message that holds `message`."""
    with pytest.raises(ClientError) as raised:
        yield
    error = raised.value.response["Error"]
    assert (error["Code"], message in error["Message"]) == (code, True), error
