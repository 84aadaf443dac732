"""Which span of a trace holds the user's question and the final reply.

That is the outermost span in which anything was said, unless it is a tool's, a retriever's or the like.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from calibrate.importers.tools.messages.read import turns_in
from calibrate.importers.tools.order import in_order
from calibrate.importers.tools.traces.span import Kind, Span


@dataclass
class Trace:
    #: The span that stands for the trace, or ``None`` if nothing shows which does.
    root: Span | None
    #: A span around all of the trace's, which is the root itself if the export has that.
    whole: Span

    @property
    def with_content(self) -> list[Span]:
        return [span for span in (self.whole, *self.whole.steps()) if not span.is_blank]


def traces_of(spans: list[Span]) -> list[Trace]:
    """The traces, in the order of the file. The spans may come in any order, and twice."""
    wholes = _trees(_with_siblings_joined(_once_each(spans)))
    # Where others have their root, the export was cut inside a trace that has none.
    is_cut = any(_is_root(whole) and not whole.is_blank and whole.kind != Kind.MODEL for whole in wholes)
    return [Trace(_root_of(whole, is_cut=is_cut), whole) for whole in wholes]


def _once_each(spans: list[Span]) -> list[Span]:
    seen: dict[str, list[Span]] = defaultdict(list)
    kept = []
    for span in spans:
        # A whole trace that comes twice is two rows, as in any table.
        is_a_span = span.id and (span.id != span.trace or span.is_root)
        twins = seen[f"{span.trace} {span.id}"] if is_a_span else []
        if not any((twin.input, twin.output) == (span.input, span.output) for twin in twins):
            twins.append(span)
            kept.append(span)
    return kept


def _with_siblings_joined(spans: list[Span]) -> list[Span]:
    """Several spans that lie directly inside one trace get the trace's own span as their parent."""
    tops = Counter(str(span.trace) for span in spans if not span.parent)
    rooted = {str(span.trace) for span in spans if span.id == span.trace and not span.may_have_siblings}
    joined = []
    for span in spans:
        if span.may_have_siblings and not span.parent and tops[str(span.trace)] > 1:
            if str(span.trace) not in rooted:
                rooted.add(str(span.trace))
                joined.append(Span(id=span.trace, trace=span.trace, place=span.place))
            span.parent, span.is_root = span.trace, None
        joined.append(span)
    return joined


def _is_root(span: Span) -> bool:
    return span.is_root if span.is_root is not None else not span.parent


def _trees(spans: list[Span]) -> list[Span]:
    """Each root with its children linked. Those of a missing root get a blank one, marked as no root."""
    by_id = {(str(span.trace), str(span.id)): span for span in spans if span.id}
    tops: dict[object, Span] = {}
    inside: dict[Span, Span] = {}
    for span in spans:
        parent = by_id.get((str(span.trace), str(span.parent))) if span.parent else None
        if parent and not _encloses(span, parent, inside) and (not span.is_root or parent.is_blank):
            inside[span] = parent
        elif _is_root(span):
            tops[span] = span
    roots = {str(span.trace): span for span in tops.values() if span.trace}
    for span in spans:
        if span not in inside and span not in tops:
            # An export may leave out the spans between a step and its root.
            key = str(span.trace or span.parent or id(span))
            inside[span] = roots.get(key) or tops.setdefault(key, Span(is_root=False, place=span.place))
    for span in spans:
        if span in inside:
            inside[span].children.append(span)
    for span in (*spans, *tops.values()):
        span.children = in_order(span.children, [child.start for child in span.children])
    position = {span: at for at, span in enumerate(spans)}
    return sorted(tops.values(), key=lambda top: position[top if top in position else top.children[0]])


def _encloses(span: Span, other: Span | None, inside: dict[Span, Span]) -> bool:
    """Whether making ``other`` the span's parent would close a loop."""
    while other is not None and other is not span:
        other = inside.get(other)
    return other is span


def _root_of(whole: Span, *, is_cut: bool) -> Span | None:
    outermost = _outermost(whole)
    if marked := [span for span in outermost if _is_root(span)]:
        return marked[0] if len(marked) == 1 else None
    # The calls of an agent's loop share their question, and the last one has the most turns.
    if len({_questions(span) for span in outermost}) != 1:
        return None
    last = max(reversed(outermost), key=lambda span: len(turns_in(span.input)))
    if last.kind == Kind.MODEL:
        return None if is_cut and not _is_root(whole) else last
    if last.kind == Kind.AGENT and last.is_root is not False:
        return last
    # Any function may be a mere step. One that answers has a model's call inside, or replies in messages.
    is_whole = any(step.kind == Kind.MODEL for step in last.steps()) or bool(turns_in(last.output))
    if _is_root(whole):
        is_alone = whole.children == [last] and last.is_root is not False
        return last if is_whole or is_alone else None
    return last if is_whole and not is_cut and last.is_root is not False else None


def _outermost(whole: Span) -> list[Span]:
    found, waiting = [], [whole]
    while waiting:
        span = waiting.pop()
        if not span.kind.may_answer:
            continue
        if span.is_blank and (span.kind == Kind.OTHER or not span.failed):
            waiting += reversed(span.children)
        else:
            found.append(span)
    return found


def _questions(span: Span) -> str:
    return repr([turn.text for turn in turns_in(span.input) if turn.role == "user"] or span.input)
