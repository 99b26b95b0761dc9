import json

from roweisposes_cli.data import synthetic


def test_every_command_that_takes_a_source_takes_several(command, clips, tmp_path):
    halves = [tmp_path / "a.npz", tmp_path / "b.npz"]
    clips[: len(clips) // 2].save(halves[0])
    clips[len(clips) // 2 :].save(halves[1])

    def result(*words):
        return json.loads(command(*words, "--json").stdout)

    assert result("inspect", *halves)["clips"] == len(clips)
    assert result("ingest", *halves, "-o", tmp_path / "all.npz")["frames"] == len(clips.frames)
    assert result("run", *halves, "-o", tmp_path / "run", "--no-report")["clips"] == len(clips)
    new = [tmp_path / "c.npz", tmp_path / "d.npz"]
    for seed, path in enumerate(new, 1):
        synthetic.generate(subjects=1, trials=1, seed=seed).save(path)
    scored = result("evaluate", *new, "--model", tmp_path / "run", "-o", tmp_path / "scored")
    assert (scored["clips"], scored["files"]["source_2"]) == (12, "../d.npz")
    result("sweep", *halves, "--grid", "seed=1", "-o", tmp_path / "sweep", "-j", 1)
    (dataset,) = json.loads((tmp_path / "sweep/sweep.json").read_text())["datasets"]
    assert dataset["fingerprint"] and dataset["more_sources"] == ["../b.npz"]
