# Builds every package for a tag, and attaches them to a draft release. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  wheel:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Have `setup` name this release in its recipes
        run: echo "GIT_META_PACKAGE=git-meta-ledger==${GITHUB_REF_NAME#v}" >>"$GITHUB_ENV"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: 2_28
          docker-options: -e GIT_META_PACKAGE
          args: --release --out dist
      - name: Try the wheel
        run: |
          pipx install dist/*.whl
          test "$(git meta --version)" = "git-meta ${GITHUB_REF_NAME#v} (git-meta-ledger)"
          git meta demo "$RUNNER_TEMP/demo"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: wheel
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: packaging/assemble dist
      - run: gh release create --draft --verify-tag --notes "See CHANGELOG.md." "$GITHUB_REF_NAME" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
