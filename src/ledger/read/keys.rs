//! The files that hold the keys of checkpoints.

use std::path::Path;

use crate::chain::{CheckpointKey, VerifierKey};
use crate::entry::seal::MAX_KEY_BYTES;
use crate::ledger::Ledger;
use crate::repo::ConfiguredKey;
use crate::text::read_file;
use crate::{Error, Hint, Result};

/// Reads an unencrypted OpenSSH Ed25519 private key, or a note signer key.
pub fn checkpoint_key(path: &Path) -> Result<CheckpointKey> {
    let parse = |text: String| CheckpointKey::parse(&text).map_err(|it| it.at(path.display()));
    let key = read_file(path, MAX_KEY_BYTES).and_then(parse);
    key.map_err(|error| error.with_hint(Hint::CheckpointKey))
}

/// The key in the file that `meta.signingKey` names, else `user.signingKey`.
pub fn configured_checkpoint_key(ledger: &Ledger) -> Result<CheckpointKey> {
    let why = match ledger.repo.configured_key() {
        Some((name, ConfiguredKey::File(path))) => {
            return checkpoint_key(&path).map_err(|error| error.at(name));
        }
        Some((name, _)) => format!("{name} is a public key, and an agent cannot sign a checkpoint"),
        None => "there is no key to sign the checkpoint with".to_owned(),
    };
    Err(Error::input(why).with_hint(Hint::CheckpointKey))
}

/// Reads a file that holds only a verifier key.
pub fn verifier_key(path: &Path) -> Result<VerifierKey> {
    VerifierKey::parse(&read_file(path, MAX_KEY_BYTES)?).map_err(|error| error.at(path.display()))
}
