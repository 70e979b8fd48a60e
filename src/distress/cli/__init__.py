"""The `distress` command. Each module here holds one command and imports the library only when it runs."""

import sys
from importlib import import_module

import typer

COMMANDS = ("score", "explain", "train", "evaluate", "label", "sample", "trends", "serve", "reproduce")

app = typer.Typer(
    help="Find signs of stress and depression in social-media text.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    # A pretty traceback shows local variables, and those hold posts.
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    app.command(name)(import_module(f"distress.cli.{name}").command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"distress {version('distress')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    pass


def main() -> None:
    """Run a command. A fault that the user can mend becomes one line and exit status 2."""
    try:
        app(prog_name="distress")
    except Exception as error:
        from distress.extras import MissingExtraError
        from distress.posts import InputError
        from distress.scoring import ModelError

        if not isinstance(error, InputError | ModelError | MissingExtraError | OSError):
            raise
        line = "".join(c if c.isprintable() else " " for c in str(error))
        typer.echo(f"error: {line}", err=True)
        # A library's half-written file would add a traceback of its own as it is collected.
        sys.unraisablehook = lambda _: None
        sys.exit(2)
