"""`kinesia map`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kinesia.cli.connection import with_client
from kinesia.cli.options import FILE, json_option
from kinesia.cli.output import counted, json_line, table

if TYPE_CHECKING:
    from kinesia_client import Kinesia
    from kinesia_client.types import Map, MapPerson


@click.group("map")
def the_map() -> None:
    """See who is where, and set the floor plan."""


@the_map.command()
@click.option("--follow", is_flag=True, help="Go on showing it as it changes. Ctrl-C stops.")
@json_option
@with_client
def show(client: "Kinesia", follow: bool, as_json: bool) -> None:
    """Show who is where now, in metres."""
    with suppress(KeyboardInterrupt):
        for now in client.map.follow() if follow else [client.map.get()]:
            if follow and not as_json:
                click.clear()
            click.echo(json_line(now) if as_json else _summarise(now))


@the_map.command()
@click.argument("image", type=FILE)
@click.option("--scale", type=float, required=True, help="Its pixels to the metre.")
@click.option(
    "--at", type=(float, float), default=(0, 0), metavar="X Y", help="Its bottom left corner (0 0)."
)
@with_client
def plan(client: "Kinesia", image: Path, scale: float, at: tuple[float, float]) -> None:
    """Set the floor plan. On it +x is right, and +y is up."""
    plan = client.map.set_plan(image, scale, x=at[0], y=at[1])
    click.echo(f"The plan is {plan.width:.1f} m wide and {plan.height:.1f} m high.")


def _summarise(now: "Map") -> str:
    """It names the cameras that send nothing, since an empty room and a dead camera look alike."""
    lines = [counted(now.count, "person", "people")]
    if now.people:
        lines.append(table(["who", "room", "x", "y", "±", "seen by"], map(_row, now.people)))
    idle = [
        f"{one.name} is {one.health.state}" for one in now.cameras if one.health.state != "live"
    ]
    if idle:
        lines.append(f"{', '.join(idle)}.")
    return "\n".join(lines if now.cameras else ["There is no camera. See `kinesia cameras put`."])


def _row(person: "MapPerson") -> list[object]:
    who = person.identity.name if person.identity else f"#{person.track}"
    place = (f"{metres:.1f}" for metres in (person.x, person.y, person.uncertainty))
    return [who, person.room, *place, ", ".join(person.cameras)]
