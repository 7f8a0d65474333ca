name: git-meta-ledger
description: Puts a released binary of git meta on the PATH.
inputs:
  url:
    description: The folder that holds a release's files. By default, the release with this action's tag.
    required: false
  sha256:
    description: The checksum of the archive. By default, the one in the release's SHA256SUMS.
    required: false
runs:
  using: composite
  steps:
    - shell: bash
      env:
        URL: ${{ inputs.url }}
        SHA256: ${{ inputs.sha256 }}
        RELEASE: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ github.action_ref }}
      run: |
        bash "$GITHUB_ACTION_PATH/packaging/download" "${URL:-$RELEASE}" "$RUNNER_TEMP/git-meta" "$SHA256"
        echo "$RUNNER_TEMP/git-meta" >>"$GITHUB_PATH"
