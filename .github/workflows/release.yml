name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    needs: test
    strategy:
      matrix:
        include:
          # Linux has wheels for glibc and for musl. Its archives hold the static musl binary.
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, manylinux: "2_17"}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_28"}
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, manylinux: musllinux_1_2}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, manylinux: musllinux_1_2}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux || 'auto' }}
          rust-toolchain: "1.95"
          args: --profile dist --strip --out wheels
      - name: Try the binary of the wheel
        run: |
          unzip -j wheels/*.whl '*.data/scripts/*' -d binary
          chmod +x binary/*
          test "$(binary/varscope --version)" = "varscope ${GITHUB_REF_NAME#v}"
          binary/varscope check examples/shop/class.yaml examples/shop/store-1.yaml
      - name: Make sure that the binary is static
        if: endsWith(matrix.target, '-musl')
        run: file binary/varscope | grep -E 'statically linked|static-pie linked'
      - name: Pack the archive
        if: ${{ !endsWith(matrix.target, '-gnu') }}
        # scripts/action/install.sh downloads this name.
        run: |
          cp LICENSE README.md binary
          cd binary
          tar -czf "../varscope-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -- *
      - name: Collect the files
        run: cp wheels/*.whl .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            *.whl
            *.tar.gz
          if-no-files-found: error

  github-release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag \
            --generate-notes -- *.tar.gz *.whl SHA256SUMS

  pypi:
    needs: github-release
    runs-on: ubuntu-24.04
    # The PyPI project must list this workflow and environment as a trusted publisher.
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
          path: dist
      - run: rm dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
