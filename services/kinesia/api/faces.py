from typing import Annotated

from kinesia.api.adapter.bodies import Image, ImageForm
from kinesia.api.adapter.routes import Resource
from kinesia.api.adapter.service import service
from kinesia.api.names import name_faces
from kinesia.contracts.faces import (
    FACES,
    VERIFY,
    FaceOptions,
    FacePair,
    FacesRequest,
    FacesResult,
    Verification,
    VerifyRequest,
)
from kinesia.contracts.operation import Reply
from kinesia.stores.identities import IdentityStore

resource = Resource("faces", "infer")


@resource.post("/v1/faces")
def find_faces(image: Image, query: FaceOptions) -> FacesResult:
    """Find the faces in an image, and name those who enrolled."""
    request = FacesRequest(image, query, IdentityStore(service().settings).revision())
    result = service().dispatcher.call(FACES, request).decode()
    name_faces(result.faces)
    return result


@resource.post("/v1/faces/verify")
def verify_faces(form: Annotated[FacePair, ImageForm()]) -> Reply[Verification]:
    """Tell whether the main faces of two photos are one person's.

    There is no liveness check: a photo of a photo passes. Do not use this for access control.
    """
    return service().dispatcher.call(VERIFY, VerifyRequest(form.image.read(), form.other.read()))
