use git_meta_ledger::Outcome;
use git_meta_ledger::check::{self, ObjectListing, SourceListing};

use super::check_text::print_unreachable;
use super::registry::RegistryArg;
use super::{Context, Ui, interrupt};

/// Show which sources answer, and how fresh they are
///
/// This runs the commands that the registry names. It exits 3 if a source does
/// not answer, or an object has none.
#[derive(clap::Args)]
pub struct Args {
    /// The object whose sources to show [default: all]
    object: Option<String>,
    #[command(flatten)]
    registry: RegistryArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ui = &mut context.ui;
    let registry = args.registry.load(ui)?;
    let cancel = interrupt::cancel_on_signal();
    let listing = check::list_sources(&registry, args.object.as_deref(), &cancel)?;
    interrupt::exit_if_interrupted();
    if args.json {
        ui.json(&listing);
    } else {
        listing.objects.iter().for_each(|object| print(object, ui));
    }
    if listing.objects.is_empty() {
        ui.warning("the registry declares no object, so no source was asked");
    }
    Ok(listing.outcome())
}

fn print(object: &ObjectListing, ui: &mut Ui) {
    match &object.description {
        Some(description) => ui.line(format_args!("{}: {}", object.name, description.trim())),
        None => ui.line(&object.name),
    }
    if object.sources.is_empty() {
        ui.line("  no sources");
    }
    for source in &object.sources {
        let label = format!("  {} ({})", source.name, source.kind);
        if source.reachable {
            ui.line(format_args!("{label}: {}", describe(source)));
        } else {
            print_unreachable(&label, source.error.as_deref(), ui);
        }
        if let (Some(head), Some(date)) = (&source.git_head, &source.git_head_date) {
            ui.line(format_args!("    git HEAD {head:.12} of {date}"));
        }
        if let Some(error) = &source.freshness_error {
            ui.line(format_args!("    git HEAD unknown: {error}"));
        }
    }
}

fn describe(source: &SourceListing) -> String {
    let parts = [
        Some("reachable".to_owned()),
        source
            .record_count
            .map(|count| git_meta_ledger::text::counted(count, "record")),
        source
            .latest_id
            .as_ref()
            .map(|id| format!("latest id {id}")),
        source
            .latest_timestamp
            .as_ref()
            .map(|time| format!("updated {time}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
