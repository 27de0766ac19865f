#!/usr/bin/env bash
# Runs `varscope check` for the action. Its inputs come as variables, so that none is read as shell code.
set -euo pipefail

read -r -d '' -a words <<<"$ARGUMENTS --" || true
while IFS= read -r path; do
  if [[ -n "$path" ]]; then
    words+=("$path")
  fi
done <<<"$PATHS"

if [[ -n "$SARIF_FILE" ]]; then
  # The run below gives the same exit code, and annotates first.
  varscope check --format sarif "${words[@]}" >"$SARIF_FILE" || true
fi
varscope check --format github "${words[@]}"
