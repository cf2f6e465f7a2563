"""Trained models by name and version, and which version of each is served."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from texsense.classifiers.cards import Card, Model, Provenance
from texsense.classifiers.tables import model_versions, models
from texsense.classifiers.weights import release_weights
from texsense.errors import BadInput, Conflict, NotFound
from texsense.runtime.database import insert_or_ignore
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name

_SERVED = model_versions.c.version == models.c.served_version
_MODELS = (
    sa.select(model_versions, _SERVED.label("served"))
    .join_from(model_versions, models)
    .order_by(model_versions.c.name, model_versions.c.version)
)


def list_models(library: Library, *, served_only: bool) -> list[Model]:
    with library.database.read() as connection:
        return _select(connection, _SERVED if served_only else sa.true())


def list_versions(library: Library, name: str) -> list[Model]:
    with library.database.read() as connection:
        served = _find(connection, name, None)
        return _select(connection, model_versions.c.name == served.card.name)


def model_from_job(library: Library, job_id: str) -> Model | None:
    with library.database.read() as connection:
        return next(iter(_select(connection, model_versions.c.id == job_id)), None)


def find_model(library: Library, name: str | None, version: int | None = None) -> Model:
    """The served version unless one is given. The name is needed only among several models."""
    with library.database.read() as connection:
        return _find(connection, name, version)


def read_files(library: Library, model: Model) -> dict[str, bytes]:
    return {file: library.store.read(model_file_key(model.id, file)) for file in model.files}


def save_model(
    library: Library,
    job_id: str,
    name: str,
    provenance: Provenance,
    files: Mapping[str, bytes],
    weights_key: str | None,
) -> Model:
    """Adds a version. Only a name's first version is served without being asked for."""
    for file, content in files.items():
        library.store.write(model_file_key(job_id, file), content)
    with library.database.write() as connection:
        first = {"name": name, "served_version": 1, "last_version": 0}
        connection.execute(insert_or_ignore(connection, models).values(first))
        version = _update(connection, name, last_version=models.c.last_version + 1)
        row = {
            "id": job_id,
            "name": name,
            "version": version,
            "weights_key": weights_key,
            "files": list(files),
            "card": provenance.model_dump(mode="json"),
        }
        connection.execute(insert_or_ignore(connection, model_versions).values(row))
        return _select(connection, model_versions.c.id == job_id)[0]


def use_version(library: Library, name: str, version: int) -> Model:
    with library.database.write() as connection:
        name = _lock(connection, name)
        _find(connection, name, version)
        _update(connection, name, served_version=version)
        return _find(connection, name, None)


def delete_model(library: Library, name: str, version: int | None = None) -> list[Model]:
    """One version, or all of them."""
    with library.database.write() as connection:
        name = _lock(connection, name)
        chosen = _find(connection, name, version)
        versions = _select(connection, model_versions.c.name == name)
        doomed = versions if version is None else [chosen]
        if chosen.card.served and len(doomed) < len(versions):
            raise Conflict(
                f"Version {version} of {name!r} is the one being served.",
                field="version",
                mend="Serve another first, with `texsense models use`.",
            )
        ids = [model.id for model in doomed]
        connection.execute(sa.delete(model_versions).where(model_versions.c.id.in_(ids)))
        if len(doomed) == len(versions):
            connection.execute(sa.delete(models).where(models.c.name == name))
    for model in doomed:
        for file in model.files:
            library.store.delete(model_file_key(model.id, file))
        if model.weights_key:
            release_weights(library, model.weights_key)
    return doomed


def _find(connection: sa.Connection, name: str | None, version: int | None) -> Model:
    name = _only_name(connection) if name is None else checked_name(name, field="model")
    named = model_versions.c.name == name
    if version is None and (served := _select(connection, named & _SERVED)):
        return served[0]
    versions = {model.card.version: model for model in _select(connection, named)}
    if not versions:
        raise NotFound(f"There is no model {name!r}.", field="model", mend=_choices(connection))
    if version not in versions:
        raise NotFound(
            f"{name!r} has no version {version}.",
            field="version",
            mend=f"It has {', '.join(map(str, versions))}.",
        )
    return versions[version]


def _only_name(connection: sa.Connection) -> str:
    names: list[str] = list(connection.scalars(sa.select(models.c.name).limit(2)))
    if not names:
        raise NotFound("No model has been trained yet.", field="model", mend=_choices(connection))
    if len(names) > 1:
        raise BadInput("There are several models.", field="model", mend=_choices(connection))
    return names[0]


def _choices(connection: sa.Connection) -> str:
    names = connection.scalars(sa.select(models.c.name).order_by(models.c.name)).all()
    if not names:
        return "Train one with `texsense train PATH --name NAME`."
    return f"Name one of {', '.join(map(repr, names))}."


def _lock(connection: sa.Connection, name: str) -> str:
    name = checked_name(name, field="model")
    connection.execute(sa.select(models).where(models.c.name == name).with_for_update())
    return name


def _update(connection: sa.Connection, name: str, **values: Any) -> int:
    """Returns the model's last version."""
    update = sa.update(models).where(models.c.name == name).values(values)
    return int(connection.execute(update.returning(models.c.last_version)).scalar_one())


def _select(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Model]:
    return [
        Model(
            id=row.id,
            weights_key=row.weights_key,
            files=row.files,
            card=Card(name=row.name, version=row.version, served=row.served, **row.card),
        )
        for row in connection.execute(_MODELS.where(condition))
    ]


def model_file_key(model_id: str, file: str) -> str:
    return f"models/{model_id}/{file}"
