"""Writes commands.md from the commands' own help: python -m docs.commands"""

from collections.abc import Iterator
from pathlib import Path

from typer.main import get_command

from distress.cli import app

PAGE = Path(__file__).with_suffix(".md")


def lines() -> Iterator[str]:
    yield "# Commands\n"
    yield "`distress COMMAND --help` shows the same. An error that you can mend is one line, with exit status 2."
    for name, command in get_command(app).commands.items():
        yield f"\n## {name}\n\n{command.help}\n\n| Argument | Meaning |\n|---|---|"
        context = command.context_class(command)
        for form, meaning in filter(None, (parameter.get_help_record(context) for parameter in command.params)):
            yield (
                "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{form.partition(' <')[0]}`", meaning)) + " |"
            )


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()) + "\n", encoding="utf-8")
