from whenabouts.cli import terminal


def run() -> None:
    """List the recipes that `train` knows by name."""
    from whenabouts.research.training.recipe_files import built_in

    terminal.print_columns([[name, summary] for name, summary in built_in().items()])
