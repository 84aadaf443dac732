"""What a fit found. Reports and plots read it, and compute no threshold of their own."""

from dataclasses import dataclass
from typing import Literal

from calibrate.fitting import code
from calibrate.fitting.classes import Confusion
from calibrate.fitting.metric_result import MetricResult
from calibrate.goldens import Row
from calibrate.optimizer.held_out import Estimate, Status
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.second_stage.trade_off import Point
from calibrate.scorers import Metric
from calibrate.scorers.custom.judge_cost import CallCost
from calibrate.stats.rule import Clause
from calibrate.tolerances import Check, Tolerances, Verdict


@dataclass(frozen=True)
class Criterion:
    """One way to fail. Without a clause it has no figures either, and ``note`` says why."""

    name: str
    passing: int
    failing: int
    clause: Clause | None
    #: The clause's scores and errors, on the rows labelled for this criterion.
    result: MetricResult | None
    #: The same in the units of the printed clause, which may turn its signs.
    printed: MetricResult | None
    held_out: Estimate | None
    note: str = ""
    #: "passing" or "failing", if it has too few such rows to be fitted.
    scarce: str | None = None

    @property
    def status(self) -> Status:
        return self.held_out.status if self.held_out else "unproven"


@dataclass(frozen=True)
class Miss:
    """A golden row on which the rule and the label disagree."""

    verdict: Verdict
    #: 0 to 1: how firmly fits that never saw this row disagreed with its label.
    doubt: float

    @property
    def kind(self) -> Literal["false pass", "false fail"]:
        return "false pass" if self.verdict.passed else "false fail"


@dataclass(frozen=True)
class TagErrors:
    tag: str
    passing: int
    failing: int
    false_pass: int
    false_fail: int
    #: Whether a threshold of its own would clearly serve this tag better.
    fit_apart: bool


@dataclass(frozen=True)
class Remedy:
    """A fixed check that catches altered rows, and what a new fit with that check changes."""

    check: Check
    #: How many fewer of the altered rows pass.
    caught: int
    #: Among the golden rows: good ones lost, and bad ones stopped. Below 0 it is the other way round.
    new_false_fails: int
    fewer_false_passes: int
    #: Held out, without the check and with it. Good rows alone give no rate of false passes.
    false_pass_rate: tuple[float, float] | None
    false_fail_rate: tuple[float, float]


@dataclass(frozen=True)
class Probe:
    """Good outputs, perturbed in one way, and how many the rule still passes. These are never labels."""

    name: str
    #: Such as "a number changed".
    description: str
    tried: int
    passed: int
    #: The original and the altered text of one that still passes.
    example: tuple[str, str] | None
    remedy: Remedy | None


@dataclass(frozen=True)
class SecondStage:
    """What a fit with ``--escalate`` measured. The band, if the labels chose one, is the rule's ``stage``."""

    metric: Metric
    #: The held-out errors of the rule with no second stage.
    alone: Estimate
    #: From no row escalated to every row.
    curve: tuple[Point, ...]
    #: The time that a row took in this fit. A cached result takes none.
    seconds: float
    #: A judge's tokens for a row, and their price, if its server counted them.
    cost: CallCost | None = None


@dataclass(frozen=True, eq=False)
class Calibration:
    #: The golden set's name.
    name: str
    #: The labelled rows, and the rule's verdict on each. A verdict's row is masked, and is the one to show.
    rows: tuple[Row, ...]
    verdicts: tuple[Verdict, ...]
    #: Those verdicts, less the ones on rows that only repeat another.
    distinct: tuple[Verdict, ...]
    unlabelled: int
    tolerances: Tolerances
    objective: Objective
    #: Best first.
    metrics: tuple[MetricResult, ...]
    #: The weighted sum, when the rule is a blend.
    blend: MetricResult | None
    #: Each clause of the rule, in the units in which it is printed. Its counts are the whole rule's.
    clauses: tuple[MetricResult, ...]
    #: Each metric's share of a blend's spread on the golden rows, largest first.
    influence: dict[str, float]
    #: Empty when the rows have no criteria.
    criteria: tuple[Criterion, ...]
    #: A figure is NaN if no row has its label, or nearly all that have it are prioritised.
    held_out: Estimate
    #: How many labels those figures rest on.
    distinct_labels: int
    #: The same figures with prioritised rows counted too. They are no forecast for new outputs.
    all_rows: Estimate
    #: The errors of the customary cut at 0.80, by its name, if some metric has that custom.
    customary: dict[str, Estimate]
    #: ``None`` with no failing row.
    passing_everything: Estimate | None
    #: The rows whose label is most in doubt come first.
    misses: tuple[Miss, ...]
    tags: tuple[TagErrors, ...]
    probes: tuple[Probe, ...]
    warnings: tuple[str, ...]
    #: Where the outputs are class names, how they were mixed up.
    confusion: Confusion | None = None
    second_stage: SecondStage | None = None

    @property
    def escalated(self) -> int:
        """How many golden rows the second stage got."""
        return sum(verdict.stage == 2 for verdict in self.verdicts)

    @property
    def passing(self) -> int:
        return sum(row.label == "pass" for row in self.rows)

    @property
    def failing(self) -> int:
        return len(self.rows) - self.passing

    @property
    def baselines(self) -> dict[str, Estimate]:
        """The rules that need no fit, by name."""
        everything = {"pass everything": self.passing_everything} if self.passing_everything else {}
        return self.customary | everything

    @property
    def is_blind_to_code(self) -> bool:
        """Whether the outputs are code, and were judged as text."""
        scorers = (threshold.signature["scorer"] for threshold in self.tolerances.thresholds.values())
        return code.is_blind_to_code(self.rows, scorers)

    @property
    def model_labelled(self) -> int:
        return self.tolerances.fitted.model_labelled or 0

    @property
    def false_pass(self) -> int:
        return sum(miss.kind == "false pass" for miss in self.misses)

    @property
    def false_fail(self) -> int:
        return len(self.misses) - self.false_pass

    @property
    def unscored(self) -> int:
        """Rows that the rule could not decide."""
        return sum(verdict.passed is None for verdict in self.verdicts)

    @property
    def prioritised(self) -> int:
        """Rows that were picked for labelling by their scores."""
        return sum(row.prioritised for row in self.rows)

    @property
    def distinct_misses(self) -> list[Miss]:
        kept = set(map(id, self.distinct))
        return [miss for miss in self.misses if id(miss.verdict) in kept]

    def judged(self, label: str | None = None) -> int:
        """How many rows the rule could decide, of one label or of both."""
        return sum(each.passed is not None and label in (None, each.row.label) for each in self.verdicts)
