"""`kinesia evaluate`."""

from pathlib import Path
from typing import Any

import click

from kinesia.cli import photos, train
from kinesia.cli.pose import quality_option


@click.command()
@click.argument("sources", metavar="FOLDER...", nargs=-1, required=True, type=train.SOURCE)
@click.option("--model", help="NAME, NAME@2 or builtin-KIND (the active one).")
@click.option("--kind", help="postures, hands, gestures or poses (the model's).")
@quality_option
@train.report_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@photos.url_option
def evaluate(sources: tuple[Path, ...], report: Path | None, as_json: bool, **given: Any) -> None:
    """Score a model on a folder, a zip or data files. They are not kept on the service."""
    import msgspec

    from kinesia_client import Kinesia

    with Kinesia(given["url"]) as client:
        model = given["model"] and client.models.get(given["model"])
        kind = given["kind"] or (model.kind if model else train.kind_of(sources))
        dataset = client.datasets.create(sources, kind=kind)
        try:
            job = client.evaluations.create(dataset, model=model, quality=given["quality"])
            try:
                scores = job.wait(progress=True)
            except KeyboardInterrupt:
                job.cancel()
                raise
        finally:
            client.datasets.delete(dataset)
        if report:
            job.save(report)
    heading = "{model}@{version} was tested on ".format_map(job.result or {})
    lines = [f"{heading}{scores.test_examples:,} examples.", *train.report_lines(scores)]
    click.echo(msgspec.json.encode(job.result) if as_json else "\n".join(lines))
