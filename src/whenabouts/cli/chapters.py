from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from whenabouts import api
from whenabouts.cli import columns, export_options, inputs, options, terminal
from whenabouts.loading import model_files
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store


def run(
    video: options.VideoArgument,
    *,
    asked: Options,
    export: export_options.ExportOption = None,
    clips: export_options.ClipsOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Split a video where the slide, the topic or the scene changes, and give each part a title."""

    def files_read() -> Iterator[Path]:
        Store(index)  # from here on, the guard knows its videos
        yield from [*inputs.videos_at([video]), *inputs.subtitles_of([video]), *model_files(encoder)]

    exports = export_options.Exports(export or (), clips, 0.0, overwrite, files_read)
    exports.check()
    with terminal.indexing_progress() as on_progress:
        chapters = api.chapters(
            video,
            index_dir=index,
            encoder=encoder,
            runtime=runtime,
            on_progress=on_progress,
            **asked,
        )
    if as_json:
        for one in chapters:
            terminal.print_json({"start": one.start, "end": one.end, "title": one.query, "source": one.sources[0]})
    else:
        terminal.print_columns([[Text(columns.times(one.span), "bold"), one.query] for one in chapters], right=(0,))
    exports.write(chapters)
