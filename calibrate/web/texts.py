"""A row's texts as the page shows them: laid out, marked, and with each claim's evidence."""

from dataclasses import asdict

from calibrate.evidence import Annotation, CheckedClaim
from calibrate.evidence.excerpts import quoted
from calibrate.evidence.structure import SideBySide, annotate_beside, side_by_side
from calibrate.goldens.row import Row
from calibrate.labelling.conversation import tool_calls, turns
from calibrate.text.replies.answer import split_reasoning
from calibrate.web.calls import Json
from calibrate.web.markdown import tree

#: A longer sentence is cut where it stands under a claim. A click shows it whole, in its passage.
_QUOTED_CHARACTERS = 200


def texts(row: Row) -> Json:
    structure = side_by_side(row)
    found = annotate_beside(row, structure)
    references = row.texts("reference")
    earlier, question = turns(row)
    return {
        "input": row.input,
        "context": row.texts("context"),
        "output": row.output,
        "references": references,
        "question": question,
        "turns": [{"role": turn.role, "tree": tree(turn.text)} for turn in earlier],
        "tool_calls": tool_calls(row),
        "structure": structure and _structure(structure),
        "passages": found.passages,
        "reasoning": split_reasoning(row.output)[0],
        # Places count characters of the reply, which starts at "at" in the output.
        "reply": {
            "tree": tree(found.reply),
            "at": found.reply_at,
            "marks": found.marks,
            "citations": found.links,
            "claims": [_claim(found, claim) for claim in found.claims],
            "is_partial": found.is_partial,
        },
        "reference_views": [
            {"tree": tree(text), "marks": marks}
            for text, marks in zip(references, found.reference_marks, strict=True)
        ],
    }


def _structure(structure: SideBySide) -> Json:
    """No rule has a say here, so no difference is excused."""
    listed = structure.differences
    return asdict(structure) | {"differences": None if listed is None else [text for text, _ in listed]}


def _claim(found: Annotation, claim: CheckedClaim) -> Json:
    evidence = [
        {"quote": quote, "pieces": quoted(found, claim, quote, _QUOTED_CHARACTERS)}
        for quote in claim.evidence
    ]
    return {"end": claim.end, "evidence": evidence}
