"""From videos and cameras to landmarks, and answers drawn on videos.

`extraction` reads files, `camera` follows a person live, and `overlay` draws. Importing one of
them without the `video` extra raises a `UserError`; importing this module costs nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

from roweisposes_cli.core.errors import UserError

SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi")


def is_video(path: str | PurePath) -> bool:
    return PurePath(path).suffix.lower() in SUFFIXES


@contextmanager
def from_the_extra() -> Iterator[None]:
    """Surrounds the imports of libraries that only the `video` extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"Videos need the video extra, and {error.name} is not installed. "
            'In the clone, run: pip install ".[video]"'
        ) from error
