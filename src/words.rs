//! The words for each [`Hint`]. A command in one can be pasted as it is: it repeats
//! the `-C`, `--ref` and `--registry` that this run was given.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use git_meta_ledger::guard::BindingsReport;
use git_meta_ledger::guard::verify::Verification;
use git_meta_ledger::ledger::ChainReport;
use git_meta_ledger::suite::{Phase, Report, SuiteReport};
use git_meta_ledger::text::shell_word;
use git_meta_ledger::{GitFetch, Hint, Outcome};
use serde::Serialize;

static DIRECTORIES: OnceLock<String> = OnceLock::new();
static LEDGER_REF: OnceLock<String> = OnceLock::new();
static REGISTRY: OnceLock<String> = OnceLock::new();

fn option(name: &str, value: &str) -> String {
    format!(" {name} {}", shell_word(value))
}

/// Notes the options that aim a command at this repository and ledger.
pub fn aim(directories: &[OsString], ledger_ref: Option<&str>) {
    let each = directories
        .iter()
        .map(|it| option("-C", &it.to_string_lossy()));
    DIRECTORIES.get_or_init(|| each.collect());
    if let Some(name) = ledger_ref {
        LEDGER_REF.get_or_init(|| name.to_owned());
    }
}

pub fn aim_at_registry(path: &Path) {
    REGISTRY.get_or_init(|| option("--registry", &path.to_string_lossy()));
}

fn given(options: &OnceLock<String>) -> &str {
    options.get().map_or("", String::as_str)
}

/// What a witness's operator needs, to add the log that has the verifier key `key`.
pub fn for_operators(key: &str) -> String {
    let origin = key.split('+').next().unwrap_or_default();
    format!("to add this ledger, a witness's operator needs:\n  origin {origin}\n  vkey {key}")
}

/// A git command, for this run's repository.
pub fn git(words: &str) -> String {
    format!("git{} {words}", given(&DIRECTORIES))
}

/// One of our commands, for this run's ledger and registry.
pub fn meta(words: &str) -> String {
    let takes_registry = [
        "check", "sources", "status", "report", "compose", "contract",
    ];
    let command = words.split(' ').next().unwrap_or_default();
    let registry = takes_registry.contains(&command).then(|| given(&REGISTRY));
    let ledger = LEDGER_REF.get().map(|it| option("--ref", it));
    let (ledger, registry) = (ledger.unwrap_or_default(), registry.unwrap_or_default());
    git(&format!("meta{ledger} {words}{registry}"))
}

/// The command that protects `ref_name`. It is run on the server, so it has no `-C`.
pub fn install_on_server(ref_name: &str) -> String {
    let is_default = ref_name == "refs/heads/meta-ledger";
    let ledger = (!is_default).then(|| option("--ref", ref_name));
    format!(
        "git meta{} hooks install --server",
        ledger.unwrap_or_default()
    )
}

/// A report's JSON, with its hints in words.
#[derive(Serialize)]
pub struct Worded<'a, T> {
    #[serde(flatten)]
    report: &'a T,
    hints: Vec<String>,
}

pub fn worded<'a, T>(report: &'a T, hints: &[Hint]) -> Worded<'a, T> {
    let hints = hints.iter().map(words).collect();
    Worded { report, hints }
}

/// A [`Verification`] as `verify --json` prints it.
#[derive(Serialize)]
pub struct Verified<'a> {
    ok: bool,
    pub chain: Worded<'a, ChainReport>,
    pub bindings: Worded<'a, BindingsReport>,
}

pub fn verified(result: &Verification) -> Verified<'_> {
    Verified {
        ok: result.ok,
        chain: worded(&result.chain, &result.chain.hints),
        bindings: worded(&result.bindings, &result.bindings.hints),
    }
}

/// A run of the suites as `test --json` prints it.
pub fn tested(report: &Report) -> serde_json::Value {
    let suite = |it: &SuiteReport| {
        let mut suite = serde_json::json!(it);
        suite["outcome"] = serde_json::json!(it.outcome());
        suite
    };
    serde_json::json!({
        "ok": report.outcome() == Outcome::Holds,
        "outcome": report.outcome(),
        "chain": worded(&report.chain, &report.chain.hints),
        "bindings": worded(&report.guards, &report.guards.hints),
        "changedSuites": report.changed_suites,
        "suites": Vec::from_iter(report.suites.iter().map(suite)),
        "bound": report.bound.as_ref().map(|it| worded(it, &it.hints)),
        "hints": Vec::from_iter(report.hints.iter().map(words)),
    })
}

pub fn phase(phase: Phase) -> &'static str {
    match phase {
        Phase::Running => "running the tests",
        Phase::Replaying => "replaying the tests as they were",
        Phase::Retrying => "trying the failures again",
        Phase::Recalling => "seeing whether the skipped tests used to run",
        Phase::Controlling => "checking the scratch copy",
    }
}

const REASON: &str = "--reason '…'";

/// One or more lines.
pub fn words(hint: &Hint) -> String {
    let quoted = |words: &str| format!("`{}`", meta(words));
    match hint {
        Hint::Advice(advice) => advice.clone(),
        Hint::Upgrade => "upgrade git meta".into(),

        Hint::NoRepository => {
            "run this inside a git repository, name one with -C DIR, or run `git init`".into()
        }
        Hint::RefName => {
            "give --ref or meta.ref a branch name, or a full name such as refs/ledgers/main".into()
        }
        Hint::AnotherRef => format!(
            "choose another ref with --ref; if it is a damaged ledger, run {}",
            quoted("verify")
        ),
        Hint::LeaveLedgerBranch => {
            "switch to another branch, or name another ledger with --ref".into()
        }
        Hint::NoLedger(fetch) => format!(
            "if a remote has one, fetch it: {}\nwith plain git: {}\nto start one: {}",
            meta("fetch"),
            git_fetch(fetch),
            meta("init")
        ),
        Hint::ShallowLedger(fetch) => {
            format!(
                "fetch them: {}\nwith plain git: {}",
                meta("fetch"),
                git_fetch(fetch)
            )
        }
        Hint::StartAndPush => format!("to start one: {} && {}", meta("init"), meta("push")),
        Hint::AddRemote => {
            format!(
                "see `{}`, or run `{}`",
                git("remote"),
                git("remote add NAME URL")
            )
        }
        Hint::CheckRemote(remote) => format!(
            "check that `{}` works; if it does, `{}` looks for damage here",
            git(&format!("ls-remote {}", shell_word(remote))),
            git("fsck")
        ),
        Hint::PushFirst => format!("push first: {}", meta("push")),
        Hint::FetchIfBehind => {
            format!(
                "if this clone is only behind, {} brings it up to date",
                quoted("fetch")
            )
        }
        Hint::CatchUp {
            remote,
            has_unpushed: false,
        } => {
            format!(
                "to take in its entries: {}",
                meta(&format!("fetch {}", shell_word(remote)))
            )
        }
        Hint::CatchUp { remote, .. } => format!(
            "to replay your entries on its own, and publish them: {}",
            meta(&format!("push {}", shell_word(remote)))
        ),
        Hint::PushesElsewhere(remote) => format!(
            "pushes go to another URL, whose ledger has gone its own way\n\
             to leave that, keeping a backup: {} && {}",
            git(&format!(
                "config --unset-all {}",
                shell_word(&format!("remote.{remote}.pushurl"))
            )),
            push_theirs(remote)
        ),
        Hint::TakeSides(remote) => format!(
            "the two remotes have each published other entries, so only one ledger can go on\n\
             to choose this one, keeping a backup of what it lacks: {} && {}",
            push_theirs(remote),
            git(&format!("config meta.remote {}", shell_word(remote)))
        ),
        Hint::ChooseRemote(remote) => format!(
            "if that is somebody's fork, say whose ledger counts: {}",
            git(&format!("config meta.remote {}", shell_word(remote)))
        ),
        Hint::DeleteRef(name) => format!(
            "delete it, here and on the remote that it came from: {}",
            git(&format!("update-ref -d {}", shell_word(name)))
        ),
        Hint::UnknownKind(None) => words(&Hint::Upgrade),
        Hint::UnknownKind(Some(commit)) => format!(
            "upgrade git meta\nif no release wrote that entry, set it aside: {}",
            meta(&format!("accept-damage {commit} {REASON}"))
        ),
        Hint::JoinTheirs(remote) => format!(
            "to move this clone's entries onto the remote's ledger, keeping a backup: {}",
            push_theirs(remote)
        ),
        Hint::DropConflicts(remote) => format!(
            "nothing was changed; to drop what conflicts and push the rest, keeping a backup: {}",
            push_theirs(remote)
        ),

        Hint::Verify => format!(
            "{} lists every violation, and what to do",
            quoted("verify --all")
        ),
        Hint::LostHead {
            head,
            ref_name,
            remote,
        } => lost_head(head, ref_name, remote.as_deref()),
        Hint::BehindCheckpoint { committed, of_base } => behind_checkpoint(*committed, *of_base),
        Hint::LeaveOut(commits) => format!(
            "if entries were altered, restore the ledger from a clone that verifies\n\
             if these are stray commits, leave them out: {}",
            meta(&format!(
                "accept-damage {} {REASON}",
                commits[..commits.len().min(8)].join(" ")
            ))
        ),
        Hint::FindStrays => {
            format!(
                "{} and {} name the commits that are in the way",
                quoted("fetch"),
                quoted("verify")
            )
        }
        Hint::DamagedDisk => format!(
            "this repository cannot read some of its own objects; `{}` lists them\n\
             copy them from a clone that verifies, as \"A damaged disk\" in docs/recovery.md shows",
            git("fsck")
        ),
        Hint::DamagedRef(file) => format!(
            "remove the file {}, then run {} for the next step",
            shell_word(file),
            quoted("verify")
        ),
        Hint::CheckTheDisk => format!(
            "do not write them again; check the disk, then run: {} && {}",
            meta("verify"),
            meta("log")
        ),

        Hint::NameAnEntry => format!(
            "give a seq, or at least 4 hex digits of a hash, claim id or commit id; {} lists them",
            quoted("log")
        ),
        Hint::Retract(entry) => {
            format!(
                "to withdraw its claim: {}",
                meta(&format!("retract {entry} {REASON}"))
            )
        }
        Hint::MadeBy(command) => format!("{} writes one", quoted(command)),
        Hint::BadImport { is_unreadable } => bad_import(*is_unreadable),
        Hint::ImportElsewhere => {
            "nothing was imported; to keep both, import under another name with --ref".into()
        }
        Hint::Bundle => {
            let name = LEDGER_REF.get().map_or("meta-ledger", String::as_str);
            format!(
                "move it with its commits: `{}`, then `git fetch FILE {}`",
                git(&format!("bundle create FILE {}", shell_word(name))),
                shell_word(&format!("{name}:{name}"))
            )
        }
        Hint::ListSigners => {
            format!(
                "nothing was written; {} shows who may do what",
                quoted("signer list")
            )
        }
        Hint::SigningKey => format!(
            "name an SSH key: {} (or user.signingKey)",
            git("config meta.signingKey ~/.ssh/id_ed25519")
        ),
        Hint::CheckpointKey => "give --key an Ed25519 private key file without a passphrase\n\
                                to make one: ssh-keygen -t ed25519 -N '' -f FILE"
            .into(),
        Hint::VerifierKey => {
            "it has the form NAME+HASH+KEY, and `git meta checkpoint` tells it to the signer".into()
        }
        Hint::WritePolicy(key) => format!(
            "a policy for this ledger and key has these lines:\n\
             \x20 log {key}\n\
             \x20 witness NAME ITS_KEY ITS_URL\n\
             \x20 quorum NAME\n{}",
            for_operators(key)
        ),

        Hint::ListGuards => format!("{} shows the names", quoted("guard list --all")),
        Hint::Unmerged { is_rebinding } => format!(
            "every branch shares the ledger, so main would fail: {}; or add --unmerged to bind now",
            match is_rebinding {
                true => format!("use {} on a branch", quoted("guard approve")),
                false => "bind once main has the commit, and fetch if it has already".to_owned(),
            }
        ),
        Hint::NameMain => format!(
            "name the main branch with `{}`, and fetch it; or add --unmerged to bind now",
            git("config meta.guardBranch BRANCH")
        ),
        Hint::ChangedGuard {
            name,
            is_missing,
            rev,
            has_base,
        } => changed_guard(name, *is_missing, rev.as_deref(), *has_base),
        Hint::Retire(name) => format!("to end it: {}", guard("retire", name)),
        Hint::NameARevision => {
            "give --rev a branch, a tag or a commit that this repository has".into()
        }
        Hint::FetchBase(fetch) => format!("fetch it: {}", git_fetch(fetch)),
        Hint::UnrelatedBase => {
            "the two histories are unrelated: give --base the branch that this one started from"
                .into()
        }
        Hint::NameOrUnshallow => {
            format!(
                "give the guard's name, or run: {}",
                git("fetch --unshallow")
            )
        }

        Hint::AddSuites => {
            format!(
                "{} finds the usual runners; or write a suite, such as: {{version: 1, suites: {{unit: {{runner: pytest}}}}}}",
                quoted("setup")
            )
        }
        Hint::BindTests => format!(
            "no test is bound yet; on main, run {}",
            quoted("test --bind")
        ),
        Hint::ApproveFindings { name, base } => {
            let what = match base {
                Some(base) => format!("--base {}", shell_word(base)),
                None => shell_word(name).to_string(),
            };
            format!(
                "mend the code or undo the change; if it is meant: {}",
                meta(&format!("guard approve {what} {REASON}"))
            )
        }
        Hint::Unshallow => format!("fetch its history: {}", git("fetch --unshallow")),

        Hint::ListSources => format!("{} shows whether it can be reached", quoted("sources")),
        Hint::PinAgain(source) => format!(
            "if that is acceptable: {}",
            meta(&format!("contract pin {} {REASON}", shell_word(source)))
        ),

        Hint::RetractInstead => {
            format!(
                "a ledger only grows; to withdraw a claim, use {}",
                quoted("retract")
            )
        }
        Hint::PushLedger => format!(
            "never force: {} replays your entries on the remote's tip; then push any branch again",
            quoted("push")
        ),
        Hint::MendLedger => format!(
            "write entries with `git meta` only; {} in your clone says how to mend its ledger",
            quoted("verify")
        ),
        Hint::ApproveAndPush => format!(
            "undo the change; if it is meant, run `{}` and {}, then push again",
            guard("approve", "NAME"),
            quoted("push")
        ),
        Hint::SharedHooks => "add --shared-hooks-path to change it for all of them".into(),
        Hint::OtherLedgersHook => format!(
            "name that ledger with --ref, or run `{}` first",
            git("meta hooks uninstall")
        ),
    }
}

fn git_fetch(
    GitFetch {
        remote,
        refspec,
        depth,
    }: &GitFetch,
) -> String {
    let names = [Some(remote), refspec.as_ref()].into_iter().flatten();
    let words = depth
        .map(Into::into)
        .into_iter()
        .chain(names.map(|it| shell_word(it)));
    git(&format!("fetch {}", Vec::from_iter(words).join(" ")))
}

fn push_theirs(remote: &str) -> String {
    meta(&format!("push {} --theirs", shell_word(remote)))
}

fn guard(verb: &str, name: &str) -> String {
    meta(&format!("guard {verb} {} {REASON}", shell_word(name)))
}

fn lost_head(head: &str, ref_name: &str, remote: Option<&str>) -> String {
    let restore = match remote {
        None => format!("update-ref {} {head}", shell_word(ref_name)),
        Some(remote) => {
            format!(
                "push {} {}",
                shell_word(remote),
                shell_word(&format!("{head}:{ref_name}"))
            )
        }
    };
    let doubt = remote.map(|it| meta(&format!("fetch {}", shell_word(it))));
    let doubt =
        doubt.map(|it| format!("\nif only this clone's copy of that branch was deleted: {it}"));
    format!(
        "to put the lost history back: {}\nto go on without it: {}{}",
        git(&restore),
        meta(&format!("accept-rewrite {REASON}")),
        doubt.unwrap_or_default()
    )
}

fn behind_checkpoint(committed: Option<&str>, of_base: bool) -> String {
    let mut hint = words(&Hint::FetchIfBehind);
    hint += "\nif not, put the lost history back from a clone that has it";
    if let Some(file) = committed {
        hint += &format!("\nto go on without that history, commit the removal of {file}");
        hint += "\nif this is a second ledger, give its own checkpoint with --checkpoint";
    }
    if of_base {
        hint += "\nwith --base, that checkpoint counts until its removal is merged";
    }
    hint
}

fn bad_import(is_unreadable: bool) -> String {
    let layout = match is_unreadable {
        true => {
            "each line must be one entry as `export` writes it, with no comment or Markdown \
                 fence; `jq -c '.[]'` unpacks an array\n"
        }
        false => "",
    };
    format!(
        "nothing was imported; `{}` lists every violation\n\
         {layout}if the file's writer hashes differently, use `{}`",
        meta("verify --file"),
        meta("import --rechain")
    )
}

fn changed_guard(name: &str, is_missing: bool, rev: Option<&str>, has_base: bool) -> String {
    let (undo, verb) = match is_missing {
        true => ("undo the removal", "retire"),
        false => ("undo the change", "bind --rebind"),
    };
    // Rebinding reads the work tree, and from a pull request it would turn main red.
    let meant = match rev {
        Some(rev) => guard(&format!("approve --rev {}", shell_word(rev)), name),
        None if has_base => guard("approve", name),
        None => format!(
            "{}\nor, in a pull request: {}",
            guard(verb, name),
            guard("approve", name)
        ),
    };
    format!("{undo}; if it is meant: {meant}")
}

/// An audit's result, as `--json` and the MCP tool give it.
pub fn audited(report: &git_meta_ledger::audit::Report) -> serde_json::Value {
    let mut result = serde_json::json!(report);
    result["ok"] = (report.outcome() == Outcome::Holds).into();
    result["outcome"] = serde_json::json!(report.outcome());
    result
}
