"""The instructions: six for each task, each of which lets the model enrich a query or ground it directly.

They are short, since every token is paid for at every step. Trained weights depend on their wording.
"""

from whenabouts.core.types import Task

INSTRUCTIONS = {
    Task.QUERY: (
        "Say when this happens, adding details if it is vague:",
        "Find this moment. Describe it more fully first if that helps:",
        "When is this seen? If it is unclear, restate it with what you see:",
        "Locate this event, as written or with details from the video:",
        "Give the time of this event. You may add what it leaves out:",
        "Point to this in the video, filling in missing details if needed:",
    ),
    Task.PARAGRAPH: (
        "These happen in order. Say when, adding details to vague ones:",
        "Find each of these moments in turn. Describe one more fully if that helps:",
        "When is each part of this story seen? Restate unclear ones with what you see:",
        "Locate these events one after another, as written or with details from the video:",
        "Give the time of each sentence, in order. You may add what it leaves out:",
        "Point to each of these in sequence, filling in missing details if needed:",
    ),
    Task.QUESTION: (
        "Say when the answer to this is seen, adding details if it is vague:",
        "Find the moment that answers this. Describe it more fully first if that helps:",
        "When does the video answer this? If it is unclear, restate it with what you see:",
        "Locate the evidence for this question, as written or with details from the video:",
        "Give the time that settles this question. You may add what it leaves out:",
        "Point to where this is answered, filling in missing details if needed:",
    ),
    Task.ARTICLE: (
        "Some of these steps may be missing. Say which, and when the rest happen, adding details to vague ones:",
        "Find each step, or say that it is not shown. Describe one more fully if that helps:",
        "Which of these steps are seen, and when? Restate unclear ones with what you see:",
        "Locate the steps that occur, as written or with details from the video, and name those that do not:",
        "Give the time of each step, if it has one. You may add what it leaves out:",
        "Point to each step or report it absent, filling in missing details if needed:",
    ),
}

TRANSCRIPT_TITLE = "Speech, with its times in seconds:"

# With `extends_query`. Left to itself, a small model often goes on with "is shown in the video".
JOINING_WORDS = (" in", " on", " at", " with", " while", " near", " and")
EMPTY_WORDS = (" video", " clip", " query", " occur", " shown", " this")

# Equation 2: "The query {text} occurs at <INT>".
OPENING, OCCURS, NEVER_OCCURS = " The query", " occurs at", " never occurs in the video"
