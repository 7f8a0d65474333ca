# Compares the copies of each object every night, and publishes the verdicts.
# Copy it to .github/workflows/, and set the two variables that the install step names.
name: git meta check

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions: {}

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
        env:
          GIT_META_SOURCE: ${{ vars.GIT_META_SOURCE }}
          GIT_META_REV: ${{ vars.GIT_META_REV }}
        run: cargo install --locked --git "${GIT_META_SOURCE:?}" --rev "${GIT_META_REV:?}" git-meta-ledger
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
