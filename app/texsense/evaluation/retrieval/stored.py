"""Stored evaluations. One that people judge is scored anew each time that it is read."""

import sqlalchemy as sa

from texsense.errors import Conflict
from texsense.evaluation.results import delete_result, get_result, save_result
from texsense.evaluation.retrieval import people
from texsense.evaluation.retrieval.outcome import Record
from texsense.evaluation.tables import judgements
from texsense.ratings.tables import studies
from texsense.runtime.library import Library
from texsense.studies.judging import read_judgements
from texsense.studies.records import StudyRecord, find_studies

KIND = "evaluation"


def save_evaluation(library: Library, job_id: str, title: str, record: Record) -> int:
    return save_result(library, job_id, KIND, title, record.model_dump(mode="json"))


def get_record(library: Library, evaluation_id: int) -> Record:
    stored = get_result(library, KIND, evaluation_id)
    record = Record.model_validate(stored.body)
    evaluation = record.evaluation
    evaluation.id, evaluation.title = stored.id, stored.title
    evaluation.created_at = stored.created_at
    if evaluation.judged_by == "people":
        with library.database.read() as connection:
            # The study may have been deleted.
            study = next(iter(find_studies(connection, studies.c.id == record.study_id)), None)
            answers = _answers(connection, record, study)
        judging = evaluation.judging = people.summarize(answers)
        if study:
            judging.study_id, judging.study = study.id, study.name
            judging.link = f"/participate/{study.link_key}" if study.design.open_link else None
        _score(record, answers)
    return record


def delete_evaluation(library: Library, evaluation_id: int, *, confirm: bool) -> None:
    """Its judging study stays."""
    judging = get_record(library, evaluation_id).evaluation.judging
    if judging and judging.judges_per_hit and not confirm:
        raise Conflict(
            f"People have judged the hits of evaluation {evaluation_id}, and their answers can't "
            "be scored without it.",
            field="confirm",
            mend="To delete it all the same, use --yes (confirm=true in the API).",
        )
    delete_result(library, KIND, evaluation_id)


def _answers(
    connection: sa.Connection, record: Record, study: StudyRecord | None
) -> list[list[bool]]:
    """For each hit of the pool: the imported answers, and the study's."""
    answers: list[list[bool]] = [[] for _ in record.pool]
    imported = sa.select(judgements.c.item, judgements.c.meets)
    for item, meets in connection.execute(imported.filter_by(result_id=record.evaluation.id)):
        answers[item].append(meets)
    for judgement in read_judgements(connection, study.id) if study else ():
        answers[judgement.item].append(judgement.yes)
    return answers


def _score(record: Record, answers: list[list[bool]]) -> None:
    evaluation = record.evaluation
    verdicts = dict(zip(record.pool, map(people.majority, answers), strict=True))
    for query in record.queries:
        query.met = {
            key: [verdicts[query.number, hit] for hit in hits] for key, hits in query.hits.items()
        }
    for group in evaluation.groups:
        queries = [query for query in record.queries if query.group == group.group]
        group.methods = people.score_verdicts(
            {key: [query.met[key] for query in queries] for key in queries[0].hits},
            [asked.attribute for asked in record.asked.values()],
            record.parameters[group.group],
            evaluation.k,
            evaluation.options.seed if evaluation.options else 0,
        )
