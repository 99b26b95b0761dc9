"""The options for videos and cameras."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from roweisposes_cli.cli.options import PATH

if TYPE_CHECKING:
    from roweisposes_cli.workflows.overlays import Overlay

overlay_option = click.option(
    "--overlay",
    type=PATH,
    metavar="FILE",
    help="Also write an .mp4 copy of the one video in SOURCE, with the skeleton and actions.",
)


def planned_overlay(target: Path | None, sources: Sequence[Path]) -> "Overlay | None":
    if not target:
        return None
    from roweisposes_cli.workflows.overlays import Overlay

    return Overlay(target, sources)
