"""Images, in whatever form a program holds them."""

import io
import re
from pathlib import Path
from typing import Any, Protocol

from kinesia_client.files import FileInput, file_bytes, is_file

_PHOTO_SUFFIX = re.compile(r"\.(avif|bmp|gif|hei[cf]|jfif|jpe?g|mpo|png|tiff?|webp)", re.I)
_ORIENTATION = 0x0112


class HasPixels(Protocol):
    """A PIL image, or a NumPy array of `uint8`: grey, RGB or RGBA. OpenCV's are BGR."""

    @property
    def __array_interface__(self) -> dict[str, Any]: ...


ImageInput = FileInput | HasPixels


def image_bytes(image: ImageInput) -> bytes:
    return file_bytes(image) if is_file(image) else _encode(image)


def photos_in(folder: Path) -> list[Path]:
    """The photos in a folder and below it, without the hidden files that systems leave."""
    return sorted(
        path
        for path in folder.rglob("*")
        if _PHOTO_SUFFIX.fullmatch(path.suffix)
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def _encode(pixels: Any) -> bytes:
    from PIL import Image

    if not isinstance(pixels, Image.Image):
        if getattr(pixels, "dtype", None) != "uint8":
            raise TypeError("An image is a path, bytes, a file, a PIL image or an array of uint8.")
        pixels = Image.fromarray(pixels)
    exif = Image.Exif()
    exif[_ORIENTATION] = pixels.getexif().get(_ORIENTATION, 1)
    file = io.BytesIO()
    if pixels.mode in ("RGB", "L", "CMYK"):
        pixels.save(file, "JPEG", quality=95, exif=exif)
    else:
        pixels.save(file, "PNG", compress_level=1, exif=exif)
    return file.getvalue()
