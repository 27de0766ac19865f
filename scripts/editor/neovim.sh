#!/usr/bin/env bash
# Checks that headless Neovim, set up as docs/editor.md says, gets findings, hover, completion and more.
# Usage: scripts/editor/neovim.sh [BINARY]. Without a binary it builds one. It installs Neovim if there is none.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

if [ $# -eq 0 ]; then
  cargo build --quiet --manifest-path "$root/Cargo.toml"
fi
binary=$(realpath -e "${1:-${CARGO_TARGET_DIR:-$root/target}/debug/varscope}")

if ! command -v nvim >/dev/null; then
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends neovim >/dev/null
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/bin" "$work/shop/.git"
ln -s "$binary" "$work/bin/varscope"
cp "$root"/examples/shop/*.yaml "$work/shop"
cp "$root/scripts/editor/session.lua" "$work"
awk '/^```/ { inside = /^```lua/; next } inside' "$root/docs/editor.md" >"$work/init.lua"

cd "$work/shop"
nvim --version | sed -n 1p
PATH="$work/bin:$PATH" XDG_CONFIG_HOME="$work" XDG_CACHE_HOME="$work" XDG_STATE_HOME="$work" \
  timeout 300 nvim --headless -n -i NONE -u ../init.lua -c 'luafile ../session.lua' -c cquit </dev/null
