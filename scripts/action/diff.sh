#!/usr/bin/env bash
# Runs `varscope diff` for the action.
set -euo pipefail
# shellcheck source=scripts/action/arguments.sh
source "$(dirname "$0")/arguments.sh"

# The second run gives the same exit code and the same messages.
varscope diff --format markdown "--base=$BASE" "${words[@]}" >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
varscope diff --format github "--base=$BASE" "${words[@]}"
