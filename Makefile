PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check
BENCHMARKS = speed everyday corners commands beyond_memory quality outliers changes tracking ablation \
	hypergraphs ablation_hypergraphs roles centrality metric prediction features reading sparse_tables text

.PHONY: demo test checks test-minimum lint wheel-check docs figures bench reproduce

demo: .venv/.installed
	.venv/bin/hedgerow report example:customers --with-rows -o report.html

# The wheel has an environment of its own, so it is checked beside the rest.
test:
	$(MAKE) -j2 wheel-check checks

# Compiled first, or where Python writes no bytecode each test's process would do it again.
checks: lint docs
	.venv/bin/python -m compileall -q src
	.venv/bin/pytest -q -n auto

# The oldest version of each dependency that pyproject.toml allows.
test-minimum:
	$(PYTHON) -m venv .venv-minimum
	sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' pyproject.toml > .venv-minimum/pins.txt
	.venv-minimum/bin/python $(PIP) -c .venv-minimum/pins.txt '.[test]'
	.venv-minimum/bin/pytest -q -n auto

lint: .venv/.test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: .venv/.test
	.venv/bin/mkdocs build --strict --quiet

figures: .venv/.test
	.venv/bin/python docs/figures.py

wheel-check:
	PYTHON=$(PYTHON) sh tests/wheel_check.sh

# HyperNetX needs an older pandas, so the peers live apart.
bench: .venv-bench/.installed
	cd benchmarks && for name in $(BENCHMARKS); do ../.venv-bench/bin/python $$name.py || exit 1; done

reproduce: .venv/.installed
	.venv/bin/python reproduce $(TABLES)

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python $(PIP) -c constraints.txt -e .
	touch $@

.venv/.test: .venv/.installed
	.venv/bin/python $(PIP) -c constraints.txt -e '.[test]'
	sh tests/install_chromium.sh
	touch $@

.venv-bench/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(PIP) -e '.[dask,h5ad,xgi,hypernetx]' faiss-cpu fast-plscan hypergraphx \
		igraph lumbermark pynndescent
	touch $@
