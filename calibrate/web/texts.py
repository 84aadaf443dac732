"""A row's texts as the page shows them: laid out, marked, and with each claim's evidence."""

from calibrate.evidence import Annotation, CheckedClaim, annotate
from calibrate.evidence.excerpts import quoted
from calibrate.goldens.row import Row
from calibrate.labelling.conversation import tool_calls, turns
from calibrate.text.answer import split_reasoning
from calibrate.web.calls import Json
from calibrate.web.markdown import tree

#: A longer sentence is cut where it stands under a claim. A click shows it whole, in its passage.
_QUOTED_CHARACTERS = 200


def texts(row: Row) -> Json:
    found = annotate(row)
    earlier, question = turns(row)
    return {
        "input": row.input,
        "context": row.texts("context"),
        "output": row.output,
        "references": row.texts("reference"),
        "question": question,
        "turns": [{"role": turn.role, "tree": tree(turn.text)} for turn in earlier],
        "tool_calls": tool_calls(row),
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
            {"tree": tree(text), "marks": own}
            for text, own in zip(row.texts("reference"), found.reference_marks, strict=True)
        ],
    }


def _claim(found: Annotation, claim: CheckedClaim) -> Json:
    evidence = [
        {"quote": quote, "pieces": quoted(found, claim, quote, _QUOTED_CHARACTERS)}
        for quote in claim.evidence
    ]
    return {"end": claim.end, "evidence": evidence}
