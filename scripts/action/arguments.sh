# shellcheck shell=bash
# Turns the action's inputs into the array `words`: the flags, `--`, and the paths. The inputs come
# as environment variables, so the shell never reads them as code.

# `read` fails when it reaches the end of its input, which it always does here.
read -r -d '' -a words <<<"$ARGUMENTS --" || true
while IFS= read -r path; do
  if [[ -n "$path" ]]; then
    words+=("$path")
  fi
done <<<"$PATHS"
