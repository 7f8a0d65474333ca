# Fails a pull request if the ledger was altered, or a guard changed without approval.
# Copy it to .github/workflows/, and set the two variables that the install step names.
name: git meta verify

on: pull_request

permissions:
  contents: read

concurrency:
  group: git-meta-verify-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Install git meta
        env:
          GIT_META_SOURCE: ${{ vars.GIT_META_SOURCE }}
          GIT_META_REV: ${{ vars.GIT_META_REV }}
        run: cargo install --locked --git "${GIT_META_SOURCE:?}" --rev "${GIT_META_REV:?}" git-meta-ledger
      - uses: actions/checkout@v5
      - name: Fetch the ledger, and the history that holds the merge base
        run: |
          git meta fetch
          git fetch --depth=2147483647 origin "+refs/heads/$GITHUB_BASE_REF:refs/remotes/origin/$GITHUB_BASE_REF"
      - name: Verify
        run: git meta verify --base "origin/$GITHUB_BASE_REF" --format github
