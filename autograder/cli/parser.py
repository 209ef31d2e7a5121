"""What all commands' parsers share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from autograder.model.errors import UserError
from autograder.preflight import IS_STUDENT_COPY

Commands = Any
Options = argparse.Namespace


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")

    def add_course_option(self, default: object) -> None:
        summary = "the course's folder (default: the nearest course, else the bundled bank)"
        shown = argparse.SUPPRESS if IS_STUDENT_COPY else summary
        self.add_argument("--course", type=Path, metavar="DIR", default=default, help=shown)


def add_command(commands: Commands, name: str, run: Callable[[Options], int]) -> Parser:
    """The command's help is the docstring of `run`."""
    parser: Parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.add_course_option(default=argparse.SUPPRESS)
    parser.set_defaults(run=run)
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)
