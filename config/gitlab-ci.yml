# Runs the tests as they were on each merge request, binds new tests on the default branch,
# and checks the data sources in a scheduled pipeline. `git meta setup --ci gitlab` fills it in.

# Only a merge request's own pipeline gates the merge. These rules put every job into it.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: never
    - when: always

.git-meta:
  image: python:3
  stage: test
  needs: []
  inherit:
    default: [tags]
  variables:
    # Where pip gets git meta: a wheel's URL, or git+URL@COMMIT.
    GIT_META_PACKAGE: ""
    GIT_STRATEGY: clone
    GIT_DEPTH: "0"
  before_script:
    - &install |
      apt-get update -qq && apt-get install -qq pipx
      export PATH="$HOME/venv/bin:$HOME/.local/bin:$PATH"
      pipx install "${GIT_META_PACKAGE:?set it in this recipe}"
      git meta --version | grep git-meta-ledger # Another program has the same name.
    - |
      true # Install what the tests need here.
  artifacts:
    when: always
    reports:
      junit: git-meta.xml

# It also runs on a branch, for a project whose own workflow has no merge request pipelines.
git-meta-test:
  extends: .git-meta
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  script:
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      remote=origin
      # A fork's pipeline runs in the fork, whose ledger and branches may be stale.
      if [ "${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}" != "$CI_PROJECT_URL" ]; then
        remote=upstream
        git remote add upstream "$CI_MERGE_REQUEST_PROJECT_URL.git"
        git config credential.helper '!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
        git config meta.remote upstream
      fi
      git meta fetch "$remote"
      git fetch "$remote" "+refs/heads/$base:refs/remotes/$remote/$base"
      git meta test --no-record --base "$remote/$base" --format junit >git-meta.xml

# These push with the job's own token, which the project must allow to push.
git-meta-bind:
  extends: .git-meta
  resource_group: git-meta-bind
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      git config meta.guardBranch "$CI_DEFAULT_BRANCH"
      git update-ref "refs/remotes/origin/$CI_DEFAULT_BRANCH" HEAD
      git meta fetch
      tested=0
      git meta test --bind --format junit >git-meta.xml || tested=$?
      git meta push
      exit "$tested"

# Limit the key, a variable of type File, to this environment, so that no test can read it.
git-meta-witness:
  extends: .git-meta
  needs: [git-meta-bind]
  environment: {name: witness, action: access}
  rules:
    - if: $GIT_META_WITNESS && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  before_script:
    - *install
  script:
    - |
      git meta fetch
      git meta witness --key "$GIT_META_CHECKPOINT_KEY" --record
      git meta push

git-meta-check:
  extends: .git-meta
  resource_group: git-meta-ledger
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      exists: [config/sources.yaml]
  variables:
    GIT_META_ENV: production
  script:
    - |
      git meta fetch
      checked=0
      git meta check --format junit >git-meta.xml || checked=$?
      git meta push
      exit "$checked"
