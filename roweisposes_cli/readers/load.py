"""Reading every file of a source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from roweisposes_cli.clips import Clips
from roweisposes_cli.errors import UserError
from roweisposes_cli.readers import sources
from roweisposes_cli.readers.files import blaming
from roweisposes_cli.readers.formats import format_named, refuse_unused
from roweisposes_cli.readers.gather import gather
from roweisposes_cli.readers.options import Options


def read_source(source: Path, given: dict[str, Any], remembered: Mapping[str, Any]) -> Clips:
    if "format" in remembered:
        given = {"format": remembered["format"]} | given
    options = Options(**given)
    refuse_unused(options.format, given)
    form = format_named(options.format)
    recordings = []
    for path in sources.all_files(source):
        if path == source or sources.belongs(path, options.format):
            with blaming(path):
                for recording in form.read(path, options):
                    recording.file = sources.relative_name(path, source).removesuffix(path.suffix)
                    recordings.append(recording)
    if not recordings:
        raise UserError(f"{source} has no files like {form.example}.")
    return gather(recordings, "metric", given)
