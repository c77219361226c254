"""A program written from any release's docs keeps working. Never remove a line from `stored/public-surface.txt`."""

import inspect

from public_surface import released, shown, surface

import whenabouts


def test_nothing_that_was_released_has_gone():
    assert len(released()) > 500
    today = surface()
    needs = [line.removesuffix(")") for line in today if " needs (" in line]  # an argument may become optional
    assert [line for line in sorted(released() - today) if not any(map(line.startswith, needs))] == []


def test_only_what_the_docs_set_as_code_is_promised():
    pages = ["Call `find(top=3)` in any order.\n\n    whenabouts find --json\n", "`GET /api/search?q=`"]
    promised = {"python find takes top", "command whenabouts find --json", "route GET /api/search takes q"}
    others = {"python find takes order", "command whenabouts find --top", "route GET /api/search takes top"}
    assert shown(promised | others, pages) == promised


def public_things():
    for name in whenabouts.__all__:
        yield name, (value := getattr(whenabouts, name))
        for member, defined in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_") and (isinstance(defined, property) or inspect.isroutine(defined)):
                yield f"{name}.{member}", defined


def test_each_public_name_opens_with_a_whole_sentence():
    # A dataclass with no docstring is given its signature as one, which has no full stop.
    first_lines = {name: (thing.__doc__ or "").partition("\n")[0] for name, thing in public_things()}
    assert {"find", "Span.length", "Box.around", "Video.track"} <= set(first_lines)
    assert [name for name, line in first_lines.items() if not line.endswith(".")] == []
