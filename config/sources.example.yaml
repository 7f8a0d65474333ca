# Copy this file to config/sources.yaml, edit it, and run `git meta check`.
# docs/registry.md lists every key.
#
# Relative paths start at the root of the work tree. `~` and ${VAR} expand.
version: 1

# The things of which there is more than one copy.
objects:
  catalog:
    description: Products on sale
    # The column that identifies a record.
    identity_key: sku
    # The fields and types that a server's payload should have: see docs/contracts.md.
    expected_fields:
      total: int
      # `?` lets a field be absent or null.
      newest: str?
      # A list of objects with these fields.
      categories: [{name: str, count: int}]
    # With `enforce`, the check would fail on a missing field, a wrong type, a
    # payload that breaks its tool's own schema, or a change to pinned tools.
    contract: warn
    # The warehouse below can never be read. Without this line, every check
    # would exit 3, and an outage of another source would look the same.
    min_sources: 3
    # `git meta status` exits 3 once the last verdict is older than this.
    max_age: 36h

# Where the copies are.
sources:
  # Every row is read and hashed.
  - name: shop
    object: catalog
    kind: sqlite
    config: &products
      path: data/shop.db
      table: products
      columns: [title, price]
      # For `git meta compose shop api`.
      output_schema: {sku: str, title: str, price: float}
    # `git meta sources` shows this repository's HEAD and its date.
    freshness: {git_repo: .}

  # The same settings, for another file. If the variable is not set, only this
  # source goes unchecked.
  - name: backup
    object: catalog
    kind: sqlite
    config:
      <<: *products
      path: ${BACKUP_DIR}/shop.db

  # Copies in other kinds of store are compared row by row too: see docs/rows.md.
  - name: production
    object: catalog
    kind: postgres
    config:
      url: postgresql://reader@${SHOP_DB_HOST}/shop?sslmode=verify-full
      password: ${SHOP_DB_PASSWORD}
      table: products
      columns: [title, price]

  # The server is started, and one tool is asked for a summary. After
  # `git meta contract pin api`, any change to its tools is reported too.
  - name: api
    object: catalog
    kind: mcp_stdio
    config:
      command: node
      args: [server.js]
      env:
        API_TOKEN: ${SHOP_TOKEN}
      tool: catalog_status
      timeout_sec: 30
      # JSON Pointers into the payload.
      count_field: /total
      latest_id_field: /newest
      input_schema: {sku: str, price: float}

  # A copy that exists and cannot be read from here. Every report mentions it.
  - name: warehouse
    object: catalog
    kind: unreachable_placeholder
    config:
      reason: only on the warehouse network
