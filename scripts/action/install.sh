#!/usr/bin/env bash
# Puts varscope on the PATH of the later steps. For a version tag it installs the released binary,
# and otherwise it builds the action's own source.
set -euo pipefail

if command -v varscope; then
  exit 0
fi

root="$RUNNER_TEMP/varscope"
# The release workflow gives the archives these names.
archive="varscope-$RUNNER_OS-$RUNNER_ARCH.tar.gz"

download() {
  gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "$1" --dir "$root"
}

sha256() {
  # Some macOS runners have only `shasum`.
  if command -v sha256sum >/dev/null; then
    sha256sum
  else
    shasum -a 256
  fi
}

verify_archive() {
  local checksum
  download SHA256SUMS
  checksum=$(sha256 <"$root/$archive" | cut -d ' ' -f 1)
  if ! grep -Fqx "$checksum  $archive" "$root/SHA256SUMS"; then
    echo "::error::$archive does not match its checksum in the release's SHA256SUMS"
    exit 1
  fi
}

mkdir -p "$root/bin"
if [[ "$ACTION_REF" == v[0-9]* ]] && download "$archive"; then
  verify_archive
  (cd "$root/bin" && tar -xzf "../$archive")
else
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
