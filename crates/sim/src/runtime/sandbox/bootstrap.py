"""Loads a Python handler and calls it for each line of input. process.rs describes the exchange."""

from __future__ import annotations

import importlib
import json
import logging
import os
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

TOKEN = sys.argv[1]
OUTPUT = sys.stdout


class Context:
    def __init__(self, given: dict[str, Any]) -> None:
        self.function_name = os.environ["AWS_LAMBDA_FUNCTION_NAME"]
        self.function_version = os.environ["AWS_LAMBDA_FUNCTION_VERSION"]
        self.memory_limit_in_mb = os.environ["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"]
        self.log_group_name = os.environ["AWS_LAMBDA_LOG_GROUP_NAME"]
        self.log_stream_name = os.environ["AWS_LAMBDA_LOG_STREAM_NAME"]
        self.invoked_function_arn = given["invokedFunctionArn"]
        self.aws_request_id = given["awsRequestId"]
        self.client_context = given.get("clientContext")
        self.tenant_id = given.get("tenantId")
        self._deadline: float = time.monotonic() + given["timeoutSeconds"]

    def get_remaining_time_in_millis(self) -> int:
        return int((self._deadline - time.monotonic()) * 1000)


class Logger(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        entry = [record.levelname, self.format(record)]
        OUTPUT.write(f"\n{TOKEN}!{json.dumps(entry)}\n")


def answer(message: dict[str, Any]) -> None:
    if sys.platform != "win32":
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        message["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    OUTPUT.write(f"\n{TOKEN}{json.dumps(message)}\n")
    OUTPUT.flush()


def report(error: Exception) -> None:
    trace = traceback.format_tb(error.__traceback__)[1:]
    answer(
        {
            "error": {
                "errorType": type(error).__name__,
                "errorMessage": str(error),
                "stackTrace": trace,
            }
        }
    )


def load() -> Callable[[Any, Context], Any]:
    module, _, name = os.environ["_HANDLER"].rpartition(".")
    sys.path[0] = os.getcwd()
    handler: Callable[[Any, Context], Any] = getattr(
        importlib.import_module(module.replace("/", ".")), name
    )
    return handler


def main() -> None:
    # One stream keeps a call's log in order, and ahead of its answer.
    sys.stderr = OUTPUT
    logging.basicConfig(handlers=[Logger()], format="%(message)s")
    try:
        handler = load()
    except Exception as error:  # noqa: BLE001 - whatever the function's code raises is its result
        report(error)
        return
    answer({})
    for line in sys.stdin:
        call = json.loads(line)
        os.environ["_X_AMZN_TRACE_ID"] = call["context"]["traceId"]
        try:
            answer({"result": handler(call["event"], Context(call["context"]))})
        except Exception as error:  # noqa: BLE001 - as above
            report(error)


if __name__ == "__main__":
    main()
