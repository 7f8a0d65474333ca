//! Where each agent keeps its hooks, and how ours is added there.

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::TIMEOUT_SECONDS;
use crate::text::shell_word;
use crate::{Error, Result};

/// The words by which a settings file shows that it has our hook.
const CALL: &str = "hooks agent-stop";

/// A coding agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Agent {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// Cursor
    Cursor,
    /// GitHub Copilot
    Copilot,
}

impl Agent {
    /// Its name on our command line, its settings file, and its event at the end of a turn.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Claude => ("claude", ".claude/settings.json", "Stop"),
            Self::Codex => ("codex", ".codex/hooks.json", "Stop"),
            Self::Gemini => ("gemini", ".gemini/settings.json", "AfterAgent"),
            Self::Cursor => ("cursor", ".cursor/hooks.json", "stop"),
            Self::Copilot => ("copilot", ".github/hooks/git-meta.json", "agentStop"),
        }
    }

    pub(crate) fn settings_path(self) -> &'static str {
        self.names().1
    }

    /// Exit 1 makes an agent show the message. Exit 2 would block it at every turn.
    fn command(self, ledger_ref: Option<&str>) -> String {
        let ledger = ledger_ref.map(|it| format!(" --ref {}", shell_word(it)));
        let arguments = format!("{}{}", self.names().0, ledger.unwrap_or_default());
        include_str!("../../hooks/agent-stop")
            .trim_end()
            .replace("NAME", &arguments)
    }

    fn entry(self, command: String) -> CstInputValue {
        let (seconds, millis) = (TIMEOUT_SECONDS, TIMEOUT_SECONDS * 1000);
        match self {
            Self::Claude | Self::Codex => {
                json!({"hooks": [{"type": "command", "command": command, "timeout": seconds}]})
            }
            Self::Gemini => json!({
                "hooks": [{"name": "git-meta", "type": "command", "command": command, "timeout": millis}]
            }),
            Self::Cursor => json!({"command": command, "timeout": seconds}),
            Self::Copilot => json!({"type": "command", "bash": command, "timeoutSec": seconds}),
        }
    }

    /// `settings` with our hook. Everything else keeps its text, comments included.
    pub(crate) fn with_hook(self, settings: &str, ledger_ref: Option<&str>) -> Result<String> {
        let (event, mend) = (self.names().2, "mend the file, and run this again");
        let wrong = |what: &str| Error::input(what).with_hint(mend);
        let text = if settings.trim().is_empty() {
            "{}\n"
        } else {
            settings
        };
        let root = CstRootNode::parse(text, &ParseOptions::default())
            .map_err(|error| wrong(&format!("this is not JSON: {error}")))?;
        let top =
            (root.object_value_or_create()).ok_or_else(|| wrong("this is not a JSON object"))?;
        if matches!(self, Self::Cursor | Self::Copilot) && top.get("version").is_none() {
            top.append("version", json!(1));
        }
        let hooks = (top.object_value_or_create("hooks"))
            .ok_or_else(|| wrong("'hooks' is not an object"))?;
        let list = (hooks.array_value_or_create(event))
            .ok_or_else(|| wrong(&format!("'{event}' is not a list")))?;
        if list
            .elements()
            .iter()
            .any(|it| it.to_string().contains(CALL))
        {
            return Ok(settings.to_owned());
        }
        list.append(self.entry(self.command(ledger_ref)));
        Ok(root.to_string())
    }
}
