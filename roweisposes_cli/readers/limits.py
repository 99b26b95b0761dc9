"""Sizes far above real use, past which a file is refused at once."""

from pathlib import Path

from roweisposes_cli.core.errors import UserError

MAX_FILE_BYTES = 16 << 30
MAX_LINE_CHARACTERS = 1 << 20
MAX_JOINTS = 1000
MAX_FRAMES = 50_000_000


def check_file(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise UserError(
            f"it holds {size / 2**30:,.0f} GiB, and the limit is {MAX_FILE_BYTES >> 30} GiB. "
            "Split it into several files."
        )
    if size == 0:
        raise UserError("the file is empty.")


def check_joints(count: int) -> None:
    if count > MAX_JOINTS:
        raise UserError(
            f"there are {count:,} joints, and the limit is {MAX_JOINTS:,}. Keep the body's only."
        )


def check_frames(count: int) -> None:
    if count > MAX_FRAMES:
        raise UserError(
            f"there are {count:,} frames, and the limit is {MAX_FRAMES:,}. "
            "Split it into several files."
        )
