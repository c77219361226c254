"""Where alerts go, through Apprise. An address may hold a password, so no message has all of it."""

import logging
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from whenabouts.core.errors import InputError
from whenabouts.core.files import short_hash

_HINT = "write one such as ntfys://HOST/TOPIC, mailtos://USER:PASSWORD@HOST, tgram://TOKEN/CHAT or https://HOST/PATH"


class Address:
    def __init__(self, url: str) -> None:
        import apprise  # slow to load

        logging.getLogger("apprise").propagate = False  # its messages have whole addresses
        # By default, a message would have a logo that the phone fetches from Apprise's own site.
        asset = apprise.AppriseAsset(
            app_id="Whenabouts", app_desc="Whenabouts", app_url="", image_url_mask="", image_url_logo=""
        )
        self._apprise, self.key = apprise.Apprise(asset=asset), short_hash(url := url.strip())
        scheme, joint, _ = url.partition("://")
        self.name = f"{scheme[:20]}://…" if joint else "that address"
        try:
            is_known = self._apprise.add([url]) or (
                scheme.lower() in ("http", "https") and self._apprise.add([_as_webhook(url)])
            )
        except ValueError:
            is_known = False
        if not (joint and is_known):
            raise InputError(f"cannot send alerts to {self.name}; {_HINT}")

    def send(self, title: str, body: str, still: Path | None) -> bool:
        """Whether it was taken."""
        return bool(self._apprise.notify(body, title, body_format="text", attach=str(still) if still else None))


def _as_webhook(url: str) -> str:
    """Apprise takes the arguments for its own, unless each is marked."""
    parts = urlsplit(url)
    query = urlencode([(f"-{name}", value) for name, value in parse_qsl(parts.query, keep_blank_values=True)])
    return parts._replace(scheme="jsons" if parts.scheme == "https" else "json", query=query).geturl()
