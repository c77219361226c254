"""The constants for fixed cameras. The benchmark `fit-cameras` fits the score's weights. The rest were set by hand."""

# How well a sentence fits a picture (description.py).
RIVAL_SOFTNESS = 1.5  # logits: rival sentences this close to the best one count too

# From that to spans (occurrences.py).
FRAME_SHARE = 0.4  # of the evidence; the rest is the best crop's
WRONG_SUBJECT = 1.0  # logits that a crop loses for each one by which it is of another category
SUBJECT_LEVEL = 0.0  # log odds of a category, above which it is in view...
SUBJECT_DROP = 3.0  # ...or else this far below the most that it reaches, since a small figure is never certain...
FAINTEST_SUBJECT = -2.0  # ...but no lower than this
SCENE_LEAD = 2.0  # log odds by which a whole frame must pass its empty scene to show a category
LARGE_REGION, CROP_LEAD = 0.05, 3.0  # over that share of the picture, a crop passes its frame by at most so much
VISITS_GAP = 0.15  # people come and go if nobody is there for this share of the time
CLEAR_MARGIN = 1.5  # logits over its rivals: such a crop counts, however much better another is
LEVEL_SHARE = 0.4  # of the way from the peak down to the usual frame: a second above that speaks for a span
LEAST_DROP = 1.5  # logits below the peak
BRIDGED_GAP = 4.0  # logit seconds: a dip of less does not end an occurrence
MISSING_MARGIN = -9.0  # logits over its rivals: a subject that is there, however small, seldom has less
MOST_AGAINST = 4.0  # logits that one second can count against a span

# The log odds that a span is right (occurrences.py).
SCORE_WEIGHTS = {
    "category": -0.008,
    "category odds": 1.266,
    "description": 0.401,
    "crop evidence": -0.006,
    "crop margin": 0.177,
    "specificity": 8.479,
    "crop over all rivals": 0.405,
    "missing subject": 1.047,
    "over recoloured": 0.328,
    "shortfall": -3.173,
    "frame shortfall": -0.253,
    "subject": 0.409,
}
# The more is searched, the more fits by luck.
SEARCHED_WEIGHTS = {"log hours": -0.7, "other scenes": -0.7, "description among others": -1.0}
MOST_HOURS = 13.0  # past that, most real events would be hidden
OWN_SCENES = 16  # so many may all be of one camera

# Changes (comings_and_goings.py).
REST_SECONDS = 2.5
HIDDEN_SECONDS = 2.5
ALIKE_LOGITS = 2.0
NEARBY = 1.0  # in a region's own size
GONE_SECONDS = 1.5
UNSEEN_SHARE = 0.5  # of the score, for a start or a stop with nobody in view on its other side
DOORWAY_SHARE = 0.6  # of the score, for "goes into the shop", which is read as leaving the view
NEWCOMER_SHARE = 0.6  # of the score, since one that was only lost for a moment looks the same

# The scene itself (scene.py).
SCENE_MARGIN = -2.0  # logits over the camera sentences, several of which may be true of a scene too
DISTINCT_MARGIN, DISTINCT_LOGITS = 3.0, 5.0  # over those sentences, and over the usual frame
EVENT_LOGITS = 3.0  # if a frame fits so much better than its empty scene, the sentence is about an event
SAME_VIEW_COSINE = 0.9
SCENE_SHARPNESS = 2.0
PLACE_LOGITS = 4.0  # an empty scene fits the name of its own place by so much or more
SURE_ABSENCE = 0.9  # what is small, far or hidden is missed
