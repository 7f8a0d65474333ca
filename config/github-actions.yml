# Runs the tests as they were on each pull request, and binds new tests on main.
# `git meta setup --ci github` fills it in. Make the job git-meta a required check.
name: git meta

on:
  pull_request:
    # A new base fires only `edited`.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: [main]

permissions: {}

env:
  # Where pip gets git meta: a wheel's URL, or git+URL@COMMIT. It is written out here,
  # since `vars` do not reach a fork's pull request.
  GIT_META_PACKAGE: ""

jobs:
  git-meta:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read # It runs a stranger's code.
    concurrency:
      group: git-meta-${{ github.ref }}
      cancel-in-progress: true
    steps:
      - name: Install git meta
        run: |
          pipx install "${GIT_META_PACKAGE:?set it at the top of this workflow}"
          git meta --version | grep git-meta-ledger # Another program has the same name.
      - uses: actions/checkout@v5
      - name: Prepare the project
        run: |
          true # Install what the tests need here.
          echo "$HOME/venv/bin" >>"$GITHUB_PATH"
      - name: Run the tests, as they are and as they were
        env:
          QUEUE_BASE: ${{ github.event.merge_group.base_ref }}
        run: |
          base=${GITHUB_BASE_REF:-${QUEUE_BASE#refs/heads/}}
          git meta fetch
          git fetch --depth=2147483647 origin "+refs/heads/$base:refs/remotes/origin/$base" "$(git rev-parse HEAD)"
          git meta test --no-record --base "origin/$base" --format github

  bind:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # to push the ledger
    # A run that never starts is no loss: the next one covers its commits.
    concurrency:
      group: git-meta-bind
      cancel-in-progress: false
    steps:
      - name: Install git meta
        run: |
          pipx install "${GIT_META_PACKAGE:?set it at the top of this workflow}"
          git meta --version | grep git-meta-ledger # Another program has the same name.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
      - name: Prepare the project
        run: |
          true # Install what the tests need here.
          echo "$HOME/venv/bin" >>"$GITHUB_PATH"
      - name: Test and bind, and push the receipt even if a test fails
        run: |
          git config meta.guardBranch "$GITHUB_REF_NAME"
          git meta fetch
          tested=0
          git meta test --bind --format github || tested=$?
          git meta push
          exit "$tested"

  # A job of its own, so that no test can read the key.
  witness:
    needs: bind
    if: ${{ !cancelled() && github.event_name == 'push' && vars.GIT_META_WITNESS }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # to push the ledger
    steps:
      - name: Install git meta
        run: |
          pipx install "${GIT_META_PACKAGE:?set it at the top of this workflow}"
          git meta --version | grep git-meta-ledger # Another program has the same name.
      - uses: actions/checkout@v5
      - name: Have the pushed ledger witnessed
        env:
          GIT_META_CHECKPOINT_KEY: ${{ secrets.GIT_META_CHECKPOINT_KEY }}
        run: |
          git meta fetch
          printenv GIT_META_CHECKPOINT_KEY | git meta witness --key /dev/stdin --record
          git meta push
