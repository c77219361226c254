"""What the API takes and gives. Times are seconds, and a video is named by the id that /api/library gives it."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.limits import MAX_PADDING, MAX_QUERY_CHARACTERS, valid_text
from whenabouts.core.sorting import Sort
from whenabouts.core.types import Span
from whenabouts.export import MAX_MOMENTS
from whenabouts.export.names import UNTITLED
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.media.decode.reader import MAX_HOURS
from whenabouts.sources.registry import registered
from whenabouts.web.entries import STATES

Text = Annotated[str, AfterValidator(valid_text)]
Seconds = Annotated[float, Field(ge=0, le=MAX_HOURS * 3600)]
Probability = Annotated[float, Field(ge=0, le=1)]
Sentence = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS, pattern=r"\S")]
Format = Literal["zip", "mp4", "xml", "fcpxml", "edl", "otio", "csv", "json", "srt", "vtt", "txt", "png"]


def _list_states(schema: dict[str, Any]) -> None:
    schema["enum"] = [*STATES, *(kind.state for kind in registered())]


class Problem(BaseModel):
    detail: str


class Interval(BaseModel):
    start: Seconds
    end: Seconds

    @property
    def span(self) -> Span:
        return Span(round(self.start, 3), round(self.end, 3))

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start > self.end:
            raise ValueError("the start is after the end")
        return self


class Video(BaseModel):
    id: str
    name: str
    path: str
    state: str = Field(json_schema_extra=_list_states)
    progress: float
    duration: float | None
    offline: bool
    error: str | None
    is_quick: bool = Field(description="It can be searched, but only a quick pass was made over it so far")
    title: str = Field(description="Its name, with as many folders as tell it from the others")
    is_copying: bool = Field(description="It is still being written, and waits until that has ended")
    content: str | None = Field(default=None, description="Changes when the file does")
    is_photo: bool = False
    is_fixed: bool = Field(default=False, description="It is from a fixed camera, so it has objects")
    warnings: list[str] = Field(default=[], description="What is wrong with the file")
    recorded_at: str | None = None
    zone_is_guessed: bool = False
    speed: float = Field(default=1, description="Seconds on the clock to one of video")
    camera: str | None = None
    camera_id: str | None = Field(default=None, description="The same for the videos that `camera_of` chooses")
    recorded: str | None = Field(default=None, description="Its date and camera in words, with where each is from")
    next: str | None = Field(default=None, description="The file in which its recording goes on")


class Source(BaseModel):
    name: str = Field(description="As `in` takes it")
    title: str
    state: str = Field(description="Of a video while this is being indexed")
    work: str = Field(description="That state in words")


class Library(BaseModel):
    sources: list[Source] = Field(description="Those beside the picture")
    videos: list[Video]
    models: list[str]
    labels_file: str
    seconds_left: float | None = Field(description="Of the quick or the full pass, whichever is under way")
    cameras: list[str]
    problems: list[str] = Field(description="With the folders")


class Part(BaseModel):
    video: str
    start: float
    end: float


class Moment(BaseModel):
    video: str
    query: str
    start: float
    end: float
    score: float
    context: tuple[float, float] | None
    enriched: str | None
    words: str | None
    box: tuple[float, float, float, float] | None = Field(
        description="x, y, width and height, for a fixed camera or text"
    )
    paths: list[list[tuple[float, float, float, float, float]]] = Field(
        default=[], description="Of each object that it is about: times, each with the box then"
    )
    shown_at: float | None = Field(default=None, description="The time whose still shows it best")
    written: str | None
    sources: list[str] = Field(description="Those that matched: seen, said, written or heard")
    details: dict[str, str] = Field(default={}, description="What a source such as `heard` found there")
    recorded_at: str | None = Field(description="ISO 8601, at its start. A date alone if only the day is known.")
    recorded_from: str | None = Field(description="metadata, file name or sidecar")
    zone_is_guessed: bool = False
    time_conflict: str | None = Field(default=None, description="What another source says of its video's start")
    copies: list[str] = Field(default=[], description="The other videos that hold the same recording")
    camera: str | None
    parts: list[Part] = Field(description="Only if it goes on in the camera's next file")
    context_parts: list[Part] = Field(description="Only if any of the context is in another file")


class Reading(BaseModel):
    kind: str = Field(description="asks, event, context, which, period, camera or unanswered")
    meaning: str
    without: str | None = Field(description="The sentence without this part, if it can do without")


class Found(BaseModel):
    answer: str | None = Field(description="In words, if the sentence is a question")
    asks: str | None = Field(description="Such as who, when, whether or how many")
    is_answered: bool = Field(description="False if part of the question could not be, or nothing was recorded then")
    understood: list[Reading] = Field(description="How each part of the sentence was read")
    moments: list[Moment]
    best_guess: Moment | None = Field(description="Given if no moment reaches min_score")
    doubtful: list[Moment] = Field(description="Those to judge next, once the query has labels")
    more: bool
    searched: int = Field(description="How many videos were ready, and passed the filters")
    problems: list[str]
    notes: list[str] = Field(description="What was left out or not found, so that the moments are not misread")
    count: int | None = Field(description="Of all the moments, if the query asks how many times")
    seconds: float | None = Field(description="Of all the moments, if the query asks how long")
    period: str | None = Field(description="That of the filters and of the sentence, as it was understood")
    unsearched: list[str] = Field(description="The videos that are not indexed yet, or cannot be read in full")


class Picture(BaseModel):
    id: str


class Curve(BaseModel):
    edges: list[float]
    values: list[float] = Field(description="From 0 to 1; one for each stretch between two edges")


class Playback(BaseModel):
    plays: bool = Field(description="Whether browsers play the file itself, or need /preview")
    frame_rate: float
    preview_seconds: float


class Steps(BaseModel):
    video: str | None = Field(None, description="Without it, the list is a shot list for all the videos")
    text: Text
    model: str = DEFAULT_MODEL
    min_score: Probability = DEFAULT_MIN_SCORE


class Chapter(BaseModel):
    step: str
    moment: Moment | None
    takes: list[Moment] = Field(description="Of a shot list: other shots that fit, and that no line uses")


class Chapters(BaseModel):
    chapters: list[Chapter]
    skipped: list[str] = Field(description="Lines that were not taken as steps")


class Line(BaseModel):
    start: float
    end: float
    text: str


class FoundChapter(BaseModel):
    start: float
    end: float
    title: str
    source: str = Field(description="What its start was found in: seen, said or written")


class FoundChapters(BaseModel):
    chapters: list[FoundChapter]
    notes: list[str] = Field(description="What would give better ones, and which of YouTube's rules they break")


class MovedChapter(Interval):
    title: Text
    step: Annotated[int, Field(ge=1)] | None = Field(
        None, description="Which of a list's steps with this title it is. None for one of the video's own chapters."
    )
    found: Interval = Field(description="Where it was before it was moved")

    @property
    def key(self) -> object:
        """A step is known by its words. The video's own chapters may be given other titles."""
        return (self.title, self.step) if self.step else self.found.span


class MovedChapters(BaseModel):
    video: str
    steps: str | None = Field(description="The list in which a step was last moved")
    moved: list[MovedChapter]


class ChapterMove(BaseModel):
    video: str
    steps: Text | None = Field(None, description="The list that the chapter is a step of")
    chapter: MovedChapter


class Label(BaseModel):
    video: str
    query: str
    spans: list[tuple[float, float]] = Field(description="Empty if the event is absent")
    ids: list[str] = Field(description="One for each span. It changes when the span does.")
    contexts: list[tuple[float, float] | None] = Field(description="One for each span")
    is_wrong: bool = Field(default=False, description="Its one span is not the event")


class LabelChange(BaseModel):
    action: Literal["accept", "wrong", "absent", "remove"]
    video: str
    query: Sentence
    span: Interval | None = Field(None, description="To accept or remove. Without it, remove takes back `absent`.")
    context: Interval | None = None
    box: tuple[Probability, Probability, Probability, Probability] | None = Field(None, description="Of what is wrong")
    replaces: Interval | None = Field(None, description="The saved span that an accepted one corrects")
    ids: list[str] | None = Field(
        None,
        description="The saved spans to correct or remove. With any list, a span that overlaps another is refused.",
    )


class Named(BaseModel):
    name: Text


class NameExample(BaseModel):
    source: str
    is_liked: bool = Field(description="False if it shows another")
    still: str = Field(description="A data URL")


class Name(Named):
    sort: str = Field(description='What it is, such as "a dog"')
    examples: list[NameExample]


class Lesson(Named):
    like: list[Text] = Field([], description="As `like` in /search")
    unlike: list[Text] = []
    sort: Text | None = Field(None, description="Without it, that is guessed")


class NameChange(Named):
    rename: Text | None = None
    sort: Text | None = None
    drop: list[int] = Field([], description="The numbers of examples, from 1")


class Chosen(Interval):
    video: str
    query: Sentence
    score: Probability = 1


class ToExport(Chosen):
    query: Sentence = UNTITLED


class ToCollect(Chosen):
    is_sentence: bool = Field(True, description="Whether the query describes the moment, and so can be a label")


class Collecting(BaseModel):
    moments: Annotated[list[ToCollect], Field(max_length=10_000)]


class Collected(ToCollect):
    id: str
    is_changed: bool = Field(description="Its file has changed since it was collected")


class Collection(BaseModel):
    moments: list[Collected]
    unserved: int = Field(description="How many more there are, of videos that this server was not given")


class Ids(BaseModel):
    ids: list[str]


class Export(BaseModel):
    moments: Annotated[list[Chosen], Field(min_length=1, max_length=MAX_MOMENTS)]
    format: Format
    padding: Annotated[float, Field(ge=0, le=MAX_PADDING)] = 0
    sort: Sort | None = Field(None, description="Without it, the moments stay in the order given.")
