"""Gathers the commands, and turns failures into exit statuses. Slow imports wait until a command runs."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from glob import glob

import rendscope
from rendscope.errors import RendscopeError, cause_of
from rendscope.omissions import OmissionWarning
from rendscope.runtime.files import InputReplacedError
from rendscope.runtime.own_files import ForeignFileError
from rendscope_app.cli import desktop, drawings, features, library, models, parts, solids, takeoff, window
from rendscope_app.cli.streams import discard, outlasting_readers
from rendscope_app.cli.terminal import WrongCall, printable


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="rendscope", description="With paths or nothing at all, opens the window."
    )
    parser.add_argument("--version", action="version", version=f"Rendscope {rendscope.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for module in (window, drawings, takeoff, parts, features, solids, library, models, desktop):
        module.add_commands(commands)
    words = list(sys.argv[1:] if arguments is None else arguments)
    if sys.platform == "win32":  # its shells leave patterns to the program
        words = [path for word in words for path in ("*" in word and sorted(glob(word))) or [word]]
    # A bare word that is no file is far more likely a mistyped command than a drawing.
    if not words or not (
        words[0] in (*commands.choices, "-h", "--help", "--version")
        or (words[0].isalpha() and not os.path.exists(words[0]))
    ):
        words.insert(0, "open")
    # argparse would take a box that starts with a minus sign for an option.
    while "--box" in words[:-1]:
        place = words.index("--box")
        words[place : place + 2] = [f"--box={words[place + 1]}"]
    options = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a layer's name may be outside the terminal's alphabet
    warnings.simplefilter("ignore", OmissionWarning)  # the commands and the window say it in their own way
    writes_files = any(getattr(options, name, None) for name in ("out", "save_examples"))
    try:
        with outlasting_readers(writes_files):
            return options.run(options)
    except (WrongCall, ForeignFileError) as error:
        parser.exit(2, printable(f"rendscope: {error}") + "\n")
    except InputReplacedError as error:  # a reference or a member, which is known only once its file is read
        parser.exit(2, printable(f"rendscope: {options.out}: {error}") + "\n")
    except BrokenPipeError:
        discard(sys.stdout)
    except (RendscopeError, OSError) as error:
        name = getattr(error, "filename", None)
        print(f"rendscope: {f'{name}: ' if name else ''}{cause_of(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
