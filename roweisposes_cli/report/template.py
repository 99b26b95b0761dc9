"""`label-poses --template`: sheets of key frames, and the table in which to name their poses."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from roweisposes_cli.config.settings import Config
from roweisposes_cli.core import artifacts, tabulate
from roweisposes_cli.core.arrays import blocks, unit
from roweisposes_cli.core.outputs import remove_own
from roweisposes_cli.data.clips import Clips
from roweisposes_cli.poses import keyposes
from roweisposes_cli.recognition.corpus import Corpus
from roweisposes_cli.report.canvas import Canvas, grid
from roweisposes_cli.report.colours import FAINT, GREY, TINT, WHITE
from roweisposes_cli.report.files import TEMPLATE, sheets_in
from roweisposes_cli.report.sampling import sample_of, spread, well_tracked
from roweisposes_cli.report.sticks import Sticks

MOST_FRAMES = 384
_FRAMES_CLUSTERED = 3000
_COLUMNS = ("number", "group", "clip", "frame", "pose", "action", "subject")
_ON_A_SHEET, _IN_A_ROW = 48, 6
_VIEW, _CELL = (58, 72), (126, 94)


def write_template(corpus: Corpus, config: Config, folder: Path) -> dict[str, Any]:
    features = sample_of(corpus.features, MOST_FRAMES)
    chosen = _key_frames(features, config)
    parts = list(blocks(len(chosen), _ON_A_SHEET))
    names = [f"sheet-{number}.png" for number in range(1, len(parts) + 1)]
    with artifacts.filling(folder) as scratch:
        tabulate.write_rows(scratch / TEMPLATE, "template", _COLUMNS, chosen.to_dict("records"))
        for name, part in zip(names, parts, strict=True):
            _sheet(features, chosen.iloc[part]).save(scratch / name, kind="sheet")
    remove_own({path: kind for path, kind in sheets_in(folder).items() if path.name not in names})
    return {
        "table": str(folder / TEMPLATE),
        "sheets": len(names),
        "frames": len(chosen),
        "groups": int(chosen["group"].max()),
        "next": "Fill in the pose column, then give the table to --pose-labels with -c paper.",
    }


def _key_frames(features: Clips, config: Config) -> pd.DataFrame:
    """Numbered so that like groups follow each other, and a group's most typical frames lead."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    clip, frame = keyposes.key_frames(features)
    rows = features.offsets[clip] + frame
    pool = np.flatnonzero(well_tracked(features.frames[rows]))
    pool = pool[spread(features, clip[pool], _FRAMES_CLUSTERED)]
    # At one size, as tall and short people take the same poses.
    bodies = unit(features.frames[rows[pool]].reshape(len(pool), -1))
    group, centres = keyposes.cluster(bodies, config.poses.clusters, config.seed)
    # Most key frames are of people standing about, so each group gets an equal share.
    kept = spread(features, clip[pool], MOST_FRAMES, kinds=group)
    clip, frame, rows, group = clip[pool[kept]], frame[pool[kept]], rows[pool[kept]], group[kept]
    oddness = np.linalg.norm(bodies[kept] - centres[group], axis=1)
    if len(centres) > 2:
        group = np.argsort(leaves_list(linkage(centres, "average", optimal_ordering=True)))[group]
    columns = {"group": group + 1, "clip": features.name[clip], "frame": frame, "row": rows}
    about = {"action": features.action[clip], "subject": features.subject[clip], "pose": ""}
    chosen = pd.DataFrame(columns | about).iloc[np.lexsort((oddness, group))]
    return chosen.assign(number=np.arange(len(chosen)) + 1)


def _sheet(features: Clips, chosen: pd.DataFrame) -> Canvas:
    canvas, sticks = Canvas(), Sticks.of(features)
    heading = f"Each pose is seen {sticks.views_in_words}. Name the clear ones in {TEMPLATE}."
    canvas.text(0, -12, f"{heading} {sticks.key}", colour=GREY)
    corners, firsts = grid(len(chosen), _IN_A_ROW, _CELL), ~chosen["group"].duplicated()
    for frame, first, (x, y) in zip(chosen.itertuples(), firsts, corners, strict=True):
        canvas.box(x, y, *_CELL, TINT if frame.group % 2 else WHITE, FAINT)
        canvas.text(x + 4, y + 9, str(frame.number), size=10, bold=True)
        if first:
            canvas.text(x + _CELL[0] - 4, y + 9, f"group {frame.group}", "right", bold=True)
        below = x + _CELL[0] / 2, y + _CELL[1] - 6
        canvas.text(*below, frame.action, "center", size=7, colour=GREY, room=_CELL[0] - 8)
    view = sticks.widened(_VIEW)
    inset = np.array([(_CELL[0] - len(sticks.views) * view[0]) / 2, 11])
    sticks.draw_in_full(canvas, features.frames[chosen["row"]], corners + inset, view)
    return canvas
