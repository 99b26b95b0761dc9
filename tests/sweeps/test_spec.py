"""Sweeps described in a TOML file."""

from pathlib import Path
from statistics import fmean

import pandas as pd
import pytest

from roweisposes_cli.config import Choice
from roweisposes_cli.sweeps.spec import plan_from_file

DATA = '[[data]]\nsource = "clips.npz"\n'
EXAMPLE = Path(__file__).parents[2] / "scripts" / "roweis-map.toml"


def planned(text, choice=None, **more):
    Path("spec.toml").write_text(text)
    return plan_from_file(Path("spec.toml"), choice or Choice(), more).cells


def test_several_data_sets_and_seeds_are_averaged(sweep, noisy):
    Path("specs").mkdir()
    noisy[noisy.subject != "s1"].save(Path("specs/fewer.npz"))
    Path("specs/two.toml").write_text("""
        seeds = [0, 1]
        data = [{ source = "../clips.npz", name = "all" }, { source = "fewer.npz" }]
        grid.subspace.dims = [1, 8]
    """)
    summary = sweep("", source="specs/two.toml")
    for place in summary["ranking"]:
        own = [c for c in summary["cells"] if place["settings"].items() <= c["settings"].items()]
        assert len(own) == 4
        assert place["accuracy"] == pytest.approx(fmean(cell["accuracy"] for cell in own))
    folds = pd.read_parquet("out/results.parquet").groupby("dataset").size()
    assert folds.to_dict() == {"all": 4 * 4, "fewer.npz": 4 * 3}
    assert sweep("--grid subspace.dims=1,8 --grid seed=0,1")["reused"] == 4


def test_random_draws_keep_to_their_ranges_and_repeat():
    random = """
        [random]
        subspace.r2 = { low = 0.12341, high = 0.12349 }
        features.bandwidth = { low = 0.01, high = 100, log = true }
        "poses.phases" = { low = 2, high = 4 }
        evaluate.split = [["s1"], ["s2", "s3"]]
    """
    drawn = [cell.settings for cell in planned(f"draws = 60\n{DATA}{random}")]
    table = pd.DataFrame(drawn)
    assert len(table) == 60
    assert table["subspace.r2"].between(0.12341, 0.12349).all()
    assert 20 <= (table["features.bandwidth"] < 1).sum() <= 40
    assert set(table["poses.phases"]) == {2, 3, 4}
    assert set(map(tuple, table["evaluate.split"])) == {("s1",), ("s2", "s3")}
    fewer = f"draws = 5\n{DATA}{random}"
    assert [cell.settings for cell in planned(fewer)] == drawn[:5]
    assert [cell.settings for cell in planned(fewer, Choice(None, {"seed": 1}))] != drawn[:5]


def test_the_command_line_wins_over_the_file():
    text = f'config = "quick.toml"\nseeds = [0, 1]\nset.subspace.r1 = 0.1\n{DATA}'
    (cell,) = planned(text, Choice(None, {"subspace.r1": 0.2}), seed=[7])
    assert (cell.config.name, cell.config.subspace.r1, cell.config.seed) == ("quick", 0.2, 7)


def test_the_example_is_a_roweis_map(real_data):
    real_data("authors/utkinect")
    assert len(plan_from_file(EXAMPLE, Choice(), {}).cells) == 11 * 11 * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"seed = [0]\n{DATA}", "Did you mean seeds?"),
        (f"seeds = 3\n{DATA}", "a list of whole numbers"),
        (f"{DATA}[grids]", "Did you mean grid?"),
        (f"{DATA}[grid]\nseeds = [0]", "Move it above every table"),
        (f"{DATA}[grid]\nsubspace.r1 = 0.5", "Look at subspace.r1"),
        (f"{DATA}[grid]\nsubspace.dimms = [1]", "Did you mean subspace.dims?"),
        (f'{DATA}fromat = "bvh"', "Did you mean format?"),
        (f'{DATA}pose-labels = "a.csv"', "Did you mean pose_labels?"),
        (f'config = "papr"\n{DATA}', "Did you mean paper?"),
        ('[data]\nsource = "clips.npz"', "one [[data]] table or more"),
        ('[[data]]\nsource = "absent.npz"', "absent.npz is missing"),
        ('[[data]]\nsource = "$NO_SUCH_VARIABLE/clips.npz"', "not set"),
        (DATA + DATA, "its own `name`"),
        (f"draws = 3\n{DATA}", "go together"),
        (f"draws = 3\n{DATA}[random]\nsubspace.r1 = {{ low = 0, hi = 1 }}", "Look at subspace.r1"),
        (f"draws = 3\n{DATA}[random]\nsubspace.r1 = {{ low = 1, high = 0 }}", "low <= high"),
        (f"draws = 3\nseeds = [0]\n{DATA}[random]\nseed = [1]", "both on the grid and drawn"),
        (f"draws = 1_000_000_000\n{DATA}[random]\nseed = [1]", "the limit is"),
        ("[grid", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cure(roweisposes, text, message):
    Path("spec.toml").write_text(text)
    error = roweisposes("sweep spec.toml -o out", status=1).stderr
    assert error.startswith("Error: spec.toml")
    assert message in error
