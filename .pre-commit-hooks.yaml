# They call the installed binary. They always run, since pre-commit does not list a deleted file.
- id: git-meta-test
  name: git meta test
  description: Runs the tests as they were on the code as it is.
  entry: >-
    sh -c 'git meta --version | grep -q git-meta-ledger || { echo "git meta is missing, or is not git-meta-ledger"; exit 1; };
    exec git meta test --no-record "$@"' --
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-push, manual]
- id: git-meta-verify
  name: git meta verify
  description: Fails if the ledger was altered, or this commit changes a guard. It runs no test.
  entry: >-
    sh -c 'git meta --version | grep -q git-meta-ledger || { echo "git meta is missing, or is not git-meta-ledger"; exit 1; };
    exec git meta verify "$@"' --
  args: [--base, HEAD]
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
