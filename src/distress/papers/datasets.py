"""The public data sets. `docs/data.md` gives their sources, their terms and the layout of their folder."""

from pathlib import Path

import polars as pl

from distress.posts import InputError, find_column, read_table

_DREADDIT_SOURCE = (
    "https://raw.githubusercontent.com/ShirCohen1/Stress_Analysis_in_Social_Media/"
    "9ef1d8d4259d9f731d29fd952b9a735662f44a40/"
)
_DREADDIT_CHECKSUMS = {
    "dreaddit-train.csv": "f93eff5fbce83f2efaa76ac5687dfa2c27f345a8737e5b59cad750d9613fa4d5",
    "dreaddit-test.csv": "9fd5664aa48ba1ceb3ae4ac5bc5e4a86bcaf12572d5d183dcb2d9621df4fb3ed",
}
GOEMOTIONS_NEUTRAL = "27"


def fetch_dreaddit(source: str = _DREADDIT_SOURCE, cache: Path | None = None) -> Path:
    """Download Dreaddit to the user's cache unless it is there, and check it. Returns its folder."""
    import pooch

    files = pooch.create(cache or pooch.os_cache("distress") / "dreaddit", source, registry=_DREADDIT_CHECKSUMS)
    try:
        for name in _DREADDIT_CHECKSUMS:
            files.fetch(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Dreaddit could not be downloaded ({type(error).__name__}). "
            "Pass --data with a folder that holds dreaddit-train.csv and dreaddit-test.csv."
        ) from error
    return Path(files.abspath)


def dreaddit(data: Path, split: str) -> pl.DataFrame:
    """`id`, `post_id`, `text`, `label`, and `agreement`: the share of annotators who chose that label."""
    name = f"dreaddit-{split}.csv"
    path = next((path for path in (data / name, data / "dreaddit" / name) if path.is_file()), None)
    if path is None:
        raise InputError(f"{data} holds no {name}. Pass the folder with Dreaddit's two files.")
    table = read_table(path)
    row_id, post_id, text, label, confidence = (
        pl.col(find_column(column, table.columns, name)) for column in ("id", "post_id", "text", "label", "confidence")
    )
    try:
        return table.select(
            id=row_id,
            post_id=post_id,
            text=text.fill_null(""),
            label=label.cast(pl.Float64).cast(pl.Int8),
            agreement=confidence.cast(pl.Float64).replace(0, None),
        )
    except pl.exceptions.InvalidOperationError as error:
        raise InputError(f"{path} has a label or a confidence that is no number. Use Dreaddit's own file.") from error


def with_depseverity(data: Path, posts: pl.DataFrame) -> pl.DataFrame:
    """Dreaddit's rows with the `severity` that DepSeverity gave to the same texts."""
    severity = read_table(data / "depseverity" / "Reddit_depression_dataset.csv").rename({"label": "severity"})
    key = pl.col("text").str.replace_all(r"[^A-Za-z0-9]", "").alias("key")
    labels = severity.select(key, "severity").unique("key", keep="first")
    return posts.with_columns(key).join(labels, on="key", how="left", maintain_order="left").drop("key")


def goemotions(data: Path, split: str) -> pl.DataFrame:
    """`text`, and `emotions`: the numbers of its emotions, with commas between."""
    path = data / "goemotions" / f"{split}.tsv"
    table = pl.read_csv(path, separator="\t", has_header=False, quote_char=None, infer_schema=False)
    return table.select(text=pl.nth(0), emotions=pl.nth(1))


def sad(data: Path) -> pl.DataFrame:
    """`text`, `is_stressor`, and `severity` from 0 to 10."""
    return read_table(data / "sad" / "SAD_v1.xlsx").select(
        text="sentence",
        is_stressor=pl.col("is_stressor").cast(pl.Float64) > 0,
        severity=pl.col("avg_severity").cast(pl.Float64),
    )


def depsign(data: Path, split: str) -> pl.DataFrame:
    """LT-EDI's `id`, `text` and `label`."""
    return read_table(data / "depsign" / f"{split}.tsv").select(id=pl.nth(0), text=pl.nth(1), label=pl.nth(2))


def covidsenti(data: Path) -> pl.DataFrame:
    """The 90,000 tweets as `text`, with their sentiment as `label`."""
    parts = [read_table(data / "covidsenti" / f"COVIDSenti-{part}.csv") for part in "ABC"]
    return pl.concat(parts).select(text="tweet", label="label")


def reddit(data: Path) -> pl.DataFrame:
    """`id`, `subreddit`, `title` and `selftext`."""
    return read_table(data / "reddit" / "submissions.zst").select("id", "subreddit", "title", "selftext")
