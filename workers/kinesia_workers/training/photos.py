"""A dataset's photos as pictures, for recipes that learn from what a network finds in them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from kinesia.errors import InvalidError, TooLargeError
from kinesia.formats.archives import File
from kinesia.formats.examples import Example
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.training.recipes import Training

T = TypeVar("T")


def read_photos(
    run: Training[Any], look: Callable[[Picture], T], *, until: float
) -> list[Example[T]]:
    """The examples, with what `look` finds in place of each photo. Progress runs to `until`.

    A photo is listed and left out if it is damaged, or if `look` raises `InvalidError`.
    """
    usable = []
    for done, example in enumerate(run.examples):
        try:
            if isinstance(photo := example.data, File):
                run.job.progress(until * done / len(run.examples), "looking at the photos")
                picture = Picture.decode(photo.read(), run.job.settings.max_image_pixels)
                example = replace(example, data=look(picture))
            usable.append(cast(Example[T], example))
        except (InvalidError, TooLargeError) as error:
            run.reject(example.item, error.detail)
    return usable
