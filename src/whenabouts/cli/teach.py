from typing import Annotated

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.cli import options, terminal
from whenabouts.core.wording import count
from whenabouts.search.naming import Name


def run(
    name: Annotated[str, typer.Argument(metavar="NAME", help='Such as Rex, or "our van".')],
    like: Annotated[
        list[str] | None, typer.Option(metavar="IMAGE", help="A picture that shows it. Repeatable.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="VIDEO@TIME", help="A moment that shows it. Add @X,Y,W,H for a box. Repeatable."),
    ] = None,
    unlike: Annotated[
        list[str] | None, typer.Option(metavar="EXAMPLE", help="A picture or a moment of another. Repeatable.")
    ] = None,
    sort: Annotated[
        str | None, typer.Option("--as", metavar="TEXT", help='What it is: "a dog".', show_default="a guess")
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Give it this name instead.")] = None,
    drop: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Take away the example with this number. Repeatable.")
    ] = None,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Give a name to a person, a pet or a thing, to use in searches. It goes by looks, and not by faces."""
    with terminal.indexing_progress() as on_progress:
        taught = api.teach(
            name,
            [*(like or ()), *(at or ())],
            unlike=unlike or (),
            sort=sort,
            rename=rename,
            drop=drop or (),
            index_dir=index,
            encoder=encoder,
            runtime=runtime,
            on_progress=on_progress,
        )
    _print(taught)
    if sort is None and (like or at):
        terminal.note(f"If {taught.name} is not {taught.sort}, correct that with --as.")


def list_names(
    forget: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Forget this name, with its examples. Repeatable.")
    ] = None,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
) -> None:
    """List the names that were taught, or forget one."""
    for name in forget or ():
        api.forget(name, index_dir=index)
        terminal.note(f"Forgot {name}.")
    known = api.names(index_dir=index)
    for one in known:
        terminal.print_json(vars(one)) if as_json else _print(one)
    if not (known or forget):
        terminal.note('Nothing has a name yet; "whenabouts teach" gives one.')
        raise typer.Exit(terminal.NOTHING_FOUND)


def _print(named: Name) -> None:
    examples = [*(("like", one) for one in named.like), *(("unlike", one) for one in named.unlike)]
    about = f" is {named.sort}, known from {count(len(examples), 'example')}."
    terminal.out.print(Text.assemble((terminal.printable(named.name), "bold"), terminal.printable(about)))
    terminal.print_columns([[f"  {number}", *one] for number, one in enumerate(examples, 1)], right=(0,))
