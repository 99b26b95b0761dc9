"""Videos, as the world landmarks that BlazePose finds for their main person."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from roweisposes_cli.core.errors import UserError
from roweisposes_cli.readers.convention import Convention
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.recording import Recording
from roweisposes_cli.video.landmarks import JOINTS, Landmarks

CONVENTION = Convention(JOINTS, "hip-centred", up="-y")


def read(path: Path, options: Options) -> list[Recording]:
    return read_ahead([path])(path, options)


def read_ahead(paths: list[Path]) -> Callable[[Path, Options], list[Recording]]:
    """Analyse these videos on all cores, and give a `read` that hands out the results."""
    from roweisposes_cli.video.extraction import extract_all

    results = dict(zip(paths, extract_all(paths), strict=True))

    def read_result(path: Path, options: Options) -> list[Recording]:
        if isinstance(result := results.pop(path), UserError):
            raise UserError(str(result).removeprefix(f"{path}: ")) from result
        return [recording_of(result)]

    return read_result


def recording_of(landmarks: Landmarks) -> Recording:
    frames, scores = CONVENTION.readings(np.dstack([landmarks.world, landmarks.confidence]))
    confidence = None if scores is None else scores[:, None]
    return Recording(frames[:, None], landmarks.times, CONVENTION, confidence=confidence)
