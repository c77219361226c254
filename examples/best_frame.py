"""A grounder of your own: whenabouts eval examples/labels.jsonl --model examples/best_frame.py:BestFrame"""

from whenabouts import Answer, Moment, Request, Span, TextEncoder, Video


class BestFrame:
    """Answers with the stretch whose frame is most like the query."""

    def __init__(self, encoder: TextEncoder) -> None:
        self.encoder = encoder

    def ground(self, video: Video, request: Request) -> list[Answer]:
        track = video.track()
        answers = []
        for cosines in self.encoder.encode_text(request.queries) @ track.vectors.T:
            best = cosines.argmax()
            span = Span(track.edges[best], track.edges[best + 1])
            answers.append(Answer((Moment(span, score=(1 + cosines[best]) / 2),)))
        return answers
