"""From a Reddit dump to a prevalence by quarter, as a demonstration: a model fills in the sheet that a person should.

python examples/prevalence.py DATA OUT
"""

import sys
from contextlib import chdir
from pathlib import Path

from distress.cli import app
from distress.labelling.labeller import Labeller
from distress.posts import open_writer, read_table

COMMUNITIES = ("depression", "offmychest", "GradSchool", "jobs", "Advice")


def run(line: str, *inputs: Path) -> None:
    app([*line.split(), *map(str, inputs)], standalone_mode=False)


data, out = (Path(argument).resolve() for argument in sys.argv[1:])
out.mkdir(parents=True, exist_ok=True)
with chdir(out):
    communities = " ".join(f"--community {name}" for name in COMMUNITIES)
    run(f"score {communities} --since 2012-07-01 -o scores.parquet", data / "reddit" / "submissions.zst")
    run("sample scores.parquet --every quarter -n 250 -o sheet.xlsx")
    sheet = read_table("sheet.xlsx")
    with open_writer("model-labelled.csv") as writer:
        writer.write(sheet.with_columns(depression_label=Labeller().label(sheet["text"])["depressive_flag"]))
    trends = "trends scores.parquet --every quarter --validated model-labelled.csv --target depression"
    run(f"{trends} --compare 2013-01-01")
    run(f"{trends} -o prevalence.png")
