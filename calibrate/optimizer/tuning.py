"""The blend's constants. ``tests/optimizer/test_accuracy.py`` shows what a change to one costs."""

# Standardising

#: A similarity that barely moves in a sample must not be blown up to the size of the others.
MIN_SPREAD = 0.05
#: For a metric of unknown scale, only enough to divide by.
TINY_SPREAD = 1e-150
#: About how many rows of each label are paired to read an AUC. A large set has no need of all its pairs.
PAIRED_ROWS = 40

# The prior

#: Starting weights for a family of metrics that starting_weights.json lacks, on that table's scale.
USUAL_WEIGHT = 0.1
#: A judge, the user's own function and whole-text entailment are there because the user expects much of them.
VERDICT_WEIGHT = 0.3
VERDICT_FAMILIES = ("", "entailment", "fields", "sql")
#: A metric whose good end only the labels show, such as a column.
OPEN_WEIGHT = 0.05
#: A metric that learns from scratch, as wording does, beside all the other metrics' 1.
BLANK_WEIGHT = 0.25
#: It is offered to a rule only if its AUC is this many standard errors above chance.
BLANK_MIN_LEAD = 1.64
#: The chance that one metric matters far more than its share, and the odds that a share of 1 adds to it.
SURPRISE = 0.3
SHARE_ODDS = 30.0
#: How much likelier that is for an embedding: where right answers are paraphrases, no count of words will do.
PARAPHRASE_ODDS = 12.0
#: Real scores are far from normal, so the labels' evidence for a prior is discounted by this factor.
TEMPER = 0.75
#: No prior is taken to leave less of the labels' variance unexplained than this, or to have a flatter slope.
MIN_UNEXPLAINED = 0.02
MIN_SLOPE = 0.3
#: A prior is this much less likely for each metric in it whose good end was taken from the labels.
GUESS_ODDS = 1.6
#: A metric with no good end starts this far below its share, so that chance alone seldom brings it in.
#: The cost fades as its share rises to ``SURE_SHARE``.
ENTRY_COST = 0.1
SURE_SHARE = 0.1

# Solving

#: The starting weights count as this many rows.
PRIOR_ROWS = 60.0

# Pruning

MAX_METRICS = 8
#: Keeps a metric that stands in for a dropped one from taking a wild weight.
STAND_IN_RIDGE = 0.2
#: The share of a blend's variance that a metric must supply, and no other can, to be computed in test runs.
PRICE = 0.003
#: What is learnt from scratch costs little time, but it ties a rule to the golden rows.
BLANK_PRICE = 0.1
#: A model must be loaded, and then reads every word.
MODEL_PRICE = 0.015
PRICE_PER_WORD = 0.0007
MAX_PRICE = 0.3
#: One of a blend's metrics replaces it when it is better by this many standard errors.
BEATEN_BY = 1.96
WEIGHT_DIGITS = 2

# A decisive metric

#: It decides alone if it rejects no more than this share of the passing rows.
DECISIVE_FALSE_FAILS = 0.2
#: Other metrics join it if one's AUC on the rows that it passes is this many standard errors above chance.
DECISIVE_RIVAL_LEAD = 2.5
#: Its weight is this many times the most by which they have cleared their own cut.
DECISIVE_WEIGHT = 4.0

# Cutting, with prioritised rows

#: The pass rate is taken from the rows that were drawn at random, if there are this many.
RANDOM_ROWS = 10
#: Keeps the logistic curve of a standardised score finite.
CURVE_RIDGE = 0.1

# Learnt wording

#: It is learnt only from this many inputs of each label or more, and from no more rows than this.
WORDING_MIN_INPUTS = 3
WORDING_ROWS = 600
#: How many of the commonest words and pairs get a weight.
WORDING_FEATURES = 1000
WORDING_RIDGE = 1.5

# The second stage. ``benchmarks/escalation.py`` shows what a change costs.

#: A stage gets a band only if its AUC is this many standard errors above chance.
STAGE_MIN_LEAD = 1.0
#: One with no known good end is read the other way round if it is this many below.
STAGE_REVERSED_LEAD = 2.3
#: The mean and deviation of the normal priors on the log-odds: the intercept, the margin, and the stage.
STAGE_PRIORS = ((0.0, 0.35), (1.4, 0.6), (1.2, 1.1))
STAGE_MIN_SLOPE = 0.05
#: A margin counts for at most this many standard deviations.
STAGE_LARGEST_MARGIN = 2.0
#: The band is at most this share of the range in which the stage can turn a verdict. The rim is a toss-up.
STAGE_SHARE = 0.8
#: A band of this many standard deviations on each side holds nearly every row, so it is given them all.
STAGE_EVERY_ROW = 1.8
