"""The `jodem` command. Each command imports what it needs when it runs, so `--help` is quick."""

import io
import os
import sys
from importlib.metadata import entry_points

import typer

from jodem_dst.cli import commands, scoring, serving
from jodem_dst.errors import JodemError, naming_absent_packages


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def run(app: typer.Typer) -> None:
    """Run an application, and turn the errors that a user can mend into one line."""
    try:
        with naming_absent_packages():
            app()
    except (JodemError, OSError) as error:
        from jodem_dst.utils.terminal import say

        reason: object = error
        if isinstance(error, OSError) and error.filename:
            reason = f"Cannot use {error.filename}: {error.strerror}. Check the path."
        say(f"Error: {reason}")
        sys.exit(1)


def application() -> typer.Typer:
    app, data = new_app(), new_app()
    app.callback(no_args_is_help=True)(commands.jodem)
    for command in (commands.track, commands.evaluate, commands.train, commands.probe):
        app.command()(command)
    app.command()(scoring.compare)
    app.command()(serving.serve)
    data.command()(commands.fetch)
    app.add_typer(data, name="data", help="Get the official corpora.", no_args_is_help=True)
    for entry in entry_points(group="jodem.commands"):
        app.command(entry.name)(entry.load())
    return app


def main() -> None:
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can show what users type.
        sys.stdout.reconfigure(errors="backslashreplace")
    run(application())
