"""From video files to their landmarks: from the cache, or else on all cores."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from roweisposes_cli.core.errors import UserError, counted, log
from roweisposes_cli.core.resources import usable_cpus
from roweisposes_cli.video import cache
from roweisposes_cli.video.blazepose import BlazePose, Weights
from roweisposes_cli.video.decoding import duration, read_frames, thinned
from roweisposes_cli.video.landmarks import Landmarks
from roweisposes_cli.video.people import main_first
from roweisposes_cli.video.tracking import Tracker

_BAR = "{l_bar}{bar}| {n:.0f}/{total:.0f} s of video [{elapsed}<{remaining}]"


def extract(path: Path) -> Landmarks:
    """The main person's landmarks in one video, about 15 times a second."""
    [result] = extract_all([path])
    if isinstance(result, UserError):
        raise result
    return result


def extract_all(paths: Sequence[Path], jobs: int | None = None) -> list[Landmarks | UserError]:
    """For each video, its landmarks or what is wrong with it. `jobs` defaults to all cores.

    Each video's landmarks are cached as soon as they are complete.
    """
    results: dict[Path, Landmarks | UserError] = {}
    entries, seconds = {}, {}
    for path in dict.fromkeys(paths):
        try:
            seconds[path] = duration(path)
            entry = cache.entry_for(path)
        except UserError as error:
            results[path] = error
            continue
        if cached := cache.load(entry):
            results[path] = cached
        else:
            entries[path] = entry
    if entries:
        results |= _extract_new(entries, seconds, jobs or usable_cpus())
    return [_unless_empty(results[path], path) for path in paths]


def _extract_new(
    entries: dict[Path, Path], seconds: dict[Path, float], jobs: int
) -> dict[Path, Landmarks | UserError]:
    """Threads suffice, as the decoder and the networks release the interpreter's lock."""
    weights, workers = Weights.load(), min(jobs, len(entries))
    interrupted, own = threading.Event(), threading.local()
    log.info(f"Finding the landmarks in {counted(len(entries), 'video')}. This is done only once.")
    total = sum(seconds[path] for path in entries)
    # With disable=None, there is a bar only on a terminal.
    bar = tqdm(total=total, bar_format=_BAR, leave=False, delay=1, disable=None if total else True)

    def follow(path: Path, tracker: Tracker, counts: bool) -> Landmarks:
        poses, shown = [], 0.0
        with closing(read_frames(path, threads=jobs // workers)) as frames:
            for frame in thinned(frames):
                if interrupted.is_set():
                    raise CancelledError
                poses.append(tracker.pose(frame))
                reached = min(frame.time, seconds[path]) if counts else 0
                bar.update(reached - shown)
                shown = reached
        return Landmarks.of(poses, frame.view.size)

    def work(path: Path) -> Landmarks | UserError:
        if not hasattr(own, "networks"):
            own.networks = BlazePose(weights)
        tracker = Tracker(own.networks)
        try:
            landmarks = follow(path, tracker, counts=True)
            if len(tracker.people) > 1:  # Knowing them all, a second pass makes fewer mistakes.
                again = Tracker(own.networks, main_first(tracker.people))
                landmarks = follow(path, again, counts=False)
        except UserError as error:
            return error
        cache.save(entries[path], landmarks)
        return landmarks

    # The longest come first, so that the workers finish together.
    order = sorted(entries, key=lambda path: -seconds[path])
    with bar, ThreadPoolExecutor(workers) as pool:
        try:
            return dict(zip(order, pool.map(work, order), strict=True))
        finally:
            interrupted.set()


def _unless_empty(result: Landmarks | UserError, path: Path) -> Landmarks | UserError:
    if isinstance(result, Landmarks) and not result.found.any():
        return UserError(
            f"{path}: nobody was found in it. The person's head and trunk must be in view, well "
            "lit and not too far away."
        )
    return result
