//! The files of the demo's repository.

use std::path::Path;

use anyhow::{Context as _, Result};
use rusqlite::Connection;

use super::stage::Stage;

const ORDERS: u32 = 1677;

/// The orders that never reached the replica.
pub const LOST_ORDERS: [u32; 2] = [412, 1677];

pub fn order_id(number: u32) -> String {
    format!("order-{number:04}")
}

pub fn create(stage: &Stage) -> Result<()> {
    let program = serde_json::to_string(&stage.program)?;
    stage.write("config/sources.yaml", &registry(&program))?;
    for (file, without) in [("primary.db", &[][..]), ("replica.db", &LOST_ORDERS)] {
        write_orders(&stage.folder.join(file), without)
            .with_context(|| format!("cannot write {file}"))?;
    }
    Ok(())
}

fn registry(program: &str) -> String {
    format!(
        "\
version: 1
objects:
  orders:
    description: Every order, in two copies
  stock:
    description: What the warehouse holds
    expected_fields: {{total: int, categories: dict, warehouse: str}}
sources:
  - name: primary
    object: orders
    kind: sqlite
    config: {{path: primary.db, table: orders}}
  - name: replica
    object: orders
    kind: sqlite
    config: {{path: replica.db, table: orders}}
  - name: api
    object: stock
    kind: mcp_stdio
    config:
      command: {program}
      args: [demo-server]
      tool: {tool}
",
        tool = super::server::TOOL
    )
}

fn write_orders(path: &Path, without: &[u32]) -> rusqlite::Result<()> {
    let mut database = Connection::open(path)?;
    let transaction = database.transaction()?;
    transaction.execute_batch("CREATE TABLE orders (id TEXT PRIMARY KEY, cents INTEGER)")?;
    for number in (1..=ORDERS).filter(|number| !without.contains(number)) {
        let row = (order_id(number), 500 + number * 37 % 9000);
        transaction.execute("INSERT INTO orders VALUES (?1, ?2)", row)?;
    }
    transaction.commit()
}
