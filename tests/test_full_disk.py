"""Each command that writes says so in one line when it cannot, and leaves no output."""

import polars as pl
import pytest

from tests.tiny import tiny_posts

resource = pytest.importorskip("resource")


@pytest.mark.parametrize(
    "line",
    [
        "explain scores.csv -o out.html",
        "evaluate scores.csv --label-column mood --target stress -o out.html",
        "sample scores.csv -n 20 -o out.xlsx",
        "trends scores.csv --by mood --target stress -o out.pdf",
        "train scores.csv --label-column mood --recipe logistic-regression -o out",
        "train scores.csv --label-column mood --recipe bilstm --epochs 1 -o out",
    ],
)
def test_a_full_disk(line, cli, model, tmp_path):
    texts, moods = tiny_posts(30)
    folder = tmp_path / "Mein Büro"
    folder.mkdir()
    pl.DataFrame({"text": texts, "mood": moods}).hstack(model.score(texts)).write_csv(folder / "scores.csv")
    result = cli(*line.split(), cwd=folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("error: Cannot write out")
    assert not list(folder.glob("out*"))
