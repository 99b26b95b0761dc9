import json
import queue
import re
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from roweisposes_cli import Stream
from roweisposes_cli.live import feed


@pytest.fixture(scope="module")
def folder(tmp_path_factory, live_model, recording):
    folder = tmp_path_factory.mktemp("live")
    live_model.save(folder / "model.npz")
    columns = [f"{joint}_{axis}" for joint in recording.joints for axis in "xyz"]
    rows = recording.frames.reshape(len(recording.frames), -1)
    table = pd.DataFrame(rows, columns=columns, copy=True)
    table.iloc[400:460] = np.nan
    table.insert(0, "time", (100 + recording.times).round(3))
    table.to_csv(folder / "long.csv", index=False)
    return folder


def start_stream(folder):
    words = [sys.executable, "-m", "roweisposes_cli", "stream", folder / "model.npz"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores Ctrl-C, and so would its children.
    return subprocess.Popen(
        words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    )


def first_lines(folder, count):
    return b"".join((folder / "long.csv").read_bytes().splitlines(keepends=True)[:count])


@pytest.mark.parametrize("delay", [0.4, 1.5])
def test_stream_gives_exactly_the_events_that_spot_gives(folder, command, delay):
    model, options = folder / "model.npz", ("--max-delay", delay)
    spotted = json.loads(command("spot", model, folder / "long.csv", "--json", *options).stdout)
    lines = command(
        "stream", model, "--partial", *options, stdin=(folder / "long.csv").read_text()
    ).stdout
    events = list(map(json.loads, lines.splitlines()))
    assert {"partial", "final", "lost", "found"} <= {event["type"] for event in events}
    final = [{"clip": "long"} | event for event in events if event["type"] == "final"]
    assert len(spotted) >= 7
    assert [{key: event[key] for key in spotted[0]} for event in final] == spotted


def test_spot_writes_a_table_and_a_timeline(folder, command, tmp_path):
    files = ("-o", tmp_path / "events.csv", "--report", tmp_path / "events.html")
    printed = command("spot", folder / "model.npz", folder / "long.csv", *files).stdout
    total = (pd.read_csv(tmp_path / "events.csv")["action"] == "squat").sum()
    assert re.search(rf"^squat +{total} +\d$", printed, re.MULTILINE)
    assert set(pd.read_csv(tmp_path / "events.csv")["action"]) == {"bow", "kick", "squat", "wave"}
    assert "Timelines" in (tmp_path / "events.html").read_text()


def test_a_garbled_line_is_reported_and_skipped(folder, command):
    lines = (folder / "long.csv").read_bytes().splitlines(keepends=True)
    clean = command("stream", folder / "model.npz", stdin=b"".join(lines))
    lines[9:9] = [b"1,2,\xff\x00 oops\n", b"\n", lines[9].replace(b".", b"?", 3)]
    garbled = command("stream", folder / "model.npz", stdin=b"".join(lines))
    assert garbled.stdout == clean.stdout
    assert "Line 10 is skipped" in garbled.stderr
    assert "Line 12 is skipped" in garbled.stderr


def test_a_title_may_precede_the_header_but_not_replace_it(folder, command):
    model, title, rows = folder / "model.npz", b"Recorded on Monday\n", first_lines(folder, 200)
    assert '"final"' in command("stream", model, stdin=title + rows).stdout
    assert "header" in command("stream", model, stdin=title + b"a,b,c\n", status=1).stderr


def test_a_first_pause_is_only_a_pause_but_a_stuck_clock_is_an_error(folder, command):
    table, model = pd.read_csv(folder / "long.csv"), folder / "model.npz"
    table.loc[0, "time"] -= 10
    assert command("stream", model, stdin=table.to_csv(index=False)).stdout.count("final") >= 7
    stuck = table.assign(time=0).to_csv(index=False)
    assert "all have one time" in command("stream", model, stdin=stuck, status=1).stderr


def test_events_arrive_while_the_input_is_open_and_ctrl_c_ends_cleanly(folder):
    with start_stream(folder) as process:
        process.stdin.write(first_lines(folder, 200))
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["type"] == "final"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert process.stderr.read() == b""


def test_a_passer_by_in_alternate_rows_changes_no_action(folder, command):
    table, model = pd.read_csv(folder / "long.csv")[:400], folder / "model.npz"
    other = table[200:320].assign(**{column: table[column][0] + 2 for column in table.columns[1:]})
    both = pd.concat([other, table]).sort_values("time", kind="stable")
    alone, crowded = (
        [
            json.loads(line)["action"]
            for line in command("stream", model, stdin=rows.to_csv(index=False)).stdout.splitlines()
        ]
        for rows in (table, both)
    )
    assert crowded == alone != []


def test_a_stall_is_noticed_by_our_clock_and_changes_no_other_event(
    live_model, recording, monkeypatch
):
    monkeypatch.setattr(feed, "STALL_SECONDS", 0.2)
    stream, noticed = Stream(live_model, joints=recording.joints), queue.Queue()
    timed, stalls = list(zip(recording.times, recording.frames[:200], strict=False)), []

    def halting():
        yield from timed[:60]
        stalls.append(noticed.get(timeout=30))
        yield from timed[60:]

    resumed, *others = feed.events_of_frames(stream, halting(), noticed.put)
    assert [(each["type"], each["start"]) for each in (*stalls, resumed)] == [
        (kind, pytest.approx(59 / 30)) for kind in ("stalled", "resumed")
    ]
    assert others == list(feed.events_of_frames(stream, timed)) != []


def test_a_closed_pipe_ends_the_stream_quietly(folder):
    with start_stream(folder) as process:
        process.stdout.close()
        _, errors = process.communicate(first_lines(folder, 300), timeout=60)
    assert (process.returncode, errors) == (0, b"")


def test_each_kind_of_model_names_the_cure_for_the_others_command(
    folder, clips, recordings, command, tmp_path
):
    clips[:12].save(tmp_path / "clips.npz")
    recordings.save(tmp_path / "long.npz")
    command(
        "run", tmp_path / "clips.npz", "-o", tmp_path, "--no-report", "--set", "features.lift=8"
    )
    assert (
        "-c live" in command("spot", tmp_path / "model.npz", folder / "long.csv", status=1).stderr
    )
    assert "-c live" in command("stream", tmp_path / "model.npz", stdin="", status=1).stderr
    assert "-c live" in command("run", tmp_path / "long.npz", "-o", tmp_path, status=1).stderr
    assert "spot" in command("predict", folder / "model.npz", folder / "long.csv", status=1).stderr


def test_untrimmed_recordings_are_run_swept_and_scored_by_their_events(
    folder, recordings, command, tmp_path
):
    source, quick = tmp_path / "long.npz", ("-c", "live", "--set", "evaluate.split=2", "--json")
    recordings.save(source)
    ran = json.loads(command("run", source, *quick, "-o", tmp_path / "run").stdout)
    assert ran["event_f1"] > 0.9
    assert (tmp_path / "run" / "figures" / "timeline.png").exists()
    grid = ("--grid", "spot.entry_cost=50,1e9", "--jobs", 1, "--nested")
    swept = json.loads(command("sweep", source, *quick, *grid, "-o", tmp_path / "sweep").stdout)
    assert [cell["event_f1"] for cell in swept["cells"]] == [ran["event_f1"], 0]
    assert swept["nested"]["event_f1"] > 0.9
    recordings[0].save(source)
    words = ("evaluate", source, "--model", folder / "model.npz", "-o", tmp_path / "new")
    assert "Group     legs: F1 100.0 %" in command(*words).stdout
