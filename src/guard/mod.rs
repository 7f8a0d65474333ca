//! Regression guards and tests, bound into the ledger.
//!
//! A *guard* is a spec, found by its name, or a test, found by its path and
//! name or else by its digest. Its *binding* is the digest that the ledger holds
//! for it.

mod approvals;
mod bind;
mod change;
mod change_kind;
mod excuse;
mod fixture;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod hints;
mod judge;
mod kinds;
mod mainline;
mod past;
mod report;
mod run;
mod select;
mod settled;
mod snapshot;
mod spec;
mod survey;
mod trial;
pub mod verify;

pub(crate) use approvals::open_approvals;
pub use bind::{Change, Changes, bind};
pub(crate) use change::examples;
pub use change_kind::ChangeKind;
pub use excuse::{approve, rebind, retire};
pub(crate) use judge::{check_bindings, check_push, merge_base};
pub use mainline::Admit;
pub(crate) use mainline::main_branch;
pub use report::{ApprovalNote, BindingsReport, GuardReport, OpenApproval, Status};
pub use run::{RunPlan, RunReport, RunRow, RunStatus};
pub(crate) use settled::Settled;
pub(crate) use spec::NO_COMMAND;
pub(crate) use trial::{BoundTest, Declared, Since, Trial};

use crate::Result;
use crate::ledger::{Ledger, Reader};
use snapshot::Snapshot;
use spec::Spec;

/// Which files the bindings are compared with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    /// Those of this commit, instead of the work tree.
    pub rev: Option<String>,
    /// Fail only for guards that changed since the merge base with this commit.
    pub base: Option<String>,
}

/// Every bound guard with its status, the open approvals, and the specs that are not bound.
pub fn list(ledger: &Ledger, scope: &Scope) -> Result<BindingsReport> {
    let state = Reader::of(ledger).state()?;
    let mut report = check_bindings(ledger, &state.bindings, scope)?;
    let snapshot = Snapshot::of(ledger, scope.rev.as_deref())?;
    let specs = snapshot.specs()?;
    let unread = specs.unreadable.values();
    report
        .notes
        .extend(unread.map(|file| format!("no spec could be listed from {}", file.error)));
    let unbound = specs
        .distinct()?
        .filter(|spec| !state.bindings.contains_key(&spec.name));
    report.unbound = Some(unbound.map(|spec| spec.name.clone()).collect());
    report.open_approvals = Some(open_approvals(ledger, &state.bindings)?);
    Ok(report)
}

/// A spec of the work tree.
struct LiveSpec {
    path: String,
    spec: Spec,
}

/// The work tree's specs, by name.
fn live_specs(ledger: &Ledger) -> Result<Vec<LiveSpec>> {
    let snapshot = Snapshot::of(ledger, None)?;
    let specs = snapshot.specs()?;
    specs.require_readable(|_| true)?;
    let live = |guard: &std::rc::Rc<snapshot::Guard>| {
        Some(LiveSpec {
            path: guard.path.clone(),
            spec: guard.spec()?.clone(),
        })
    };
    Ok(specs.distinct()?.filter_map(live).collect())
}
