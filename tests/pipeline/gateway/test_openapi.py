"""Schemathesis, on the document that the gateway serves."""

import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from podmate.server.gateway.operations import Stream
from podmate.server.gateway.routes.table import OPERATIONS
from schemas.topics import REJECTED, SIGNALS
from tests.support.commands import json_lines, wait_for

# A stream never ends, and after either of the others the token could do little more.
LEFT_OUT = [one.route for one in OPERATIONS if isinstance(one.gives, Stream)]
LEFT_OUT += ["DELETE /v1/device", "POST /v1/pause"]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.long
def test_generated_requests_get_only_documented_answers_and_upset_no_worker(server, team, tmp_path):
    api, before = team.api("alice"), (server.processes(), len(server.messages(REJECTED, team.pod)))
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--checks", CHECKS]
    command += ["--header", f"Authorization: {api.headers['authorization']}", "--seed=1", "--no-color"]
    command += ["--phases=fuzzing", f"--max-examples={os.environ.get('EXAMPLES', 8)}", "--suppress-health-check=all"]
    command += [f"--exclude-name={route}" for route in LEFT_OUT]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    # It leaves out the document's own route too.
    assert f"Tested: {len(OPERATIONS) - len(LEFT_OUT) - 1}\n" in done.stdout
    server.run("settings", team.pod, "--quiet-days", 3)
    assert (server.processes(), len(server.messages(REJECTED, team.pod))) == before


def scraped(server):
    text = httpx.get(f"{server.url}/metrics", trust_env=False).raise_for_status().text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_metrics_count_latency_rejections_and_model_calls_and_lag_drains(server, team, request):
    before = scraped(server)
    request.getfixturevalue("collided")
    team.api("carol").post("/v1/frames", content=(Path(__file__).parents[2] / "vision/editor.jpg").read_bytes())
    server.with_kafka(lambda kafka: kafka.send(SIGNALS, 0, "nobody", b"not a signal"))
    for grown in (
        ("podmate_intervention_latency_seconds_count",),
        ("podmate_rejections_total",),
        ("podmate_model_calls_total", "ocr"),
        ("podmate_http_requests_total", "/v1/reports", "202"),
    ):
        wait_for(lambda grown=grown: scraped(server).get(grown, 0) > before.get(grown, 0))
    wait_for(lambda: {value for key, value in scraped(server).items() if key[0] == "podmate_lag_messages"} == {0})
    assert scraped(server)["podmate_processes", "decide"] == 1
    lines = json_lines((server.data / "logs/decide.log").read_text())
    assert any(
        (line["level"], line["service"]) == ("warning", "decide") and "not JSON" in line["message"] for line in lines
    )
