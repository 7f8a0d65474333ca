//! Signs as git does, with the key of git's configuration.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ssh_key::{HashAlg, LineEnding, PrivateKey, SshSig};
use tempfile::NamedTempFile;

use super::Repo;
use crate::entry::seal::{KeyId, MAX_KEY_BYTES, NAMESPACE};
use crate::{Error, Hint, Result, text};

pub(crate) enum ConfiguredKey {
    File(PathBuf),
    /// The public key itself, for a private key that an agent holds.
    Public(String),
}

pub(crate) struct SigningKey {
    id: Option<KeyId>,
    method: Method,
}

enum Method {
    /// A key without a passphrase, so that a batch starts no process for each entry.
    InProcess(Box<PrivateKey>),
    /// ssh-keygen deals with passphrases, agents and hardware.
    Program {
        program: PathBuf,
        key_file: PathBuf,
        /// The file of a key that the configuration spells out.
        literal: Option<NamedTempFile>,
    },
}

impl Repo {
    pub(crate) fn config_flag(&self, key: &str) -> Result<bool> {
        let value = self.gix.config_snapshot().try_boolean(key);
        let value = value.map_err(|_| {
            Error::input(format!("{key} is not a boolean")).with_hint("set it to true or false")
        })?;
        Ok(value.unwrap_or(false))
    }

    fn config_path(&self, key: &str) -> Option<PathBuf> {
        self.gix.config_snapshot().trusted_path(key).ok().flatten()
    }

    /// The setting that gives the signing key, and what it says.
    pub(crate) fn configured_key(&self) -> Option<(&'static str, ConfiguredKey)> {
        let names = ["meta.signingKey", "user.signingKey"];
        let (setting, value) = names
            .into_iter()
            .find_map(|name| Some((name, self.config(name)?)))?;
        let bare = Some(&*value).filter(|value| value.starts_with("ssh-") && value.contains(' '));
        let key = match value.strip_prefix("key::").or(bare) {
            Some(public) => ConfiguredKey::Public(public.to_owned()),
            None => {
                let path = self.config_path(setting).unwrap_or_else(|| value.into());
                ConfiguredKey::File(self.work_tree().unwrap_or(Path::new(".")).join(path))
            }
        };
        Some((setting, key))
    }

    /// `None` if no key is configured.
    pub(crate) fn signing_key(&self) -> Result<Option<SigningKey>> {
        let Some((setting, configured)) = self.configured_key() else {
            return Ok(None);
        };
        let program = self
            .config_path("gpg.ssh.program")
            .unwrap_or_else(|| "ssh-keygen".into());
        let key_file = match configured {
            ConfiguredKey::File(path) => path,
            ConfiguredKey::Public(public) => {
                let mut file = NamedTempFile::new()
                    .map_err(|cause| Error::io("create a temporary file", cause))?;
                file.write_all(public.as_bytes())
                    .map_err(|cause| Error::file("write", file.path(), cause))?;
                let method = Method::Program {
                    program,
                    key_file: file.path().to_owned(),
                    literal: Some(file),
                };
                return Ok(Some(SigningKey {
                    id: KeyId::of_text(public.trim()),
                    method,
                }));
            }
        };
        let content = text::read_file(&key_file, MAX_KEY_BYTES)
            .map_err(|error| error.at(setting).with_hint(Hint::SigningKey))?;
        let private = PrivateKey::from_openssh(&content).ok();
        let id = private.as_ref().map_or_else(
            || KeyId::of_text(content.trim()),
            |key| KeyId::of(key.public_key().key_data()),
        );
        let method = match private.filter(|key| key.sign(NAMESPACE, HashAlg::Sha512, &[]).is_ok()) {
            Some(key) => Method::InProcess(Box::new(key)),
            None => Method::Program {
                program,
                key_file,
                literal: None,
            },
        };
        Ok(Some(SigningKey { id, method }))
    }
}

impl SigningKey {
    pub(crate) fn missing_error() -> Error {
        Error::refused("this entry must be signed, and no signing key is configured")
            .with_hint(Hint::SigningKey)
    }

    pub(crate) fn id(&mut self) -> Result<Option<KeyId>> {
        if self.id.is_none() {
            // Only ssh-keygen reads this file, and a signature names its key.
            self.id = SshSig::from_pem(self.sign(&[])?)
                .ok()
                .and_then(|signature| KeyId::of(signature.public_key()));
        }
        Ok(self.id)
    }

    /// An armoured SSH signature of `message`.
    pub(crate) fn sign(&self, message: &[u8]) -> Result<String> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::io("sign the entry", cause).with_hint(
                "nothing was written; check the signing key, and that ssh-agent holds it",
            )
        };
        let (program, key_file, literal) = match &self.method {
            Method::Program {
                program,
                key_file,
                literal,
            } => (program, key_file, literal),
            Method::InProcess(key) => {
                let signature = key.sign(NAMESPACE, HashAlg::Sha512, message);
                return signature
                    .and_then(|signature| signature.to_pem(LineEnding::LF))
                    .map_err(|cause| failed(&cause));
            }
        };
        // With a file to sign, as git gives it, other signing programs work too.
        let run = || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("commit");
            std::fs::write(&file, message)?;
            let mut command = Command::new(program);
            command
                .args(["-Y", "sign", "-n", NAMESPACE, "-f"])
                .arg(key_file)
                .args(literal.as_ref().map(|_| "-U"));
            let output = command.arg(&file).stdin(Stdio::null()).output()?;
            if !output.status.success() {
                return Err(std::io::Error::other(
                    String::from_utf8_lossy(&output.stderr).trim(),
                ));
            }
            std::fs::read_to_string(file.with_extension("sig"))
        };
        run().map_err(|cause| failed(&format_args!("{}: {cause}", program.display())))
    }
}
