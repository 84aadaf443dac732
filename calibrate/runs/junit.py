"""A ``check`` run as JUnit XML: a test case for each row."""

from collections import Counter
from collections.abc import Iterator, Mapping
from html import escape
from tempfile import TemporaryFile

from calibrate.display import printable
from calibrate.runs.run import Outcome, Run
from calibrate.runs.summary import headline
from calibrate.stats.gate import PassCount
from calibrate.stats.pass_rate import Rate

_CHUNK_BYTES = 1 << 20
_END = "</testsuite>\n</testsuites>\n"


class JunitReport:
    """The cases wait in a temporary file, since the counts go before them."""

    def __init__(self, suite: str) -> None:
        self._suite = suite
        self._cases = TemporaryFile()  # noqa: SIM115
        self._uses: Counter[int] = Counter()

    def add(self, outcomes: list[Outcome]) -> list[Outcome]:
        """Record a batch, and hand it on."""
        self._cases.write("".join(_case(outcome, self._suite, self._uses) for outcome in outcomes).encode())
        return outcomes

    def document(self, run: Run) -> Iterator[bytes]:
        yield _head(run, self._suite).encode()
        self._cases.seek(0)
        while chunk := self._cases.read(_CHUNK_BYTES):
            yield chunk
        if run.problem == "unchecked":
            yield _error_case(headline(run)).encode()
        yield _END.encode()

    def close(self) -> None:
        self._cases.close()


def error_document(message: str) -> str:
    """The report of a run that stopped before it had a result."""
    return _opening("calibrate", PassCount(unscored=1)) + _error_case(message) + _END


def _error_case(message: str) -> str:
    problem = f'<error message="{_text(message)}">{_text(message)}</error>'
    return f'<testcase classname="calibrate" name="the run">{problem}</testcase>\n'


def _opening(suite: str, cases: PassCount, skipped: int = 0) -> str:
    counts = f'tests="{cases.rows + skipped}" failures="{cases.failed}" errors="{cases.unscored}"'
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="calibrate" {counts}>\n'
        f'<testsuite name="{_text(suite)}" {counts} skipped="{skipped}">\n'
    )


def _head(run: Run, suite: str) -> str:
    if run.problem == "unchecked":
        return _opening(suite, PassCount(unscored=1), run.gate.unchecked)
    rate = Rate.of(run.total.passed, run.total.rows)
    figures = {
        "pass_rate": rate.value,
        "pass_rate_low": rate.low,
        "pass_rate_high": rate.high,
        "min_pass_rate": run.gate.min_pass_rate,
    }
    return f"{_opening(suite, run.total, run.gate.unchecked)}{_properties(figures)}\n"


def _unique(id: str, uses: Counter[int]) -> str:
    """GitLab shows only the first case of a name. Names are counted by hash, to spare a long run's memory."""
    name = id
    while uses[hash(name)]:
        uses[hash(id)] += 1
        name = f"{id} ({uses[hash(id)]})"
    uses[hash(name)] += 1
    return name


def _case(outcome: Outcome, suite: str, uses: Counter[int]) -> str:
    problem = ""
    if not outcome.result.checked:
        problem = '<skipped message="no required check applies to this row"/>'
    elif not outcome.passed:
        element, reason = "error" if outcome.passed is None else "failure", _text(outcome.reason)
        output = "" if outcome.output is None else f"\noutput: {_text(outcome.output)}"
        kind = f' type="{_text(", ".join(outcome.failed))}"' if outcome.failed else ""
        problem = f'<{element} message="{reason}"{kind}>{reason}{output}</{element}>'
    names = f'classname="{_text(suite)}" name="{_unique(_text(outcome.id), uses)}"'
    values = {**outcome.scores, **({"calibrate.stage": outcome.stage} if outcome.stage else {})}
    # Jenkins xUnit's schema allows no <properties> in a test case.
    lines = "".join(f"{_text(name)}={value}\n" for name, value in values.items() if value is not None)
    printed = f"<system-out>{lines}</system-out>" if lines else ""
    return f"<testcase {names}>{problem}{printed}</testcase>\n"


def _properties(values: Mapping[str, float | None]) -> str:
    items = [f'<property name="{_text(k)}" value="{v}"/>' for k, v in values.items() if v is not None]
    return f"<properties>{''.join(items)}</properties>" if items else ""


def _text(text: str) -> str:
    return escape(printable(text))
