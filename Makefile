PYTHON ?= python3
INSTALL = .venv/bin/python -m pip install --constraint constraints.txt --editable

.PHONY: demo test lint

demo: .venv/installed
	.venv/bin/texsense demo $(ARGS)

# Without npm, the accessibility tests skip.
test: .venv/installed-dev $(if $(shell command -v npm),node_modules/installed)
	.venv/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev node_modules/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	npm run --silent lint

.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Texsense needs Python 3.15 or newer: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed

node_modules/installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
