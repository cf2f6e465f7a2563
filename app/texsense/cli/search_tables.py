"""How the terminal shows a search's answer."""

from itertools import zip_longest

from texsense.cli.output import print_table, remark
lazy from texsense.catalog.browse import PredictedLabel, Texture
lazy from texsense.ratings.attributes import list_attributes
lazy from texsense.runtime.library import Library
lazy from texsense.search.hits import Hit
lazy from texsense.search.searcher import Answer

# An example sets every attribute, which no terminal is wide enough for.
_MOST_COLUMNS = 6


def prediction_text(guess: PredictedLabel | None) -> str | None:
    if guess is None:
        return None
    return f"{guess.label} (predicted, {guess.probability:.0%}, {guess.model} v{guess.version})"


def marked_name(texture: Texture) -> str:
    """A label filter finds predicted labels too, so a result says when it has one."""
    return " ".join(filter(None, [texture.name, prediction_text(texture.predicted)]))


def print_answer(library: Library, answer: Answer) -> None:
    shown = list(answer.query) if len(answer.query) <= _MOST_COLUMNS else []

    def row(hit: Hit) -> list[object]:
        values = [f"{'' if hit.raters[key] else '~'}{hit.values[key]:.1f}" for key in shown]
        texture, source = hit.texture, "estimated" if hit.estimated else "rated"
        return [
            texture.id,
            texture.collection,
            marked_name(texture),
            f"{hit.distance:.3f}",
            source,
            *values,
        ]

    if answer.total:
        print_table(
            ["id", "collection", "name", "distance", "source", *shown], map(row, answer.hits)
        )
        with library.database.read() as connection:
            for attribute in list_attributes(connection):
                if attribute.key in shown:
                    remark(f"{attribute.key}: 1 is {attribute.low}, 9 is {attribute.high}")
    _remark_on(answer)


def print_comparison(first: Answer, second: Answer) -> None:
    def cells(hit: Hit | None) -> list[object]:
        if hit is None:
            return [None] * 3
        distance = f"{'~' if hit.estimated else ''}{hit.distance:.3f}"
        return [hit.texture.id, marked_name(hit.texture), distance]

    print_table(
        ["id", first.group, "distance", "id", second.group, "distance"],
        (cells(left) + cells(right) for left, right in zip_longest(first.hits, second.hits)),
    )
    _remark_on(first)
    _remark_on(second)
    shared = {hit.texture.id for hit in first.hits} & {hit.texture.id for hit in second.hits}
    remark(f"In both lists: {len(shared)}.")


def _remark_on(answer: Answer) -> None:
    asked = [f"{key}={value:.2g}" for key, value in answer.query.items()]
    if asked := asked + [f"colour={name}" for name in answer.colours]:
        remark(f"Asked for: {' '.join(asked)}")
    if answer.total == 0:
        return remark(f"No texture matches in {answer.group}. Import some, or loosen the filters.")
    if answer.fit and not answer.fit["close"]:
        remark(f"Nothing is close. Leaving out {answer.fit['costliest']} would help the most.")
    estimated = answer.total - answer.rated
    return remark(f"Group {answer.group}: {answer.rated} rated, {estimated} estimated (~).")
