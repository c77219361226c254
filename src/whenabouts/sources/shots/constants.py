"""The default grounder's constants, under the script in `benchmarks/` that fits them.

One setting serves all footage. A logit is the encoder's scaled cosine of a sentence and a frame. The catalog is keyed
by these values, so it follows a change to any of them.
"""

# fit_constants.py curve: a sentence's curve over the frames, and where the picture changes (timeline.py).
BACKGROUND_SHARE = 0.5  # how much of a frame's similarity to every sentence is held against it
BACKGROUND_SOFTNESS = 3.8  # logits: about the spread of the background sentences over one frame
CUT_FRAMES = 3  # compared on each side of a cut
HALF_CUT_DISTANCE = 0.2  # the cosine distance that counts as half a cut
VIDEO_END_CUT = 0.4  # an event may or may not run to an end of the video
SAME_SCENE_COSINE = 0.7

# fit_constants.py spans: from a curve to proposals (spans.py).
SPAN_LEVEL = 0.65  # of the way from the video's mean to the peak: a second above it speaks for a span
SPAN_GAIN = 1.5  # log odds for each second, per contrast
SPAN_NOISE = 2.0  # logits: contrasts smaller than this mean little, so they give wide spans
CUT_BONUS = 5.0  # log odds for an end that falls on a full cut
INSIDE_SHARE = 0.14  # a frame stays if it is this likely to be inside, relative to the likeliest frame
SLOPE_LEVEL = 0.5  # of the way from the mean to the peak: what adjoins a span above this is its slope
ABSENCE_DROP = 11.5  # logits: an event has stopped once the curve is this far below its peak...
ABSENCE_SECONDS = 6.0  # ...for this long
VIDEO_END_DROP = 4.0  # logits: this far below the peak at an end of the video, the event does not run to it
PROPOSAL_FLOOR = 3.0  # logits: a span with less is almost never right, and is not proposed

# fit_constants.py boundaries: moving a proposal's ends (boundaries.py). The weights are in IoU with the proposal.
BOUNDARY_FRAMES = 20  # that an end may move
BEST_FRAME_DROP = 1.5  # logits below the peak: the frames that show what the event looks like
FULL_SIMILARITY = 0.6  # to those frames; more counts no more, since a shot changes as it goes
HALF_CLEAR_CONTRAST = 6.0  # logits above the video's mean: under this, the best frames may not be the event at all
BOUNDARY_NOISE = 2.0  # logits
PER_CUT = 1.16
PER_SIMILAR_SECOND = 0.069
PER_WEAK_SECOND = -0.031
PER_MEAN_SIMILARITY = 4.4  # times how often the picture is cut

# Set by hand: the measures of a span (measures.py, rivals.py, sought.py).
SOFTNESS = 1.5  # logits: rivals this close to the best one count too
POOLING = 3.0  # the same for frames, and where many rivals should have a say
CLIP_SECONDS = 30.0
CLEAR_LEAD = 6.0  # logits over the usual frame of the video
SYNONYM_LIKENESS = 0.5  # the nearest rival word must reach this
PICTURE_LOGITS = 50.0  # for a cosine of 1: this puts the contrast between scenes where a sentence's is
UNRELATED_COSINE = 0.54  # of two frames

# fit_constants.py uncut: the curve in a video of one place (uncut.py).
STRONGEST_CUT_LEVEL = 0.55  # of a full cut
USUAL_CUT_LEVEL = 0.39
PER_MOTION = 0.2  # logits for each standard deviation
PER_ODDITY = 0.2
FEEDBACK_SHARE = 0.8  # of the curve's own spread

# Set by hand: how much is searched (searched.py).
SAME_VIDEO_COSINE = 0.85  # on average, of a frame of each
SECONDS_A_SCENE = 10.0
LUCKY_SCENES = 80  # up to here, more scenes lower every score
MOST_SEARCHED_SCENES = 300  # up to here, they flatten the high ones

# fit_constants.py temporal and steps: a sentence with "while", and a list of steps (grounder.py).
WHILE_MARGIN = 3.0  # logits by which a pair may outscore the weaker of its two events
UNSEEN_CONTEXT = 0.7  # the share of its score that a sentence with "while" keeps when it is read whole
STEP_FLOOR = 0.0  # logits: a step's place in the order can make up for weak evidence

# Not fitted: these bound the work.
WINDOW_FRAMES = 600
MOST_SCENES = 32
