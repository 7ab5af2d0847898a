import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tools.stack import Stack, answers, wait_for


def measured(client, name, **labels):
    families = text_string_to_metric_families(client.metrics())
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def lines_of(stack):
    return [json.loads(line) for line in stack.log.splitlines() if line.startswith("{")]


def test_metrics_count_requests_batches_and_the_workers_stages(client, photo):
    def count(stage):
        return measured(client, "kinesia_stage_seconds_count", operation="pose", stage=stage)

    def requests():
        return measured(
            client, "kinesia_request_seconds_bucket", route="estimate_pose", status="200", le="+Inf"
        )

    def batched():
        return measured(client, "kinesia_batch_size_sum", operation="pose")

    time.sleep(2.5)  # Other processes may not yet have shared what earlier tests did.
    stages = {stage: count(stage) for stage in ("wait", "decode")}
    before = requests(), batched()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(client.pose, [photo] * 12))
    wait_for(lambda: all(count(stage) >= stages[stage] + 12 for stage in stages), "the stages")
    wait_for(lambda: (requests(), batched()) == (before[0] + 12, before[1] + 12), "the requests")
    assert all(count(stage) for stage in ("queue", "work", "detect", "landmarks"))
    assert measured(client, "kinesia_workers", queue="infer") == client.health().workers["infer"]


def test_the_queues_depth_is_the_requests_that_wait(stack, client, photo):
    workers = stack.processes("kinesia_workers infer")
    with ThreadPoolExecutor(len(workers) + 3) as pool:
        for worker in workers:
            worker.suspend()
        try:
            replies = [pool.submit(client.pose, photo) for _ in range(5 * len(workers) + 3)]
            wait_for(lambda: measured(client, "kinesia_queue_depth", queue="infer"), "a queue", 4)
        finally:
            for worker in workers:
                worker.resume()
    assert all(reply.result().people for reply in replies)
    wait_for(lambda: not measured(client, "kinesia_queue_depth", queue="infer"), "an empty queue")


@pytest.mark.parametrize(
    ("given", "kept"), [("proxy-7f3a", True), ('a" b', False), ("x" * 65, False), ("", False)]
)
def test_a_requests_id_is_in_its_reply_and_its_line(stack, http, given, kept):
    request_id = http.get("/v1/jobs/none", headers={"X-Request-Id": given}).headers["X-Request-Id"]
    assert request_id
    assert (request_id == given) is kept
    [line] = [line for line in lines_of(stack) if line.get("request_id") == request_id]
    assert (line["route"], line["status"], line["level"]) == ("get_job", 404, "info")


def test_the_log_holds_no_name_image_or_ticket(stack, http, client, photo):
    person = client.identities.create("Marigold", photo, consent=True)
    try:
        client.faces(photo)
        ticket = client.ticket("/v1/map/plan/image").ticket
        http.get("/v1/map/plan/image", params={"ticket": ticket})
        http.get("/v1/cameras/Marigold")
        http.get("/Marigold")
        with socket.create_connection(("127.0.0.1", stack.settings["port"])) as connection:
            connection.sendall(b"Marigold JFIF\r\n\r\n")
            connection.recv(100)
    finally:
        client.identities.erase(person)
    assert {"get_plan_image", "get_camera"} <= {line.get("route") for line in lines_of(stack)}
    assert not [word for word in ("Marigold", "JFIF", ticket) if word in stack.log]


def test_the_line_of_a_503_gives_its_cause(stack):
    with Stack("api", redis_url=stack.redis_url + "?db=1") as alone:
        wait_for(lambda: answers(f"{alone.url}/openapi.json"), "the API")
        assert httpx.post(f"{alone.url}/v1/pose", content=b"x", trust_env=False).status_code == 503
        [line] = lines_of(alone)
    assert line["level"] == "warning"
    assert "No worker serves" in line["message"]
