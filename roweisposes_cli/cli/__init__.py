"""The command line: parse, call one function, print. Commands import what they need."""

import io
import logging
import signal
import sys
from collections import deque
from typing import Any

import click

from roweisposes_cli import __version__
from roweisposes_cli.cli import live, recognise, research, stages
from roweisposes_cli.core.errors import UserError, log

_SECTIONS = {
    "From recordings to a recogniser": [stages.demo, stages.run, recognise.predict, stages.inspect],
    "Uncut recordings and live streams (train with -c live)": [live.spot, live.stream],
    "The stages, one at a time": [
        stages.ingest,
        stages.preprocess,
        stages.label_poses,
        stages.train,
        stages.evaluate,
        research.sweep,
    ],
    "Results and the papers": [
        research.report,
        research.compare,
        research.fetch,
        research.reproduce,
    ],
}


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._recent: deque[str] = deque(maxlen=20)

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() in self._recent:
            return
        self._recent.append(record.getMessage())
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        notes = _Notes()
        log.addHandler(notes)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # Click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Try --jobs 1, or fewer clips.") from error
        finally:
            log.removeHandler(notes)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:<11}", each.get_short_help_str(64)) for each in commands]
                )


@click.group(
    "roweisposes",
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="roweisposes")
def cli() -> None:
    """Recognise human actions from 3D skeletons. Start with: roweisposes demo"""


def main() -> None:
    # Leaving by an exception lets unfinished files be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Redirected on Windows, stdout has a code page that lacks most of the world's letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="roweisposes")
