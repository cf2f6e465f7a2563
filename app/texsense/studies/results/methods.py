"""The methods section of a paper, from a study's design and from what happened in it."""

import pandas as pd

from texsense.ratings.counting import RATER
from texsense.ratings.wording import counted
from texsense.studies.results.dataset import Dataset
from texsense.studies.results.records import Protocol


def methods(data: Dataset) -> dict[str, str]:
    """Paragraphs by their headings. They state only what Texsense recorded."""
    protocol = data.description.protocol
    paragraphs = {
        "Participants": _participants(data),
        "Stimuli": _stimuli(protocol) if protocol else [],
        "Procedure": (_procedure(data, protocol) if protocol else _imported(data)),
        "Analysis": _analysis(data),
    }
    return {heading: " ".join(sentences) for heading, sentences in paragraphs.items() if sentences}


def _participants(data: Dataset) -> list[str]:
    everyone = data.trials.drop_duplicates(RATER)
    people = everyone[~everyone["excluded"]]
    noun = "simulated rater" if data.scope.simulated else "participant"
    names = {group.key: group.name for group in data.description.groups}
    said = [f"Answers came from {counted(len(everyone), noun)}."]
    if data.scope.excluded_raters:
        reasons = everyone.loc[everyone["excluded"], "exclusion_reason"].replace("", None)
        said.append(f"We excluded {data.scope.excluded_raters} ({_tally(reasons, {})}).")
    said.append(f"The analysis covers {len(people):,} ({_tally(people['group'], names)}).")
    if "finished" in people and (unfinished := people["finished"].eq(False).sum()):
        said.append(f"Of these, {unfinished} had not finished; the answers that they gave count.")
    if "age" in people and len(ages := people["age"].dropna().astype(float)):
        spread = f", SD = {ages.std():.1f}" if len(ages) > 1 else ""
        said.append(
            f"The {len(ages)} who gave their age {'were' if len(ages) > 1 else 'was'} "
            f"{_span(ages)} years old (M = {ages.mean():.1f}{spread})."
        )
    choices = data.description.protocol.choices if data.description.protocol else {}
    for question, title in (("gender", "Gender"), ("major", "Field"), ("vision", "Vision")):
        if question in people and people[question].notna().any():
            said.append(f"{title}: {_tally(people[question], choices[question])}.")
    return said


def _stimuli(protocol: Protocol) -> list[str]:
    design = protocol.design
    how = "chosen by the researchers"
    if not design["texture_ids"] and protocol.kind == "rating":
        how = "chosen to differ as much as possible in their rated or estimated attributes"
    said = [
        f"The stimuli were {counted(protocol.stimuli, 'texture')}, {how}.",
        f"Each was cropped to its central square and scaled to {design['size']} pixels a side"
        f"{', in grey' if design['grey'] else ', in colour'}.",
    ]
    if design["size_mm"]:
        said.append(f"Screens were calibrated, for a side of {design['size_mm']:g} mm.")
    if design["min_screen_width"] or design["min_screen_height"]:
        said.append(
            f"Screens had to measure at least {design['min_screen_width']} by "
            f"{design['min_screen_height']} CSS pixels."
        )
    return said


def _procedure(data: Dataset, protocol: Protocol) -> list[str]:
    design, trials = protocol.design, data.trials[~data.trials["excluded"]]
    said = ["The study ran in a web browser, and began with consent and instructions."]
    if data.scope.simulated:
        said.insert(0, "[A dry run: no person took part in what follows.]")
    if protocol.display_notes:
        said.append(f"Participants were told: “{protocol.display_notes}”")
    if protocol.kind == "judging":
        return [*said, "They judged, with yes or no, whether each texture met a description."]
    if shown := protocol.attributes_with_examples:
        which = (
            "Each attribute"
            if shown == len(design["attributes"])
            else f"Of the attributes, {shown}"
        )
        said.append(f"{which} came with examples from low to high, which were not test stimuli.")
    if protocol.practice_trials:
        said.append(f"Practice on {counted(protocol.practice_trials, 'image')} was not recorded.")
    said += [_dealing(protocol), _rating(protocol)]
    if design["repeats"]:
        said.append(f"Each block ended by repeating up to {counted(design['repeats'], 'image')}.")
    times = trials.loc[trials["interrupted"].eq(False), "response_ms"].dropna().astype(float)
    if len(times):
        said.append(f"The median response took {times.median() / 1000:.2f} s.")
    if len(sizes := trials["shown_px"].dropna().astype(float)):
        size = f"{sizes.median():.0f} CSS pixels"
        if sizes.round().nunique() > 1:
            size = f"a median of {size} ({_span(sizes)})"
        said.append(f"Images were shown at {size}.")
    if imported := len(trials[trials["trial"].isna()]):
        said.append(f"{counted(imported, 'answer')} came from a file instead.")
    return said + _coverage(data)


def _dealing(protocol: Protocol) -> str:
    if protocol.sets == 1:
        return "Each participant was given all of the stimuli."
    each = protocol.design["sets_per_participant"]
    given = f"the {'set' if each == 1 else f'{each} sets'} that their group had covered least"
    return (
        f"The stimuli were dealt at random into {protocol.sets} sets of up to "
        f"{protocol.design['set_size']}, and each participant was given "
        f"{given if each < protocol.sets else 'all of them'}."
    )


def _rating(protocol: Protocol) -> str:
    attributes, pause = len(protocol.design["attributes"]), protocol.design["break_seconds"]
    if attributes == 1:
        return (
            "They rated one attribute on a nine-point scale with labelled poles, with images in "
            "random order."
        )
    across = " across a set" if protocol.sets > 1 else ""
    breaks = f" and breaks of at least {pause} s between attributes" if pause else ""
    return (
        f"They rated {attributes} attributes on nine-point scales with labelled poles, one "
        f"attribute at a time{across}, with attributes and images in random order{breaks}."
    )


def _imported(data: Dataset) -> list[str]:
    answers = data.answers
    ends = (
        answers[["scale_min", "scale_max"]]
        .drop_duplicates()
        .sort_values(["scale_min", "scale_max"])
    )
    scales = " and ".join(f"{low:g} to {high:g}" for low, high in ends.to_numpy())
    said = [
        f"They rated {counted(data.scope.textures, 'image')} on "
        f"{counted(len(data.attributes), 'attribute')}, from {scales or 'nothing'}."
    ]
    if scales != "1 to 9":
        said.append("Answers were mapped linearly to a scale from 1 to 9.")
    if flipped := sorted(answers.loc[answers["reversed"], "attribute"].unique()):
        said.append(f"Answers were reversed for {', '.join(flipped)}.")
    return [*said, *_coverage(data), "[Describe the stimuli and the task: the file does not.]"]


def _coverage(data: Dataset) -> list[str]:
    raters = data.answers.groupby(["group", "texture_id", "attribute"])["rater"].nunique()
    if raters.empty:
        return []
    if raters.min() == raters.max():
        each = counted(int(raters.min()), "rater")
        return [f"Within a group, each rated image had {each} for an attribute."]
    return [
        f"Within a group, each rated image had {raters.min()} to {raters.max()} raters for an "
        f"attribute (median {raters.median():g})."
    ]


def _analysis(data: Dataset) -> list[str]:
    if data.answers.empty:
        return []
    said = [
        "A rater's repeated answers to a question were averaged.",
        "Agreement was measured by Kendall's W, corrected for ties and averaged over the sets of "
        "images that the same raters finished; by ICC(2,1) and ICC(2,k) for absolute agreement; "
        "by ordinal Krippendorff's alpha; and by the Spearman-Brown correlation of 100 random "
        f"halves of the raters (seed {data.description.seed}).",
    ]
    if len(data.groups) > 1:
        said.append(
            "Groups were compared on the images that both rated, by a t-test that treats raters "
            "and images as crossed random effects, with Satterthwaite's degrees of freedom and "
            "Holm's correction over all comparisons."
        )
    frozen = f", from the snapshot “{data.snapshot.name}”" if data.snapshot else ""
    return [
        *said,
        "Attributes were correlated over the images' mean ratings.",
        f"The data were recorded or imported with Texsense {data.description.version}{frozen}.",
    ]


def _span(values: pd.Series) -> str:
    low, high = f"{values.min():.0f}", f"{values.max():.0f}"
    return low if low == high else f"{low} to {high}"


def _tally(values: pd.Series, labels: dict[str, str]) -> str:
    counts = values.astype(object).fillna("not given").value_counts().sort_index()
    return "; ".join(f"{labels.get(value, value)}: {n:,}" for value, n in counts.items()) or "none"
