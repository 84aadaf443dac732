"""The fields that say how a row was made and labelled, as against what the row is about."""

#: True while a label that contradicts the row's own awaits a decision.
DISPUTED = "disputed"
#: True on a row that was picked for labelling by its scores.
PRIORITISED = "prioritised"
#: Each voter's labels on criteria, as ``{"ana": {"polite": "fail"}}``.
CRITERIA_VOTES = "calibrate_criteria_votes"
#: Who gave a label that overrules or confirms earlier ones. Nameless labellers are told apart by number.
DECIDED_BY = "calibrate_decided_by"
#: On a row that comes back from a sheet: the label that it went out with. Never stored.
SENT_LABEL = "calibrate_sent_label"
#: Likewise: the criteria that it went out with, and a hash of the opinions on it then.
SENT_VIEW = "calibrate_sent_view"
#: On a row of a run whose call failed or gave no reply: the cause, which quotes nothing of the row.
NO_OUTPUT = "calibrate_no_output"
#: True on such a row if no retry would mend the fault, as one would a time-out or a rate limit.
LASTING_FAULT = "calibrate_lasting_fault"
#: On a case, or a new output for it: the names of the fields that may describe only the golden output.
OLD_FIELDS = "calibrate_old_fields"
#: True on a row of a run whose file has numbers, and no column of outputs.
NO_TEXT = "calibrate_no_text"
#: True on a row of a run whose label comes from a column that was only guessed to hold labels.
GUESSED_LABEL = "calibrate_guessed_label"
#: On a stored row whose input is masked: a few bits of the input's hash, to tell it from others like it.
MASKED_INPUT = "calibrate_masked_input"
#: On a stored row: the checks that it passed, and fails only now that its credentials are masked.
PASSED_UNMASKED = "calibrate_passed_unmasked"
#: On a baseline's row: what costly scorers, such as a judge, said. No golden set takes it.
RESULTS = "calibrate_results"
#: On a row that a review of two runs asked about: that review's id, which tells nothing of the row's run.
REVIEW = "calibrate_review"
#: Values that a later import gave for own fields that the row already had, as ``{"plan": ["free"]}``.
OTHER_VALUES = "calibrate_other_values"
#: The key of the input that a row was collected for, where the function changed what that key is made of.
COLLECTED_FOR = "calibrate_collected_for"
#: The hash of the function's code when it gave the output.
COLLECTED_WITH = "calibrate_collected_with"
#: The numbers that a row had before its texts were edited, as ``{"latency": [1.2]}``. No scorer reads them.
OLD_SCORES = "calibrate_old_scores"

#: Every field that labelling may change, but for ``labels``, which may be the user's own.
LABEL_FIELDS = ("label", "labelled_by", "votes", CRITERIA_VOTES, DECIDED_BY, DISPUTED, PRIORITISED)
#: The keys of ``Row.extra`` that describe one output, and are not passed on to a new one for its input.
ABOUT_AN_OUTPUT = (
    CRITERIA_VOTES,
    DECIDED_BY,
    DISPUTED,
    PRIORITISED,
    SENT_LABEL,
    SENT_VIEW,
    NO_OUTPUT,
    LASTING_FAULT,
    OLD_FIELDS,
    NO_TEXT,
    GUESSED_LABEL,
    OTHER_VALUES,
    COLLECTED_FOR,
    COLLECTED_WITH,
    OLD_SCORES,
    PASSED_UNMASKED,
    RESULTS,
    REVIEW,
    "collected_by",
    "sample",
)
#: Every key of ``Row.extra`` that is calibrate's own. No scorer has a use for them.
BOOKKEEPING = (*ABOUT_AN_OUTPUT, MASKED_INPUT, "test")
