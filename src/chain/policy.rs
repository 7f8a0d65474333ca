//! Who may write what. It starts with a ledger's first signer, and goes by an
//! entry's position in the chain, never by its date.

use super::state::{Signer, State};
use crate::entry::Seq;
use crate::entry::act::{Act, Role};
use crate::entry::seal::{KeyId, Seal};

impl State {
    pub(crate) fn is_admin(&self, key: KeyId) -> bool {
        self.valid_signers()
            .any(|signer| signer.id == key && signer.role == Role::Admin)
    }

    /// Who held `key` for the entry at `seq`.
    pub(crate) fn signer_at(&self, key: KeyId, seq: Seq) -> Option<&Signer> {
        let was_valid = |signer: &&Signer| {
            signer.added_at <= seq && signer.revoked_at.is_none_or(|end| seq <= end)
        };
        self.signers
            .iter()
            .filter(was_valid)
            .find(|signer| signer.id == key)
    }

    /// Why the next entry may not have this seal and do this.
    pub(crate) fn breach(&self, seal: Seal, act: Option<&Act>) -> Option<String> {
        if !self.has_policy() {
            return match act? {
                Act::SignerAdded { role, ci, .. } if role.given(*ci) == Role::Writer => {
                    Some("the first signer must be an admin".to_owned())
                }
                Act::SignerAdded { key, .. }
                    if seal.key().is_none() || seal.key() != KeyId::of_text(key) =>
                {
                    Some("the first signer must sign their own entry".to_owned())
                }
                act => self.signer_change_breach(act),
            };
        }
        let key = match seal {
            Seal::Unsigned => {
                return Some("it is not signed, and the ledger has signers".to_owned());
            }
            Seal::Broken => {
                return Some(
                    "its signature is not a valid SSH signature of this commit".to_owned(),
                );
            }
            Seal::By(key) => key,
        };
        let signer = match self.signers.iter().rfind(|signer| signer.id == key) {
            None => return Some(format!("it is signed by the unknown key {key}")),
            Some(Signer {
                name,
                revoked_at: Some(seq),
                ..
            }) => {
                return Some(format!(
                    "it is signed by the key of '{name}', which was revoked at seq {seq}"
                ));
            }
            Some(signer) => signer,
        };
        let act = act?;
        let is_clearing = matches!(
            act,
            Act::GuardApproved {
                cleared_by: Some(_),
                covers: None,
                ..
            }
        );
        match self
            .admins_business(act)
            .filter(|_| signer.role != Role::Admin && !(signer.is_ci && is_clearing))
        {
            Some(what) => Some(format!(
                "only an admin may {what}, and '{}' is a writer",
                signer.name
            )),
            None => self.signer_change_breach(act),
        }
    }

    /// What `act` does that a writer may not.
    pub(crate) fn admins_business(&self, act: &Act) -> Option<&'static str> {
        // Carrying out an approval changes the digest, and nothing else that decides what is checked.
        let rebinds = |name: &String, digest, test: Option<(&String, &String)>| {
            let old = self.bindings.get(name)?;
            let is_approved = old.permits(Some(digest));
            let is_in_place = test == old.scheme.as_ref().map(|scheme| (scheme, &old.path));
            (!(is_approved && is_in_place)).then_some("rebind a guard without an approval")
        };
        match act {
            Act::RefactorGuardBound {
                name, spec_digest, ..
            } => rebinds(name, *spec_digest, None),
            Act::TestBound {
                name,
                digest,
                scheme,
                source_module_path,
                obstacles,
                ..
            } => rebinds(name, *digest, Some((scheme, source_module_path))).or_else(|| {
                let old = self.bindings.get(name)?;
                let is_allowed = match obstacles {
                    Some(ids) => ids.iter().all(|id| old.permits_obstacle(id)),
                    None => true,
                };
                (!is_allowed).then_some("accept what keeps a test from running without an approval")
            }),
            Act::GuardRetired { name, .. } => {
                let is_approved = self.bindings.get(name).is_some_and(|it| it.permits(None));
                (!is_approved).then_some("retire a guard without an approval")
            }
            Act::GuardApproved {
                cleared_by: Some(_),
                ..
            } => Some("record that a run cleared a change, or name a CI signer who may"),
            Act::GuardApproved { .. } => Some("approve a change"),
            Act::ContractPinned { name, .. } => {
                self.pins.contains_key(name).then_some("pin a source again")
            }
            Act::SignerAdded { .. } | Act::SignerRevoked { .. } => Some("change the signers"),
            Act::RewriteAccepted { .. } => Some("accept a rewrite"),
            Act::DamageAccepted { .. } => Some("accept damage"),
            Act::Genesis { .. } | Act::Retraction { .. } | Act::Unknown(_) => None,
        }
    }

    fn signer_change_breach(&self, act: &Act) -> Option<String> {
        match act {
            Act::SignerAdded { name, key, .. } => {
                let id = KeyId::of_text(key);
                let holder = self
                    .valid_signers()
                    .find(|signer| signer.name == *name || Some(signer.id) == id)?;
                Some(format!(
                    "the signer '{}' has this name or this key already",
                    holder.name
                ))
            }
            Act::SignerRevoked { name, .. } => {
                if !self.valid_signers().any(|signer| signer.name == *name) {
                    return Some(format!("there is no signer '{name}' to revoke"));
                }
                let remains = self
                    .valid_signers()
                    .any(|signer| signer.role == Role::Admin && signer.name != *name);
                (!remains).then(|| format!("'{name}' is the last admin, and cannot be revoked"))
            }
            _ => None,
        }
    }
}
