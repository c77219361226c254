"""Sends the alerts in a ledger, and tries again until each address has taken each."""

import logging
import threading
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from whenabouts.alerts.addresses import Address
from whenabouts.alerts.ledger import Alert, Ledger
from whenabouts.core.errors import StorageError
from whenabouts.core.files import write_atomically
from whenabouts.core.times import format_length, format_recorded, format_time
from whenabouts.core.types import Match
from whenabouts.export.portraits import still_or_none
from whenabouts.export.text import one_line

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 2.0, 300.0  # seconds; each wait is twice the last
_FAILURES_IN_A_ROW = 2  # after so many the address is taken to be down, and not one alert to be refused


class Outbox:
    """It sends in a thread of its own, so that a server that is down holds up no search."""

    def __init__(self, ledger: Ledger, folder: Path, addresses: Sequence[Address]) -> None:
        self._ledger, self._folder, self._addresses = ledger, folder, addresses
        self._has_news, self._is_closing, self._failures = threading.Event(), False, Counter[str]()
        self._thread = threading.Thread(target=self._keep_sending, daemon=True)

    def __enter__(self) -> "Outbox":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        """What is being sent is waited for, or it would be sent again."""
        self._is_closing = True
        self._has_news.set()
        self._thread.join()

    def prepare(self, match: Match) -> Alert:
        when = format_recorded(match.recorded_at) if match.recorded_at else None
        lasts = f"{format_length(match.clock_length)}, score {match.score:.2f}"
        facts = when, lasts, f"{match.video.name} at {format_time(match.start)}", *match.texts.values()
        title = one_line(f"{match.camera}: {match.query}" if match.camera else match.query)
        alert = Alert(uuid.uuid4().hex, title[:200], "\n".join(map(one_line, filter(None, facts))))
        if content := still_or_none(match):
            write_atomically(self._still(alert), content)
        return alert

    def wake(self) -> None:
        self._has_news.set()

    def _still(self, alert: Alert) -> Path:
        return self._folder / f"{alert.id}.jpg"

    def _keep_sending(self) -> None:
        wait = FIRST_WAIT
        while not self._is_closing:
            self._has_news.clear()
            try:
                failed = [address.name for address in self._addresses if not self._send_to(address)]
            except StorageError as error:
                log.warning("%s", error)
                failed = []
            for name in failed:
                log.warning("An alert could not be sent to %s. It is kept, and tried again.", name)
            self._has_news.wait(0 if self._is_closing else wait)
            wait = min(2 * wait, LONGEST_WAIT) if failed else FIRST_WAIT

    def _send_to(self, address: Address) -> bool:
        with self._ledger.lock:
            unsent = [one for one in self._ledger.state.unsent if address.key not in one.sent_to]
        failures = 0
        # In order, but one that is refused again and again does not hold up the rest.
        for alert in sorted(unsent, key=lambda one: self._failures[one.id] // 5):
            if self._is_closing or failures >= _FAILURES_IN_A_ROW:
                break
            if address.send(alert.title, alert.body, still if (still := self._still(alert)).exists() else None):
                self._mark(alert, address)
            else:
                failures += 1
                self._failures[alert.id] += 1
        return not failures

    def _mark(self, alert: Alert, address: Address) -> None:
        with self._ledger.lock:
            alert.sent_to.append(address.key)
            if is_done := all(one.key in alert.sent_to for one in self._addresses):
                self._ledger.state.unsent.remove(alert)
            self._ledger.save()
        if is_done:
            self._still(alert).unlink(missing_ok=True)
