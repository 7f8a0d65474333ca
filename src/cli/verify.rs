use std::path::PathBuf;

use git_meta_ledger::guard::verify::{self, Options, Verification};
use git_meta_ledger::guard::{BindingsReport, Status};
use git_meta_ledger::ledger::{ChainReport, Depth, Ledger};
use git_meta_ledger::status::coverage_words;
use git_meta_ledger::text::counted;
use git_meta_ledger::{ErrorKind, Outcome};

use super::ci::{Case, FormatArg, Results, Standing};
use super::screen::{self, AllArg, labelled, list};
use super::{Context, Ui, checkpoint, guard_text, input};

/// Check that nothing in the ledger was altered, and that its guards are intact
///
/// It runs nothing from the repository. If the ledger holds, this clone remembers
/// its newest entry (the head), to notice a later rewrite.
#[derive(clap::Args)]
pub struct Args {
    /// Check only what follows the last head that this clone verified
    #[arg(long)]
    quick: bool,
    /// Read the guards and the checkpoint from this commit, not from the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Fail only for guards that changed since the merge base with REV; REV's checkpoint counts too
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Take the bindings as of this entry, for an old checkout
    #[arg(long, value_name = "ENTRY", conflicts_with_all = ["quick", "file"])]
    at: Option<String>,
    /// Check a JSON Lines ledger instead; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "quick")]
    file: Option<PathBuf>,
    /// Fail unless the ledger extends this checkpoint [default: config/ledger.checkpoint]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Require that the witnesses of this policy have cosigned the checkpoint
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    all: AllArg,
    #[command(flatten)]
    format: FormatArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    args.format.report("verify", context, |context, results| {
        examine(&args, context, results)
    })
}

fn examine(args: &Args, context: &mut Context, results: &mut Results) -> anyhow::Result<Outcome> {
    let mut options = Options::default();
    options.depth = if args.quick {
        Depth::Quick
    } else {
        Depth::Full
    };
    options.scope.rev.clone_from(&args.rev);
    options.scope.base.clone_from(&args.base);
    options.at.clone_from(&args.at);
    if let Some(path) = &args.checkpoint {
        options.checkpoint = Some((input::name(path), checkpoint::read(path)?));
    }
    options.policy = checkpoint::read_policy(args.policy.as_deref())?;
    let result = match &args.file {
        Some(path) => {
            let repository = repository_if_any(context);
            verify::file(input::open(path)?, repository.as_ref(), &options)
                .map_err(input::blame(path))?
        }
        None => verify::repository(&context.ledger()?, &options)?,
    };
    let ui = &mut context.ui;
    results.json(ui, &crate::words::verified(&result));
    results.text(ui, |ui| {
        print_problems(ui, &result.chain);
        guard_text::print_problems(ui, &result.bindings);
        if ui.lists_all {
            guard_text::print_rest(ui, &result.bindings);
        } else if args.base.is_some() {
            // Whoever reviews a pull request must see who allowed a change, and why.
            let guards = result.bindings.guards.iter();
            guard_text::print(ui, guards.filter(|it| it.status == Status::Approved));
        }
    });
    print_asides(ui, &result);
    results.text(ui, |ui| {
        print_state(ui, &result.chain);
        ui.line(format_args!(
            "guards:  {}",
            guard_text::counts(&result.bindings)
        ));
        screen::verdict(ui, result.outcome());
    });
    add_cases(&result.chain, &result.bindings, results, ui);
    // Freeing very many guards one by one would only delay the exit.
    Ok(std::mem::ManuallyDrop::new(result).outcome())
}

/// An export must stay verifiable beside a repository that no longer opens.
fn repository_if_any(context: &mut Context) -> Option<Ledger> {
    let opened = context.ledger().inspect_err(|error| {
        if error.kind() != ErrorKind::NoRepository {
            let why = format!("no guard or checkpoint was read from this repository: {error}");
            context.ui.warning(why);
        }
    });
    opened.ok()
}

pub fn add_cases(
    chain: &ChainReport,
    bindings: &BindingsReport,
    results: &mut Results,
    ui: &mut Ui,
) {
    if !results.has_cases() {
        return;
    }
    let lines = ui.capture(|ui| {
        print_state(ui, chain);
        print_problems(ui, chain);
    });
    results.add(Case::new("ledger", "chain", chain.outcome().into(), lines));
    if !bindings.unverified.is_empty() {
        let why = bindings.unverified.clone();
        results.add(Case::new("ledger", "bindings", Standing::NotChecked, why));
    }
    for guard in &bindings.guards {
        let (standing, lines) = (
            guard_text::standing(guard, bindings),
            guard_text::lines(guard),
        );
        let case = Case::new("binding", &guard.name, standing, lines);
        results.add(
            case.at(Some(&guard.path), guard.line)
                .changed(None, guard.change),
        );
    }
}

pub fn print_asides(ui: &mut Ui, result: &Verification) {
    ui.asides(
        "note",
        result.chain.notes.iter().chain(&result.bindings.notes),
    );
    ui.hints(&result.chain.hints);
    ui.hints(&result.bindings.hints);
}

pub fn print_problems(ui: &mut Ui, chain: &ChainReport) {
    // The last one always shows, as it may say that reading stopped there.
    if let Some((last, earlier)) = chain.violations.split_last() {
        list(ui, 19, earlier.iter().map(|it| vec![it.to_string()]));
        ui.line(last);
    }
    labelled(ui, "UNVERIFIED", &chain.unverified);
}

/// The ledger in a line, then the commits that it leaves out, and its checkpoint.
pub fn print_state(ui: &mut Ui, chain: &ChainReport) {
    let state = match chain.outcome() {
        Outcome::Holds => "intact".to_owned(),
        Outcome::Unverified => "not verified".to_owned(),
        Outcome::Finding => format!(
            "BROKEN, {}",
            counted(chain.violations.len() as u64, "violation")
        ),
    };
    let mut line = format!("ledger:  {state}, {}", counted(chain.entries, "entry"));
    if let strays @ 1.. = chain.left_out.len() {
        line += &format!(", {} left out", counted(strays as u64, "stray commit"));
    }
    if let Some(seq) = chain.checked_after {
        line += &format!(" (quick: checked only after seq {seq})");
    }
    ui.line(line);
    let strays = chain.left_out.iter().map(|it| {
        let (commit, seq) = (it.commit.short(), it.accepted_at);
        format!("commit {commit} (accepted at seq {seq}: {})", it.reason)
    });
    labelled(ui, "  LEFT OUT", strays);
    if let Some(report) = &chain.checkpoint {
        let state = if report.ok { "holds" } else { "NOT MET" };
        let size = counted(report.checkpoint.size(), "entry");
        ui.line(format_args!(
            "checkpoint: {state}, {size} ({})",
            report.source
        ));
        if let Some(coverage) = &report.witnessed {
            ui.line(format_args!("witnessed: {}", coverage_words(coverage)));
        }
    }
}
