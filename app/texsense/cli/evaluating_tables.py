"""An evaluation in the terminal: PAP@K by method, and by attribute."""

from texsense.cli.output import print_json, print_table
lazy from texsense.evaluation.retrieval.outcome import (
    Evaluation,
    Figures,
    GroupResult,
    MethodResult,
)


def print_evaluation(evaluation: Evaluation, *, as_json: bool) -> None:
    if as_json:
        return print_json(evaluation)
    print(f"Evaluation {evaluation.id}: {evaluation.title}")
    judging = evaluation.judging
    for group in evaluation.groups:
        print(f"\n{group.group_name}: {group.overview}")
        if group.simulated:
            print("These raters are simulated. The figures say nothing about people.")
        if not judging or judging.decided:
            _print_tables(group, evaluation.k, with_missing=judging is not None)
        for key, reason in group.unavailable.items():
            print(f"{key} is unavailable. {reason}")
        for note in filter(None, (group.stimuli, *group.notes)):
            print(note)
    print(f"\n{evaluation.protocol}")
    if judging:
        print(f"{judging.decided} of {judging.hits} hits have a verdict; {judging.tied} are tied.")
        if judging.link:
            print(f"Observers open {judging.link} on the server.")
    return print(f"For the report: texsense evaluations export {evaluation.id} report.html")


def _print_tables(group: GroupResult, ks: list[int], *, with_missing: bool) -> None:
    last = ks[-1]
    print()
    _print_methods(group.methods, ks, with_missing=with_missing)
    print("Percentages, with 95% intervals.\n")
    if group.halved:
        print("Every method on the half of the textures that estimates search:")
        _print_methods(group.halved, ks, with_missing=with_missing)
        print()
    print_table(
        (f"PAP@{last}", *group.methods),
        (
            (key, *(_percent(m.attributes[key].pap[last]) for m in group.methods.values()))
            for key in group.attributes
        ),
    )
    print()


def _print_methods(methods: dict[str, MethodResult], ks: list[int], *, with_missing: bool) -> None:
    last = ks[-1]
    headings = ["method", *(f"PAP@{k}" for k in ks), f"perceptual's lead at {last}"]
    print_table(
        headings + ["missing"] * with_missing,
        (
            [key, *(_figure(method, k) for k in ks), _figure(method.behind_perceptual, last)]
            + [method.missing[last]] * with_missing
            for key, method in methods.items()
        ),
    )


def _figure(figures: Figures | None, k: int) -> str:
    if figures is None:
        return ""
    interval = figures.interval[k]
    return _percent(figures.pap[k]) + (
        f" ({' to '.join(map(_percent, interval))})" if interval else ""
    )


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
