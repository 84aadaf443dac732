"""Entailment at a cost that does not grow with the text: only the doubtful claims are read."""

from itertools import islice

from calibrate.goldens.row import Row
from calibrate.scorers.meaning.entailment import Contradiction, Entailment, Pairs, lead_of, nearest, pack
from calibrate.text.support import Claim, SourceIndex, claims_in, source_of, terms_in
from calibrate.text.support.terms import weights_of
from calibrate.text.words import sentences

_CLAIMS_READ = _STATEMENTS_READ = 3
# In characters, so that a question, a premise and a claim fit the model's 512 tokens together.
_CLAIM, _STATEMENT, _PREMISE = 600, 400, 700
#: A premise shorter than this, as the lines of a dialogue make, takes in further statements.
_THIN_PREMISE = 350
#: Short texts are read whole, which keeps their pronouns clear.
_SHORT_TEXT, _SHORT_SOURCE = 300, 500
#: A certain reversal makes a claim as doubtful as if half of it were new.
_DOUBT_OF_A_CONFLICT = 0.5


class Entailed(Entailment):
    """Chance that the context supports the output's three most doubtful sentences, by an entailment model.

    Each is read against the few sentences of the context that hold its words; one copied from there is not
    read. The value lies halfway, in log-odds, between the mean sentence and the weakest. With no context,
    it is the chance that the output says what the reference says.
    """

    version = 2
    usual_fields = ("context", "reference")

    def _claims(self, row: Row, target: str) -> list[Pairs]:
        if not row.output.strip():
            return []
        name = self.field_of(row)
        if name == "reference":
            lead, stated, passages = lead_of(row), target, (row.output,)
        else:
            lead, stated, passages = "", row.output, row.texts(name)  # type: ignore[assignment]
        whole, source = "\n\n".join(passages).strip(), source_of(passages)
        is_short = len(pack(whole, _SHORT_SOURCE)) == 1
        if is_short and len(pack(stated, _SHORT_TEXT)) == 1:
            claims = [stated.strip()]
        else:
            claims = _doubtful(stated, passages, row.input or "")
        pairs = [
            (claim, [(lead + (whole if is_short else _premise(source, claim)), lead + claim)])
            for claim in claims
        ]
        return pairs or [(stated, [])]


class Contradicted(Contradiction, Entailed):
    """Chance that a sentence that `entailed` reads contradicts its source, at no further cost."""

    version = 2


def _doubtful(stated: str, passages: tuple[str, ...], asked: str) -> list[str]:
    pieces = [piece for sentence in sentences(stated) for piece in pack(sentence, _CLAIM)]
    claims = claims_in("\n".join(pieces), passages, asked)
    if not claims:
        return pack(stated, _CLAIM)[:1]
    ranked = sorted((claim for claim in claims if claim.text != claim.evidence), key=_doubt, reverse=True)
    return list(dict.fromkeys(claim.text for claim in ranked))[:_CLAIMS_READ]


def _doubt(claim: Claim) -> float:
    return claim.doubt + _DOUBT_OF_A_CONFLICT * max((each.certainty for each in claim.conflicts), default=0)


def _premise(source: SourceIndex, claim: str) -> str:
    """The statements that cover the claim's terms, in their own order. With few, the next best join them."""
    weights = weights_of(terms_in(claim))
    opening = range(min(_STATEMENTS_READ, len(source.statements)))
    ranked = dict.fromkeys(
        [*islice(source.cover(weights), _STATEMENTS_READ), *source.candidates(weights), *opening]
    )
    chosen: dict[int, str] = {}
    for rank, index in enumerate(ranked):
        text = nearest(pack(source.statements[index].text, _STATEMENT), claim)[0]
        room = _PREMISE if rank < _STATEMENTS_READ else _THIN_PREMISE
        if not chosen or len("".join([*chosen.values(), text]).encode(errors="replace")) <= room:
            chosen[index] = text
    return " ".join(chosen[index] for index in sorted(chosen))
