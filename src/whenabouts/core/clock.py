"""Times as people read them."""


def format_time(seconds: float) -> str:
    """`0:15.2`, or `1:02:03.0` from one hour on."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    head = f"{hours}:{minutes:02}" if hours else f"{minutes}"
    return f"{head}:{tenths / 10:04.1f}"
