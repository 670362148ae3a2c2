"""The whole check-up: split, treat the columns, compare, draw the curves, try the remedies, and test once."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Matrix, Rows, require_number
from mlalgos.confusion import chance_of_guessing, outcomes
from mlalgos.curves import Curve, growing_sizes, learning_curve
from mlalgos.doctor import diagnosis, leaks
from mlalgos.doctor.cells import Cells, read_cells
from mlalgos.doctor.columns import Column, treat
from mlalgos.doctor.leaks import Leak
from mlalgos.doctor.measures import F1, Estimate, Measure, baseline, suitable_measure
from mlalgos.doctor.models import MAX_VALUES, Candidate, ForClasses, ForNumbers, family_name, first_round
from mlalgos.doctor.remedies import MORE_DATA, Remedy, things_to_try
from mlalgos.doctor.target import Target, as_columns, read_target
from mlalgos.doctor.treatment import BLOCK, Treatment, narrowed, require_equal_lengths, surprise
from mlalgos.estimator import ConvergenceWarning
from mlalgos.progress import Progress, quietly
from mlalgos.splits import split, stratified_split

SHARES = (0.6, 0.2, 0.2)
WORTH = 0.25  # of the noise, so half a standard error
MAX_ROWS, MAX_FEATURES = 50_000, 600


class Entry(NamedTuple):
    """The best setting of one family."""

    model: Candidate  # its settings only
    rows: int  # that it learnt from
    cv: Estimate


class Predictions(NamedTuple):
    values: NDArray[Any]
    notes: list[str]


@dataclass(frozen=True)
class Checkup:
    """`best` is the simplest model that is level with the top score. The curves and remedies are its."""

    target: Target
    parts: Sequence[Rows]  # the table's rows in the training, cross-validation and test sets
    treatment: Treatment
    leaks: Sequence[Leak]
    measure: Measure
    baseline_name: str
    baseline: Estimate
    entries: Sequence[Entry]
    best: Entry
    train: Estimate
    lead: Estimate  # over the baseline
    chance: float  # that guessing would find as many of a rare class; 1 if there is none
    curve: Curve  # of errors, which are 1 − score
    remedies: Sequence[Remedy]  # the largest gain first
    applied: Remedy | None
    model: Candidate  # `best` with that remedy, fitted to the training and cross-validation rows
    test: Estimate
    enough_rows: bool

    def diagnose(self, goal: float | None = None) -> diagnosis.Diagnosis:
        """The trouble, given the score that would be good enough."""
        goal = diagnosis.usual_goal(self.baseline.value) if goal is None else goal
        require_number("goal", goal, least=0)
        return diagnosis.diagnose(self.train, self.best.cv, self.lead, goal, self.enough_rows, self.chance)

    def predict(self, table: Any, *, strict: bool = True) -> Predictions:
        """A prediction for every row of a table with the same columns.

        With `strict`, odd cells are noted, and a column with many that cannot be read is refused.
        """
        cells = self.treatment.read(table)
        notes = [note for column, _ in self.treatment.used if strict and (note := surprise(column, cells[column.name]))]
        rows = np.arange(len(next(iter(cells.values()))))
        blocks = (self.treatment.features(cells, rows[i : i + BLOCK]) for i in range(0, len(rows), BLOCK))
        h = np.concatenate([self.model.predict(X) for X in blocks])
        return Predictions(self.target.classes[h] if len(self.target.classes) else h, notes)


def check_up(
    table: Any,
    target: str,
    *,
    task: str = "auto",
    drop_leaks: bool = False,
    seed: int = 0,
    report: Progress = quietly,
) -> Checkup:
    """Find a model that predicts the column `target` from the others, and what holds it back.

    `task` is "auto", "regression" or "classification". `report` is often told the share done and a few words.
    """
    cells = read_table(table, str(target), report)
    wanted = read_target(str(target), cells.pop(str(target)), task)
    K, parts = len(wanted.classes), three_sets(wanted, seed)
    rows = [wanted.rows[part] for part in parts]
    y_train, y_cv, y_test = (wanted.y[part] for part in parts)
    measure = suitable_measure(y_train, K)
    baseline_name, guesses = baseline(measure, y_train, len(y_cv), seed)
    floor = measure.estimate(y_cv, guesses)

    treatment, suspects = treat_table(cells, rows, (y_train, y_cv), K, measure, floor.value, drop_leaks, report)
    X = treatment.features(cells, np.concatenate(rows[:2]))
    bench = Bench(X, np.concatenate([y_train, y_cv]), len(y_train), K, measure, report)
    start = (ForClasses if K else ForNumbers)(rare=measure is F1, seed=seed, watch=bench.watch)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fits are cut short on purpose
        entries, best, h_cv, train = bench.compare(first_round(start))
        curve = bench.learning_curve(best, train)
        tried = bench.try_remedies(best, h_cv)
        fits_well = train.value >= diagnosis.usual_goal(floor.value)
        helpful = ((remedy, model) for remedy, model in tried if model and worth_applying(remedy, fits_well))
        applied, chosen = next(helpful, (None, best.model))
        bench.announce(0.9, "Training the final model")
        final = bench.fit(chosen, len(X))
    final.watch = None

    # Every choice has been made. Only now are the test rows turned into features, and scored.
    test = measure.estimate(y_test, final.predict(treatment.features(cells, rows[2])))
    rare = np.bincount(y_cv)[1] if measure is F1 else len(y_cv)
    return Checkup(
        target=wanted,
        parts=rows,
        treatment=treatment,
        leaks=suspects,
        measure=measure,
        baseline_name=baseline_name,
        baseline=floor,
        entries=[entry._replace(model=replace(entry.model, watch=None)) for entry in entries],
        best=best._replace(model=replace(best.model, watch=None)),
        train=train,
        lead=measure.gain(y_cv, guesses, h_cv),
        chance=chance_of_guessing(outcomes(y_cv, h_cv)) if measure is F1 else 1.0,
        curve=curve,
        remedies=[remedy for remedy, _ in tried],
        applied=applied,
        model=final,
        test=test,
        enough_rows=bool(len(y_cv) >= diagnosis.FEWEST_ROWS and rare >= diagnosis.FEWEST_RARE),
    )


def worth_it(gain: Estimate) -> bool:
    """Is a gain large enough to leave a simpler model for? Following every small one is following luck."""
    return gain.value > WORTH * gain.noise


def worth_applying(remedy: Remedy, fits_well: bool) -> bool:
    """A model that fits its training rows well has no bias to cure, so a remedy for bias must prove itself."""
    needless = fits_well and remedy.cures == "bias"
    return worth_it(remedy.gain) and (remedy.gain.beyond_noise or not needless)


def read_table(table: Any, target: str, report: Progress) -> dict[str, Cells]:
    if not hasattr(table, "keys"):
        raise InputError("The table must be a data frame, or a mapping from names to columns.")
    if target not in map(str, table):
        raise InputError(f"The table has no column called “{target}”.")
    cells = {}
    for name in table:
        report(0, "Reading the columns")
        cells[str(name)] = read_cells(table[name])
    require_equal_lengths(cells)
    return cells


def three_sets(target: Target, seed: int) -> list[Rows]:
    """Places in `target.y`, split 60:20:20. Past MAX_ROWS each set is cut short, which keeps the classes' shares."""
    m = len(target.y)
    parts = stratified_split(target.y, SHARES, seed) if len(target.classes) else split(m, SHARES, seed)
    return (
        [part[: round(share * MAX_ROWS)] for part, share in zip(parts, SHARES, strict=True)] if m > MAX_ROWS else parts
    )


def treat_table(
    cells: Mapping[str, Cells],
    rows: Sequence[Rows],
    targets: Sequence[NDArray[Any]],
    K: int,
    measure: Measure,
    floor: float,
    drop_leaks: bool,
    report: Progress,
) -> tuple[Treatment, list[Leak]]:
    """Each column's treatment, and the columns that give the target away, the worst first."""
    (y, y_cv), columns, suspects, first = targets, [], [], {}
    for j, name in enumerate(cells):
        report(0.1 * j / len(cells), "Treating the columns")
        training = cells[name][rows[0]]
        column, first[name] = treat(name, training), cells[name][rows[0][:BLOCK]]
        if type(column) is not Column and len(y_cv) >= leaks.FEWEST_ROWS:
            alone = leaks.score_alone(column.values(training), y, column.values(cells[name][rows[1]]), y_cv, measure, K)
            if leaks.gives_it_away(alone, floor, measure):
                suspects.append(Leak(name, alone))
                if drop_leaks:
                    column = Column(name, column.kind, "Set aside: it gives the target away.")
        columns.append(column)
    most = min(MAX_FEATURES, MAX_VALUES // len(y), int(1200 / max(K, 1) ** 0.5))
    treatment = narrowed(columns, first, as_columns(y[:BLOCK], K), most)
    if not treatment.width:
        reasons = " ".join(f"“{column.name}”: {column.action}" for column in columns[:3])
        raise InputError(f"No column is left to predict from. {reasons}".strip())
    return treatment, sorted(suspects, key=lambda leak: -leak.score)


@dataclass
class Bench:
    """Where models are tried. It holds m training rows and then the cross-validation rows, and never a test row."""

    X: Matrix
    y: NDArray[Any]
    m: int
    K: int
    measure: Measure
    report: Progress
    progress: tuple[float, str] = field(default=(0.0, ""))

    def announce(self, share: float, words: str) -> None:
        self.progress = share, words

    def watch(self) -> None:
        self.report(*self.progress)

    def rows_for(self, model: Candidate, m: int) -> int:
        return model.most_rows(m, self.X.shape[1], self.K)

    def fit(self, model: Candidate, m: int) -> Candidate:
        m = self.rows_for(model, m)
        return replace(model).fit(self.X[:m], self.y[:m])

    def compare(self, models: Sequence[Candidate]) -> tuple[list[Entry], Entry, NDArray[Any], Estimate]:
        """Each family's best; the one chosen; its cross-validation predictions; and its training score."""
        y_cv = self.y[self.m :]
        leaders: dict[str, tuple[Entry, Candidate, NDArray[Any]]] = {}
        for k, model in enumerate(models):
            self.announce(0.1 + 0.4 * k / len(models), f"Comparing: {family_name(model)}")
            fitted = self.fit(model, self.m)
            h = fitted.predict(self.X[self.m :])
            entry = Entry(model, self.rows_for(model, self.m), self.measure.estimate(y_cv, h))
            if model.family not in leaders or entry.cv.value > leaders[model.family][0].cv.value:
                leaders[model.family] = entry, fitted, h
        top = max(leaders.values(), key=lambda leader: leader[0].cv.value)[2]
        best, fitted, h = next(each for each in leaders.values() if not worth_it(self.measure.gain(y_cv, each[2], top)))
        train = self.measure.estimate(self.y[: best.rows], fitted.predict(self.X[: best.rows]))
        return [entry for entry, _, _ in leaders.values()], best, h, train

    def learning_curve(self, best: Entry, train: Estimate) -> Curve:
        """The last point is the model that has been fitted already."""
        self.announce(0.5, "Drawing the learning curves")
        sizes = growing_sizes(max(best.rows // 16, 2 * self.K, 4), best.rows, 7)
        errors = np.array([[1 - train.value], [1 - best.cv.value]])[:, None]
        if len(sizes) > 1:
            sets = [(np.arange(self.m), np.arange(self.m, len(self.X)))]
            early = learning_curve(
                best.model, self.X, self.y, sizes[:-1], sets, lambda y, h: 1 - self.measure.score(y, h)
            )
            errors = np.concatenate([[early.train, early.cv], errors], axis=1)
        return Curve(sizes, *errors)

    def try_remedies(self, best: Entry, before: NDArray[Any]) -> list[tuple[Remedy, Candidate | None]]:
        """Each remedy with its model, the largest gain first. More data is judged by what the last doubling gave."""
        X_cv, y_cv, tries = self.X[self.m :], self.y[self.m :], things_to_try(best.model, self.X[: self.m])
        half = self.fit(best.model, max(best.rows // 2, self.K)).predict(X_cv)
        tried: list[tuple[Remedy, Candidate | None]] = []
        tried.append((Remedy(MORE_DATA, "variance", self.measure.gain(y_cv, half, before)), None))
        for k, (name, cures, model) in enumerate(tries):
            self.announce(0.6 + 0.3 * k / len(tries), f"Trying a remedy: {name}")
            after = self.fit(model, self.m).predict(X_cv)
            tried.append((Remedy(name, cures, self.measure.gain(y_cv, before, after)), model))
        return sorted(tried, key=lambda pair: -pair[0].gain.value)
