#!/bin/sh
# Install the built wheel in a clean environment outside the checkout, and run the command there.
set -eu
root=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
install="$scratch/env/bin/python -m pip install --quiet --disable-pip-version-check --no-compile"

.venv/bin/python -m build --wheel --outdir "$scratch" >/dev/null
.venv/bin/python -m venv "$scratch/env"
cd "$scratch"
wheel=$(ls hedgerow-*.whl)
$install -c "$root/constraints.txt" "$wheel"
env/bin/hedgerow report example:breast-cancer --clusters 2 -o report.html
grep -q "2 clusters" report.html
test -f env/lib/python*/site-packages/hedgerow/py.typed

# HyperNetX needs pandas 2, so its tests run here, which also tries the readers on that version.
$install "$wheel[hypernetx]" hypothesis jsonschema openpyxl pytest
env/bin/python -c "import hypernetx"
env/bin/pytest -q -p no:cacheprovider "$root/tests/io"
