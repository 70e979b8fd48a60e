import io
from datetime import UTC, date, datetime, timedelta

import numpy as np
import openpyxl
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal
from statsmodels.stats.proportion import proportion_confint

from benchmarks.trends import WORLDS, coverage
from distress.evaluation import score_files, shares
from distress.evaluation.prevalence import estimate_prevalence
from distress.evaluation.sampling import draw_sample
from distress.evaluation.scores import read_scores
from distress.evaluation.sheet import sample_id
from distress.posts import InputError, open_writer, read_table

START = datetime(2020, 1, 1, tzinfo=UTC)


def posts(rows=3000, seed=0):
    """Three months in two forums. The truly stressed posts say `tense`; the model flags too many."""
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.2
    scores = np.clip(0.35 + 0.35 * truth + random.normal(0, 0.18, rows), 0, 1).round(6)
    return pl.DataFrame(
        {
            "id": [str(10**18 + row) for row in range(rows)],
            "created_at": [START + timedelta(hours=int(h)) for h in random.integers(91 * 24, size=rows)],
            "community": random.choice(["work", "study"], rows),
            "text": [f"={'tense' if yes else 'calm'} café,\npost {row}" for row, yes in enumerate(truth)],
            "author_key": random.integers(rows // 3, size=rows).astype(str),
            "stress": scores,
            "stress_flag": scores >= 0.5,
            "status": "ok",
        }
    )


def save(frame, path, **options):
    with open_writer(path, **options) as writer:
        writer.write(frame)
    return path


def table(result):
    return pl.read_csv(io.StringIO(result.stdout))


def labelled(path):
    return read_table(path).with_columns(stress_label=pl.col("text").str.contains("tense").cast(pl.Int8))


@pytest.fixture
def scores(tmp_path):
    return save(posts(), tmp_path / "s.parquet")


def test_shares_and_counts_match_a_plain_grouping(run):
    missing = pl.int_range(pl.len()) % 7 == 0
    frame = posts().with_columns(pl.when(~missing).then(pl.col("stress", "stress_flag")))
    save(frame, "s.parquet")
    found = table(run("trends s.parquet --by Community --every month"))
    expected = (
        frame.group_by("community", period=pl.col("created_at").dt.strftime("%Y-%m-01"))
        .agg(
            posts=pl.len(),
            unscored=pl.col("stress").null_count(),
            authors=pl.col("author_key").filter(pl.col("stress").is_not_null()).n_unique(),
            share_flagged=pl.col("stress_flag").mean(),
        )
        .sort("community", "period")
    )
    assert_frame_equal(found[expected.columns], expected, check_dtypes=False, abs_tol=1e-6)
    assert "prevalence" not in found.columns


@pytest.mark.parametrize("name", ["s.csv", "s.tsv", "s.jsonl", "s.xlsx", "large.csv"])
def test_every_format_gives_the_same_trend_and_sheet(run, monkeypatch, name):
    frame = posts(400)
    save(frame, "s.parquet")
    save(frame, name)
    if name == "large.csv":
        monkeypatch.setattr(score_files, "LARGE_FILE_BYTES", 0)
    assert run(f"trends {name} --by community").stdout == run("trends s.parquet --by community").stdout
    run(f"sample {name} -n 50 --every month -o a.csv")
    run("sample s.parquet -n 50 --every month -o b.csv")
    assert_frame_equal(read_table("a.csv"), read_table("b.csv"))


def test_files_and_parts_add_up_to_the_whole(run, scores, monkeypatch):
    options = "--by community --every month --compare 2020-02-10"
    whole = table(run(f"trends s.parquet {options}"))
    save(posts()[:1000], "a.parquet")
    save(posts()[1000:], "b.csv")
    monkeypatch.setattr(shares, "_ROWS_AT_ONCE", 700)
    assert_frame_equal(table(run(f"trends a.parquet b.csv {options}")), whole)


@pytest.mark.parametrize(
    ("every", "starts"),
    [
        ("day", ["2020-03-29", "2020-04-01"]),
        ("week", ["2020-03-23", "2020-03-30"]),
        ("month", ["2020-03-01", "2020-04-01"]),
        ("quarter", ["2020-01-01", "2020-04-01"]),
    ],
)
def test_periods_are_in_utc_and_undated_posts_keep_a_row(run, every, starts):
    times = ["2020-03-30T01:00:00+02:00", "2020-03-31T23:00:00-05:00", None]
    save(posts(3).with_columns(created_at=pl.Series(times)), "s.csv")
    assert table(run(f"trends s.csv --every {every}"))["period"].to_list() == [*starts, None]


def test_without_authors_the_interval_is_wilsons(run):
    frame = posts().drop("author_key")
    save(frame, "s.parquet")
    result = run("trends s.parquet --every quarter")
    expected = proportion_confint(frame["stress_flag"].sum(), frame.height, method="wilson")
    assert table(result)["share_flagged_low", "share_flagged_high"].row(0) == pytest.approx(expected, abs=1e-4)
    assert "treat posts as independent" in result.stderr


def test_an_author_who_repeats_a_post_does_not_narrow_the_interval(run):
    once = posts(300).with_columns(author_key="id")
    save(once, "once.parquet")
    save(pl.concat([once] * 20), "often.parquet")
    assert_frame_equal(
        *(table(run(f"trends {name}.parquet")).drop("posts") for name in ("once", "often")), abs_tol=0.003
    )


def test_a_change_agrees_with_a_regression_clustered_by_author(run):
    random = np.random.default_rng(1)
    author = random.integers(400, size=6000)
    flags = random.random(6000) < random.beta(0.3, 0.6, 400)[author]
    frame = posts(6000).with_columns(author_key=author, stress_flag=flags)
    save(frame, "s.parquet")
    found = table(run("trends s.parquet --compare 2020-02-15"))
    after = (frame["created_at"].dt.date() >= date(2020, 2, 15)).to_numpy()
    fit = sm.OLS(flags * 1.0, sm.add_constant(after * 1.0)).fit(cov_type="cluster", cov_kwds={"groups": author})
    assert found["period"].to_list() == ["before", "after", "change"]
    assert found["share_flagged"][2] == pytest.approx(fit.params[1], abs=1e-6)
    assert found["share_flagged_low", "share_flagged_high"].row(2) == pytest.approx(fit.conf_int()[1], abs=1e-3)


def test_small_groups_keep_their_row_without_figures(run):
    sizes = {"enough": (10, 5), "few posts": (9, 9), "few voices": (50, 4)}
    frame = pl.concat(
        posts(rows).with_columns(note=pl.lit(name), author_key=pl.int_range(rows) % authors)
        for name, (rows, authors) in sizes.items()
    )
    save(frame, "s.parquet")
    found = table(run("trends s.parquet --by note"))
    assert found["note_2", "posts", "note"].rows() == [
        ("enough", 10, None),
        ("few posts", 9, "fewer than 10 scored posts"),
        ("few voices", 50, "fewer than 5 authors"),
    ]
    assert found.select(pl.selectors.starts_with("share")).null_count().row(0) == (2, 2, 2)


def test_the_sheet_is_even_across_groups_and_hides_the_scores(run):
    frame = posts().with_columns(community=pl.Series(["small"] * 200 + ["large"] * 2800))
    save(frame, "s.parquet")
    run("sample s.parquet --by community -n 120 -o sheet.csv")
    sheet = read_table("sheet.csv")
    assert sheet.columns == ["sample_id", "id", "text", "stress_label"]
    drawn = sheet.join(frame, on=["id", "text"], maintain_order="left")
    assert drawn["community"].value_counts()["count"].to_list() == [60, 60]
    assert drawn["community"].head(30).n_unique() == 2
    assert sheet["sample_id"].str.tail(5).n_unique() == 120


def test_weights_undo_the_oversampling_of_uncertain_posts(scores):
    read = read_scores([scores], by=["community"])
    samples = [draw_sample(read, every="week", size=20, seed=seed) for seed in range(300)]
    totals = [sample.weights @ read.flags["stress"][sample.rows] for sample in samples]
    assert {len(sample.rows) for sample in samples} == {20}
    assert np.mean(totals) == pytest.approx(read.flags["stress"].sum(), rel=0.04)


def test_labels_correct_a_biased_model(run, scores):
    run("sample s.parquet --every month -n 600 -o sheet.csv")
    save(labelled("sheet.csv"), "sheet.csv")
    found = table(run("trends s.parquet --every quarter --validated sheet.csv")).row(0, named=True)
    assert found["prevalence_low"] < 0.2 < found["prevalence_high"] < found["share_flagged_low"]
    by_week = table(run("trends s.parquet --every week --by community --validated sheet.csv"))
    assert by_week["prevalence"].is_null().equals(by_week["labels"] < 30)
    assert by_week.filter(pl.col("labels") < 30)["note"].str.contains("fewer than 30 labels").all()


def test_with_every_post_labelled_the_prevalence_is_the_labels_mean():
    random = np.random.default_rng(0)
    labels, scores = (random.random(200) < 0.3) * 1.0, random.random(200).astype(np.float32)
    found = estimate_prevalence(scores, np.arange(200, dtype=np.uint32), np.arange(200), labels, np.ones(200))
    assert found.value == pytest.approx(labels.mean())
    assert found.effective_size == pytest.approx(200, rel=0.02)


def test_a_half_filled_sheet_survives_excel(run, scores):
    run("sample s.parquet -n 200 -o sheet.xlsx")
    half = labelled("sheet.xlsx").head(100)
    save(half, "clean.csv")
    expected = run("trends s.parquet --validated clean.csv").stdout

    book = openpyxl.load_workbook("sheet.xlsx")
    for row, label in enumerate(half["stress_label"], 2):
        book.active.cell(row, 2).value = float(book.active.cell(row, 2).value)
        book.active.cell(row, 4).value = [["no", "Yes "], [False, True], [0.0, 1.0]][row % 3][label]
    book.save("sheet.xlsx")
    assert run("trends s.parquet --validated sheet.xlsx").stdout == expected

    resorted = read_table("sheet.xlsx").sort("stress_label").with_columns(comment=pl.lit("seen"))
    with open("excel.csv", "w", encoding="cp1252", newline="") as file:  # noqa: PTH123
        file.write(resorted.write_csv(separator=";", line_terminator="\r\n"))
    assert_frame_equal(table(run("trends s.parquet --validated excel.csv")), pl.read_csv(io.StringIO(expected)))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.with_columns(stress_label=None), "no row is labelled"),
        (lambda s: s.with_columns(stress_label=pl.lit("maybe")), "row 1 has 'maybe'"),
        (lambda s: s.drop("sample_id"), "no 'sample_id' column"),
        (lambda s: s.drop("stress_label"), "no 'stress_label' column"),
        (lambda s: s.with_columns(pl.col("sample_id").str.head(-3) + "aaa"), "row 1 was changed"),
        (lambda s: s.with_columns(pl.col("sample_id").str.replace("s1", "s2")), "format 2"),
        (lambda s: s.with_columns(sample_id=pl.lit(sample_id("0" * 8, 1, 1))), "other scores"),
        (lambda s: pl.concat([s, s.with_columns(stress_label=1 - pl.col("stress_label"))]), "another label"),
    ],
)
def test_a_spoiled_sheet_is_refused(run, scores, spoil, message):
    run("sample s.parquet -n 40 -o sheet.csv")
    save(spoil(labelled("sheet.csv")), "sheet.csv")
    with pytest.raises(InputError, match=message):
        run("trends s.parquet --validated sheet.csv")


def test_a_sheet_is_tied_to_its_scores_and_never_overwritten(run, scores):
    run("sample s.parquet -n 40 -o sheet.csv")
    save(labelled("sheet.csv"), "sheet.csv")
    save(posts().reverse(), "other.parquet")
    for line, message in [
        ("trends other.parquet --validated sheet.csv", "drawn from other scores"),
        ("sample s.parquet -o sheet.csv", "may hold someone's labels"),
        ("trends s.parquet --validated sheet.csv -o sheet.csv", "also an input"),
    ]:
        with pytest.raises(InputError, match=message):
            run(line)


@pytest.mark.parametrize(
    ("spoil", "line", "message"),
    [
        (lambda s: s.drop("created_at"), "trends s.csv", "no date column"),
        (lambda s: s.with_columns(created_at=None), "trends s.csv", "no post has a date"),
        (lambda s: s.with_columns(created_at=pl.lit("03/04/2020")), "trends s.csv", "day first or month first"),
        (lambda s: s.drop("stress_flag"), "trends s.csv", "has no scores"),
        (lambda s: s.clear(), "trends s.csv", "no scored post"),
        (lambda s: s.with_columns(stress=50), "trends s.csv", "between 0 and 1"),
        (lambda s: s, "trends s.csv --by forum", "no column 'forum'"),
        (lambda s: s, "trends s.csv s.csv", "named twice"),
        (lambda s: s, "trends s.csv --target joy", "no output 'joy'"),
        (lambda s: s, "trends s.csv --compare 2021-01-01", "posts run from 2020-01"),
        (lambda s: s, "trends s.csv --compare 02/03/2020", "not a clear date"),
        (lambda s: s, "trends s.csv -o trend.docx", "which format"),
        (lambda s: s.with_columns(text=None), "sample s.csv -o sheet.csv", "text column is empty"),
        (lambda s: s.drop("text"), "sample s.csv -o sheet.csv", "without --no-text"),
    ],
)
def test_mistakes_are_named(run, spoil, line, message):
    save(spoil(posts(60)), "s.csv")
    with pytest.raises(InputError, match=message):
        run(line)


def test_scores_of_two_models_are_not_mixed(run):
    for name in "ab":
        save(posts(60), f"{name}.parquet", record={"distress": "0", "model": {"fingerprint": name}})
    with pytest.raises(InputError, match="different models"):
        run("trends a.parquet b.parquet")


def test_the_report_and_the_plot(run, tmp_path):
    names = pl.Series([r"<script>$\bad{$", None, "_日本語"] * 1000)
    save(posts().with_columns(community=names), "s.parquet")
    run("sample s.parquet -o sheet.csv")
    save(labelled("sheet.csv"), "sheet.csv")
    run("trends s.parquet --by community --every month --compare 2020-02-01 --validated sheet.csv -o r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("<img") == 2
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "café" not in page
    run("trends s.parquet -o plot.pdf")
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_intervals_cover_the_truth_and_beat_the_labels_alone():
    found = coverage(WORLDS[0], runs=300)
    assert found.pop("Width") < 0.9 * found.pop("Width, labels alone")
    assert min(found.values()) >= 0.92
