# Compares the copies of each object every night, and publishes the verdicts.
# Copy it to .github/workflows/, and set GIT_META_PACKAGE.
name: git meta check

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions: {}

env:
  # Where pip gets git meta: a wheel's URL, or git+URL@COMMIT. It is written out here,
  # since `vars` do not reach a fork's pull request.
  GIT_META_PACKAGE: ""

# A run that is cancelled would lose its verdicts.
concurrency:
  group: git-meta-ledger
  cancel-in-progress: false

jobs:
  check:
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
      - name: Fetch the ledger
        run: git meta fetch
      - name: Check, and push the verdicts even if the check fails
        env:
          # Add the secrets that your registry names here.
          GIT_META_ENV: production
        run: |
          checked=0
          git meta check --format github || checked=$?
          git meta push
          exit "$checked"
