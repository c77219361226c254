"""Finding the steps in the layouts that recipes, manuals and agendas have."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.query.lists.steps import parse_steps

STEPS = ["Boil 1.5 l of water", "2 eggs go in", "Serve"]
A, B, C = "Boil the water", "Add the eggs", "Serve them hot"
PLAIN, SENTENCES = f"{A}\n{B}\n{C}", f"{A}. {B}. {C}."
NUMBERED, BULLETED = f"1. {A}\n2. {B}\n3. {C}", f"- {A}\n- {B}\n- {C}"

RECIPES = {
    "bullets, then plain lines": f"Ingredients:\n- eggs\n- water\nMethod:\n{PLAIN}",
    "no colons": f"Boiled eggs\nServes 2\nIngredients\neggs\nwater\nMethod\n{PLAIN}",
    "no colons, spaced": f"Ingredients\n\neggs\n\nwater\n\nDirections\n\n{A}\n\n{B}\n\n{C}",
    "capitals": f"EGGS\n\nINGREDIENTS\n2 eggs\n1 l water\n\nPREPARATION\n{PLAIN}",
    "both bulleted": f"**Ingredients**\n* eggs\n* water\n\n**Instructions**\n{BULLETED}",
    "both numbered": f"Ingredients:\n1. eggs\n2. water\nSteps:\n{NUMBERED}",
    "both numbered, one heading": f"Ingredients:\n1. eggs\n2. water\n\n{NUMBERED}",
    "parts": f"Ingredients\nFor the eggs:\n- eggs\nFor the pan:\n- water\n- salt\n\n{NUMBERED}",
    "parts of the method": f"Ingredients:\n- eggs\nMethod:\nFor the pan:\n{A}\nFor the eggs:\n{B}\n{C}",
    "no heading for the method": f"You will need:\n- eggs\n- water\n\n{PLAIN}",
    "no heading and no gap": f"Ingredients:\n- eggs\n- water\n{PLAIN}",
    "amounts with no heading": f"2 eggs\n1 l water\n½ tsp salt\n\n{PLAIN}",
    "names with no heading": f"- eggs\n- water\n\n{PLAIN}",
    "unknown headings": f"Składniki:\n- 2 jajka\n- 1 l wody\nPrzygotowanie:\n{PLAIN}",
    "german": f"Zutaten für 2 Personen:\n- Eier\n- Wasser\n\nZubereitung:\n{PLAIN}",
    "a blog": "# Eggs\nMy aunt loved these.\nSo do I.\n\nPrep time: 5 min\n## Ingredients (for 2)\n- eggs\n- water\n"
    f"## Method\n{PLAIN}\n## Notes\n1. Fresh eggs are best\n2. So is salt\n## Nutrition\n- 80 kcal\n- 6 g protein",
    "method first": f"Method:\n{PLAIN}\n\nIngredients:\n- eggs\n- water",
    "a paragraph": f"Ingredients: eggs, water\nMethod: {SENTENCES}",
    "all on one line": f"Ingredients: eggs, water. Method: 1. {A} 2. {B} 3. {C}",
    "a titled paragraph": f"Boiled eggs\n\n{SENTENCES}",
    "steps on their own lines": f"STEP 1\n{A}\nSTEP 2\n{B}\nSTEP 3\n{C}",
    "bare numbers": f"1 {A}\n2 {B}\n3 {C}",
    "bare numbers on their own lines": f"1\n{A}\n2\n{B}\n3\n{C}",
}
ONE_LINE = {
    "numbers": f"1. {A}. 2. {B}. 3. {C}.",
    "no stops": f"1) {A} 2) {B} 3) {C}",
    "brackets": f"To make eggs: (1) {A}, (2) {B}; (3) {C}",
    "letters": f"a) {A} b) {B} c) {C}",
    "step": f"Step 1: {A}. Step 2: {B}. Step 3: {C}.",
    "bullets": f"• {A} • {B} • {C}",
    "dashes": f"- {A}. - {B}. - {C}.",
    "semicolons": f"{A}; {B}; {C}",
    "arrows": f"{A} -> {B} → {C}",
    "times": f"9:00 {A}, 9:15 {B}, 10:00 {C}",
    "two on one of the lines": f"1. {A}. 2. {B}.\n3. {C}.",
}
MANUALS = {
    "tools and warnings": f"Tools required:\n• pan\n• spoon\n\nWARNING: it is hot\n1. {A}\nNote: use a lid\n2. {B}\n"
    f"Caution:\nIt may splash.\n3. {C}\n\nTroubleshooting\n- Too soft\n- Too hard",
    "an outline": f"1. Tools\n- pan\n2. Cooking\n2.1 {A}\n2.2 {B}\n3. Serving\n3.1 {C}",
    "parts numbered anew": f"Unpacking:\n1. {A}\nPreparation:\n1. {B}\n2. {C}",
    "an introduction": f"# Eggs\nRead all of this first.\n\n## Cooking\n- {A}\n- {B}\n## Serving\n- {C}",
    "only headings": f"# Eggs\n## {A}\n## {B}\n## {C}",
    "a table": f"| # | Action | Who |\n|---|---|---|\n| 1 | {A} | Ann |\n| 2 | {B} | Bo |\n| 3 | {C} | Cy |",
    "colours": f"\x1b[1m1. {A}\x1b[0m\n2. {B}\n3. {C}",
    "circled": f"① {A}\n② {B}\n③ {C}",
}
AGENDAS = {
    "times": f"Team meeting\nDate: 3 May\nAttendees: Ann, Bo\n\n9:00 {A}\n9:15 - {B}\n10:00\t{C}",
    "ranges": f"Agenda\n09:00\u201309:15 {A}\n9.15am - 10am: {B}\n10 to 11:30 AM | {C}",
    "dotted times": f"9.00 {A}\n9.15 {B}\n10.00 {C}",
    "chapters": f"[0:00] {A}\n[12:30] {B}\n[1:02:03] {C}",
    "numbered times": f"1. 9:00 {A}\n2. 9:15 {B}\n3. 10:00 {C}",
    "attendees": f"Attendees:\n- Ann\n- Bo\n\nAgenda:\n{PLAIN}",
    "roman": f"I. {A}\nII. {B}\nIII. {C}",
    "items": f"Item 1: {A}\nItem 2: {B}\nItem 3: {C}",
}
LAYOUTS = {
    f"{kind}, {name}": text
    for kind, texts in {"recipe": RECIPES, "one line": ONE_LINE, "manual": MANUALS, "agenda": AGENDAS}.items()
    for name, text in texts.items()
}


@pytest.mark.parametrize(
    "text",
    [
        "Boil 1.5 l of water\n2 eggs go in\nServe",
        "Eggs\n\nBoil 1.5 l of water\r\n2 eggs go in\r\nServe\r\n\r\n",
        "Eggs\n====\nBoil 1.5 l of water\n\n2 eggs go in\n\nServe",
        "My eggs\n1. Boil 1.5 l\n   of water\n2) 2 eggs go in\n(3) Serve\n\nEnjoy!",
        "# Eggs\nIngredients:\n- eggs\n- water\n\n## Method\n1.Boil 1.5 l of water\n1. 2 eggs go in\n1. **Serve**",
        "Step 1: Boil 1.5 l of water\nSTEP 2 - 2 eggs go in\nStep 3\n\nServe",
        "Steps:\n• Boil 1.5 l of water\n* 2 eggs go in\n- [ ] Serve",
        "a) Boil 1.5 l of water\nb) 2 eggs go in\nc) Serve",
    ],
)
def test_steps_are_read_as_people_type_them(text):
    assert parse_steps(text).steps == STEPS


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_steps_are_found_in_any_layout(name):
    assert [step.rstrip(".") for step in parse_steps(LAYOUTS[name]).steps] == [A, B, C]


@pytest.mark.parametrize(
    "steps",
    [
        ["Introduction", "Materials", "Method", "Results"],
        ["Welcome", "Safety", "Tools", "Questions"],
        ["Safety", "Budget", "Questions"],
        ["Preparation", "Cooking", "Serving"],
        ["2 men talk", "3 dogs run", "a car passes"],
        ["A WHITE CAR", "A RED CAR"],
        ["A white car", "CCTV", "A red car"],
        ["a woman in a long grey cardigan comes into the room", "a man leaves"],
        ["Heat to gas mark 2. Wait.", "Add 1.5 kg, as in step 3. Stir."],
    ],
)
@pytest.mark.parametrize("mark", ["", "- ", "{}. "])
def test_what_only_looks_like_a_heading_or_a_number_is_kept(steps, mark):
    parsed = parse_steps("\n".join(mark.format(number) + step for number, step in enumerate(steps, 1)))
    assert (parsed.steps, parsed.skipped) == (steps, [])


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("Mr. Li boils water. He serves it!", ["Mr. Li boils water.", "He serves it!"]),
        ("Heat to 180°C. Add 2 tsp. salt. 2 eggs go in.", ["Heat to 180°C.", "Add 2 tsp. salt.", "2 eggs go in."]),
        (
            "Bring a large pan of water to the boil. Lower\nthe eggs into it.",
            ["Bring a large pan of water to the boil.", "Lower the eggs into it."],
        ),
    ],
)
def test_one_paragraph_is_split_into_sentences(text, steps):
    assert parse_steps(text).steps == steps


def test_what_was_left_out_is_named():
    summary = parse_steps(RECIPES["bullets, then plain lines"]).summary
    assert summary == 'Took 3 steps. Not taken as steps: "Ingredients:", "- eggs", "- water", "Method:"'


PIECES = "\n|\n\n|  |1. |2. |2.1 |- |• |# |9:00 |Method:|Notes:|Ingredients\n|Step 1|a) |---|\t|. |; ".split("|")


@given(st.lists(st.sampled_from([*PIECES, "{} ", "{} "]), max_size=25))
def test_no_word_is_lost_in_silence(pieces):
    text = "".join(piece.format(f"word{at}x") for at, piece in enumerate(pieces))
    parsed = parse_steps(text)
    shown = " ".join([*parsed.steps, *parsed.skipped])
    assert all(f"word{at}x" in shown for at, piece in enumerate(pieces) if "{" in piece)
