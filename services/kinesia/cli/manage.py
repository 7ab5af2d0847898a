"""Commands for what the service has stored: models, jobs and datasets."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli.networks import models
from kinesia.cli.photos import url_option

if TYPE_CHECKING:
    from kinesia_client import Kinesia


def _client(url: str | None) -> "Kinesia":
    from kinesia_client import Kinesia

    return click.get_current_context().with_resource(Kinesia(url))


@models.command("list")
@url_option
def list_models(url: str | None) -> None:
    """List the trained and the built-in models. A star marks the active ones."""
    for model in _client(url).models.list():
        accuracy = model.card.report and model.card.report.accuracy
        score = "" if accuracy is None else f"{accuracy:.1%}"
        name = f"{'*' if model.active else ' '} {model.name}@{model.version}"
        click.echo(f"{name:<32} {model.kind:<9} {score:>6}  {', '.join(model.labels)}")


@models.command()
@click.argument("name")
@url_option
def activate(name: str, url: str | None) -> None:
    """Make a model the active one of its kind. `builtin-KIND` goes back to the built-in."""
    model = _client(url).models.activate(name)
    click.echo(f"{model.name}@{model.version} is now the active {model.kind} model.")


@models.command("delete")
@click.argument("name")
@url_option
def delete_model(name: str, url: str | None) -> None:
    """Delete NAME@2, or every version of NAME."""
    _client(url).models.delete(name)


@models.command()
@click.argument("name")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", "to", type=click.Choice(["onnx", "tflite", "savedmodel"]), default="onnx")
@url_option
def export(name: str, folder: Path, to: Any, url: str | None) -> None:
    """Save a model in a folder, with its labels and its preprocessing."""
    for path in _client(url).models.export(name, to).wait().save(folder):
        click.echo(path)


@click.group()
def jobs() -> None:
    """List, cancel and delete jobs."""


@jobs.command("list")
@url_option
def list_jobs(url: str | None) -> None:
    """List jobs, newest first."""
    for job in _client(url).jobs.list():
        about = job.error or job.stage or ""
        click.echo(f"{job.id}  {job.kind:<10} {job.state:<9} {job.progress:4.0%}  {about}")


@jobs.command()
@click.argument("job_id", metavar="ID")
@url_option
def cancel(job_id: str, url: str | None) -> None:
    """Stop a job."""
    _client(url).jobs.cancel(job_id)


@jobs.command("delete")
@click.argument("job_id", metavar="ID")
@url_option
def delete_job(job_id: str, url: str | None) -> None:
    """Stop a job, and delete it with its artifacts."""
    _client(url).jobs.delete(job_id)


@click.group()
def datasets() -> None:
    """List and delete uploaded datasets."""


@datasets.command("list")
@url_option
def list_datasets(url: str | None) -> None:
    """List datasets, newest first."""
    for dataset in _client(url).datasets.list():
        labels = ", ".join(dataset.labels)
        click.echo(f"{dataset.id}  {dataset.kind:<9} {dataset.examples:>7,}  {labels}")


@datasets.command("delete")
@click.argument("dataset_id", metavar="ID")
@url_option
def delete_dataset(dataset_id: str, url: str | None) -> None:
    """Delete a dataset with its files."""
    _client(url).datasets.delete(dataset_id)
