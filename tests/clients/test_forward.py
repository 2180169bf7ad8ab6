"""`--forward`: services that are not simulated go to the user's emulator."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

from botocore.parsers import RpcV2CBORParser
from simulator import Simulator, refused


class Emulator(BaseHTTPRequestHandler):
    """Answers any call with one table, named for what it was sent."""

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = f"{self.headers['X-Amz-Target']} {sent['Limit']}"
        body = json.dumps({"TableNames": [name]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_only_what_is_not_simulated_is_forwarded():
    emulator = HTTPServer(("127.0.0.1", 0), Emulator)
    threading.Thread(target=emulator.serve_forever, daemon=True).start()
    address = f"127.0.0.1:{emulator.server_port}"
    with Simulator("--forward", f"http://{address}") as sim:
        tables = sim.client("dynamodb")
        answer = tables.list_tables(Limit=7)
        assert answer["TableNames"] == ["DynamoDB_20120810.ListTables 7"]
        with refused("NotImplemented", "logs:DescribeQueries"):
            sim.client("logs").describe_queries()
        emulator.shutdown()
        emulator.server_close()
        with refused("ForwardFailed", address):
            tables.list_tables(Limit=7)


def test_without_an_emulator_the_refusal_names_the_service_and_the_flag(sim):
    with refused("NotImplemented", '"sqs". To pass it to an emulator of yours'):
        sim.client("sqs").list_queues()
    with refused("NotImplemented", "--forward URL"):
        sim.client("sns").list_topics()


def test_the_refusal_comes_in_the_protocols_of_ec2_and_cloudwatch_too(sim):
    def call(service, headers):
        scope = f"Credential=test/20260101/us-east-1/{service}/aws4_request"
        signed = {"Authorization": f"AWS4-HMAC-SHA256 {scope}"}
        return sim.request("POST", "/", signed | headers)

    errors = ElementTree.fromstring(call("ec2", {}).body)
    assert "--forward URL" in errors.findtext("Errors/Error/Message")
    reply = call("monitoring", {"smithy-protocol": "rpc-v2-cbor"})
    response = {"status_code": reply.status, "headers": reply.headers}
    parsed = RpcV2CBORParser().parse(response | {"body": reply.body}, None)
    assert parsed["Error"]["Code"] == "NotImplemented"
    assert '"monitoring". To pass it' in parsed["Error"]["Message"]
