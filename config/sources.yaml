# The self-audit: each tool of `git meta mcp` is a source, and its contract is
# what agents have been promised. Run `git meta check --no-record`, with the
# build to be audited first on PATH.
#
# A tool has no second copy to compare with, hence `min_sources: 1`.
version: 1

objects:
  meta_list_sources:
    <<: &enforced {contract: enforce, min_sources: 1}
    expected_fields:
      objects:
        - name: str
          description: str?
          identity_key: str
          sources:
            - name: str
              kind: str
              reachable: bool
              record_count: int?
              latest_id: scalar?
              latest_timestamp: scalar?
              git_head: str?
              git_head_date: str?
              freshness_error: str?
              error: str?
      next_offset: int?

  meta_check_coherence:
    <<: *enforced
    expected_fields:
      verdict_seq: int
      not_recorded: str?
      <<: &report
        object: str
        status: str
        checked_at: str
        sources: [{name: str, kind: str, reachable: bool, fingerprint: "dict?", error: "str?"}]
        divergence: dict?
        basis: {compared: list, cannot_detect: list}
        warnings: [str]
        findings: list

  meta_compare:
    <<: *enforced
    expected_fields: *report

  meta_compose:
    <<: *enforced
    expected_fields: {composable: bool, from: str, to: str, reason: str, adapter_needed: bool}

  meta_run_tests:
    <<: *enforced
    expected_fields:
      ok: bool
      outcome: str
      chain: dict
      bindings: dict
      changedSuites: list
      suites: list
      bound: dict?
      hints: list
      not_recorded: str?

  meta_audit:
    <<: *enforced
    expected_fields:
      ok: bool
      outcome: str
      isBaseline: bool
      base: str?
      files: int
      counts: dict
      inline: list
      cheats: list
      unverified: list
      notes: list
      verdictSeq: int?
      not_recorded: str?

  ledger_append: &returns-an-entry
    <<: *enforced
    expected_fields: &entry
      seq: int
      timestamp: str
      kind: str
      payload: any
      prevHash: str
      hash: str
      claimId: str
      commit: str
      retracted: bool

  ledger_retract: *returns-an-entry

  ledger_query:
    <<: *enforced
    expected_fields: {entries: [*entry], next_before: int, problems: list}

  ledger_verify:
    <<: *enforced
    expected_fields: {ok: bool, counts: dict, chain: dict, bindings: dict, next_offset: "int?"}

sources:
  - name: list
    object: meta_list_sources
    kind: mcp_stdio
    config:
      <<: &server {command: git-meta, args: [mcp, --registry, config/self-audit.yaml]}
      tool: meta_list_sources

  - name: compare
    object: meta_compare
    kind: mcp_stdio
    config: {<<: *server, tool: meta_compare, tool_args: {source_a: producer, source_b: consumer}}

  - name: compose
    object: meta_compose
    kind: mcp_stdio
    config:
      <<: *server
      tool: meta_compose
      tool_args: {from_source: producer, to_source: consumer}

  # The rest use a ledger, and get one of their own.
  - name: check
    object: meta_check_coherence
    kind: mcp_stdio
    config:
      <<: &scratch {command: sh, args: [scripts/scratch-server]}
      tool: meta_check_coherence
      tool_args: {object_name: sample}

  - name: tests
    object: meta_run_tests
    kind: mcp_stdio
    config: {<<: *scratch, tool: meta_run_tests}

  - name: audit
    object: meta_audit
    kind: mcp_stdio
    config: {<<: *scratch, tool: meta_audit}

  - name: append
    object: ledger_append
    kind: mcp_stdio
    config: {<<: *scratch, tool: ledger_append, tool_args: {kind: claim, payload: {}}}

  - name: retract
    object: ledger_retract
    kind: mcp_stdio
    config: {<<: *scratch, tool: ledger_retract, tool_args: {entry: 1, reason: only a sample}}

  - name: query
    object: ledger_query
    kind: mcp_stdio
    config: {<<: *scratch, tool: ledger_query, tool_args: {limit: 1}}

  - name: verify
    object: ledger_verify
    kind: mcp_stdio
    config: {<<: *scratch, tool: ledger_verify}
