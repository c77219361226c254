from whenabouts.cli import terminal


def run() -> None:
    """List the recipes that `train` knows by name, and the figure that each aims at."""
    from whenabouts.research.reproduction.papers import aims
    from whenabouts.research.training.recipe_files import built_in

    aim = {name: f" Aims at {figure}." for name, figure in aims().items()}
    terminal.print_columns([[name, summary + aim.get(name, "")] for name, summary in built_in().items()])
