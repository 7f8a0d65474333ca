use git_meta_ledger::agent::Agent;
use git_meta_ledger::setup::{Done, Edit, Host, Left, Options, Origin, Plan};
use git_meta_ledger::suite::{SUITES_PATH, Watch};
use git_meta_ledger::text::{counted, shell_word};
use git_meta_ledger::{Outcome, Progress};
use serde_json::json;

use super::screen::labelled;
use super::{Context, Ui, interrupt, test, test_text};
use crate::words::{self, git, meta};

/// Guard this project: find its tests, run them, and bind them
///
/// It writes config/suites.yaml, and joins the remote's ledger or starts one. It keeps
/// what a file already holds, commits nothing and pushes nothing.
#[derive(clap::Args)]
pub struct Args {
    /// Have these agents' work tested before they end a turn
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    agent: Vec<Agent>,
    /// Add a recipe that tests each pull request
    #[arg(long, value_name = "HOST")]
    ci: Option<Host>,
    /// Where that recipe gets this program, as pip takes it: a wheel's URL, or git+URL@COMMIT
    #[arg(long, value_name = "SPEC", requires = "ci")]
    package: Option<String>,
    /// List the files that it would write, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let (ledger, mut options) = (context.ledger()?, Options::default());
    (options.agents, options.ci, options.package) = (args.agent, args.ci, args.package);
    let (plan, progress) = (Plan::new(&ledger, &options)?, Progress::default());
    let watch = Watch {
        cancel: &interrupt::cancel_on_signal(),
        progress: &progress,
        on_phase: &|suite, phase| test::show_phase(suite, phase, &progress),
    };
    let done = (!args.dry_run).then(|| plan.carry_out(&ledger, watch));
    interrupt::exit_if_interrupted();
    let (done, ui) = (done.transpose()?, &mut context.ui);
    ui.how_to_see_all = "";
    let next = next_steps(&plan, done.as_ref(), &options);
    let outcome = done.as_ref().map_or(Outcome::Holds, Done::outcome);
    if args.json {
        let tested = done
            .as_ref()
            .and_then(|it| it.tested.as_ref()?.as_ref().ok());
        ui.json(&json!({
            "outcome": outcome,
            "files": plan.files,
            "bound": done.as_ref().and_then(|it| Some(it.bound.as_ref().ok()?.bound.len())),
            "test": tested.map(words::tested),
            "next": next,
        }));
    } else {
        print(&plan, done.as_ref(), ui);
    }
    if let Some(done) = &done {
        let errors = [
            done.bound.as_ref().err(),
            done.tested.as_ref().and_then(|it| it.as_ref().err()),
        ];
        errors
            .into_iter()
            .flatten()
            .for_each(|it| ui.error(&it.clone().into()));
    }
    if !args.json {
        next.iter()
            .for_each(|it| ui.line(format_args!("next: {it}")));
        ui.line(match outcome {
            _ if args.dry_run => "nothing was changed",
            Outcome::Holds => "set up: the tests pass",
            Outcome::Finding => "set up, but the tests do not pass",
            Outcome::Unverified => "set up, but the tests were not checked",
        });
    }
    Ok(outcome)
}

fn print(plan: &Plan, done: Option<&Done>, ui: &mut Ui) {
    labelled(
        ui,
        "found",
        plan.suites
            .iter()
            .map(|(name, command)| format!("{name} ({command})")),
    );
    for file in &plan.files {
        let verb = match (file.edit, done.is_some()) {
            (Edit::Kept, _) => "kept",
            (Edit::Created, true) => "wrote",
            (Edit::Created, false) => "would write",
            (Edit::Extended, true) => "added to",
            (Edit::Extended, false) => "would add to",
        };
        ui.line(format_args!("{verb} {}", file.path));
    }
    let Some(done) = done else { return };
    match &done.origin {
        Origin::Kept => ui.line("kept the ledger"),
        Origin::Joined(remote) => ui.line(format_args!("joined the ledger of {remote}")),
        Origin::Started(_) => ui.line("started a ledger"),
    }
    if let Origin::Started(Some(error)) = &done.origin {
        ui.warning(format_args!(
            "the remote could not be asked for its ledger: {error}"
        ));
        ui.hint(&format!(
            "if it has one, `{}` joins it",
            meta("push --theirs")
        ));
    }
    if let Ok(bound) = &done.bound {
        labelled(ui, "NOT BOUND", &bound.skipped);
        let count = counted(bound.bound.len() as u64, "new test");
        ui.line(format_args!(
            "bound {count}; {} bound already",
            bound.already_present
        ));
    }
    if let Some(Ok(report)) = &done.tested {
        test_text::print_items(report, ui);
        test_text::print_suites(report, ui);
    }
}

fn next_steps(plan: &Plan, done: Option<&Done>, options: &Options) -> Vec<String> {
    let mut steps = Vec::from_iter(plan.left.iter().map(|left| match left {
        Left::Suites => {
            format!("no test runner was found; describe yours in {SUITES_PATH}, and run this again")
        }
        Left::Runner(path, 0) => format!("no runner was found for {path}; add it to {SUITES_PATH}"),
        Left::Runner(path, more) => {
            format!("no runner was found for {path} and {more} more; add it to {SUITES_PATH}")
        }
        Left::Unread(path) => {
            format!("{path} is over 1 MiB or is not UTF-8, and was not read; check {SUITES_PATH}")
        }
        Left::Package(path) => format!(
            "set GIT_META_PACKAGE in {path}, or its jobs fail: a wheel's URL, or git+URL@COMMIT"
        ),
        Left::Include(path) => format!("add `local: {path}` to the includes of .gitlab-ci.yml"),
        Left::Rules => {
            "merge requests now get a pipeline; make the rules of your own jobs cover it".to_owned()
        }
    }));
    let Some(done) = done else { return steps };
    if done
        .tested
        .as_ref()
        .is_some_and(|it| it.as_ref().is_ok_and(|it| it.outcome() != Outcome::Holds))
    {
        steps.push(format!(
            "mend the tests or {SUITES_PATH}, and run `{}`",
            meta("test")
        ));
    }
    if done.is_unpushed {
        steps.push(format!("publish the ledger: {}", meta("push")));
    }
    if !done.to_commit.is_empty() {
        let top = if std::path::Path::new(".git").exists() {
            ""
        } else {
            ":/"
        };
        let paths = (done.to_commit.iter()).map(|it| format!("{top}{}", shell_word(it)));
        let paths = Vec::from_iter(paths);
        steps.push(format!(
            "commit the files: {}",
            git(&format!("add {}", paths.join(" ")))
        ));
        if options.agents.contains(&Agent::Codex) {
            steps.push("trust the new hook in Codex, with /hooks".to_owned());
        }
        if options.ci.is_some() {
            steps.push("make the new job a required check, in the host's settings".to_owned());
        }
    }
    steps
}
