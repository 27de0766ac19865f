name: Test

on:
  push:
    branches: ["**"]
  pull_request:
  # The release workflow calls this one before it builds anything.
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
          rustup default 1.95
      - run: .ci/run
