"""MSR Action3D (Li, Zhang and Liu, 2010), in world coordinates."""

from pathlib import Path

from roweisposes_cli.core.errors import UserError, log
from roweisposes_cli.readers.files import number_rows
from roweisposes_cli.readers.options import Options
from roweisposes_cli.readers.public import DataSet, names
from roweisposes_cli.readers.recording import Recording

MSR_ACTION3D = DataSet(
    "MSR Action3D",
    skeleton="msr-action3d",
    units="m",
    fps=15,
    actions=names(
        "high arm wave, horizontal arm wave, hammer, hand catch, forward punch, high throw, "
        "draw x, draw tick, draw circle, hand clap, two hand wave, side boxing, bend, "
        "forward kick, side kick, jogging, tennis swing, tennis serve, golf swing, "
        "pick up and throw"
    ),
)
JOINTS = 20
_DAMAGED = names(
    "a02_s03_e02, a04_s03_e01, a07_s04_e01, a13_s09_e01, a13_s09_e02, a13_s09_e03, a14_s03_e01, "
    "a20_s07_e01, a20_s07_e03, a20_s10_e03"
)


def read(path: Path, options: Options) -> list[Recording]:
    if path.name.startswith(tuple(_DAMAGED)):
        log.info("MSR Action3D's ten damaged clips are left out, as in published work.")
        return []
    rows = number_rows(path, 4)  # x, y, z, confidence
    if len(rows) % JOINTS:
        raise UserError(f"its {len(rows):,} lines are not whole frames of {JOINTS}. It is cut off.")
    return [MSR_ACTION3D.clip_of_file(rows[:, :3], path)]
