"""One step of a trace, whichever tool recorded it."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record


class Kind(Enum):
    AGENT = auto()
    MODEL = auto()
    TOOL = auto()
    RETRIEVER = auto()
    RERANKER = auto()
    #: An embedding, a guardrail, a scorer or the like.
    HELPER = auto()
    #: A chain, or any function of the user's.
    OTHER = auto()

    @classmethod
    def named(cls, name: Any) -> "Kind":
        return _KINDS.get(plain(str(name)), cls.OTHER)

    @property
    def may_answer(self) -> bool:
        """Whether such a span's output can be a reply to the user."""
        return self in (Kind.AGENT, Kind.MODEL, Kind.OTHER)


_NAMES = {
    Kind.AGENT: "agent invoke_agent invoke_workflow",
    Kind.MODEL: "llm generation chat chat_model completion text_completion generate_content",
    Kind.TOOL: "tool execute_tool",
    Kind.RETRIEVER: "retriever retrieval",
    Kind.RERANKER: "reranker",
    Kind.HELPER: "embedding embeddings guardrail evaluator score parser prompt memory event",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


@dataclass(eq=False)
class Span:
    id: Any = None
    trace: Any = None
    parent: Any = None
    #: What the tool itself says. An application's root may have a parent, such as a web server's span.
    is_root: bool | None = None
    #: Whether having no parent only means that it lies directly inside its trace, perhaps beside others.
    may_have_siblings: bool = False
    kind: Kind = Kind.OTHER
    name: Any = None
    #: A number or an ISO date.
    start: Any = None
    #: Each is text, messages in any dialect, or a function's arguments or result.
    input: Any = None
    output: Any = None
    failed: bool = False
    #: What the error said.
    error: Any = None
    #: For a tool's span, the id of the model's call.
    call_id: Any = None
    #: These go to the example. Its id is the span's, unless ``columns`` has one.
    reference: Any = None
    note: str | None = None
    scores: Record = field(default_factory=dict)
    columns: Record = field(default_factory=dict)
    #: The reader sets these: the record that the span came from and its place, and the spans inside it.
    logged: Record = field(default_factory=dict)
    place: int | str = 0
    children: list["Span"] = field(default_factory=list)

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing that was said, as the span of a web request does."""
        return all(value in (None, "", {}, []) for value in (self.input, self.output))

    def steps(self, *, within: tuple[Kind, ...] = tuple(Kind)) -> list["Span"]:
        """The spans inside it, in order. Only those of the kinds ``within`` are opened."""
        found, waiting = [], self.children[::-1]
        while waiting:
            found.append(step := waiting.pop())
            if step.kind in within:
                waiting += reversed(step.children)
        return found
