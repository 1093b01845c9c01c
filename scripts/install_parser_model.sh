#!/usr/bin/env bash
# Installs spaCy's small English model for a Python interpreter, unless it has it already.
# Usage: scripts/install_parser_model.sh [PYTHON]
set -euo pipefail

python=${1:-python3}
model=en_core_web_sm

installed() {
  "$python" -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$model'))"
}

if installed; then
  exit 0
fi

if command -v micromamba >/dev/null; then
  site=$("$python" -c "import sysconfig; print(sysconfig.get_path('purelib'))")
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  # The model alone: its dependencies would be a second Python and a second spaCy.
  micromamba create --yes --quiet --no-deps --prefix "$scratch/env" \
    --override-channels --channel conda-forge "spacy-model-$model=3.8"
  package=$(find "$scratch/env" -type d -name "$model" -print -quit)
  cp -RL "${package:?the package holds no $model}" "$package"-*-info "$site"
else
  "$python" -m spacy download "$model"
fi

installed
