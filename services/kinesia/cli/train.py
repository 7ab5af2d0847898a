"""`kinesia train`."""

import gzip
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinesia.cli import photos

if TYPE_CHECKING:
    from kinesia_client.types import Model, Rejection, Report

SOURCE = click.Path(exists=True, path_type=Path)
_KIND_BY_NAME = {
    "postures": r"X_.*\.txt",
    "gestures": r".*\.(log|avi|mkv|mov|mp4|webm)",
    "poses": r".*\.mat",
}
_KIND_BY_FIELD = {"gestures": b'"frames"', "postures": b'"keypoints"'}
_MOST_REJECTIONS_SHOWN = 10

report_option = click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also save the report and its pictures in this folder.",
)


@click.command()
@click.argument("sources", metavar="FOLDER...", nargs=-1, required=True, type=SOURCE)
@click.option("--kind", help="postures, hands, gestures or poses. Photos alone do not tell.")
@click.option("--name", help="The model's name (the folder's).")
@click.option("--recipe", help="See `kinesia recipes` (the best for the kind).")
@click.option("--test", "tests", multiple=True, type=SOURCE, help="Data to score it on.")
@click.option("--option", "-o", "options", multiple=True, help="One of the recipe's: NAME=VALUE.")
@click.option("--credit", help="Whose data it is, for the model's card.")
@click.option("--activate", is_flag=True, help="Make it the active model of its kind.")
@report_option
@click.option("--json", "as_json", is_flag=True, help="Print the model and its report as JSON.")
@photos.url_option
def train(
    sources: tuple[Path, ...],
    tests: tuple[Path, ...],
    options: tuple[str, ...],
    report: Path | None,
    *,
    activate: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Upload a folder, a zip or data files, train a model on them, and print its report."""
    import msgspec

    from kinesia_client import Kinesia

    chosen = dict(map(_option, options))
    with Kinesia(given["url"]) as client:
        by_recipe = [r.kind for r in client.trainings.recipes() if r.name == given["recipe"]]
        kind = given["kind"] or next(iter(by_recipe), None) or kind_of(sources)
        dataset = client.datasets.create(sources, kind=kind, credit=given["credit"])
        test = client.datasets.create(tests, kind=kind) if tests else None
        click.echo(f"Dataset {dataset.id}: {dataset.examples:,} examples", err=True)
        name = given["name"] or name_after(sources[0])
        training = client.trainings.create(
            dataset, name=name, recipe=given["recipe"], test_dataset=test, options=chosen
        )
        try:
            model = training.wait(progress=True)
        except KeyboardInterrupt:
            click.echo(f"It goes on. `kinesia jobs cancel {training.id}` stops it.", err=True)
            raise
        if activate:
            model = client.models.activate(model)
        if report:
            training.save(report)
    click.echo(msgspec.json.encode(model) if as_json else _summarise(model))


@click.command()
@photos.url_option
def recipes(url: str | None) -> None:
    """List the ways to train a model, with their options."""
    from kinesia_client import Kinesia

    with Kinesia(url) as client:
        for recipe in client.trainings.recipes():
            marks = [recipe.kind, *["default"] * recipe.default]
            marks += [f"needs kinesia[{recipe.extra}]"] if recipe.extra else []
            defaults = (
                f"{name}={json.dumps(option['default'])}" if "default" in option else name
                for name, option in recipe.options["properties"].items()
            )
            click.echo(f"{recipe.name} ({', '.join(marks)})\n  {recipe.description}")
            click.echo(f"  {' '.join(defaults)}")


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter(f"Write {text} as NAME=VALUE, such as epochs=30.")
    try:
        return name, json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return name, value


def name_after(source: Path) -> str:
    stem = source.resolve().name.partition(".")[0]
    return re.sub("[^A-Za-z0-9_-]+", "-", stem).strip("-_")[:64] or "model"


def kind_of(sources: tuple[Path, ...]) -> str:
    files = [file for path in sources for file in (path.rglob("*") if path.is_dir() else [path])]
    for kind, pattern in _KIND_BY_NAME.items():
        if any(re.fullmatch(pattern, file.name) for file in files):
            return kind
    for file in (file for file in files if ".jsonl" in file.suffixes):
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as lines:
            first = lines.readline()
        for kind, field in _KIND_BY_FIELD.items():
            if field in first:
                return kind
    raise click.UsageError("Say what these show, with --kind postures, hands, gestures or poses.")


def _summarise(model: "Model") -> str:
    report = model.card.report
    assert report
    lines = [
        f"{model.name}@{model.version} learnt from {report.train_examples:,} examples, and was "
        f"tested on {report.test_examples:,}."
    ]
    lines += report_lines(report)
    if not model.active:
        lines.append(f"Use it with model={model.name}, or `kinesia models activate {model.name}`.")
    return "\n".join(lines)


def report_lines(report: "Report") -> list[str]:
    lines = []
    if report.accuracy is not None and report.accuracy_interval:
        low, high = report.accuracy_interval
        lines.append(f"accuracy {report.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})")
    lines += [f"{name} {value:.4g}" for name, value in report.metrics.items()]
    if report.classes and report.confusion_matrix:
        matrix = report.confusion_matrix
        width = max(len(row.label) for row in report.classes)
        lines += ["", f"{'':{width}}  precision  recall     f1  tested  taken for"]
        for row in report.classes:
            counts = zip(matrix.labels, matrix.counts[matrix.labels.index(row.label)], strict=True)
            slips = [f"{to or 'nothing'} ({n})" for to, n in counts if n and to != row.label]
            scores = f"{row.precision:9.3f} {row.recall:7.3f} {row.f1:6.3f} {row.support:7}"
            lines.append(f"{row.label:{width}}  {scores}  {', '.join(slips)}".rstrip())
    return [*lines, "", *_left_out(report.rejected), *report.notes]


def _left_out(rejected: list["Rejection"]) -> list[str]:
    lines = [f"Left out {left.item}: {left.reason}" for left in rejected[:_MOST_REJECTIONS_SHOWN]]
    if more := len(rejected) - len(lines):
        lines.append(f"… and {more:,} more, which --json lists.")
    return lines
