//! The scene in which a server refuses to lose an entry.

use anyhow::Result;

use super::stage::Stage;

const SERVER: &str = ".git/server.git";

pub fn refuse_a_force_push(stage: &mut Stage) -> Result<()> {
    stage.say("So far, tampering was found afterwards. A server with the hook prevents it.");
    stage.show(&["init", "--quiet", "--bare", SERVER], 0, &[])?;
    stage.show(
        &["-C", SERVER, "meta", "hooks", "install", "--server"],
        0,
        &[],
    )?;
    stage.show(&["remote", "add", "origin", SERVER], 0, &[])?;
    stage.show(&["meta", "push"], 0, &[])?;

    stage.say("Try to drop the newest entry with a force-push.");
    let force = ["push", "--force", "origin", "meta-ledger~1:meta-ledger"];
    stage.show(&force, 1, &["not a fast-forward", "hook declined"])?;

    stage.say("The server still has it.");
    let tip = stage.quietly(&["rev-parse", "meta-ledger"])?;
    stage.show(&["ls-remote", "origin", "meta-ledger"], 0, &[tip.trim()])?;
    Ok(())
}
