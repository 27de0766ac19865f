#!/usr/bin/env bash
# Runs `varscope check` for the action.
set -euo pipefail
# shellcheck source=scripts/action/arguments.sh
source "$(dirname "$0")/arguments.sh"

status=0
varscope check --format github "${words[@]}" || status=$?

if [[ -n "$SARIF_FILE" ]]; then
  # This run has the same exit code as the first. `cat` tells a failed write apart from findings.
  if ! { varscope check --format sarif "${words[@]}" 2>/dev/null || true; } | cat >"$SARIF_FILE"; then
    echo "::error::varscope could not write the SARIF file"
    exit 2
  fi
fi
exit "$status"
