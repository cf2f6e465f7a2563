"""The job that measures PAP@K, and opens the study in which people judge the hits."""

from typing import Any

from texsense.errors import BadInput, TooLarge
from texsense.evaluation.results import result_of_job
from texsense.evaluation.retrieval.options import CHANCE, ESTIMATES, PERCEPTUAL, Options
from texsense.evaluation.retrieval.outcome import Record
from texsense.evaluation.retrieval.stored import get_record, save_evaluation
from texsense.features.descriptors import descriptors
from texsense.ratings.groups import get_group, is_simulated
from texsense.ratings.tables import studies
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library
from texsense.studies.design import MOST_STIMULI, MOST_TRIALS
from texsense.studies.judging import JudgingItem, create_judging_study
from texsense.studies.records import find_studies
lazy from texsense.evaluation.retrieval.rated import Rated, load_rated
lazy from texsense.evaluation.retrieval.running import evaluate
lazy from texsense.evaluation.retrieval.stimuli import choose_stimuli


def evaluation_request(library: Library, options: Options) -> JobRequest:
    """Refuses at once what the ratings don't allow."""
    options = _with_keys(library, options)
    first, *_ = load_rated(library, options)
    if options.judged_by == "people":
        _check_pool(first, options)
    params = {"options": options.model_dump(mode="json")}
    return JobRequest(kind="evaluate", title=f"Evaluate {_title(options)}", params=params)


def run_evaluation(library: Library, job: JobContext, *, options: dict[str, Any]) -> dict[str, Any]:
    """It keeps no steps: a resumed job finds its features in the cache."""
    if saved := result_of_job(library, job.id):  # it stopped between saving and ending
        return get_record(library, saved.id).evaluation.model_dump(mode="json")
    asked = Options.model_validate(options)
    job.progress("Reading the ratings")
    groups = load_rated(library, asked)
    record = evaluate(library, groups, asked, job.progress)
    job.progress("Saving")
    if record.pool:
        record.study_id = _open_study(library, job.id, record, groups[0], asked)
    saved_id = save_evaluation(library, job.id, _title(asked), record)
    return get_record(library, saved_id).evaluation.model_dump(mode="json")


def _with_keys(library: Library, options: Options) -> Options:
    """With keys in place of names, and each once."""
    known = [ESTIMATES, *descriptors()]
    methods = dict.fromkeys(name.lower() for name in options.methods)
    if unknown := [name for name in methods if name not in (*known, PERCEPTUAL, CHANCE)]:
        raise BadInput(
            f"There is no method {unknown[0][:40]!r}.",
            field="methods",
            mend=f"Use any of {', '.join(known)}.",
        )
    with library.database.read() as connection:
        group, *compare = dict.fromkeys(get_group(connection, name).key for name in options.groups)
        stimuli = options.stimuli
        if isinstance(stimuli, dict):
            stimuli = {get_group(connection, name).key: look for name, look in stimuli.items()}
    if len(set(map(is_simulated, (group, *compare)))) > 1:
        raise BadInput(
            "Simulated raters can't be compared with people.",
            field="compare",
            mend="Evaluate them by themselves.",
        )
    settled = {"group": group, "compare": compare, "stimuli": stimuli}
    return options.model_copy(update=settled | {"methods": [m for m in methods if m in known]})


def _check_pool(rated: Rated, options: Options) -> None:
    rankings = len(options.groups) * (len(options.methods) + 1) + 1
    hits = options.queries * len(rated.attributes) * max(options.k) * rankings
    if hits > MOST_TRIALS or min(hits, len(rated.textures)) > MOST_STIMULI:
        raise TooLarge(
            f"That could be {hits:,} hits to judge, and a study takes {MOST_TRIALS:,}, of up to "
            f"{MOST_STIMULI:,} textures.",
            field="queries",
            mend="Ask for fewer queries, methods or attributes, or a lower K.",
        )


def _title(options: Options) -> str:
    judges = "people" if options.judged_by == "people" else "held-out raters"
    return f"{' and '.join(options.groups)}, judged by {judges}"


def _open_study(
    library: Library, job_id: str, record: Record, rated: Rated, options: Options
) -> int:
    name = f"Judging {job_id[:8]}"  # so that a resumed job finds it
    with library.database.read() as connection:
        if made := find_studies(connection, studies.c.name == name):
            return made[0].id
        stimuli = choose_stimuli(connection, rated, options)
    asked = record.asked
    items = [
        JudgingItem(hit, asked[number].attribute, asked[number].value, asked[number].question)
        for number, hit in record.pool
    ]
    size = stimuli.size or options.stimulus_size
    return create_judging_study(
        library, name, items, observers=options.observers, grey=stimuli.grey, size=size
    ).id
