"""To mend a failure here: python -m tests.web.examples.record"""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from texsense.web.openapi import EXAMPLES, PROVENANCE, describe_api


@pytest.fixture(scope="module")
def description(app):
    return describe_api(app)


def operations(description):
    paths = description["paths"]
    return {
        f"{method.upper()} {path}": paths[path][method] for path in paths for method in paths[path]
    }


def test_every_operation_has_a_recorded_call_that_fits_its_schemas(description):
    assert set(operations(description)) == set(json.loads(EXAMPLES.read_text()))
    components = {"components": description["components"]}
    for route, operation in operations(description).items():
        [(status, answer)] = [each for each in operation["responses"].items() if each[0] < "4"]
        assert answer.get("content") or status in ("204", "303"), route
        body = operation.get("requestBody", {})
        shown = [*answer.get("content", {}).values()]
        shown += [each for each in body.get("content", {}).values() if body.get("required")]
        parameters = operation.get("parameters", ())
        shown += [each for each in parameters if each.get("required") or "examples" in each]
        for part in shown:
            example = part["examples"]["recorded"]
            assert example["summary"] == PROVENANCE
            if "value" in example:
                validator = Draft202012Validator(part["schema"] | components)
                assert [e.message for e in validator.iter_errors(example["value"])] == [], route


def test_an_example_is_a_command_and_says_who_may_run_it(description):
    found = operations(description)
    assert found["POST /groups"]["x-codeSamples"][0]["source"].split(" \\\n  ") == [
        "curl -X POST http://127.0.0.1:8000/groups",
        '-H "Authorization: Bearer $TEXSENSE_TOKEN"',
        """--json '{"name": "Architects"}'""",
    ]
    security = [found[f"GET /{path}"].get("security") for path in ("jobs", "retrieve", "healthz")]
    assert security == [[{"token": []}], [{"token": []}, {}], None]


def test_the_examples_hold_no_secret_and_no_path():
    assert not re.findall(r"txs_|/participate/[\w-]{16}|/(?:tmp|home|root)/", EXAMPLES.read_text())
