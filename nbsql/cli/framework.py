"""What all commands share: sections of flags, messages, and how a failure ends."""

import os
import traceback
from collections.abc import Callable
from typing import Any

import click

from nbsql.cli.console import console
from nbsql.cli.startup import Startup
from nbsql.errors import NbsqlError

Given = dict[str, Any]
"""The flags of one section that the user gave, under the library's names for them."""

_INTERRUPTED = 130


class Flag(click.Option):
    """An option that belongs to a section."""

    def __init__(self, *declarations: Any, section: "Section", **settings: Any) -> None:
        super().__init__(*declarations, **settings)
        self.section = section


class Section:
    """Flags that share a heading in the help, and reach a command as the one argument `name`.

    Flags that were not given are left out, so defaults are the library's alone.
    """

    def __init__(self, name: str, heading: str) -> None:
        self.name, self.heading = name, heading

    def flag(self, *names: str, **settings: Any) -> Flag:
        return Flag(names, section=self, **settings)


class Command(click.Command):
    """A command whose sections' flags are gathered, and whose messages go to standard error."""

    def invoke(self, ctx: click.Context) -> Any:
        for flag in self.params:
            if isinstance(flag, Flag):
                name = str(flag.name)
                given, value = ctx.params.setdefault(flag.section.name, {}), ctx.params.pop(name)
                is_off = value is False and flag.flag_value is not False
                if value is not None and value != () and not is_off:
                    given[name] = value
        if file := ctx.params.pop("startup").get("init"):
            ctx.meta["startup"] = Startup.read(file)
        with console.listening(**ctx.params.pop("messages")):
            from nbsql.sql.session import translated_errors

            with translated_errors():
                return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                heading = param.section.heading if isinstance(param, Flag) else "Options"
                sections.setdefault(heading, []).append(record)
        for heading in sorted(sections, key=lambda heading: heading != "Options"):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])


class Program(click.Group):
    """Lists its commands in the order of use, and ends every failure with a message."""

    def main(self, *arguments: Any, **settings: Any) -> Any:
        # On Windows click would expand a quoted glob, and each file would become a source.
        return super().main(*arguments, **{**settings, "windows_expand_args": False})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)
        except Exception as error:
            if not os.environ.get("NBSQL_TRACEBACK"):
                raise click.ClickException(_message(error)) from error
            if "startup" not in ctx.meta:
                raise
            raise click.ClickException(startup().censored(traceback.format_exc())) from None


def startup() -> Startup:
    """What --init gave the running command."""
    found: Startup = click.get_current_context().meta.get("startup", Startup())
    return found


def _message(error: Exception) -> str:
    from nbsql.wording import printable

    text = "\n".join(map(printable, startup().censored(str(error)).split("\n")))
    if isinstance(error, NbsqlError | OSError):
        return text
    return f"Unexpected {type(error).__name__}: {text}\nSet NBSQL_TRACEBACK=1 to see where."


_INIT = Section("startup", "Database").flag(
    "--init",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False),
    help="SQL to run first: ATTACH, secrets, a memory limit.",
)
_messages = Section("messages", "Messages")
_MESSAGES = (
    _messages.flag("--show-sql", is_flag=True, help="Print every statement to standard error."),
    _messages.flag("-q", "--quiet", is_flag=True, help="Print no summary and no progress."),
)


def command(*flags: Flag, name: str | None = None) -> Callable[[Callable[..., None]], Command]:
    """Make a command with these shared flags, after those it declares for itself."""

    def decorate(function: Callable[..., None]) -> Command:
        made = click.command(name, cls=Command)(function)
        made.params += [*flags, _INIT, *_MESSAGES]
        return made

    return decorate
