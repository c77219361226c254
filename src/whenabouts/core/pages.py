"""Writes an HTML page that needs no other file. Every value in it is escaped."""

from importlib.resources import files
from pathlib import Path

from whenabouts.core.files import write_atomically
from whenabouts.core.times import format_time

_HEAD_BYTES = 16_384


def write_page(path: Path, template: str, **values: object) -> None:
    write_atomically(path, page_bytes(template, **values))


def page_bytes(template: str, **values: object) -> bytes:
    import jinja2  # slow to load

    loader = jinja2.FunctionLoader(lambda name: files("whenabouts").joinpath(f"data/{name}").read_text("utf-8"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["clock"] = lambda seconds: format_time(max(seconds, 0))
    return environment.get_template(template).render(values).encode(errors="replace")


def is_page(path: Path, after_heading: str) -> bool:
    """Whether the file is empty, or one of our pages whose heading is followed by that text."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode(errors="replace")
    return not head or (" · Whenabouts</title>" in head and f"</h1>\n{after_heading}" in head)
