"""An accepted job yields one model, whatever happens to the processes."""

import psutil
import redis

from kinesia_client import Kinesia
from tests.figures import json_lines, upload
from tools.stack import Stack, wait_for


def test_a_job_survives_its_process_its_worker_redis_and_a_restart(tmp_path):
    with Stack(queues="jobs", job_niceness=0) as stack, Kinesia(stack.url, retries=30) as client:
        dataset = upload(client, tmp_path, json_lines(["lying", "cheering"]))
        job = client.trainings.create(dataset, name="tough", options={"epochs": 5})

        def held_child(attempt):
            """The attempt's process, stopped long before it could finish."""
            [child] = wait_for(lambda: stack.processes(f"{job.id} {attempt} "), "the next attempt")
            child.suspend()
            return child

        held_child(1).kill()

        orphan = held_child(2)
        orphan.parent().kill()
        orphan.resume()
        wait_for(lambda: is_gone(orphan), "the orphan to end")
        with redis.from_url(stack.processes("kinesia api")[0].environ()["KINESIA_REDIS_URL"]) as r:
            r.flushall()

        stopped = held_child(3)
        stack.stop()
        assert is_gone(stopped)
        stack.start()

        model = job.wait()
        assert (job.attempt, model.versions) == (4, [1])
        assert len(list(stack.data_dir.glob("files/models/*"))) == 1


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
