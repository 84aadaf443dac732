"""The protocol that every scorer follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from calibrate.goldens.row import Row
from calibrate.stats.bounds import Bounds, Direction
from calibrate.text.foreign.identify import Languages, languages_among
from calibrate.text.invisible import Span, visible
from calibrate.text.replies.answer import answer_of, reply_of

if TYPE_CHECKING:
    from calibrate.optimizer.learning import Learner

Against = Literal["reference", "context", "input"]

# answer: the content alone. reply: as written, less the reasoning. raw: every character.
View = Literal["answer", "reply", "raw"]

# from scratch: its scores say nothing before. to adjust: it scores sensibly before, and better after.
# once: it learns before any row is scored, and itself keeps a row's own input out of that row's score.
Learning = Literal["from scratch", "to adjust", "once"]

#: The default bounds of a yes-or-no check, and of a count of faults.
YES = Bounds(min=1)
NONE_FOUND = Bounds(max=0)
#: Of a flag or a chance that something is wrong.
NOT_FLAGGED = Bounds(max=0.5)


class Score(NamedTuple):
    """A value and its explanation. ``None`` means not scored, and the reason then says why."""

    value: float | None
    reason: str = ""

    @property
    def sentence(self) -> str:
        """The sentence of the output or of a reference that costs most, if the scorer knows one."""
        return ""

    def changed(self, value: float | None, reason: str) -> "Score":
        """Another value or reason, about the same sentence."""
        return Located(value, reason).at(self.sentence) if self.sentence else Score(value, reason)


class Located(Score):
    """A score that knows its sentence. It is still a pair of a value and a reason."""

    _sentence = ""

    @property
    def sentence(self) -> str:
        return self._sentence

    def at(self, sentence: str) -> Self:
        self._sentence = sentence
        return self


class Absent(Score):
    """No value, because the output lacks what is to be measured. A fixed check counts that as a failure."""


@dataclass(frozen=True, kw_only=True)
class Scorer:
    """A frozen dataclass whose fields are its settings. Its docstring's first line describes it."""

    #: Whether to read the output as it stands, reasoning and markup included. Unset, ``reads`` decides.
    raw: bool | None = None

    reads: ClassVar[View] = "answer"
    #: Whether it gets the texts without invisible characters, which would hide a word or split a number.
    skips_invisible: ClassVar[bool] = False
    #: Raise it whenever some row would get another value: stored thresholds then ask for a new fit.
    version: ClassVar[int] = 1
    direction: ClassVar[Direction] = "higher"
    #: Scorers of one family measure much the same thing, and share one vote in a blend.
    family: ClassVar[str] = ""
    #: Values closer than this are ties.
    noise: ClassVar[float] = 1e-9
    #: What a fixed check asks for when it gives no bound; ``None`` if it must give one.
    default_bounds: ClassVar[Bounds | None] = None
    english_only: ClassVar[bool] = False
    #: Whether a blend reads the value as log-odds.
    probability: ClassVar[bool] = False
    #: Whether scoring a row may cost money or have effects, so that only real rows should be scored.
    costly: ClassVar[bool] = False
    #: Settings that change no value, such as a time-out, and so may be edited after a fit.
    neutral_settings: ClassVar[tuple[str, ...]] = ()
    #: Settings that a person may edit after a fit. The bounds then hold, and the fit's figures do not.
    editable_settings: ClassVar[tuple[str, ...]] = ()
    #: Whether it gives 1 or 0, and no other metric may make up for a 0 that the labels bear out.
    decisive: ClassVar[bool] = False
    #: What a fit that stores this scorer warns of.
    fit_caution: ClassVar[str] = ""

    def score(self, rows: Sequence[Row]) -> list[Score]:
        """One score for each row, in order. Raise ``ScorerError`` when no row can be scored."""
        raise NotImplementedError

    def view(self) -> View:
        if self.raw is None:
            return self.reads
        return "raw" if self.raw else "reply" if self.reads == "reply" else "answer"

    def viewed(self, row: Row) -> Row:
        """The row as ``score`` should get it: its output and references in this scorer's view."""
        view = self.view()
        if view == "raw":
            return row
        row = _without_invisible(row) if self.skips_invisible else row
        read = answer_of if view == "answer" else reply_of
        output, written = read(row.output), row.reference or ()
        written = (written,) if isinstance(written, str) else written
        for reference in written:
            if read(reference) != reference:
                return replace(row, output=output, reference=tuple(read(text) or text for text in written))
        return row if output == row.output else replace(row, output=output)

    def needs(self) -> str:
        """The row fields that it reads besides ``output``, in words."""
        return ""

    def extra_keys(self) -> tuple[str, ...] | None:
        """The keys of ``Row.extra`` that it reads, or ``None`` for any. Exports keep only these."""
        return ()

    def compares_calls(self) -> bool:
        """Whether it reads a reference as tool calls. An approved answer then gives its calls."""
        return False

    def finds_leaks(self) -> bool:
        """Whether what it finds must not be shown. Such a scorer also has ``leak_spans``."""
        return False

    def leak_spans(self, text: str) -> list[Span]:
        """Where the text has what must not be shown. The whole text, if the search gives up."""
        return []

    def leaks_in_calls(self, row: Row) -> list[str]:
        """What must not be shown in the arguments of the row's tool calls."""
        return []

    def bound_to(self, rows: Sequence[Row]) -> Self:
        """A copy with the choices that depend on the golden set made; raise ``InputError`` if unsuited."""
        return self

    def pinned(self) -> Self:
        """A copy whose settings identify the model or code as it is now.

        A fit stores these settings. If pinning them again changes any, the threshold is stale.
        """
        return self

    def is_repeatable(self) -> bool:
        """Whether its pinned settings say all about it, so that another process may reuse its results."""
        return True

    def learns(self) -> Learning | None:
        """How it has yet to learn from labels, if at all. Such a scorer has ``learner`` and ``frozen``."""
        return None

    def learner(self, rows: Sequence[Row], masked: Sequence[Row]) -> "Learner":
        """What it needs of the rows in order to learn. It may store only what is still in ``masked``."""
        raise NotImplementedError

    def frozen(self, learner: Any, learnt: Any) -> Self:
        """A copy whose settings hold what ``learner.fit`` gave. It has nothing more to learn."""
        raise NotImplementedError

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        """The lowest format of a tolerances file that can hold the scorer with these settings."""
        return 1

    def prefetch(self) -> None:
        """Download whatever scoring will need."""

    def settings(self) -> dict[str, Any]:
        """The settings that rebuild this scorer, as plain values."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items() if v is not None}


def row_languages(row: Row) -> Languages:
    """The languages of a row, from all its texts, since one short text says little."""
    return languages_among(
        (row.output, *row.texts("input"), *row.texts("reference"), *row.texts("context")[:3])
    )


def _without_invisible(row: Row) -> Row:
    changed: dict[str, Any] = {}
    for name in ("output", "input", "reference", "context"):
        if written := getattr(row, name):
            seen = visible(written) if isinstance(written, str) else tuple(map(visible, written))
            changed |= {name: seen} if seen != written else {}
    return replace(row, **changed) if changed else row


@dataclass(frozen=True, kw_only=True)
class RowScorer(Scorer):
    """A scorer that gains nothing from batches."""

    def score(self, rows: Sequence[Row]) -> list[Score]:
        return [self.score_row(row) for row in rows]

    def score_row(self, row: Row) -> Score:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class YesNo(RowScorer):
    """A scorer that gives 1 for a sound output, and otherwise 0 with the fault as its reason."""

    default_bounds = YES

    def score_row(self, row: Row) -> Score:
        fault = self.fault(row)
        return Score(0, fault) if fault else Score(1)

    def fault(self, row: Row) -> str | None:
        raise NotImplementedError
