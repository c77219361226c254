from whenabouts.cli import options, terminal


def run(
    labels: options.LabelsArgument,
    format: options.FormatOption = None,
    task: options.TaskOption = None,
    split: options.SplitOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count what a labels file holds, and what is odd in it."""
    from whenabouts.research.datasets.formats import read_dataset
    from whenabouts.research.datasets.quirks import count_quirks

    dataset = read_dataset(labels, format, task, split)
    targets = [row.target for row in dataset.rows]
    counts = {
        "videos": len(dataset.videos),
        "samples": len(dataset.groups()),
        "queries": len(targets),
        "spans": sum(len(target.spans) for target in targets),
        "absent": sum(not target.spans and not target.withheld for target in targets),
        "unlabelled": sum(target.withheld for target in targets),
    }
    quirks = count_quirks(dataset)
    if as_json:
        return terminal.print_json({"format": dataset.format, "split": dataset.split, **counts, "quirks": quirks})
    tasks = ", ".join(sorted({row.task for row in dataset.rows}))
    terminal.out.print(f"Format: {dataset.format}. Task: {tasks}." + f" Split: {dataset.split}." * bool(dataset.split))
    return terminal.print_columns([[f"{n:,}", what] for what, n in (counts | quirks).items() if n], right=(0,))
