"""The AWS CLI deploys a function from S3, waits for it and calls it."""

import os
import subprocess
import sys

from simulator import Simulator, zipped


def test_the_cli_deploys_and_calls_a_function(tmp_path):
    def aws(command, *more):
        program = [sys.executable, "-m", "awscli", "--output", "text"]
        done = subprocess.run(
            [*program, *command.split(), *more],
            env=env,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    with Simulator("--speed=1000") as sim:
        env = {
            **os.environ,
            "HOME": str(tmp_path),
            "AWS_ENDPOINT_URL": sim.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "NO_PROXY": "127.0.0.1",
        }
        (tmp_path / "fn.zip").write_bytes(
            zipped({"app.py": "def main(event, context): return event['n'] + 1"})
        )
        aws("s3 mb s3://code")
        aws("s3 cp fn.zip s3://code/")
        aws(
            "lambda create-function --function-name fn --runtime python3.12 --handler app.main --timeout 30",
            "--code=S3Bucket=code,S3Key=fn.zip",
            f"--role={sim.role()}",
        )
        aws("lambda wait function-active-v2 --function-name fn")
        aws("lambda invoke --function-name fn out.json --payload", '{"n": 41}')
        assert (tmp_path / "out.json").read_text() == "42"
        assert aws(
            "cloudfront list-cache-policies --type managed --query CachePolicyList.Quantity"
        ).isdigit()
