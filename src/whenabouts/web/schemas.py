"""What the API takes and gives. Times are seconds, and a video is named by the id that /api/library gives it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from whenabouts.core.limits import MAX_QUERY_CHARACTERS, valid_text
from whenabouts.core.sorting import Sort
from whenabouts.core.types import Span
from whenabouts.export import MAX_MOMENTS, MAX_PADDING
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.media.reader import MAX_HOURS
from whenabouts.web.served_videos import State

Text = Annotated[str, AfterValidator(valid_text)]
Seconds = Annotated[float, Field(ge=0, le=MAX_HOURS * 3600)]
Probability = Annotated[float, Field(ge=0, le=1)]
Sentence = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS, pattern=r"\S")]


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
    state: State
    progress: float
    duration: float | None
    offline: bool
    error: str | None
    is_quick: bool = Field(description="It can be searched, but only a quick pass was made over it so far")


class Library(BaseModel):
    videos: list[Video]
    models: list[str]
    labels_file: str
    seconds_left: float | None = Field(description="Of the quick or the full pass, whichever is under way")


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
    written: str | None
    sources: list[str] = Field(description="Which of seen, said and written matched")


class Found(BaseModel):
    moments: list[Moment]
    best_guess: Moment | None = Field(description="Given if no moment reaches min_score")
    more: bool
    searched: int = Field(description="How many videos were ready")
    problems: list[str]
    notes: list[str] = Field(description="What was left out or not found, so that the moments are not misread")
    count: int | None = Field(description="Of all the moments, if the query asks how many times")


class Curve(BaseModel):
    edges: list[float]
    values: list[float] = Field(description="From 0 to 1; one for each stretch between two edges")


class Playback(BaseModel):
    plays: bool = Field(description="Whether browsers play the file itself, or need /preview")
    frame_rate: float
    preview_seconds: float


class Steps(BaseModel):
    video: str
    text: Text
    model: str = DEFAULT_MODEL
    min_score: Probability = DEFAULT_MIN_SCORE


class Chapter(BaseModel):
    step: str
    moment: Moment | None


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


class Label(BaseModel):
    video: str
    query: str
    spans: list[tuple[float, float]] = Field(description="Empty if the event is absent")


class LabelChange(BaseModel):
    action: Literal["accept", "absent", "remove"]
    video: str
    query: Sentence
    span: Interval | None = Field(None, description="To accept or remove. Without it, remove takes back `absent`.")
    context: Interval | None = None
    replaces: Interval | None = Field(None, description="The saved span that an accepted one corrects")


class Chosen(Interval):
    video: str
    query: Sentence
    score: Probability = 1


class Export(BaseModel):
    moments: Annotated[list[Chosen], Field(min_length=1, max_length=MAX_MOMENTS)]
    format: Literal["zip", "mp4", "xml", "fcpxml", "edl", "otio", "csv", "json", "srt", "vtt", "txt", "png"]
    padding: Annotated[float, Field(ge=0, le=MAX_PADDING)] = 0
    sort: Sort | None = Field(None, description="Without it, the moments stay in the order given.")
