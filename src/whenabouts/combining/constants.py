"""The constants for combining moments, under the script in `benchmarks/` that fits them."""

DEFAULT_MIN_SCORE = 0.2  # a miss costs a user more than a wrong moment, which one look rules out

# fit_constants.py temporal: before, after, then and while (temporal_relations.py).
NEAR_SECONDS = 10.0  # a pair this far apart counts half as much as one that touches
THEN_SECONDS = 60.0  # two events further apart than this do not make one moment
WEAKEST_CONTEXT = 0.2  # of the best context's score
HALF_TRUSTED_CONTEXT = 0.025  # the sentence says that it is there, so a faint one counts
SAME_EVENT_IOU = 0.5
REPORTED_CONTEXT = 0.05
JOINED_CONTEXT = 0.1  # "then" stretches the moment over its context, which needs more than a mention does

# Set by hand, for questions and chains (temporal_relations.py, chains.py).
FARTHEST_SHARE = 0.7  # of its score is left to a moment that a question asks for, however far its context is
UNSUPPORTED_SHARE = 0.01  # and to one that lacks its context, so that there is still a best guess
RECURRENCE_SHARE = 0.5  # of the best shot's score

# fit_constants.py steps: placing a list of steps together (step_alignment.py).
JUMP_PROBABILITIES = (0.05, 0.4, 1.0)  # that a step does not follow the last, in an ordered, loose or shuffled list
JUMP_PRIORS = (0.6, 0.2, 0.2)
PARAGRAPH_ODDS = 10.0  # that a paragraph's sentence is shown, beside an article's step

# Not fitted: these bound the work.
CONTEXTS_TRIED = 8  # for each moment
STEP_CANDIDATES = 16
