"""Other people's clients drive the simulator.

cargo build && pip install -r tests/clients/requirements.txt && pytest tests/clients
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import pytest

# Before boto3 loads: none of the user's own AWS settings may reach a test.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_EC2_METADATA_DISABLED="true",
)
pytest.register_assert_rewrite("simulator")

from simulator import Simulator


@pytest.fixture
def sim() -> Iterator[Simulator]:
    with Simulator() as simulator:
        yield simulator


@pytest.fixture
def lam(sim: Simulator) -> Any:
    return sim.client("lambda")


@pytest.fixture
def iam(sim: Simulator) -> Any:
    return sim.client("iam")


@pytest.fixture
def cf(sim: Simulator) -> Any:
    return sim.client("cloudfront")
