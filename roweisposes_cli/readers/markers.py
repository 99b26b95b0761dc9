"""What the formats of optical motion capture share: subjects' prefixes, units and the up axis."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from roweisposes_cli.core.arrays import Floats
from roweisposes_cli.core.errors import UserError, counted, log
from roweisposes_cli.readers.options import METRES, Options
from roweisposes_cli.readers.people import side_by_side
from roweisposes_cli.readers.recording import Recording, of_values
from roweisposes_cli.readers.sheets.cells import number

_UNITS = {"meters": "m", "metres": "m", "millimeters": "mm", "centimeters": "cm", "inches": "in"}


def of_markers(
    points: Floats, names: Sequence[str], times: Floats, unit: str, up: str, options: Options
) -> Recording:
    """points: (frames, 3 for each marker) as in the file, which states `unit` and `up`."""
    unit = _UNITS.get(unit.lower(), unit.lower())
    if unit not in METRES and not options.units:
        raise UserError(f'its unit is "{unit}", which is not known. Give --units.')
    # Vicon calls the reflections that it could not identify *1, *2 and so on.
    labelled = [place for place, name in enumerate(names) if name and not name.startswith("*")]
    if not labelled:
        raise UserError("none of its markers has a name. Label them, and export it again.")
    bodies = _bodies([names[place] for place in labelled])
    joints = list(next(iter(bodies.values())))
    places = [labelled[own[joint]] for own in bodies.values() for joint in joints]
    if left_out := len(names) - len(places):
        log.info(f"Left out {counted(left_out, 'marker')} with no label, or not on the people.")

    values = points.reshape(len(points), -1, 3)[:, places].reshape(-1, len(joints), 3)
    units = unit if unit in METRES else None
    ids = list(bodies) * len(points) if len(bodies) > 1 else None
    people = [len(bodies)] * len(points)
    return of_values(values, joints, people, times, options, ids=ids, dims=3, units=units, up=up)


def _bodies(names: list[str]) -> dict[str, dict[str, int]]:
    """The places of each person's markers, without the person's name, which differs by file."""
    if bodies := side_by_side(names):
        return bodies
    owner = Counter(name.rpartition(":")[0] for name in names).most_common(1)[0][0]
    places = {name.removeprefix(f"{owner}:"): place for place, name in enumerate(names)}
    if len(places) < len(names):
        twice = Counter(name.removeprefix(f"{owner}:") for name in names).most_common(1)[0][0]
        raise UserError(f"two markers are called {twice}. Rename or remove one.")
    return {owner: places}


def marker_rows(
    rows: Iterable[tuple[int, str]],
    cells_of: Callable[[str], list[str]],
    width: int,
    places: Sequence[int],
) -> Floats:
    """(rows, places) numbers from numbered lines of `width` cells.

    Markers that were not seen are empty, and at the end of a line they may be left off.
    """
    values = array("d")
    for line, text in rows:
        cells = cells_of(text)
        may_be_short = text.endswith("\n") and any(mark in text for mark in "\t,;")
        if any(map(str.strip, cells[width:])) or (len(cells) <= places[-1] and not may_be_short):
            raise UserError(
                f"line {line}: {len(cells)} values where {width} belong. Look for a stray or "
                "missing separator, or a file that was cut off."
            )
        cells += [""] * (width - len(cells))
        try:
            values.extend([float(cells[place] or "nan") for place in places])
        except ValueError:
            try:
                values.extend([number(cells[place], f"value {place + 1}") for place in places])
            except UserError as error:
                raise UserError(f"line {line}: {error}") from None
    if not values:
        raise UserError("there is a header, but there are no frames below it.")
    return np.frombuffer(values).reshape(-1, len(places))
