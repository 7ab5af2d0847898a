import os
from typing import Annotated

from kinesia.api.adapter.bodies import UploadForm
from kinesia.api.adapter.reading import too_large
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.jobs import submit
from kinesia.contracts.jobs import Job
from kinesia.contracts.pose_models import (
    IMPORT,
    MAX_NETWORK_BYTES,
    POSE_KIND,
    ImportForm,
    ImportOptions,
)
from kinesia.errors import InvalidError
from kinesia.stores.jobs import NewJob
from kinesia.stores.models import ModelStore

resource = Resource("imports", "train")


@resource.post("/v1/models", status=202)
def import_model(form: Annotated[ImportForm, UploadForm()]) -> Job:
    """Start importing a pose network, such as RTMPose, ViTPose or YOLO pose, from ONNX.

    The job tries it under limits of time and memory. Its `result` has `model` (the name),
    `version` and `milliseconds`. `/v1/pose?model=NAME` then serves it.
    """
    if bool(form.skeleton) == bool(form.joints):
        raise InvalidError("Give either `skeleton`, such as coco17, or the names of the `joints`.")
    if len({*form.joints}) < len(form.joints):
        raise InvalidError("A name is repeated in `joints`. Give each joint its own.")
    network = form.file.file
    if network.seek(0, os.SEEK_END) > MAX_NETWORK_BYTES:
        raise too_large("The network", MAX_NETWORK_BYTES)
    network.seek(0)
    ModelStore(service().settings).check_name(form.name, POSE_KIND)
    options = ImportOptions(
        **{name: getattr(form, name) for name in ImportOptions.__struct_fields__}
    )
    return submit(NewJob(IMPORT, options, inputs={"upload": network}))
