"""Whether many outputs pass together. ``check``, ``assert_pass_rate`` and the pytest marker all ask here."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from calibrate.display import count, exact_percent, excerpt
from calibrate.stats.gate import PassCount
from calibrate.stats.input_rates import CONCLUSIVE_SAMPLES, InputRate, InputRates, Sample
from calibrate.tolerances.masking import masked, masked_name
from calibrate.tolerances.verdict import Verdict, is_checked

Problem = Literal["leak", "unscored", "unchecked", "check", "rate", "input"]

#: The problems that say nothing about the outputs.
UNDECIDED = ("unscored", "unchecked")


class Result(NamedTuple):
    """What the gate needs of a verdict. It is small, since it may come from another process."""

    passed: bool | None
    #: Whether the rule or a required check applied to the output.
    checked: bool = True
    leaked: bool = False
    broke_a_check: bool = False
    sample: Sample | None = None

    @classmethod
    def of(cls, verdict: Verdict, *, text: bool = True) -> "Result":
        passed, failed = verdict.passed, verdict.passed is False
        return cls(
            passed,
            is_checked(verdict),
            failed and leaked(verdict),
            failed and broke_a_check(verdict),
            _sample(verdict, text),
        )


def leaked(verdict: Verdict) -> bool:
    """A leak check with no score counts too, where another failure would let a rate forgive the output."""
    return verdict.passed is False and any(f.leak and not f.passed for f in verdict.findings)


def broke_a_check(verdict: Verdict) -> bool:
    return any(f.fixed and f.required and f.passed is False for f in verdict.findings)


class RateGate:
    """Without ``min_pass_rate`` every output must pass. Memory does not grow with their number."""

    def __init__(
        self,
        min_pass_rate: float | None = None,
        min_input_pass_rate: float | None = None,
        strict_checks: bool = False,
    ) -> None:
        self.min_pass_rate, self.min_input_pass_rate = min_pass_rate, min_input_pass_rate
        self.strict_checks = strict_checks
        #: An output that nothing required applied to is left out, so that it cannot raise the rate.
        self.total = PassCount()
        self.unchecked = self.leaked = self.broke_a_check = 0
        self._samples = InputRates()

    def add(self, result: Result) -> None:
        if not result.checked:
            self.unchecked += 1
            return
        self.total.add(result.passed)
        self.leaked += result.leaked
        self.broke_a_check += result.broke_a_check
        if result.sample:
            self._samples.add(result.sample, result.passed)

    @property
    def rate(self) -> float:
        """The share of all outputs that must pass."""
        return 1 if self.min_pass_rate is None else self.min_pass_rate

    def problem(self) -> Problem | None:
        """The weightiest reason why the outputs do not pass."""
        if self.leaked:
            return "leak"
        if self.total.unscored:
            return "unscored"
        if not self.total.rows:
            return "unchecked"
        if self.strict_checks and self.broke_a_check:
            return "check"
        if not self.total.reaches(self.rate):
            return "rate"
        return "input" if self.total.failed and any(self.failed_inputs()) else None

    def inputs(self) -> Iterator[InputRate]:
        """The inputs with several samples, from the lowest rate up. A golden set's count only if asked."""
        return (each for each in self._samples if each.unlabelled > 1 or self.min_input_pass_rate)

    def failed_inputs(self) -> Iterator[InputRate]:
        return filter(self._fails, self.inputs())

    def leak_failure(self, noun: str) -> str:
        """How many outputs leaked, and the way out where the rate alone would have passed them."""
        of_all = f"of {count(self.total.rows, noun)}"
        failure = f"{self.leaked:,} {of_all} did not pass a leak check, which no pass rate forgives."
        if self.strict_checks or not self.total.reaches(self.rate):
            return failure
        return f"{failure} The rate is met: if the check guards no secret, give it `forgivable = true`."

    def input_failure(self) -> str:
        """How many inputs fail, and what they miss, as a clause."""
        inputs = count(sum(1 for _ in self.failed_inputs()), "input")
        if self.min_input_pass_rate is None:
            return f"{inputs} failed every sample"
        return f"{inputs} fell below a pass rate of {exact_percent(self.min_input_pass_rate)}"

    def _fails(self, each: InputRate) -> bool:
        if self.min_input_pass_rate is not None:
            return each.counts.reaches(self.min_input_pass_rate) is False
        all_failed = each.counts.failed == each.counts.rows
        return all_failed and each.unlabelled >= CONCLUSIVE_SAMPLES and self.rate > 0


def _sample(verdict: Verdict, text: bool) -> Sample | None:
    row = verdict.row
    if not (key := row.input_key()):
        return None
    checks = [check for check in verdict.checks if check.is_leak]
    name = f"row {excerpt(masked_name(row.id, row, checks), 40)}"
    if text and (inputs := row.texts("input")):
        name = f"{excerpt(masked(inputs[0], checks) if checks else inputs[0], 60)} ({name})"
    return Sample(_hash(key), _hash(row.texts("context")) if row.context else 0, name, row.label is not None)


def _hash(texts: Iterable[str]) -> int:
    data = "\0".join(map(str.strip, texts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
