"""What function processes inherit from the simulator's own process, and that they end with it."""

import json
import socket

from simulator import Simulator


def test_a_function_sees_none_of_the_user_s_environment():
    private = {
        "AWS_SECRET_ACCESS_KEY": "private",
        "AWS_PROFILE": "private",
        "API_TOKEN": "private",
        "HOME": "/private",
    }
    with Simulator(env=private) as sim:
        sim.function(
            "exports.handler = async () => process.env",
            Environment={"Variables": {"OWN": "1"}},
        )
        seen = json.load(sim.client("lambda").invoke(FunctionName="fn")["Payload"])
    assert (seen["OWN"], seen["AWS_REGION"]) == ("1", "us-east-1")
    assert not [name for name, value in private.items() if seen.get(name) == value]


def test_a_busy_function_ends_when_the_simulator_is_killed(tmp_path):
    source = """exports.handler = (port) => {
      require('net').connect(port, '127.0.0.1', () => { for (const end = Date.now() + 120000; Date.now() < end;); });
    }"""
    with (
        Simulator(env={"TMPDIR": str(tmp_path)}) as sim,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        sim.function(source)
        sim.client("lambda").invoke(
            FunctionName="fn",
            InvocationType="Event",
            Payload=str(server.getsockname()[1]),
        )
        server.settimeout(60)
        connection, _ = server.accept()
        assert any(tmp_path.iterdir())
        sim.process.kill()
        connection.settimeout(60)
        assert connection.recv(1) == b""
        assert not any(tmp_path.iterdir())
