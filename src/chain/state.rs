//! What a chain of entries adds up to.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::lazy::Lazy;
use crate::entry::act::{Act, Covered, PinnedTool, Role};
use crate::entry::seal::KeyId;
use crate::entry::{CommitId, Digest, Seq};
use crate::{Error, ErrorKind, Hint, Result};

/// The end of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub seq: Seq,
    pub hash: Digest,
}

/// Where an entry stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub seq: Seq,
    pub commit: Option<CommitId>,
}

/// A stray commit that `accept-damage` took out of the chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LeftOut {
    /// The stray commit.
    pub commit: CommitId,
    /// The seq of the entry that accepted it.
    pub accepted_at: Seq,
    /// Why it was accepted.
    pub reason: String,
}

/// A loss that an entry has recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AcceptedRewrite {
    pub lost_head: String,
    pub lost_seq: Option<Seq>,
    pub signed_by: Option<KeyId>,
    pub origin: Origin,
}

/// By name. They may be very many, and most commands look at none.
pub(crate) type Bindings = Lazy<BTreeMap<String, Binding>>;

/// A guard, as its latest binding has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub digest: Digest,
    /// How a test was digested. A guard spec has no scheme.
    pub scheme: Option<String>,
    pub path: String,
    /// The ids of what stood in a test's way when it was bound, if that was recorded.
    pub obstacles: Option<Vec<String>>,
    pub origin: Origin,
    /// Those since the binding, retracted or not.
    pub approvals: Vec<Approval>,
}

impl Binding {
    /// The approvals that still count.
    pub(crate) fn open_approvals(&self) -> impl DoubleEndedIterator<Item = &Approval> {
        self.approvals.iter().filter(|it| it.retracted_at.is_none())
    }

    /// Whether the signer policy lets a writer make this change. `None` is removal.
    pub(crate) fn permits(&self, digest: Option<Digest>) -> bool {
        (self.approvals.iter()).any(|it| it.digest == digest && !it.is_barred)
    }

    /// Whether a writer may bind the test anew with this obstacle. Where none
    /// were recorded, the chain cannot tell which are new.
    pub(crate) fn permits_obstacle(&self, id: &String) -> bool {
        self.obstacles
            .as_ref()
            .is_none_or(|known| known.contains(id))
            || (self.approvals.iter()).any(|it| it.obstacles.contains(id) && !it.is_barred)
    }
}

/// Another version of a guard that is acceptable too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Approval {
    /// `None` approves removal.
    pub digest: Option<Digest>,
    /// The ids of the new obstacles that it allows.
    pub obstacles: Vec<String>,
    pub reason: String,
    pub origin: Origin,
    pub claim: Digest,
    /// The seq of its first retraction.
    pub retracted_at: Option<Seq>,
    /// Whether a retraction [bars](Withdrawal::bars) carrying it out.
    pub is_barred: bool,
}

/// As much of a retraction as can end an approval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Withdrawal {
    pub claim: Digest,
    pub seq: Seq,
    /// Whether a writer who still carries the approval out breaks the signer policy.
    /// Earlier releases allowed that, so only a retraction with `approvalOf` does.
    pub bars: bool,
}

/// A source's tools, as its latest pin has them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub tools: BTreeMap<String, PinnedTool>,
    pub origin: Origin,
}

/// A key, from the entry that added it to the one that revoked it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signer {
    pub name: String,
    pub key: String,
    pub id: KeyId,
    pub role: Role,
    /// Whether it may record what a run cleared, though it is a writer.
    pub is_ci: bool,
    pub added_at: Seq,
    pub revoked_at: Option<Seq>,
}

/// Something with a name, which the latest entry about it decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Guard(String),
    Pin(String),
    Signer(String),
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Guard(name) => write!(f, "the guard '{name}'"),
            Self::Signer(name) => write!(f, "the signer '{name}'"),
            Self::Pin(name) => write!(f, "the pin of '{name}'"),
        }
    }
}

fn fingerprint(value: &impl Serialize) -> Digest {
    Digest::of(&[serde_json::to_vec(value).unwrap_or_default()])
}

impl Act {
    /// What this decides, and a digest of how. `None` ends the subject.
    pub(crate) fn setting(&self) -> Option<(Subject, Option<Digest>)> {
        Some(match self {
            Self::RefactorGuardBound {
                name,
                spec_digest: digest,
                ..
            }
            | Self::TestBound { name, digest, .. } => (Subject::Guard(name.clone()), Some(*digest)),
            Self::GuardRetired { name, .. } => (Subject::Guard(name.clone()), None),
            Self::ContractPinned { name, tools, .. } => {
                (Subject::Pin(name.clone()), Some(fingerprint(tools)))
            }
            Self::SignerAdded {
                name,
                key,
                role,
                ci,
            } => (
                Subject::Signer(name.clone()),
                Some(fingerprint(&(key, role.given(*ci), ci))),
            ),
            Self::SignerRevoked { name, .. } => (Subject::Signer(name.clone()), None),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    pub entries: u64,
    pub head: Option<Head>,
    pub ledger_id: Option<String>,
    /// A snapshot keeps them apart.
    #[serde(skip)]
    pub bindings: Bindings,
    /// The approvals of files, retracted or not.
    pub approved_files: Vec<(Covered, Approval)>,
    pub pins: BTreeMap<String, Pin>,
    pub signers: Vec<Signer>,
    pub rewrites: Vec<AcceptedRewrite>,
    pub left_out: Vec<LeftOut>,
    /// Kinds whose rules this release cannot apply.
    pub unknown_kinds: BTreeMap<String, Origin>,
    /// Entries of such kinds that `accept-damage` names. They keep their place in the
    /// chain, so that the links around them hold for every release, and do nothing.
    pub set_aside: Vec<LeftOut>,
}

impl State {
    pub(crate) fn has_policy(&self) -> bool {
        !self.signers.is_empty()
    }

    pub(crate) fn valid_signers(&self) -> impl Iterator<Item = &Signer> {
        self.signers
            .iter()
            .filter(|signer| signer.revoked_at.is_none())
    }

    /// Fails if the chain has rules that this release cannot apply.
    pub(crate) fn understood(&self) -> Result<()> {
        let Some((kind, origin)) = self.unknown_kinds.first_key_value() else {
            return Ok(());
        };
        let message = format!("the ledger holds the kind '{kind}', from a later release");
        let hint = Hint::UnknownKind(origin.commit.map(|it| it.short()));
        Err(Error::new(ErrorKind::Unverified, message).with_hint(hint))
    }

    /// Everything that an entry accepts as damage.
    pub(crate) fn accepted_damage(&self) -> impl Iterator<Item = &LeftOut> {
        self.left_out.iter().chain(&self.set_aside)
    }

    /// The commits that are no part of the chain.
    pub(crate) fn strays(&self) -> HashSet<CommitId> {
        self.left_out.iter().map(|stray| stray.commit).collect()
    }

    /// The counterpart of [`Act::setting`].
    pub(crate) fn setting(&self, subject: &Subject) -> Option<Digest> {
        match subject {
            Subject::Guard(name) => Some(self.bindings.get(name)?.digest),
            Subject::Signer(name) => {
                let signer = self.valid_signers().find(|signer| signer.name == *name)?;
                Some(fingerprint(&(&signer.key, signer.role, signer.is_ci)))
            }
            Subject::Pin(name) => Some(fingerprint(&self.pins.get(name)?.tools)),
        }
    }

    /// Ends the approvals that these retract. A binding that one has led to stays.
    pub(crate) fn withdraw(&mut self, withdrawals: &[Withdrawal]) {
        if withdrawals.is_empty() {
            return;
        }
        let mut by_claim = BTreeMap::<_, Vec<_>>::new();
        for approval in self.approvals_mut() {
            by_claim.entry(approval.claim.0).or_default().push(approval);
        }
        for &Withdrawal { claim, seq, bars } in withdrawals {
            for approval in by_claim.get_mut(&claim.0).into_iter().flatten() {
                approval.retracted_at = Some(approval.retracted_at.map_or(seq, |at| at.min(seq)));
                approval.is_barred |= bars;
            }
        }
    }

    /// Opens the approvals again that were retracted after `seq`.
    pub(crate) fn without_withdrawals_after(mut self, seq: Seq) -> Self {
        for approval in self.approvals_mut() {
            if approval.retracted_at.take_if(|at| *at > seq).is_some() {
                approval.is_barred = false;
            }
        }
        self
    }

    /// Those of guards and of files, retracted or not.
    pub(crate) fn approvals(&self) -> impl Iterator<Item = &Approval> {
        let of_guards = self.bindings.values().flat_map(|it| &it.approvals);
        of_guards.chain(self.approved_files.iter().map(|(_, it)| it))
    }

    fn approvals_mut(&mut self) -> impl Iterator<Item = &mut Approval> {
        let of_guards = self.bindings.values_mut().flat_map(|it| &mut it.approvals);
        of_guards.chain(self.approved_files.iter_mut().map(|(_, it)| it))
    }

    /// `claim` is the claim id, if `act` is an approval.
    pub(crate) fn apply(
        &mut self,
        act: Act,
        claim: Digest,
        origin: Origin,
        signed_by: Option<KeyId>,
    ) {
        let binding = |digest, scheme, path, obstacles| Binding {
            digest,
            scheme,
            path,
            obstacles,
            origin,
            approvals: Vec::new(),
        };
        match act {
            Act::Genesis { ledger_id, .. } => self.ledger_id = ledger_id,
            Act::RefactorGuardBound {
                name,
                spec_digest,
                source_module_path,
                ..
            } => {
                self.bindings
                    .insert(name, binding(spec_digest, None, source_module_path, None));
            }
            Act::TestBound {
                name,
                scheme,
                digest,
                obstacles,
                source_module_path,
                ..
            } => {
                self.bindings.insert(
                    name,
                    binding(digest, Some(scheme), source_module_path, obstacles),
                );
            }
            Act::GuardApproved {
                name,
                digest,
                obstacles,
                covers,
                reason,
                ..
            } => {
                let approval = Approval {
                    digest,
                    obstacles,
                    reason,
                    origin,
                    claim,
                    retracted_at: None,
                    is_barred: false,
                };
                if let Some(covered) = covers {
                    self.approved_files.push((covered, approval));
                } else if let Some(binding) = self.bindings.get_mut(&name) {
                    binding.approvals.push(approval);
                }
            }
            Act::GuardRetired { name, .. } => drop(self.bindings.remove(&name)),
            Act::RewriteAccepted {
                lost_head,
                lost_seq,
                ..
            } => {
                self.rewrites.push(AcceptedRewrite {
                    lost_head,
                    lost_seq,
                    signed_by,
                    origin,
                });
            }
            Act::SignerAdded {
                name,
                key,
                role,
                ci,
            } => {
                let id = KeyId::of_text(&key);
                self.signers.extend(id.map(|id| Signer {
                    name,
                    key,
                    id,
                    role: role.given(ci),
                    is_ci: ci,
                    added_at: origin.seq,
                    revoked_at: None,
                }));
            }
            Act::SignerRevoked { name, .. } => {
                for signer in self.signers.iter_mut().filter(|signer| signer.name == name) {
                    signer.revoked_at.get_or_insert(origin.seq);
                }
            }
            Act::Unknown(kind) => _ = self.unknown_kinds.entry(kind).or_insert(origin),
            Act::ContractPinned { name, tools, .. } => {
                drop(self.pins.insert(name, Pin { tools, origin }))
            }
            Act::Retraction { .. } | Act::DamageAccepted { .. } => {}
        }
    }
}
