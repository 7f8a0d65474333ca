//! What the demo shows. A new scene is one function, and one line in `SCENES`.

use anyhow::Result;

use super::stage::Stage;
use super::{data, guards, hook};

const SCENES: &[fn(&mut Stage) -> Result<()>] = &[
    set_up,
    start_a_ledger,
    guards::cheat_on_a_test,
    break_a_contract,
    compare_two_copies,
    read_with_plain_git,
    edit_an_entry,
    hook::refuse_a_force_push,
];

const LEDGER: &str = "refs/heads/meta-ledger";

pub fn tell(stage: &mut Stage) -> Result<()> {
    SCENES.iter().try_for_each(|scene| scene(stage))
}

fn set_up(stage: &mut Stage) -> Result<()> {
    stage.quietly(&["init", "--quiet", "--initial-branch=main"])?;
    stage.quietly(&["config", "user.name", "Demo"])?;
    stage.quietly(&["config", "user.email", "demo@example.com"])?;
    data::create(stage)?;
    stage.quietly(&["add", "."])?;
    stage.quietly(&["commit", "--quiet", "-m", "Add the data and its registry"])?;
    stage.say(
        "A shop keeps its orders in two SQLite files, and reports its stock through an\n\
         MCP server. A registry says where these are, and what is expected of them.",
    );
    let registry = ["show", "HEAD:config/sources.yaml"];
    stage.show(&registry, 0, &["mcp_stdio"])?;
    Ok(())
}

fn start_a_ledger(stage: &mut Stage) -> Result<()> {
    stage.say("Start a ledger, which is a branch of its own, and record a claim in it.");
    stage.show(&["meta", "init"], 0, &[])?;
    let claim = "the replica is up to date";
    stage.show(&["meta", "append", "claim", "-m", claim], 0, &[])?;
    Ok(())
}

fn break_a_contract(stage: &mut Stage) -> Result<()> {
    stage.say(
        "The server has renamed a field. And one source cannot be compared with anything,\n\
         so the exit code is 3: not established.",
    );
    let findings = [
        "single_source",
        "missing from payload: ['warehouse']",
        "not in expected: ['site']",
    ];
    stage.show(&["meta", "check", "stock"], 3, &findings)?;
    Ok(())
}

fn compare_two_copies(stage: &mut Stage) -> Result<()> {
    stage.say("Is the replica up to date? No: it lacks two orders. Exit code 1 is a finding.");
    let [first, second] = data::LOST_ORDERS.map(data::order_id);
    let findings = ["divergent", &first, &second];
    stage.show(&["meta", "check", "orders", "--detail"], 1, &findings)?;
    Ok(())
}

fn read_with_plain_git(stage: &mut Stage) -> Result<()> {
    stage.say("Each verdict was recorded. Plain git reads them, and the chain is whole.");
    let verdicts = ["stock single_source", "orders divergent"];
    stage.show(&["log", "--oneline", "meta-ledger"], 0, &verdicts)?;
    stage.show(&["meta", "verify"], 0, &["verdict: PASS"])?;
    Ok(())
}

fn edit_an_entry(stage: &mut Stage) -> Result<()> {
    const FORGERY: &str = ".git/edited-commit";

    stage.say(&format!(
        "Now cheat. {FORGERY} is the last verdict's commit, with \"divergent\"\n\
         changed to \"coherent\". Git takes it without complaint."
    ));
    let honest = stage.quietly(&["rev-parse", "--short=12", LEDGER])?;
    let commit = stage.quietly(&["cat-file", "commit", LEDGER])?;
    stage.write(FORGERY, &commit.replace("divergent", "coherent"))?;
    let forged = stage.show(&["hash-object", "-w", "-t", "commit", FORGERY], 0, &[])?;
    stage.show(&["update-ref", LEDGER, forged.trim()], 0, &[])?;
    let newest = ["log", "--oneline", "-1", "meta-ledger"];
    stage.show(&newest, 0, &["orders coherent"])?;

    stage.say("verify names the edited entry.");
    let findings = ["hash-mismatch", &forged[..7], "verdict: FAIL"];
    stage.show(&["meta", "verify"], 1, &findings)?;

    stage.say("With the true entry back in place, the ledger holds again.");
    stage.show(&["update-ref", LEDGER, honest.trim()], 0, &[])?;
    stage.show(&["meta", "verify"], 0, &["verdict: PASS"])?;
    Ok(())
}
