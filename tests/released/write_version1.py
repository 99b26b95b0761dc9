"""How version1/ was made: run this there with commit f187f7a installed. No test runs it.

The files come from generated clips. answers.json holds what that commit made of them.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from roweisposes_cli import Clips, Roweisposes, load_clips, synthetic

ACTIONS = {name: synthetic.ACTIONS[name] for name in ("kick", "punch", "walk")}
SMALL = ("--set", "features.lift=48", "--set", "poses.phases=4")
# Each clip model's training clips and options.
MODELS = {
    "arms": ("run/clips.npz", *SMALL, "--set", "preprocess.joints=[left_wrist,right_elbow,"
             "right_shoulder,right_wrist,head]"),
    "flat": ("flat-clips.npz", *SMALL),
    "unlifted": ("run/clips.npz", "--set", "features.lift=0", "--set", "poses.phases=2"),
    "positions": ("run/clips.npz", *SMALL, "--set", "features.kind=positions"),
    "mahalanobis": ("run/clips.npz", *SMALL, "--set", "subspace.distance=mahalanobis"),
    "symbols": ("run/clips.npz", *SMALL, "--set", "sequence.emissions=symbols"),
    "keyposes": ("run/clips.npz", "-c", "keyposes", "--set", "poses.clusters=6"),
    "hoj3d": ("run/clips.npz", "-c", "hoj3d", "--pose-labels", "labels.csv"),
}  # fmt: skip


def roweisposes(*words):
    command = [sys.executable, "-m", "roweisposes_cli", *words, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def thinned(clips, step, flat=False):
    """Fewer frames, to keep the files small."""
    frames = [clip.frames[::step] * np.float32([1, 1, not flat]) for clip in clips]
    labels = {name: getattr(clips, name) for name in ("name", "subject", "action", "trial")}
    kind = {"coordinates": "2d" if flat else "metric", "spans": clips.spans}
    return Clips.from_arrays(frames, clips.joints, fps=30 / step, **labels, **kind)


def with_gaps(clips):
    gaps = np.random.default_rng(0).random((*clips.frames.shape[:2], 1)) < 0.03
    return replace(clips, frames=np.where(gaps, np.float32("nan"), clips.frames))


def keep_model(name, *words):
    roweisposes("run", *words, "--no-report", "-o", "scratch")
    shutil.move("scratch/model.npz", f"{name}.npz")
    shutil.rmtree("scratch")


clips = synthetic.generate(ACTIONS, subjects=3, trials=1)
strangers = synthetic.generate(subjects=1, trials=1, noise=0.03, seed=1)
thinned(clips, 4).save(Path("clips.npz"))
thinned(clips, 4, flat=True).save(Path("flat-clips.npz"))
with_gaps(thinned(strangers, 3)).save(Path("new.npz"))
with_gaps(thinned(strangers, 3, flat=True)).save(Path("new-flat.npz"))
rows = [f"{clip.name[0]},{frame},{clip.action[0] if frame else 'rest'}"
        for clip in clips for frame in (0, 3, 4)]  # fmt: skip
Path("labels.csv").write_text("\n".join(["clip,frame,pose", *rows]))

roweisposes("run", "clips.npz", *SMALL, "--no-report", "-o", "run")
roweisposes(
    "run", "clips.npz", "-c", "paper", "--pose-labels", "labels.csv", "--no-report", "-o", "paper"
)
roweisposes("sweep", "run/clips.npz", *SMALL, "--grid", "subspace.r2=0.5,0.9", "-o", "sweep")
for name, words in MODELS.items():
    keep_model(name, *words)

answers = {}
for model in ("run/model", "paper/model", *MODELS):
    new = "new-flat.npz" if model == "flat" else "new.npz"
    answers[model] = {
        "probabilities": Roweisposes.load(f"{model}.npz").predict_proba(load_clips(new)).tolist(),
        "rows": roweisposes("predict", f"{model}.npz", new),
    }
answers["run/model"]["rejecting"] = roweisposes("predict", "run/model.npz", "new.npz", "--reject")

recordings = synthetic.generate_untrimmed(("bow", "kick", "wave"), subjects=4, repeats=2)
recordings[1:].save(Path("recordings.npz"))
with_gaps(thinned(recordings[0], 2)).save(Path("recording.npz"))
keep_model("live", "recordings.npz", "-c", "live", "--set", "features.lift=32")
answers["live"] = roweisposes("spot", "live.npz", "recording.npz")
Path("answers.json").write_text(json.dumps(answers))
for scratch in ("clips.npz", "flat-clips.npz", "recordings.npz", "paper/clips.npz", "labels.csv"):
    Path(scratch).unlink()
shutil.rmtree("sweep/sweeps")
