"""The ``pkcourse`` command. Each subcommand imports only what it needs, so that it starts fast."""

import argparse
import io
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pkcourse.assignments import DEFAULT_VARIANTS

NEEDS_EXTRA = (
    "this needs the instructors' libraries ({name} is missing). "
    'In the course\'s folder, run: python -m pip install ".[teach]"'
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. A mistake of the user's gives one message and exit status 1."""
    try:
        return _run(_parser().parse_args(argv))
    except KeyboardInterrupt:
        print("\npkcourse: stopped. No file is half written; run it again.", file=sys.stderr)
        return 130


def _run(options: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot show every student's name
    try:
        print("\n".join(options.run(options)))
    except ModuleNotFoundError as error:
        problem = NEEDS_EXTRA.format(name=error.name)
    except OSError as error:
        problem = f"cannot use {error.filename}: {error.strerror}" if error.filename else str(error)
    except ValueError as error:
        problem = str(error)
    else:
        return 0
    print(f"pkcourse {options.command}: {problem}", file=sys.stderr)
    return 1


def _list(options: argparse.Namespace) -> list[str]:
    from tabulate import tabulate

    from pkcourse.assignments.assign import kind_of
    from pkcourse.bank import for_part, with_private
    from pkcourse.draw import is_randomised
    from pkcourse.exercise import PARTS

    bank = with_private(options.private)
    lines = []
    for part in options.chapter or PARTS:
        rows = []
        for found in for_part(part, bank):
            numbers = "personal" if is_randomised(found) else "shared"
            row = [found.id, kind_of(found), found.level, found.points, numbers, found.title]
            rows.append(row + [found.objective] * options.objectives)
        headers = ["id", "kind", "level", "points", "numbers", "title"]
        headers += ["objective"] * options.objectives
        lines += [f"{PARTS[part]} (--chapter {part})", tabulate(rows, headers), ""]
    return lines[:-1]


def _assign(options: argparse.Namespace) -> list[str]:
    from pkcourse.assignments.assign import assign, choose, kind_of
    from pkcourse.assignments.key import private_folder
    from pkcourse.assignments.notebook import counted
    from pkcourse.bank import with_private

    ids = [name for word in options.exercises for name in word.split(",") if name]
    exercises = choose(with_private(options.private), options.chapter, ids)
    written = [exercise.id for exercise in exercises if kind_of(exercise) == "written"]
    left_out = [] if options.written else [name for name in written if name not in ids]
    exercises = [exercise for exercise in exercises if exercise.id not in left_out]
    key = assign(options.name, exercises, options.seed, options.variants)
    lines = [
        f"{key.name}: {counted(len(key.pools), 'question')}, {counted(key.points, 'point')}.",
        f"Hand out:  {options.name / 'student' / key.name}.ipynb",
        f"Keep:      {private_folder(options.name)} (the key and solutions.html). "
        "Git ignores it, so back it up.",
    ]
    if left_out:
        lines.append(
            f"Left out:  {', '.join(left_out)}, which you would mark (--written adds them)."
        )
    if to_mark := len(written) - len(left_out):
        lines.append(
            f"To mark:   {counted(to_mark, 'written question')}, before any total is final."
        )
    return [
        *lines,
        f"Then:      pkcourse grade {options.name} SUBMISSIONS.zip --roster GRADEBOOK.csv",
    ]


def _grade(options: argparse.Namespace) -> list[str]:
    from pkcourse.grading.grade import grade
    from pkcourse.grading.gradebook import Gradebook
    from pkcourse.grading.roster import Roster

    if options.overwrite == []:
        raise ValueError(
            "--overwrite needs the ids of the students whose typed marks are to be replaced. "
            "Marks that this command wrote are brought up to date without it."
        )
    settings = options.column, options.id_column, options.sheet, options.out_of, options.overwrite
    if options.roster is None:
        if any(settings) or options.still_current:
            raise ValueError("those options describe a gradebook, so give --roster too")
        return grade(options.name, options.submissions, due=options.due)
    if options.out_of is not None and not 0 < options.out_of < float("inf"):
        raise ValueError(f"--out-of must be a positive number, not {options.out_of:g}")
    roster = Roster(options.roster.expanduser(), options.id_column, options.sheet)
    overwrite = frozenset(roster.only(name, "--overwrite") for name in options.overwrite or ())
    gradebook = Gradebook(roster, options.column, options.out_of, overwrite, options.still_current)
    return grade(options.name, options.submissions, gradebook, options.due)


def _deadline(text: str) -> datetime:
    try:
        return datetime.strptime(text.replace("T", " "), "%Y-%m-%d %H:%M").replace(second=59)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f'write it like "2026-10-01 17:00", not {text!r}'
        ) from None


def _export(options: argparse.Namespace) -> list[str]:
    from pkcourse.exports import export

    for_paper = ("versions", "paper", "course", "date", "time")
    given = {name: value for name in for_paper if (value := getattr(options, name)) is not None}
    if options.to == "pdf":
        from pkcourse.exports.paper import Sitting, print_exam

        sitting = Sitting(**{name: value for name, value in given.items() if name != "versions"})
        return print_exam(options.name, given.get("versions", 2), sitting)
    if given:
        raise ValueError(f"--{next(iter(given))} is for --to pdf")
    return export(options.name, options.to)


def _parser() -> argparse.ArgumentParser:
    from pkcourse.exercise import PARTS

    parser = argparse.ArgumentParser(
        prog="pkcourse", description="Set and grade assignments for Forecasting Drug Exposure."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    bank = argparse.ArgumentParser(add_help=False)
    bank.add_argument(
        "--chapter", nargs="+", action="extend", default=[], choices=PARTS, type=str.lower,
        metavar="PART", help=f"the exercises of these parts: {', '.join(PARTS)}",
    )  # fmt: skip
    bank.add_argument(
        "--private", action="append", default=[], metavar="FILE.py",
        help="add the exercises in a file of your own to the bank",
    )  # fmt: skip
    named = argparse.ArgumentParser(add_help=False)
    named.add_argument("name", type=Path, help="the assignment's folder, such as hw1")

    listing = commands.add_parser("list", parents=[bank], help="show the exercises")
    listing.add_argument("--objectives", action="store_true", help="show what each one tests")
    listing.set_defaults(run=_list)

    assign = commands.add_parser(
        "assign", parents=[named, bank], help="write a notebook for the class and a private key"
    )
    assign.add_argument(
        "--exercises", nargs="+", action="extend", default=[], metavar="ID",
        help="exercises by id, as `pkcourse list` shows them",
    )  # fmt: skip
    assign.add_argument(
        "--written", action=argparse.BooleanOptionalAction, default=False,
        help="include a chapter's written questions, which you must mark (default: leave them out)",
    )  # fmt: skip
    assign.add_argument("--seed", metavar="TEXT", help="repeat a draw (default: random and secret)")
    assign.add_argument(
        "--variants", type=int, metavar="N", default=DEFAULT_VARIANTS,
        help="versions to draw of each exercise (default: %(default)s)",
    )  # fmt: skip
    assign.set_defaults(run=_assign)

    grade = commands.add_parser(
        "grade", parents=[named], help="mark saved notebooks, without running them"
    )
    grade.add_argument("submissions", type=Path, help="a folder, or your learning system's zip")
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Moodle's grading worksheet, a gradebook or a class list, to be filled in",
    )
    grade.add_argument(
        "--column", metavar="HEADING",
        help="the gradebook column to fill (default: the one named after the assignment)",
    )  # fmt: skip
    grade.add_argument("--id-column", metavar="HEADING", help="the gradebook column that holds ids")
    grade.add_argument("--sheet", help="the sheet to fill, in a workbook with several class lists")
    grade.add_argument(
        "--out-of",
        type=float,
        metavar="N",
        help="the gradebook column's maximum (needed where the file does not state it)",
    )
    grade.add_argument(
        "--overwrite", nargs="*", action="extend", metavar="ID",
        help="replace these students' marks, although they were typed into the gradebook",
    )  # fmt: skip
    grade.add_argument(
        "--still-current", action="store_true",
        help="use a gradebook again: no mark has been uploaded or typed since it was downloaded",
    )  # fmt: skip
    grade.add_argument(
        "--due", type=_deadline, metavar='"YYYY-MM-DD HH:MM"',
        help="flag later work as late, where file names hold the time (Blackboard, Brightspace)",
    )  # fmt: skip
    grade.set_defaults(run=_grade)

    export = commands.add_parser(
        "export", parents=[named], help="write it as a quiz, for nbgrader, or on paper"
    )
    export.add_argument(
        "--to", required=True, choices=["moodle", "moodle-cloze", "canvas", "nbgrader", "pdf"]
    )
    export.add_argument("--versions", type=int, metavar="N", help="of a paper exam (default: 2)")
    export.add_argument("--paper", choices=["a4", "letter"], type=str.lower, help="(default: a4)")
    export.add_argument("--course", help="for a paper exam's heading (default: the book's title)")
    export.add_argument("--date", help='for the heading, as it is to read: "14 May 2027"')
    export.add_argument("--time", help='the time allowed, for the heading: "90 minutes"')
    export.set_defaults(run=_export)
    return parser


if __name__ == "__main__":
    sys.exit(main())
