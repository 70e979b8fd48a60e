import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), anchor


@pytest.mark.parametrize(
    "name", ["README.md", "docs/scoring.md", "docs/inputs.md", "docs/explaining.md", "docs/evaluating.md"]
)
def test_the_python_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", text_of(ROOT / name), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_use_options_that_exist(page):
    from typer.main import get_command

    from distress.cli import app

    commands = get_command(app).commands
    for line in re.findall(r"^distress (.*)", text_of(page).replace("\\\n", " "), re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if re.match("--?[a-z]", word)} <= known, line


def test_the_readme_shows_the_bundled_models_real_scores(model):
    from distress.posts import read_table

    shown = re.findall(r"^(\d) .* (\d\.\d{3}) +(\d\.\d{3})", text_of(ROOT / "README.md"), re.MULTILINE)
    scores = model.score(read_table(ROOT / "examples" / "posts.csv")["text"]).filter(status="ok")
    assert [float(cell) for row in shown for cell in row[1:]] == pytest.approx(
        scores["stress", "depression"].to_numpy().flatten(), abs=0.02
    )


def test_the_command_reference_is_current():
    from docs import commands

    assert text_of(commands.PAGE) == "\n".join(commands.lines()) + "\n", "run: python -m docs.commands"
