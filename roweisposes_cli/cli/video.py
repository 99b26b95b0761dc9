"""The options for videos and cameras."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roweisposes_cli.cli.options import PATH, Command, claim, force_option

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


def camera_options(command: Command) -> Command:
    camera = click.option(
        "--camera",
        metavar="N|FILE",
        help="Watch this webcam, from 0, in place of stdin; or play a video at its own pace.",
    )
    record = click.option(
        "--record",
        type=PATH,
        metavar="FILE",
        help="Save the camera's landmarks as CSV, to train on. It needs no MODEL.",
    )
    return camera(record(force_option(command)))


def camera_events(
    model: Path | None,
    camera: str | None,
    record: Path | None,
    force: bool,
    reading: dict[str, Any],
    on_stall: Callable[[dict[str, Any]], object],
    **options: Any,
) -> Iterable[dict[str, Any]]:
    """`stream`, for all but a model that reads stdin. Without a model there are no events."""
    from roweisposes_cli.readers import landmark_table
    from roweisposes_cli.readers.options import as_typed
    from roweisposes_cli.recognition.recognizer import Recognizer

    if camera is None or not (model or record):
        raise click.UsageError("Give a MODEL, or --camera with a MODEL, --record FILE or both.")
    if reading:
        raise click.UsageError(f"A camera has no use for {as_typed(reading)}. Leave that out.")
    if not model and any(value is not None and value is not False for value in options.values()):
        raise click.UsageError("Without a MODEL there are no events, so give no options for them.")
    source = int(camera) if camera.isdecimal() else Path(camera)
    if record:
        landmark_table.check_name(record)
    claim(force, {record: "landmarks"})
    from roweisposes_cli.live.camera import events_of_camera, record_camera

    if model:
        return events_of_camera(Recognizer.load(model), source, record, on_stall, **options)
    if record:
        record_camera(source, record)
    return ()
