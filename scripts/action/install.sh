#!/usr/bin/env bash
# Puts varscope on the path of the later steps: the released binary for a version tag, or else a build of this source.
set -euo pipefail

if command -v varscope; then
  exit 0
fi
root="$RUNNER_TEMP/varscope"
mkdir -p "$root/bin"
# The names that the release workflow gives.
archive="varscope-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
if [[ "$ACTION_REF" == v[0-9]* ]] &&
  gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "$archive" --dir "$root"; then
  (cd "$root/bin" && tar -xzf "../$archive")
else
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
