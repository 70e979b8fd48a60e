import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

from distress.jobs import Task, run_to_file, scoring_task
from distress.posts import OUTPUT_SUFFIXES, Filters, InputError, open_posts, read_record, read_table

LENGTHS = Task(lambda texts: pl.DataFrame({"length": [len(text) for text in texts]}), {"model": "lengths"})


def run(path, output, task=LENGTHS, *, stop_after=None, notes=None, **options):
    def progress(rows, share):
        if stop_after and rows >= stop_after:
            raise KeyboardInterrupt

    source = open_posts(path, batch_rows=10, **options)
    return run_to_file(source, task, output, progress, [].append if notes is None else notes.append)


def interrupt(path, output):
    with pytest.raises(KeyboardInterrupt):
        run(path, output, stop_after=30)
    assert not output.exists()


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
def test_a_resumed_run_equals_an_unbroken_one(suffix, dump, tmp_path):
    path, output = dump(95), tmp_path / "out" / f"scores{suffix}"
    output.parent.mkdir()
    interrupt(path, output)
    (checkpoint,) = output.parent.iterdir()
    assert b"awake" not in checkpoint.read_bytes()

    seen = []
    counting = replace(LENGTHS, compute=lambda texts: seen.extend(texts) or LENGTHS.compute(texts), batches_a_call=4)
    summary = run(path, output, counting)
    assert (summary.rows, summary.resumed, len(seen)) == (95, 30, 65)
    assert not checkpoint.exists()
    run(path, tmp_path / f"unbroken{suffix}")
    assert read_table(output).equals(read_table(tmp_path / f"unbroken{suffix}"))


@pytest.mark.parametrize("change", ["input", "model", "option"])
def test_a_change_starts_the_run_over(change, dump, tmp_path):
    output, notes = tmp_path / "scores.csv", []
    interrupt(dump(95), output)
    summary = run(
        dump(96 if change == "input" else 95),
        output,
        replace(LENGTHS, settings={"model": "other"}) if change == "model" else LENGTHS,
        filters=Filters(include_private=change == "option"),
        notes=notes,
    )
    assert summary.resumed == 0
    assert "Starting over" in notes[0]


def test_an_edit_that_keeps_the_size_is_not_mixed_in(dump, tmp_path):
    path, output = dump(95), tmp_path / "scores.parquet"
    interrupt(path, output)
    path.write_text(
        path.read_text().replace('day 5."}\n{"id": "c6"', 'day 5..."}\n{"id":"c6"').replace('"id": "c7"', '"id":"c7"')
    )
    assert run(path, output).resumed == 20
    scores = read_table(output)
    assert scores["length"].to_list() == scores["text"].str.len_chars().to_list()


def test_a_damaged_checkpoint_is_dropped(dump, tmp_path):
    path, output = dump(95), tmp_path / "scores.csv"
    interrupt(path, output)
    checkpoint = tmp_path / ".scores.csv.checkpoint"
    checkpoint.write_bytes(checkpoint.read_bytes()[:5000])
    summary = run(path, output)
    assert (summary.rows, summary.resumed) == (95, 0)


KILLED_RUN = """
import sys
import distress
from distress.jobs import run_to_file, scoring_task
from distress.posts import open_posts

def wait_to_be_killed(rows, share):
    if rows == 30:
        print(flush=True)
        sys.stdin.read()

source = open_posts(sys.argv[1], batch_rows=10)
run_to_file(source, scoring_task(distress.load()), sys.argv[2], wait_to_be_killed)
"""


def test_a_killed_run_resumes_and_leaves_nothing_behind(dump, model, tmp_path):
    path, output = dump(95), tmp_path / "scores.parquet"
    command = [sys.executable, "-c", KILLED_RUN, path, output]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            with pytest.raises(InputError, match="Another run is writing"):
                run(path, output, scoring_task(model))
        finally:
            process.kill()
    assert not output.exists()

    assert run(path, output, scoring_task(model)).resumed == 30
    assert set(tmp_path.iterdir()) == {path, output}
    scores = read_table(output)
    assert scores["id"].to_list() == [f"c{n}" for n in range(95)]
    assert scores["stress"].to_list() == pytest.approx(model.score(scores["text"])["stress"].to_list(), abs=1e-4)
    assert read_record(output)["model"]["fingerprint"] == model.fingerprint


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process there.")
def test_ctrl_c_says_how_to_resume(tmp_path):
    command = [sys.executable, "-m", "distress", "score", "-", "-o", tmp_path / "scores.xlsx"]
    allow_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=allow_ctrl_c, **pipes) as process:
        # This returns only once the run has read far beyond its first batches.
        process.stdin.write("The same post again, and it is long enough to fill the pipe soon\n" * 20_000)
        process.send_signal(signal.SIGINT)
        process.wait(timeout=60)
        assert process.stderr.read().endswith("Interrupted. Run the same command again to resume.\n")
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == [".scores.xlsx.checkpoint"]


def test_a_repeated_text_is_computed_once(tmp_path):
    path, seen = tmp_path / "posts.txt", []
    path.write_text("one\nthree\none\none\n")
    run(path, tmp_path / "out.parquet", Task(lambda texts: seen.extend(texts) or LENGTHS.compute(texts), {}))
    assert seen == ["one", "three"]
    assert read_table(tmp_path / "out.parquet")["length"].to_list() == [3, 5, 3, 3]
