"""The commands that lead from recordings to a model."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roweisposes_cli.cli import render
from roweisposes_cli.cli.options import (
    PATH,
    claim,
    config_options,
    force_option,
    jobs_option,
    json_option,
    output_option,
    pose_labels_option,
    report_option,
    show,
    sources_argument,
)
from roweisposes_cli.cli.reading import reading_options
from roweisposes_cli.cli.video import overlay_option, planned_overlay
from roweisposes_cli.core.errors import UserError, log

if TYPE_CHECKING:
    from roweisposes_cli.config import Choice

SYNTHETIC = "These clips are synthetic, so the figures say nothing about real recordings."


@click.command()
@sources_argument
@output_option("FILE", "The clips.npz to write or, for the landmarks of videos, a .csv file.")
@reading_options
@json_option
def ingest(
    sources: tuple[Path, ...], output: Path, force: bool, reading: dict[str, Any], as_json: bool
) -> None:
    """Read recordings into clips.npz, or add them to one."""
    from roweisposes_cli.readers import landmark_table, load_clips
    from roweisposes_cli.workflows import summaries

    if is_table := output.suffix.lower() in landmark_table.TABLE_ENDINGS:
        landmark_table.check_name(output)
    claim(force, {output: "landmarks" if is_table else "clips"}, *sources, reading.get("manifest"))
    clips = load_clips(sources, **reading)
    if is_table:
        landmark_table.write_table(clips, output)
    else:
        clips.save(output, force=force)
    show(summaries.counts(clips), as_json, render.counts)


@click.command()
@click.argument("clips", type=PATH)
@output_option("FILE", "The features.npz to write.")
@config_options
@json_option
def preprocess(clips: Path, output: Path, force: bool, choice: "Choice", as_json: bool) -> None:
    """Repair gaps, and remove place, facing and body size."""
    from roweisposes_cli.workflows import stages

    claim(force, {output: "features"}, clips, choice.source)
    show(stages.preprocess(clips, output, choice.resolve()), as_json, render.artifact)


@click.command("label-poses")
@click.argument("features", type=PATH)
@output_option("FILE", "The poses.parquet to write.", required=False)
@pose_labels_option
@click.option(
    "--template",
    type=PATH,
    metavar="DIR",
    help="Draw sheets of key frames, and write a table in which to name their poses.",
)
@config_options
@json_option
def label_poses(
    features: Path,
    output: Path | None,
    force: bool,
    pose_labels: Path | None,
    template: Path | None,
    choice: "Choice",
    as_json: bool,
) -> None:
    """Give frames their poses: phases, key poses or your labels."""
    from roweisposes_cli.recognition import stage_files
    from roweisposes_cli.report.files import template_outputs
    from roweisposes_cli.workflows import stages

    if bool(output) == bool(template) or (template and pose_labels):
        raise click.UsageError("Give either -o FILE, or --template DIR without --pose-labels.")
    outputs = template_outputs(template) if template else {output: "poses"}
    claim(force, outputs, features, pose_labels, choice.source)
    opened = stage_files.open_features(features, choice)
    if output:
        show(stages.label_poses(opened, pose_labels, output), as_json, render.artifact)
    elif template:
        from roweisposes_cli.report.template import write_template

        show(write_template(opened.corpus, opened.config, template), as_json, render.artifact)


@click.command()
@click.argument("features", type=PATH)
@click.argument("poses", type=PATH)
@output_option("FILE", "The model.npz to write.")
@config_options
@json_option
def train(
    features: Path, poses: Path, output: Path, force: bool, choice: "Choice", as_json: bool
) -> None:
    """Learn the pose subspace and the HMMs from all clips."""
    from roweisposes_cli.recognition import stage_files
    from roweisposes_cli.workflows import stages

    claim(force, {output: "model"}, features, poses, choice.source)
    show(
        stages.train(stage_files.open_labelled(features, poses, choice), output),
        as_json,
        render.artifact,
    )


@click.command()
@click.argument("sources", type=PATH, metavar="FEATURES POSES | SOURCE...", nargs=-1, required=True)
@click.option("--model", type=PATH, metavar="FILE", help="Score this model on the clips in SOURCE.")
@output_option("DIR", "The folder for predictions.parquet and metrics.json.")
@config_options
@reading_options
@jobs_option
@json_option
def evaluate(
    sources: tuple[Path, ...],
    model: Path | None,
    output: Path,
    force: bool,
    choice: "Choice",
    reading: dict[str, Any],
    jobs: int,
    as_json: bool,
) -> None:
    """Cross-validate, or score a trained model on new clips.

    \b
    roweisposes evaluate features.npz poses.parquet -o DIR
    roweisposes evaluate SOURCE... --model model.npz -o DIR

    Each subject is left out in turn. --set evaluate.split=5 makes five folds of subjects, and
    --set evaluate.split=[anna,ben] tests on those two.
    """
    from roweisposes_cli.workflows import stages

    inputs = (*sources, model, choice.source, reading.get("manifest"))
    claim(force, stages.evaluation_outputs(output), *inputs)
    if model:
        metrics = stages.evaluate_model(model, sources, reading, output, choice)
    elif len(sources) == 2 and not reading:
        metrics = stages.evaluate(sources[0], sources[1], output, choice, jobs)
    else:
        raise click.UsageError(
            "Give either FEATURES and POSES, or SOURCE with --model and any reading options."
        )
    show(metrics, as_json, render.evaluation)


@click.command()
@sources_argument
@output_option("DIR", "The folder for the model, each stage's file and the report.")
@pose_labels_option
@config_options
@reading_options
@report_option
@jobs_option
@json_option
def run(
    sources: tuple[Path, ...],
    output: Path,
    force: bool,
    pose_labels: Path | None,
    choice: "Choice",
    reading: dict[str, Any],
    no_report: bool,
    jobs: int,
    as_json: bool,
) -> None:
    """Read recordings, measure the accuracy and train a model.

    \b
    roweisposes run my_clips --pattern '{action}/{subject}_{trial}.csv' -o out
    """
    from roweisposes_cli.readers import load_clips
    from roweisposes_cli.workflows import stages

    outputs = stages.run_outputs(output, report=not no_report)
    kept = _already_in_place(output, sources, choice)
    outputs = {path: kind for path, kind in outputs.items() if path not in kept}
    claim(force, outputs, *sources, pose_labels, choice.source, reading.get("manifest"))
    read, config = partial(load_clips, sources, **reading), choice.resolve()
    metrics = stages.run(read, pose_labels, output, config, jobs, report=not no_report, kept=kept)
    show(metrics, as_json, render.evaluation)
    _point_to(output)


@click.command()
@output_option("DIR", "The folder to write in.", default="roweisposes-demo", show_default=True)
@config_options
@report_option
@jobs_option
@json_option
def demo(
    output: Path, force: bool, choice: "Choice", no_report: bool, jobs: int, as_json: bool
) -> None:
    """Try it on generated clips, with no download."""
    from roweisposes_cli.data import synthetic
    from roweisposes_cli.workflows import stages

    claim(force, stages.run_outputs(output, report=not no_report), choice.source)
    config = choice.resolve()
    generate = synthetic.generate_untrimmed if config.live else synthetic.generate
    read = partial(generate, seed=config.seed)
    metrics = stages.run(read, None, output, config, jobs, report=not no_report, note=SYNTHETIC)
    show(metrics, as_json, render.evaluation)
    _point_to(output)


@click.command()
@click.argument("sources", type=PATH, metavar="ARTIFACT|SOURCE...", nargs=-1, required=True)
@click.option(
    "--plot",
    type=PATH,
    metavar="[FILE]",
    is_flag=False,
    flag_value="clip.png",
    help="Draw clips as stick figures in a PNG, PDF or SVG file. [default: clip.png]",
)
@click.option(
    "--clip", "names", metavar="NAME", multiple=True, help="A clip to draw. [default: a few]"
)
@overlay_option
@force_option
@reading_options
@json_option
def inspect(
    sources: tuple[Path, ...],
    plot: Path | None,
    names: tuple[str, ...],
    overlay: Path | None,
    force: bool,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Show what recordings, or any file of ours, hold."""
    from roweisposes_cli.workflows import summaries

    if names and not plot:
        raise click.UsageError("--clip says what --plot draws; add --plot FILE.")
    claim(force, {plot: "plot", overlay: "overlay"}, *sources, reading.get("manifest"))
    video = planned_overlay(overlay, sources)
    summary, clips = summaries.inspect(sources, reading)
    if plot and clips is None:
        raise UserError(f"--plot draws clips, but {sources[0]} is a {summary['kind']} file.")
    if plot and clips is not None:
        from roweisposes_cli.report.plot import plot_clips

        plot_clips(clips, names, plot)
        log.info(f"Drew {plot}.")
    if video and clips is not None:
        video.draw_labels(clips)
    show(summary, as_json, render.evaluation if summary["kind"] == "metrics" else render.artifact)


def _already_in_place(folder: Path, sources: tuple[Path, ...], choice: "Choice") -> list[Path]:
    """The files of an earlier run that this one reads as they are, and so need not write."""
    from roweisposes_cli.core.outputs import same_file

    source = sources[0] if len(sources) == 1 else None
    inputs = {"clips.npz": source, "config.toml": None if choice.settings else choice.source}
    return [folder / name for name, given in inputs.items() if same_file(folder / name, given)]


def _point_to(folder: Path) -> None:
    report = folder / "report.html"
    log.info(
        f"\nModel:  {folder / 'model.npz'}" + (f"\nReport: {report}" if report.exists() else "")
    )
