"""`kinesia models add`."""

from pathlib import Path
from typing import Any

import click

from kinesia.cli import photos
from kinesia.cli.networks import models
from kinesia.cli.pose import LAYOUT
from kinesia.cli.train import name_after


@models.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--head", required=True, type=click.Choice(["coordinates", "heatmaps", "simcc"]))
@click.option("--skeleton", type=LAYOUT, help="Its joints, if they are a standard layout.")
@click.option("--joints", help="Or else their names in order, with commas between.")
@click.option("--name", help="The model's name (the file's).")
@click.option("--width", type=int, help="Of its input, if the file leaves that open.")
@click.option("--height", type=int, help="Of its input, if the file leaves that open.")
@click.option("--padding", type=float, help="The crop's size over the person's box's (1.25).")
@click.option("--mean", type=float, nargs=3, help="Taken from 0 to 255 (ImageNet's).")
@click.option("--std", type=float, nargs=3, help="What is then divided by (ImageNet's).")
@click.option("--channels", type=click.Choice(["rgb", "bgr"]), help="Their order (rgb).")
@click.option(
    "--units", type=click.Choice(["pixels", "fractions"]), help="Of coordinates (pixels)."
)
@click.option("--udp/--no-udp", default=True, help="Heatmaps as in ViTPose, or in classic HRNet.")
@click.option("--credit", help="Whose network it is, for the model's card.")
@photos.url_option
def add(file: Path, name: str | None, url: str | None, **options: Any) -> None:
    """Upload a top-down pose network in ONNX, such as RTMPose or ViTPose, to be served."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        job = client.models.create(file, name=name or name_after(file), **options)
        model = job.wait(progress=True)
    click.echo(
        f"{model.name}@{model.version} takes {(job.result or {})['milliseconds']} ms a person. "
        f"Use it with model={model.name}."
    )
