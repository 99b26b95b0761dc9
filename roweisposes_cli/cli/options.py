"""Options and output that the commands share."""

import json
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

PATH = click.Path(path_type=Path)

sources_argument = click.argument(
    "sources", type=PATH, metavar="SOURCE...", nargs=-1, required=True
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
pose_labels_option = click.option(
    "--pose-labels",
    type=PATH,
    metavar="FILE",
    help="A table with the columns clip, frame and pose, or the authors' state.mat.",
)
report_option = click.option("--no-report", is_flag=True, help="Write no report.html or figures.")


force_option = click.option(
    "--force", is_flag=True, help="Replace files that are not this command's own output."
)


def output_option(metavar: str, what: str, **settings: Any) -> Callable[[Command], Command]:
    """Add `-o` and `--force`."""
    settings = settings or {"required": True}
    output = click.option("-o", "--output", type=PATH, metavar=metavar, help=what, **settings)
    return lambda command: output(force_option(command))


def _cpus(_: click.Context, __: click.Parameter, jobs: int | None) -> int:
    from roweisposes_cli.core.resources import usable_cpus

    return jobs or usable_cpus()


jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    callback=_cpus,
    help="Work on this many CPUs. Results do not depend on it. [default: all]",
)


def assignments(
    _: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, equals, value = map(str.strip, text.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"write {text} as {option.metavar}.")
        if key in pairs:
            raise click.BadParameter(f"{key} is given twice.")
        pairs[key] = value
    return pairs


def config_options(command: Command) -> Command:
    """Add `-c` and `--set`, and hand them to the command as one `choice`."""

    @click.option(
        "-c",
        "--config",
        metavar="PRESET|FILE",
        help="A preset, such as paper, keyposes or live, or a TOML file. "
        "[default: the input's config, or default]",
    )
    @click.option(
        "--set",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        callback=assignments,
        help="Change one setting, as in subspace.r1=0.5. Repeat as needed.",
    )
    @wraps(command)
    def with_choice(config: str | None, settings: dict[str, str], **others: Any) -> Any:
        from roweisposes_cli.config import Choice, parse_value

        values = {key: parse_value(text) for key, text in settings.items()}
        return command(choice=Choice(config, values), **others)

    return with_choice


def claim(force: bool, outputs: Mapping[Any, str], *inputs: Path | str | None) -> None:
    """`core.outputs.claim`, for those of the outputs that were asked for."""
    from roweisposes_cli.core import outputs as guard

    guard.claim({path: kind for path, kind in outputs.items() if path}, inputs, force=force)


def show(value: Any, as_json: bool, as_text: Callable[[Any], str]) -> None:
    click.echo(json.dumps(value, allow_nan=False) if as_json else as_text(value))
