"""The names that people give to columns, and the field that each one suggests."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from calibrate.goldens.bookkeeping import BOOKKEEPING
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.goldens.row import FIELDS

#: How sure a name is, surest first. Of two columns for one field the surer wins, and equals are ambiguous.
EXACT, USUAL, COMPOUND, WEAK = range(4)

_USUAL = {
    "id": "row_id test_id case_id sample_id example_id uid",
    "input": "inputs question prompt query user_input user_query user_message user_prompt instruction "
    "frage pregunta",
    "output": "outputs actual actual_output model_output llm_output response answer completion prediction "
    "generated generation reply model_answer model_response llm_answer llm_response actual_answer "
    "actual_response candidate hypothesis antwort respuesta réponse",
    "reference": "references expected expected_output expected_answer expected_response ground_truth "
    "ground_truths groundtruth gold golden gold_answer golden_answer reference_answer correct_answer ideal "
    "ideal_answer target",
    "context": "contexts retrieved_contexts retrieval_context retrieved_context knowledge source_text "
    "passage passages",
    "label": "labels verdict human_label human_verdict pass_fail pass_or_fail acceptable is_correct",
    "labelled_by": "labeled_by labeller labeler annotator reviewer rater",
    "note": "notes comment comments remark remarks",
    "tags": "tag",
}
_WEAK = {
    "input": "message request rendered_prompt q",
    "output": "text summary translation",
    "context": "document documents article evidence reference_contexts",
    "label": "correct pass passed result outcome rating grade judgement judgment good ok approved accepted "
    "thumbs feedback human y y_true kto_tag",
}
# A name with one of these words in it, tried in this order: "expected answer" is no output.
_WORDS = {
    "note": "comment comments note notes",
    "label": "label verdict acceptable",
    "reference": "expected reference gold golden ideal truth",
    "context": "context contexts",
    "output": "output response answer completion generated generation prediction reply",
    "input": "question prompt query input",
}
_ABOUT_A_FIELD = re.compile(
    r"(^|_)(ids?|idx|index|time|ms|seconds|tokens?|count|length|len|words|scores?|cost|latency|type|date|url|"
    r"format|file|version|system|template|reason|lang|language|original|relevanc[ey]|similarity|"
    r"calls|topics)(_|$)"
)
_OUTPUT_JUDGED = re.compile(
    r"(^|_)(output|response|answer|reply)_(is_)?(correct|correctness|right|ok|good|quality|rating|grade)$"
)
_RIGHT_ANSWER = re.compile(r"(best|correct|right|accepted)_answers?_?\d*")
_FAULT = re.compile(
    r"(?<![a-z])(hallucinat|toxic|unsafe|harmful|unfaithful|incorrect|wrong|error|fail|bad(?![a-z])|violat)"
)
_NO_FAULT = re.compile(r"(?<![a-z])(no|non|not|free|pass|passed|correct|right|good|ok|safe)(?![a-z])")
_SPEAKER = re.compile(r"(^|_)(bot|chatbot|chatgpt|assistant|agent|generated)(_|$)")
_MACHINE = re.compile(
    r"(^|_)(judge|judged|llm|gpt\w*|claude|gemini|llama|ai|model|auto\w*|machine|pred|predicted|grader|"
    r"evaluator|metric|success)(_|$)"
)
_VOTER = re.compile(r"(annotator|rater|labell?er|reviewer|vote)_?(\d+|[a-z])|(vote|votes)_.+")

_NAMES = {
    **{name: (field, WEAK) for field, names in _WEAK.items() for name in names.split()},
    **{name: (field, USUAL) for field, names in _USUAL.items() for name in names.split()},
    **{field: (field, EXACT) for field in FIELDS},
}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """``Ground Truth``, ``groundTruth`` and ``ground-truth (optional)`` are all ``ground_truth``."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.sub(r"(?<=.)[(\[].*[)\]]\s*$", "", name[:200]))
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def is_machine_verdict(name: str) -> bool:
    return bool(_MACHINE.search(plain(name)))


def is_by_a_model(name: str) -> bool:
    return is_machine_verdict(name) or bool(_SPEAKER.search(plain(name)))


def asks_about_a_fault(name: str) -> bool:
    """Whether a yes in this column may well be a fail, as under "Hallucinated?"."""
    return bool(_FAULT.search(name.casefold())) and not _NO_FAULT.search(name.casefold())


def is_voter(name: str) -> bool:
    return plain(name) not in _NAMES and bool(_VOTER.fullmatch(plain(name))) and not is_machine_verdict(name)


def suggests(name: str) -> tuple[str, int] | None:
    """The field that a column's name suggests, and how surely."""
    key = plain(name)
    if key in _NAMES:
        return _NAMES[key]
    words = set(key.split("_"))
    if len(words) > 4 or key in BOOKKEEPING or _ABOUT_A_FIELD.search(key):
        return None
    if _RIGHT_ANSWER.fullmatch(key):
        return "reference", COMPOUND
    if _OUTPUT_JUDGED.search(key):
        return "label", WEAK
    for field, marks in _WORDS.items():
        if words.intersection(marks.split()):
            return None if field == "label" and is_machine_verdict(name) else (field, COMPOUND)
    return None


def field_of(name: str) -> str | None:
    suggestion = suggests(name)
    return suggestion[0] if suggestion else None


@lru_cache(maxsize=4096)
def stands_in_for(name: str) -> str | None:
    """The field that this key of a golden set is read as, when no row has the field under its own name."""
    field, sureness = ("reference", USUAL) if plain(name) == "answer" else suggests(name) or ("", WEAK)
    if sureness == EXACT or (sureness == USUAL and field in ("input", "reference", "context", "label")):
        return field
    return None


def named_keys(record: Mapping[str, Any]) -> set[str]:
    """The keys of a record whose names may suggest a field. ``verdict`` does only if it holds a label."""
    return {key for key, value in record.items() if not _is_like_label(key) or _is_a_label(value)}


def _is_like_label(key: str) -> bool:
    return plain(key) != "label" and stands_in_for(key) == "label"


def _is_a_label(value: Any) -> bool:
    return (
        not isinstance(value, Mapping | list) and USUAL_WORDS.knows(value) and bool(USUAL_WORDS.read(value))
    )


def stand_ins(keys: Collection[str]) -> list[tuple[str, str]]:
    """Those of a golden set's keys that would be read as a field which it lacks, each with that field."""
    pairs = ((key, stands_in_for(key)) for key in sorted(keys))
    return [(key, field) for key, field in pairs if field and field not in keys]
