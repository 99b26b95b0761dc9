"""Landmarks kept between runs, under the content of their video and the way they were found."""

from pathlib import Path

from roweisposes_cli.core import artifacts
from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.data.downloads import BLAZEPOSE_SHA256, cache_folder, sha256
from roweisposes_cli.video import decoding
from roweisposes_cli.video.landmarks import Landmarks

METHOD_VERSION = 1  # Raise it with any other change to what is found in a video.
_KIND = "landmarks"


def entry_for(video: Path) -> Path:
    settings = (METHOD_VERSION, decoding.LEAST_SECONDS_APART, decoding.LONGEST_SIDE)
    name = artifacts.fingerprint(sha256(video), BLAZEPOSE_SHA256, settings)
    return cache_folder() / "landmarks" / f"{name}.npz"


def load(entry: Path) -> Landmarks | None:
    """None for an entry that is absent or damaged."""
    try:
        with artifacts.open_arrays(entry, _KIND) as (arrays, header):
            return Landmarks(**arrays, size=tuple(header["size"]))
    except (UserError, OSError):
        return None


def save(entry: Path, landmarks: Landmarks) -> None:
    arrays = landmarks._asdict()
    header = {"size": arrays.pop("size")}
    try:
        # How people move at home is no business of the computer's other users.
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        artifacts.save_arrays(entry, _KIND, arrays, header)
    except (UserError, OSError):
        log.warning(
            f"Landmarks cannot be kept in {entry.parent}, so the next run must find them again. "
            "Name another folder in ROWEISPOSES_CACHE."
        )
