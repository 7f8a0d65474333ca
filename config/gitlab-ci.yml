# Verifies each merge request, and checks the data sources in a scheduled pipeline.
# Include it from .gitlab-ci.yml, and set the two variables that the install step names.
.git-meta:
  image: rust:1
  before_script:
    - cargo install --locked --git "${GIT_META_SOURCE:?}" --rev "${GIT_META_REV:?}" git-meta-ledger
  artifacts:
    when: always
    reports:
      junit: git-meta.xml

git-meta-verify:
  extends: .git-meta
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      base=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
      git meta fetch
      git fetch --depth=2147483647 origin "+refs/heads/$base:refs/remotes/origin/$base"
      git meta verify --base "origin/$base" --format junit >git-meta.xml

# Pushes with the job's own token, which the project must allow to push.
git-meta-check:
  extends: .git-meta
  resource_group: git-meta-ledger
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_META_ENV: production
  script:
    - |
      git meta fetch
      checked=0
      git meta check --format junit >git-meta.xml || checked=$?
      git meta push
      exit "$checked"
