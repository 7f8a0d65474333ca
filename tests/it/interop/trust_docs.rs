//! The commands on the pages about signing and proofs, run as they are printed.

use crate::sandbox::{Dir, Run};

fn run_page(before: &str, page: &str, after: &str) -> Run {
    let blocks = page.split("```");
    let examples: String = blocks.filter_map(|b| b.strip_prefix("sh\n")).collect();
    let script = format!("{before}\n{examples}{after}");
    Run::of(Dir::repo().command("sh").args(["-exc", &script])).ok()
}

#[test]
#[ignore = "interop: needs ssh-keygen"]
fn the_signing_page_examples_run() {
    let keys = "mkdir ~/.ssh
        for key in ~/.ssh/alice ci; do ssh-keygen -q -t ed25519 -N '' -f $key; done";
    let other_end = "git init -q other; cd other
        git fetch ../ledger.bundle meta-ledger:meta-ledger; git meta verify";
    run_page(keys, include_str!("../../../docs/signing.md"), other_end)
        .says("[signed by alice]")
        .says("Good \"git\" signature for alice");
}

#[test]
#[ignore = "interop: needs ssh-keygen"]
fn the_proofs_page_examples_run() {
    let reader =
        "git meta checkpoint --key ~/checkpoint-key 2>&1 | sed -n 's/.*verifier key: //p' > key
        git meta verify-proof entry.proof --key key
        git meta verify-proof growth.proof --key key";
    run_page("", include_str!("../../../docs/proofs.md"), reader).says("checkpoint: holds");
}
