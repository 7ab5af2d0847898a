"""`kinesia doctor`."""

import re

import click

from kinesia.cli.serve import api_options, state_options, worker_options

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}
# A URL's user and password, and its query.
_CREDENTIALS = re.compile(r"(?<=://).*@|\?\S+=\S*")


@click.command()
@api_options
@state_options
@worker_options
def doctor(**options: object) -> None:
    """Say what is missing, and how to get it. Give it the service's options and variables."""
    from kinesia.cli.checkups import examine
    from kinesia.settings import Settings

    faults = 0
    for subject, (level, text) in examine(Settings.load(**options)):
        mark = click.style(f"{level:<5}", _COLOURS[level])
        click.echo(f"{mark}  {subject:<9}  {_CREDENTIALS.sub('', text)}")
        faults += level == "fault"
    if faults:
        raise SystemExit(1)
