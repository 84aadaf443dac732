"""From labelled examples to a short table of tolerances."""

from collections.abc import Collection, Sequence

from calibrate.optimizer.fields.examples import Catalogue, Example, union
from calibrate.optimizer.fields.look_ups import is_named_as_look_up
from calibrate.optimizer.fields.proposals import generalised, narrowest
from calibrate.text.structure.allowances import Allowance
from calibrate.text.structure.traits import Traits

#: These let through what could be a real fault, so one row's label is weak evidence for them.
_WIDE = ("extra", "missing", "any value", "similar", "within", "before")
#: A field that this many passing rows have right is one that good outputs usually have right.
_USUALLY_RIGHT = 2


def learn_table(
    passing: Sequence[Example], failing: Sequence[Example], catalogue: Catalogue
) -> list[Allowance]:
    """Tolerances that pass as many of the passing rows as they can without passing failing ones."""
    good = [traits for _, traits in catalogue.traits(union(row.differences for row in passing))]
    every = [traits for _, traits in catalogue.traits(union(row.differences for row in (*passing, *failing)))]
    shown = {each for traits in good for each in narrowest(traits)}
    if catalogue.is_sql:
        # A condition that is worded like another is no more likely to mean the same.
        shown = {
            each for each in shown if each.word in ("extra", "any order") and each.key.startswith("select")
        }
    shown = {each for each in shown if not _is_doubtful(each, passing, failing, catalogue)}
    shown = {each for each in shown if each.word != "any value" or _is_free(each, passing, catalogue)}
    shown = _uncontradicted(shown, passing, failing, catalogue)
    expected = {field for row in (*passing, *failing) for field in row.right}
    expected |= {each.field for each in every if not each.kind.startswith("extra")}
    expected |= {field.removesuffix("[]") for field in expected}
    seldom_right = _seldom_right(every, passing, catalogue)
    wider = set() if catalogue.is_sql else generalised(shown, every, seldom_right, expected)
    storable = set(filter(catalogue.may_store, shown | wider))
    return _shortest(_uncontradicted(storable, passing, failing, catalogue))


def _seldom_right(every: Sequence[Traits], passing: Sequence[Example], catalogue: Catalogue) -> set[str]:
    """The tools that passing rows call unasked at least as often as they call them just when asked."""

    def lead(tool: str) -> int:
        extra = catalogue.excused_by(Allowance(tool, "extra"))
        return sum(bool(row.differences & extra) - (tool in row.right) for row in passing)

    return {tool for tool in {each.field for each in every if each.kind.endswith("call")} if lead(tool) >= 0}


def _is_free(any_value: Allowance, passing: Sequence[Example], catalogue: Catalogue) -> bool:
    """Whether good outputs put what they like in the field. A synonym now and then does not show that."""
    excused = catalogue.excused_by(any_value)
    differing = [row.differences & excused for row in passing if row.differences & excused]
    unrelated = sum(any(any_value in narrowest(t) for _, t in catalogue.traits(each)) for each in differing)
    right = sum(any_value.key in row.right for row in passing)
    return unrelated >= max(2, 2 * right, len(differing) / 3)


def _is_doubtful(
    allowance: Allowance, passing: Sequence[Example], failing: Sequence[Example], catalogue: Catalogue
) -> bool:
    """Whether it rests on one row that may be mislabelled: other good rows lack it, and a bad one has it."""
    excused = catalogue.excused_by(allowance)
    if allowance.word not in _WIDE or not any(row.differences & excused for row in failing):
        return False
    if allowance.word == "extra" and is_named_as_look_up(allowance.key):
        return False
    is_alone = sum(bool(row.differences & excused) for row in passing) < 2
    return is_alone and sum(allowance.key in row.right for row in passing) >= _USUALLY_RIGHT


def _uncontradicted(
    allowances: Collection[Allowance],
    passing: Sequence[Example],
    failing: Sequence[Example],
    catalogue: Catalogue,
) -> set[Allowance]:
    """While a failing row passes, stop excusing one of its differences, unless more passing rows need it."""
    table = {each: catalogue.excused_by(each) for each in allowances}
    while True:
        excused = union(table.values())
        let_through = [row for row in failing if row.differences and row.passes(excused)]
        kept = [row for row in passing if row.passes(excused)] if let_through else []
        options = []
        for bit, traits in catalogue.traits(union(row.differences for row in let_through) & excused):
            rest = union(each for each in table.values() if not each & bit)
            stopped = sum(not row.passes(rest) for row in let_through)
            lost = sum(not row.passes(rest) for row in kept)
            # A look-up that passing rows show is harmless, and the failing row more likely has another fault.
            if lost and traits.kind == "extra call" and is_named_as_look_up(traits.field):
                lost += 1
            if stopped and stopped >= lost:
                options.append((lost - stopped, is_named_as_look_up(traits.field), repr(traits), bit))
        if not options:
            return set(table)
        bit = min(options)[-1]
        table = {allowance: each for allowance, each in table.items() if not each & bit}


def _shortest(allowances: Collection[Allowance]) -> list[Allowance]:
    """Without those that another implies."""
    return sorted(
        each for each in allowances if not any(other.implies(each) for other in allowances if other != each)
    )
