"""One patient's rows as doses and levels: one clock, ADDL written out, and ties put in order."""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import groupby, pairwise

from pkforecast.individual.records import Dose, Level
from pkforecast.reading.cells import ZERO
from pkforecast.reading.columns import Columns
from pkforecast.reading.events import Dosing, Event, Sample
from pkforecast.reading.times import Times

# Times are rounded to a few microseconds, so that 3 x 0.1 h and 0.3 h are the same moment.
DECIMALS = 9
WASHOUTS = ("OCC", "OCCASION")


class Timeline:
    """One patient's rows, on the way to becoming doses and levels."""

    def __init__(self, columns: Columns, times: Times, events: list[Event], rows: list[int]):
        self.columns, self.rows = columns, rows
        self.notes: dict[str, list[int]] = defaultdict(list)  # rows
        self.dosings = {row: event for row in rows if isinstance(event := events[row], Dosing)}
        self.samples = {row: event for row in rows if isinstance(event := events[row], Sample)}
        self.washouts: list[Dose] = []
        self.own: dict[int, tuple] = defaultdict(tuple)  # the covariates of a row's doses
        self.given = [row for row, dosing in self.dosings.items() if dosing.amount]
        self.zero = min(times.hours[row] for row in self.given or rows) if times.on_clock else 0
        self.time = {row: round(times.hours[row] - self.zero, DECIMALS) for row in rows}
        hours = list(self.time.values())
        if not times.epoch and sorted(hours) != hours != sorted(hours, reverse=True):
            self._join_occasions()

    def _join_occasions(self) -> None:
        """TIME may start again at a reset, as in NONMEM, or at a new OCC, as in Monolix."""
        time, latest, shift = self.time, self.time[self.rows[0]], 0.0
        periods = {name: self._overlaps(name) for name in self.columns.covariates}
        occasions = (rows for name in WASHOUTS for rows in periods.get(name, []))
        washouts = {rows[0] for rows in occasions if self.dosings.keys() & rows}
        dosed: set[float] = set()
        disorder, doubt = [], [rows[0] for each in periods.values() for rows in each]
        for above, row in pairwise(self.rows):
            latest, time[row] = max(latest, time[above]), round(time[row] + shift, DECIMALS)
            dosed.update([time[above]] if above in self.dosings else [])
            dosing = self.dosings.get(row)
            reset = dosed and dosing and dosing.reset
            if time[row] < time[above] and (reset or row in washouts):
                step = 24 * ((latest - time[row]) // 24 + 1)
                shift, time[row] = shift + step, round(time[row] + step, DECIMALS)
                self.notes[f"Washed out as TIME starts again, with {shift:g} h added"].append(row)
                if dosing:
                    self.dosings[row] = dosing._replace(reset=True)
                else:
                    self.washouts.append(Dose((latest + time[row]) / 2, 0, reset=True))
            elif time[row] < latest:
                disorder.append(row)
                doubt += [row] if reset or (dosing and time[row] in dosed) else []
        if doubt := disorder if shift else doubt:
            problem = "goes back, so it may have started again. If so, count on from the first dose"
            fix = "or, after a washout, start with EVID=4. If not, sort the rows by time."
            raise self.columns.error(doubt[0], "TIME", problem, fix)

    def _overlaps(self, name: str) -> list[list[int]]:
        """If a column cuts the rows into periods, those that overlap the one before."""
        cell, hour = self.columns.text[name].__getitem__, self.time.__getitem__
        periods = [[*rows] for _, rows in groupby(filter(cell, self.rows), cell)]
        if len(periods) > len({cell(rows[0]) for rows in periods}):
            return []
        return [
            new
            for old, new in pairwise(periods)
            if hour(new[0]) < hour(old[-1]) and hour(old[0]) < hour(new[-1])
            # A word may only say which rows are doses, and all of those may be listed first.
            if self.dosings.keys() & old and (self.dosings.keys() & new or cell(new[0]).isdigit())
        ]

    def remarks(self) -> list[tuple[int, int]]:
        """Skipped rows that may be meant to cancel a dose, each with the row of that dose."""
        amounts, levels = self.columns.text["AMT"], self.columns.text["DV"]
        skipped = self.time.keys() - self.dosings.keys() - self.samples.keys()
        due = {
            round(self.time[row] + count * dosing.interval, DECIMALS): (row, count)
            for row, dosing in self.dosings.items()
            for count in range(dosing.additional + 1 if skipped else 0)
        }
        found = []
        for row in (r for r in skipped if self.time[r] in due and ZERO.fullmatch(levels[r])):
            dose, by_addl = due[self.time[row]]
            if ZERO.fullmatch(amounts[row]) or (by_addl and amounts[row] == amounts[dose]):
                found.append((row, dose))
        return found

    def history(self, name: str, cells: list) -> dict[float, object]:
        """A covariate's values, each from the hour at which it first holds."""
        held = self.columns.ruled_out  # "Held" is said of one dose, and not of the patient
        rows = [row for row in self.rows if cells[row] != "" and (name, "dose", row) not in held]
        if len({cells[row] for row in rows}) == 1:
            return {min(map(self.time.__getitem__, rows)): cells[rows[0]]}
        last = {self.time[row]: row for row in rows}
        # A value may belong to its dose. A later row at that time must not take its place, nor may
        # a 0 that only fills a level's row.
        of_doses = not any(cells[row] for row in rows if row not in self.dosings)
        for row in self.dosings.keys() & rows:
            if of_doses or cells[last[self.time[row]]] != cells[row]:
                self.own[row] += ((name, cells[row]),)
        runs = groupby(sorted(last), lambda hour: cells[last[hour]])
        return {next(hours): value for value, hours in runs}

    def doses(self) -> list[Dose]:
        fresh = [self.time[row] for row, d in self.dosings.items() if d.steady or d.reset]
        fresh = sorted(fresh + [washout.time for washout in self.washouts])
        row_of: dict[Dose, int] = {}
        for row, dosing in self.dosings.items():
            if dosing.note:
                self.notes[dosing.note].append(row)
            for dose in self._written_out(row, dosing, fresh):
                if row_of.setdefault(dose, row) != row and dose.amount:
                    problem = f"repeats the dose of {self.columns.line(row_of[dose])}"
                    fix = "Delete one; or, if both were given then, add them together."
                    raise self.columns.error(row, "AMT", f"{problem} at {dose.time:g} h.", fix)
        if fresh:
            self._check_fresh_starts(row_of)
        return [*self.washouts, *row_of]

    def _check_fresh_starts(self, row_of: dict[Dose, int]) -> None:
        """SS=1 or a reset wipes out what came before it, which is easy to do by mistake."""
        samples, line = sorted((self.time[row], row) for row in self.samples), self.columns.line
        for before, dose in pairwise(sorted(row_of, key=lambda dose: dose.time)):
            row, interval = row_of[dose], dose.steady_interval
            if (interval or dose.reset) and before.time == dose.time and before.amount:
                problem = f"would wipe out the dose at the same time on {line(row_of[before])}."
                fix = "If both were given, list that one below, as a plain dose."
                raise self.columns.error(row, "SS" if interval else "EVID", problem, fix)
            last = bisect_right(samples, (dose.time, row)) - 1
            if interval and last >= 0 and before.time + before.duration < dose.time - 2 * interval:
                hour, level = samples[last]
                if hour == dose.time or (hour > dose.time - interval and not dose.reset):
                    problem = f"starts a steady state only after the level on {line(level)}."
                    fix = f"If that is a steady-state level, move this row {interval:g} h earlier"
                    raise self.columns.error(row, "SS", problem, fix, "and add 1 to ADDL.")

    def _written_out(self, row: int, dosing: Dosing, fresh: list[float]) -> list[Dose]:
        amount, duration, steady, interval, additional, reset, fixed_rate, _ = dosing
        start, every = self.time[row], interval if steady else None
        try:
            doses = [Dose(start, amount, duration, every, reset, fixed_rate, self.own[row])]
            later = bisect_right(fresh, start)
            for count in range(1, additional + 1):
                time = round(start + count * interval, DECIMALS)
                if later < len(fresh) and time >= fresh[later]:  # as in NONMEM
                    self.notes["Additional doses cut short by a later SS=1 or reset"].append(row)
                    break
                doses.append(Dose(time, amount, duration, None, False, fixed_rate, self.own[row]))
        except ValueError as error:
            raise self.columns.error(row, "II" if interval else "RATE", str(error)) from None
        return doses

    def levels(self) -> list[Level]:
        # Only a dose that acts at once makes its order matter. One implied by ADDL has no row to
        # be above a level, so that level is a trough.
        sudden: dict[float, list[int]] = defaultdict(list)
        for row, dosing in self.dosings.items():
            if dosing.steady or dosing.reset or not dosing.duration:
                sudden[self.time[row]].append(row)
        shared = sudden.keys() & {self.time[row] for row in self.samples}
        in_doubt = self._times_in_doubt() if shared else set()
        levels, seen = [], set()
        for row, sample in self.samples.items():
            time, tied = self.time[row], sudden.get(self.time[row])
            if tied and (time in in_doubt or tied[0] < row < tied[-1]):
                problem = f"is also the time of the dose on {self.columns.line(tied[0])}, and the"
                fix = "Sort the rows by time, with a trough just above its dose."
                raise self.columns.error(row, "TIME", problem, "order hides which came first.", fix)
            line = self.columns.lines[row] if self.columns.table.word == "line" else None
            levels.append(level := Level(time, *sample[:2], bool(tied and tied[0] < row), line))
            if level in seen:
                self.notes["Kept as a second measurement, though it repeats a level"].append(row)
            if sample.value < 0:
                self.notes["Kept as measured, though below zero"].append(row)
            seen.add(level)
        return levels

    def _times_in_doubt(self) -> set[float]:
        """The times at which the order of rows is not the order of events."""
        times = [self.time[row] for row in self.rows if row in self.dosings or row in self.samples]
        runs = [times[0]] + [now for before, now in pairwise(times) if now != before]
        if len(runs) > 1 and runs == sorted(runs, reverse=True):  # newest first
            return set(runs)
        return {time for time, count in Counter(runs).items() if count > 1}
