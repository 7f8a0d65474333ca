//! The list of tools. None of them excuses anything: approving,
//! rebinding, retiring, pinning and accepting are for the command line.

use git_meta_ledger::text::excerpt;

use super::error::{Result, ToolError};
use super::tool::Tool;
use super::{audit_tool, ledger_tools, meta_tools, test_tool, verify_tool};

pub(super) static TOOLS: [Tool; 10] = [
    meta_tools::LIST_SOURCES,
    meta_tools::CHECK_COHERENCE,
    meta_tools::COMPARE,
    meta_tools::COMPOSE,
    test_tool::RUN_TESTS,
    audit_tool::AUDIT,
    ledger_tools::APPEND,
    ledger_tools::RETRACT,
    ledger_tools::QUERY,
    verify_tool::VERIFY,
];

pub(super) fn find(name: &str) -> Result<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
        ToolError::new(format!("unknown tool '{}'", excerpt(name, 80)))
            .with_hint(format!("choose from: {}", names.join(", ")))
    })
}
