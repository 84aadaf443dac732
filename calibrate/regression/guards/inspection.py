"""Running the guards over the outputs of both runs."""

import re
from collections import Counter
from collections.abc import Sequence

from calibrate.errors import ScorerError
from calibrate.regression.boilerplate.finding import Boilerplate, SplitOutput
from calibrate.regression.guards.table import EXCLUSIVE_GUARDS, OTHER_GUARDS, RUDE, OutputGuard
from calibrate.regression.guards.view import Output, share_in, terms_of
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.text.language import language_of
from calibrate.text.replies.answer import own_words
from calibrate.text.words import count_words, sentences

#: The tone of at most this many different sentences is read, the commonest first.
_MOST_REMARKS = 300
_LONGEST_REMARK_WORDS = 30
_ROWS_FOR_THE_LANGUAGE = 200
_ONE_LANGUAGE = 0.8
_NUMBER = re.compile(r"\d+")
_PERSONAL = re.compile(r"\b(?:you(?:rs?|rself)?|me|my|I'm|questions?|ask(?:ed|ing)?)\b", re.IGNORECASE)


def inspect_outputs(
    inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun, boilerplate: Boilerplate
) -> bool:
    """Fill in each row's ``faults``. Returns false if the model that reads tone could not be had."""
    language = _usual_language(old)
    remarks: list[tuple[RunRow, list[str]]] = []
    for each in inputs:
        each.inspected = True
        before, after = [old.masked(row) for row in each.old], [new.masked(row) for row in each.new]
        splits = boilerplate.split(before, after)
        reworded = not each.changed or each.answer_changed
        for index, (scored, row) in enumerate(zip((*each.old, *each.new), (*before, *after), strict=True)):
            others = splits[len(before) :] if index < len(before) else splits[: len(before)]
            answers = [split.answer for split in others]
            shared = [text for split in others for text in split.boilerplate]
            output = Output(row, splits[index], answers, language, scored.wrong_fields is not None, shared)
            scored.faults = _faults(output, reworded)
            remarks.append((scored, _remarks(output)))
    return _flag_the_rude(remarks)


def _faults(output: Output, reworded: bool) -> tuple[str, ...]:
    def trips(guard: OutputGuard) -> bool:
        return (reworded or guard.reads_boilerplate) and guard.trips is not None and guard.trips(output)

    first = next(filter(trips, EXCLUSIVE_GUARDS), None)
    return tuple(guard.name for guard in (first, *filter(trips, OTHER_GUARDS)) if guard)


def _usual_language(run: StoredRun) -> str | None:
    rows = run.rows[:: len(run.rows) // _ROWS_FOR_THE_LANGUAGE + 1]
    outputs = (Output(run.masked(row), SplitOutput(""), [], None) for row in rows)
    languages = Counter(filter(None, (language_of(output.prose) for output in outputs)))
    return next((name for name, n in languages.items() if n >= _ONE_LANGUAGE * languages.total()), None)


def _remarks(output: Output) -> list[str]:
    """Boilerplate, and a first or last sentence that is new, personal, and not from the sources."""
    said = sentences(output.prose if output.form else output.split.answer)
    edges = [
        sentence
        for sentence in dict.fromkeys(said[:1] + said[-1:])
        if count_words(sentence) <= _LONGEST_REMARK_WORDS
        and _PERSONAL.search(own_words(sentence))
        and not any(sentence.lstrip("-*•> ") in other for other in output.others)
        and share_in(terms_of(sentence), output.sources) < 0.4
    ]
    return [*_rejoined(output.split.boilerplate), *edges]


def _rejoined(phrases: Sequence[str]) -> list[str]:
    """A lead-in, such as "Honestly,", is read with the rest of its sentence."""
    joined: list[str] = []
    for phrase in phrases:
        if joined and joined[-1].endswith((",", "—", "–", "-")):
            joined[-1] += f" {phrase}"
        else:
            joined.append(phrase)
    return joined


def _flag_the_rude(remarks: Sequence[tuple[RunRow, list[str]]]) -> bool:
    # Sentences that differ only in their numbers have one tone, so one stands for them all.
    in_order = sorted({sentence for _, said in remarks for sentence in said}, reverse=True)
    one_of = {_NUMBER.sub("0", sentence): sentence for sentence in in_order}
    remarks = [(row, [one_of[_NUMBER.sub("0", each)] for each in said]) for row, said in remarks if said]
    counts = Counter(sentence for _, said in remarks for sentence in said)
    if not counts:
        return True
    from calibrate.regression.guards.rudeness import rude_among

    try:
        rude = rude_among([sentence for sentence, _ in counts.most_common(_MOST_REMARKS)])
    except ScorerError:
        return False
    for row, said in remarks:
        if not rude.isdisjoint(said):
            row.faults += (RUDE.name,)
    return True
