"""Indexes one video into the store, with checkpoints on the way."""

from contextlib import suppress
from pathlib import Path

from whenabouts.core.files import short_hash
from whenabouts.core.photos import is_photo
from whenabouts.core.types import Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing import resuming
from whenabouts.indexing.photo_track import photo_track
from whenabouts.media.proxies import proxies_beside
from whenabouts.store.store import Record, Store
from whenabouts.store.track_file import read_track, write_track


def index_video(
    store: Store, encoder: Encoder, path: Path, record: Record, rebuild: bool, quick: bool, report: resuming.OnProgress
) -> None:
    file, checkpoint = store.track_path(record, encoder.id), store.checkpoint_path(record, encoder.id)
    if is_photo(path) and (still := photo_track(path, encoder)):
        report(still.duration, still.duration)
        return write_track(file, still, encoder.name)

    def save_checkpoint(track: Track) -> None:
        write_track(checkpoint, track, encoder.name, record.path)

    store.trash.restore(short_hash(record.path))  # a checkpoint that was pruned
    files = [checkpoint, file]  # the second is there after a quick pass
    before = store.remembered(record)
    has_grown = before and before.size < record.size
    if before and has_grown:
        files.append(store.track_path(before, encoder.id))
    earlier = [] if rebuild else list(filter(None, map(read_track, files)))
    write_track(
        file, track := resuming.build_track(path, encoder, report, earlier, quick, save_checkpoint), encoder.name
    )
    with suppress(OSError):  # prune would remove it
        checkpoint.unlink(missing_ok=True)
    if not (quick or has_grown or proxies_beside(path)):  # those are meant to spare reading all of it
        store.editions.note(Path(record.path), record.edition, lambda: report(track.duration, track.duration))
    return None
