use git_meta_ledger::Outcome;
use git_meta_ledger::status::{Item, Overview, Remote};
use git_meta_ledger::text::{counted, grouped};
use serde_json::json;

use super::registry::RegistryArg;
use super::screen::{self, AllArg, labelled, list, tally_outcomes};
use super::{Context, Ui, guard_text, verify};

/// Show the ledger's health, the guards and each object's last verdict
///
/// It asks no source and runs nothing. The worst result decides the exit code.
#[derive(clap::Args)]
pub struct Args {
    /// Count only the verdicts with this label [default: every environment]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    #[command(flatten)]
    registry: RegistryArg,
    #[command(flatten)]
    all: AllArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    let env = args.env.as_deref().map(str::parse).transpose()?;
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    let registry = args.registry.load_if_any(ui);
    let overview = Overview::read(&ledger, &registry, env)?;
    let outcome = overview.outcome();
    if args.json {
        let (mut all, verified) = (
            json!(overview),
            crate::words::verified(overview.verification()),
        );
        (all["chain"], all["bindings"]) = (json!(verified.chain), json!(verified.bindings));
        ui.json(&all);
    } else {
        print_items(&overview, ui);
    }
    print_asides(&overview, ui);
    if !args.json {
        print_counts(&overview, ui);
        screen::verdict(ui, outcome);
    }
    match registry {
        // No trouble with a file may hide a finding.
        Err(error) if outcome == Outcome::Finding => ui.warning(error),
        registry => drop(registry?),
    }
    Ok(outcome)
}

pub fn print_asides(overview: &Overview, ui: &mut Ui) {
    verify::print_asides(ui, overview.verification());
}

/// What fails or is in doubt. What passes shows with `--all`, and so does an only object.
fn print_items(overview: &Overview, ui: &mut Ui) {
    let result = overview.verification();
    verify::print_problems(ui, &result.chain);
    if result.chain.ok {
        let (runs, objects, all) = (overview.run_items(), overview.object_items(), ui.lists_all);
        let is_shown = |it: &&Item| all || it.outcome > Some(Outcome::Holds) || it.is_retracted;
        let line = |it: &Item| vec![format!("{}: {}: {}", label(it), it.name, it.detail)];
        list(ui, 8, runs.iter().filter(is_shown).map(line));
        guard_text::print_problems(ui, &result.bindings);
        let shown = Vec::from_iter(
            objects
                .iter()
                .filter(|it| objects.len() == 1 || is_shown(it)),
        );
        let width = shown
            .iter()
            .map(|it| it.name.chars().count())
            .max()
            .unwrap_or(0)
            .min(40);
        let row = |it: &Item| {
            vec![format!(
                "{:10}  {:width$}  {}",
                label(it),
                it.name,
                it.detail
            )]
        };
        list(ui, 24, shown.into_iter().map(row));
        guard_text::print_open_approvals(ui, &result.bindings);
        if all {
            guard_text::print_rest(ui, &result.bindings);
        }
    }
    labelled(ui, "UNVERIFIED", overview.blind_spots());
}

fn print_counts(overview: &Overview, ui: &mut Ui) {
    let chain = &overview.verification().chain;
    verify::print_state(ui, chain);
    if !chain.ok {
        return ui.line("guards and objects: unknown, without a ledger that verifies");
    }
    ui.line(format_args!(
        "remote:  {}",
        overview.remote().map_or("none".into(), remote)
    ));
    if let Some(witnessed) = overview.witnessed() {
        ui.line(format_args!("witnessed: {witnessed}"));
    }
    let open = guard_text::open_count(&overview.verification().bindings);
    ui.line(format_args!("guards:  {}{open}", overview.guard_counts()));
    let mut suites = overview.suite_items();
    suites.sort_by_key(|it| std::cmp::Reverse(it.outcome));
    list(
        ui,
        8,
        suites
            .iter()
            .map(|it| vec![format!("suite {}: {}", it.name, it.detail)]),
    );
    if let Some(literals) = overview.literals() {
        ui.line(format_args!("literals: {literals}"));
    }
    let objects = overview.object_items();
    let counts = tally_outcomes(objects.iter().map(|it| it.outcome));
    ui.line(match (overview.has_registry(), objects.is_empty()) {
        (true, _) => format!("objects: {counts}"),
        (false, true) => "objects: there is no registry".to_owned(),
        (false, false) => format!("objects: there is no registry; {counts}"),
    });
}

fn remote(remote: &Remote) -> String {
    let unpushed = match remote.unpushed {
        0 => format!("nothing to push to {}", remote.name),
        count => format!("{} not pushed to {}", counted(count, "entry"), remote.name),
    };
    match remote.unread {
        0 => unpushed,
        count => format!("{unpushed}, {} unread", grouped(count)),
    }
}

fn label(item: &Item) -> &'static str {
    match item.outcome {
        Some(Outcome::Holds) => "ok",
        Some(Outcome::Unverified) => "UNVERIFIED",
        Some(Outcome::Finding) => "FAIL",
        None => "gone",
    }
}
