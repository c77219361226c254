"""A command's help, with headings and examples."""

import re
from typing import Any

from typer.core import TyperCommand

FILTERS = "Where and when to look"
LEARNING = "Examples and verdicts"
SOURCES = "Speech, text, sounds and photos"
MODELS = "Slower models"
LABELS = "Labels"
OUTPUT = "Output"
INDEX = "The index"

_ARGUMENTS, _OPTIONS = "Arguments", "Options"
_FEW = 8  # rows that read better as one list

EXAMPLES = {
    "find": (
        'find "a cat after a cup of coffee" holiday/',
        'find "did anyone come in last night?" door/',
        'find --watch "a person" door/ --notify ntfys://ntfy.example.org/door',
        'find "a dog barks" door/ --sounds --in heard',
        'find "happy birthday" party.mp4 --speech --clips birthday/',
        'find "the day after tomorrow" films/ --literal',
        "find --like kite.jpg holiday/ --export kites.xml",
        'find "a cat" holiday/ --labels whenabouts-labels.jsonl',
    ),
    "judge": ('judge "a cat" --right garden.mp4@0:42-0:50 --wrong park.mp4@1:03-1:10',),
    "teach": ("teach Rex --like rex1.jpg --at garden.mp4@0:42", 'teach "our van" --at drive.mp4@2:10@0.5,0.4,0.3,0.3'),
    "report": ("report door/ --since yesterday --out day.html",),
    "align": ("align recipe.txt cooking.mp4 --export steps.srt", "align shots.txt holiday/ --export cut.xml"),
    "chapters": ("chapters lecture.mp4 --ocr --export chapters.txt",),
    "transcript": ("transcript lecture.mp4 --export lecture.srt",),
    "activity": ('activity door/ --since "last night" --picture moved.png',),
    "serve": ("serve holiday/ --speech",),
    "index": ("index holiday/ --quick", "index door/ --sounds --watch"),
    "eval": ("eval labels.csv --report report.html", "eval labels.csv --model my-model --save predictions.jsonl"),
    "label": ("label labels.csv --out enriched.jsonl",),
    "reproduce": ("reproduce edvtg", "reproduce edvtg 7 --check", "reproduce mllc 6 --data data/"),
    "train": ("train laptop labels=labels.csv --out my-model",),
}


class Command(TyperCommand):
    """Typer shows panels only in its Rich mode, which also boxes errors and puts Python's types beside arguments."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {_ARGUMENTS: [], _OPTIONS: []}
        parameters = self.get_params(ctx)
        for one in parameters:
            if not (row := one.get_help_record(ctx)):
                continue
            name, about = row[0], re.sub(r"\[default: \((.*?)\)", r"[default: \1", row[1])
            if one.param_type_name == "argument":
                sections[_ARGUMENTS].append((f"{one.metavar}{'...' * (one.nargs < 0)}", about))
            else:
                panel = getattr(one, "rich_help_panel", None) if len(parameters) > _FEW else None
                sections.setdefault(panel or _OPTIONS, []).append((name, about))
        if len(sections[_OPTIONS]) == 1:  # only --help, which need not come first
            sections[_OPTIONS] = sections.pop(_OPTIONS)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        if examples := EXAMPLES.get(self.name or ""):
            with formatter.section("Examples"):
                for example in examples:  # not wrapped, so that each can be copied
                    formatter.write(f"  whenabouts {example}\n")
