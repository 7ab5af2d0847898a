"""Calls through a generated client: an image, an enrolment, a training, and keypoints."""

import json
import os
import sys
import time
from pathlib import Path
from typing import TypeVar

from kinesia_api import Client
from kinesia_api.api.datasets import create_dataset, delete_dataset
from kinesia_api.api.identities import create_identity, erase_identity
from kinesia_api.api.jobs import get_job
from kinesia_api.api.models import delete_model
from kinesia_api.api.pose import estimate_pose
from kinesia_api.api.posture import classify_posture
from kinesia_api.api.trainings import create_training
from kinesia_api.models import (
    BodyLayout,
    DatasetForm,
    KeypointFile,
    NewIdentity,
    Problem,
    TrainingRequest,
    TrainingResult,
)
from kinesia_api.types import File

T = TypeVar("T")


def answer(reply: T | Problem | None) -> T:
    if reply is None or isinstance(reply, Problem):
        sys.exit(reply.detail if reply else "No answer.")
    return reply


key = os.environ.get("KINESIA_API_KEY")
client = Client(
    os.environ.get("KINESIA_URL", "http://127.0.0.1:8000"),
    headers={"Authorization": f"Bearer {key}"} if key else {},
)
photo, examples = Path(sys.argv[1]), Path("../postures.jsonl")

with photo.open("rb") as image:
    found = answer(estimate_pose.sync(client=client, body=File(image), skeleton=BodyLayout.COCO17))
print("people:", len(found.people), "joints:", len(found.people[0].keypoints))

with photo.open("rb") as image:
    form = NewIdentity(name="Zoë", consent=True, image=[File(image, photo.name)])
    identity = answer(create_identity.sync(client=client, body=form))
print("enrolled:", identity.name, "photos:", identity.photo_count)
erase_identity.sync(identity.id, client=client)

with examples.open("rb") as lines:
    upload = DatasetForm(kind="postures", file=[File(lines)])
    dataset = answer(create_dataset.sync(client=client, body=upload))
job = answer(create_training.sync(client=client, body=TrainingRequest(dataset.id, "example")))
while job.finished is None:
    time.sleep(0.2)
    job = answer(get_job.sync(job.id, client=client))
if not isinstance(job.result, TrainingResult):
    sys.exit(job.error)
model = f"{job.result.model}@{job.result.version}"
print("trained:", *(scored.label for scored in job.result.report.classes))

joints = KeypointFile(keypoints=json.loads(examples.read_text().splitlines()[0])["keypoints"])
[person] = answer(classify_posture.sync(client=client, body=joints, model=[model])).people
print("posture:", person.posture and person.posture.label)

delete_model.sync(model, client=client)
delete_dataset.sync(dataset.id, client=client)
