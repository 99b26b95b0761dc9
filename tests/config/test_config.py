import pytest

from roweisposes_cli import UserError
from roweisposes_cli.config import Choice, load_config, parse_value, preset_names, to_toml


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_survives_being_written_out(tmp_path, preset):
    config = load_config(preset)
    (tmp_path / "config.toml").write_text(to_toml(config))
    assert load_config(tmp_path / "config.toml") == config
    assert config.method.startswith(f"{preset}: ")


def test_only_the_replicas_may_guess():
    guessing = {name for name in preset_names() if load_config(name).sequence.guess}
    assert guessing == {"tst-replica", "utkinect-replica", "ucfkinect-replica"}


@pytest.mark.parametrize(
    ("r1", "r2", "name"),
    [
        (0, 0, "eigenposes"),
        (1, 0, "supervised eigenposes"),
        (0, 1, "Fisherposes"),
        (1, 1, "double supervised eigenposes"),
    ],
)
def test_the_corners_have_their_names(configure, r1, r2, name):
    assert (
        f", {name} (r1={r1}, r2={r2})" in configure("paper", subspace={"r1": r1, "r2": r2}).method
    )


def test_a_file_from_notepad_extends_a_file_beside_it(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "tst"\nseed = 3\n')
    (tmp_path / "mine.toml").write_bytes(
        b'\xef\xbb\xbfextends = "base.toml"\r\n[subspace]\r\nr1 = 0.5\r\n'
    )
    config = load_config(tmp_path / "mine.toml")
    assert (config.name, config.seed, config.subspace.r1, config.sequence.step) == (
        "mine",
        3,
        0.5,
        20,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subspace.rl = 1", r"Did you mean subspace\.r"),
        ("r1 = 1", r"Did you mean subspace\.r1"),
        ("subspace.r1 = 2", "subspace.r1 is 2, but should be less than or equal to 1"),
        ("subspace.r1 = nan", "finite"),
        ("subspace.r1 = 0,5", "not valid TOML.*line 1"),
        ('extends = "mine.toml"', "extends itself"),
        ('extends = "papr"', "Did you mean paper"),
        ("features.frames = 2", "at least poses.phases"),
    ],
)
def test_a_wrong_config_says_what_to_do(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_config(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.5", 0.5),
        (".5", 0.5),
        ("true", True),
        ("lda", "lda"),
        ("[anna, 01]", ["anna", "01"]),
        ("[[a,b],[c]]", [["a", "b"], ["c"]]),
    ],
)
def test_values_need_no_quotes_in_a_shell(text, value):
    assert parse_value(text) == value


def test_changing_what_an_earlier_stage_used_names_that_stage():
    stored = load_config("paper")
    assert Choice(None, {"seed": 4}).resolve(stored, used=("preprocess",)).name == "paper"
    with pytest.raises(UserError, match="roweisposes preprocess"):
        Choice("utkinect").resolve(stored, used=("preprocess",))
    with pytest.raises(UserError, match="roweisposes label-poses"):
        Choice("keyposes").resolve(stored, used=("preprocess", "poses"))
