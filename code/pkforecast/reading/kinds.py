"""One drug, one route and one kind of level: keep the rows that the user names, or refuse a mix."""

from collections.abc import Mapping

from pkforecast.reading.columns import DRUGS, KINDS, Columns, column_name

# What these columns hold on the other rows is only filling.
NOT_OF = {"dose": ("DVID", "YTYPE", "OBSID"), "level": ("ROUTE", "ADM", "ADMID")}


def keep_rows(columns: Columns, sorts: list[str], keep: Mapping) -> None:
    """Turn the doses and levels that hold another value into reasons to skip."""
    for heading, wanted in keep.items():
        labels = columns.convert(name := column_name(heading), columns.label)
        listed = wanted if isinstance(wanted, list | tuple | set) else [wanted]
        kept, rows = {columns.label(str(value)) for value in listed}, _split(sorts)
        on_doses, on_levels = ({labels[row] for row in rows[sort]} for sort in rows)
        if name in KINDS and name not in DRUGS:
            on_doses = set()  # a dose by another route was still given
        if name not in columns.text or not kept <= on_doses | on_levels | {""}:
            held = sorted((on_doses | on_levels) - {""})[:20]
            found = f"holds {held}" if name in columns.text else "is not there"
            raise columns.table.error(-1, name, f"{found}, so keep cannot choose {wanted!r}.")
        # Keeping the doses marked "given" must not drop the levels marked "final", nor the reverse.
        chosen = ["dose"] if kept & on_doses else []
        if kept & on_levels or (on_doses & on_levels) - {"", "0"} or name in KINDS:
            chosen.append("level")
        for sort in chosen:
            columns.settled.add((name, sort))
            for row in (row for row in rows[sort] if labels[row] not in {"", *kept}):
                sorts[row] = f"Skipped, as a {sort} whose {name} is {columns.text[name][row]}"
                columns.ruled_out.add((name, sort, row))


def refuse_mixtures(columns: Columns, sorts: list[str]) -> None:
    for name in (name for name in (*KINDS, "EVID") if name in columns.text):
        labels = columns.convert(name, columns.label)
        # CMT 0 is NONMEM's default. rxode2's EVID 101 and 201 are doses into compartments 1 and 2.
        usual = {"CMT": ("", "0"), "EVID": ("", "0", "1", "4")}.get(name, ("",))
        if off := [row for row, label in enumerate(labels) if label.startswith("-")]:
            raise columns.error(off[0], name, "switching a compartment off is not supported.")
        for sort, rows in _split(sorts).items():
            first = {labels[row]: row for row in reversed(rows) if labels[row] not in usual}
            if len(first) > 1 and name not in NOT_OF[sort]:
                fix = "A model has one route: put the patients of each in a table of their own."
                if sort == "level" or name in DRUGS:
                    choices = " or ".join(f"keep={ ({name: kind}) }" for kind in sorted(first)[:6])
                    fix = f"Pass {choices}, whichever is the drug's concentration."
                above, row = sorted(first.values())[:2]
                problem = f"is {labels[row]!r}, but {labels[above]!r} on {columns.line(above)}:"
                raise columns.error(row, name, problem, f"two kinds of {sort}.", fix)


def _split(sorts: list[str]) -> dict[str, list[int]]:
    return {sort: [row for row, it in enumerate(sorts) if it == sort] for sort in NOT_OF}
