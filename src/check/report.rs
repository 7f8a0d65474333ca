use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Environment, Finding, Fingerprint, RowDifference};
use crate::Outcome;
use crate::check::registry::MaxAge;

/// What a check found out about one object.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The object's name.
    pub object: String,
    /// Where the check ran, if it was told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<Environment>,
    /// The result in a word.
    pub status: Status,
    /// When the sources had answered, in UTC.
    pub checked_at: String,
    /// Every declared source, in the registry's order.
    pub sources: Vec<SourceReport>,
    /// How the sources disagree, if they do.
    pub divergence: Option<Divergence>,
    /// What the status rests on.
    pub basis: Basis,
    /// Each starts with a label, such as `UNCHECKED: ` or `CONTRACT: `.
    pub warnings: Vec<String>,
    /// The `CONTRACT: ` warnings, as data.
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub(super) standing: Standing,
}

/// What the exit code and the verdict need, beyond what the report shows.
#[derive(Clone, Debug, Default)]
pub(super) struct Standing {
    pub(super) registry_digest: Option<String>,
    pub(super) max_age: Option<MaxAge>,
    pub(super) min_sources: Option<usize>,
    /// The sources that were compared, or the only one that answered.
    pub(super) took_part: usize,
    /// Those of them with a field that could not be used.
    pub(super) in_part: usize,
    pub(super) is_empty: bool,
    pub(super) count_only: bool,
    pub(super) count_suffices: bool,
    /// How many sources more than a count ties together.
    pub(super) beyond_count: usize,
    /// The registry's rules that let differences pass, in a few words each.
    pub(super) loosened: Vec<String>,
    /// Those, and what the basis cannot detect, each as the ledger may hold it.
    pub(super) as_recorded: BTreeMap<String, String>,
    pub(super) known: super::names::KnownNames,
    pub(super) contract_warnings: usize,
    /// Whether a part of the contract that must hold could not be applied.
    pub(super) contract_unchecked: bool,
}

/// The result of a check in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Two or more sources were compared, and all agree.
    Coherent,
    /// Some pair of sources disagrees.
    Divergent,
    /// A payload breaks a contract that is enforced, or a copy breaks `unique` or `min_rows`.
    ContractMismatch,
    /// Only one source answered.
    SingleSource,
    /// Several sources answered, with no field in common.
    InsufficientBasis,
    /// No source answered.
    Unreachable,
    /// The object has no sources.
    NoSources,
    /// The registry has no such object.
    UnknownObject,
}

/// What one source answered.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceReport {
    /// The source's name.
    pub name: String,
    /// Its kind.
    pub kind: String,
    /// Whether it answered.
    pub reachable: bool,
    /// Its answer.
    pub fingerprint: Option<Fingerprint>,
    /// Why it gave none. May hold local paths and a server's own words.
    pub error: Option<String>,
    /// The part of `error` that the ledger may hold.
    #[serde(skip)]
    pub(super) cause: Option<String>,
}

/// How sources disagree.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The greatest record count less the smallest, if two sources gave one.
    pub count_diff: Option<u64>,
    /// The fields on which they disagree.
    pub disagreements: Vec<Disagreement>,
    /// The columns whose values are known to differ. Between copies with different
    /// ids, only [`Options::detail`](super::Options::detail) finds them.
    pub columns: Vec<String>,
    /// Of three or more sources, the one without which the others would agree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub odd_one_out: Option<String>,
    /// For a source, the `rename` that would pair its columns with another's. Never recorded.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub renames: BTreeMap<String, BTreeMap<String, String>>,
    /// The ids that differ, if [`Options::detail`](super::Options::detail) found them.
    #[serde(flatten)]
    pub rows: Option<RowDifference>,
}

/// A field of the fingerprint that is not the same everywhere.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Disagreement {
    /// The field's name.
    pub field: String,
    /// Its value in each source that has it.
    pub values: BTreeMap<String, Value>,
}

/// What was compared, and what could be wrong in spite of that.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Basis {
    /// The fields that at least two sources gave.
    pub compared: Vec<String>,
    /// Differences that this check would have missed.
    pub cannot_detect: Vec<String>,
}

/// The mildest result that still fails a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailOn {
    /// Only a finding: what could not be checked passes.
    Finding,
    /// Also what could not be checked.
    #[default]
    Unchecked,
    /// Also a contract warning, which counts as a finding.
    Warning,
}

impl Report {
    pub(super) fn new(object: &str, status: Status) -> Self {
        Self {
            object: object.to_owned(),
            env: None,
            status,
            checked_at: format!("{:.3}", jiff::Timestamp::now()),
            sources: Vec::new(),
            divergence: None,
            basis: Basis::default(),
            warnings: Vec::new(),
            findings: Vec::new(),
            standing: Standing::default(),
        }
    }

    /// Whether reading the sources again could end the divergence.
    pub(super) fn may_settle(&self) -> bool {
        let fields = self.divergence.iter().flat_map(|it| &it.disagreements);
        self.status == Status::Divergent && fields.into_iter().all(|it| it.field != "columns")
    }

    /// How this report counts. An unknown object never holds.
    pub fn outcome(&self, fail_on: FailOn) -> Outcome {
        let standing = &self.standing;
        let needed = standing.min_sources.unwrap_or(self.sources.len().max(2));
        let counted = match standing.count_only && !standing.count_suffices {
            true => standing.beyond_count,
            false => standing.took_part,
        };
        match self.status {
            Status::Divergent | Status::ContractMismatch => Outcome::Finding,
            _ if fail_on == FailOn::Warning && standing.contract_warnings > 0 => Outcome::Finding,
            Status::UnknownObject => Outcome::Unverified,
            Status::Coherent | Status::SingleSource
                if counted.saturating_sub(standing.in_part) >= needed
                    && !standing.contract_unchecked =>
            {
                Outcome::Holds
            }
            _ if fail_on == FailOn::Finding => Outcome::Holds,
            _ => Outcome::Unverified,
        }
    }

    /// What weakens the status, in a few words: `count only, 1 unchecked`.
    pub fn summary(&self) -> Option<String> {
        let standing = &self.standing;
        let unchecked = self.sources.len().saturating_sub(standing.took_part);
        let short = standing.min_sources.filter(|min| standing.took_part < *min);
        let parts = [
            standing.is_empty.then(|| "empty".to_owned()),
            standing.count_only.then(|| "count only".to_owned()),
            (unchecked > 0).then(|| format!("{unchecked} unchecked")),
            (standing.in_part > 0).then(|| format!("{} checked in part", standing.in_part)),
            short.map(|min| format!("below min_sources {min}")),
            standing
                .contract_unchecked
                .then(|| "contract unchecked".to_owned()),
            (standing.contract_warnings > 0).then(|| "contract drift".to_owned()),
        ];
        let parts = parts.into_iter().flatten().chain(standing.loosened.clone());
        let parts: Vec<_> = parts.collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Coherent => "coherent",
            Self::Divergent => "divergent",
            Self::ContractMismatch => "contract_mismatch",
            Self::SingleSource => "single_source",
            Self::InsufficientBasis => "insufficient_basis",
            Self::Unreachable => "unreachable",
            Self::NoSources => "no_sources",
            Self::UnknownObject => "unknown_object",
        })
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
