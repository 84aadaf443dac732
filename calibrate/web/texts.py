"""A row's texts as the page shows them: laid out, marked, and with citations that lead to their passages."""

from calibrate.goldens.row import Row
from calibrate.labelling.conversation import tool_calls, turns
from calibrate.labelling.marks import marked
from calibrate.labelling.passages import cited, passages
from calibrate.text.answer import split_reasoning
from calibrate.web.calls import Json
from calibrate.web.markdown import tree


def texts(row: Row) -> Json:
    marks, sources = marked(row), passages(row)
    reasoning, reply = split_reasoning(row.output)
    earlier, question = turns(row)
    return {
        "input": row.input,
        "context": row.texts("context"),
        "output": row.output,
        "references": row.texts("reference"),
        "question": question,
        "turns": [{"role": turn.role, "tree": tree(turn.text)} for turn in earlier],
        "tool_calls": tool_calls(row),
        "passages": sources,
        "reasoning": reasoning,
        # Places count characters of the reply, which starts at "at" in the output.
        "reply": {
            "tree": tree(reply),
            "at": marks.reply_at,
            "marks": marks.in_reply,
            "citations": cited(reply, sources),
        },
        "reference_views": [
            {"tree": tree(text), "marks": own}
            for text, own in zip(row.texts("reference"), marks.in_references, strict=True)
        ],
    }
