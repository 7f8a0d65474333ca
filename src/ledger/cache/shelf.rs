//! A ledger's cached files, each with a checksum that covers its name and our version.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;

use crate::entry::Digest;
use crate::ledger::Ledger;

/// Changes whenever the verifier's rules or a cache's layout do.
const RULES: &str = concat!("10 ", env!("CARGO_PKG_VERSION"));

/// Pushes that race on a server each leave a file, and only one of them wins.
const KEPT: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Shelf<'l>(pub &'l Ledger);

impl<'l> Shelf<'l> {
    /// For a command that was not asked to be quick. In CI there is none, as the code of
    /// an earlier pull request may have run in the same clone.
    pub(crate) fn outside_ci(ledger: &'l Ledger) -> Option<Self> {
        let is_ci = std::env::var_os("CI").is_some_and(|it| !it.is_empty() && it != "false");
        (!is_ci).then_some(Self(ledger))
    }

    pub(super) fn path(self, name: &str) -> PathBuf {
        let ledger = Digest::of(&[self.0.key()]).short();
        (self.0.repo.private_dir().join("cache").join(ledger)).join(name)
    }

    /// A file that is damaged, or another version's, goes once it is read.
    pub(crate) fn read(self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(name)).ok()?;
        let sound =
            (bytes.split_last_chunk()).filter(|(content, sum)| seal(name, content) == **sum);
        let Some(length) = sound.map(|(content, _)| content.len()) else {
            self.remove(name);
            return None;
        };
        bytes.truncate(length);
        Some(bytes)
    }

    /// Whether it wrote the file. A read-only repository keeps what it has.
    pub(crate) fn write(self, name: &str, mut content: Vec<u8>) -> bool {
        content.extend(seal(name, &content));
        let path = self.path(name);
        let is_there = path
            .metadata()
            .is_ok_and(|it| it.len() == content.len() as u64)
            && fs::read(&path).is_ok_and(|old| old == content);
        !is_there && self.0.repo.write_cache(&path, &content).is_ok()
    }

    /// Writes one file of `folder`, and removes the oldest of the others.
    pub(crate) fn write_among(self, folder: &str, name: impl Display, content: Vec<u8>) {
        let name = format!("{folder}/{name}");
        if self.write(&name, content) {
            let path = self.path(&name);
            let mut others: Vec<_> = (self.files(folder).filter(|file| file.path() != path))
                .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path())))
                .collect();
            others.sort();
            for (_, old) in others.iter().rev().skip(KEPT - 1) {
                let _ = fs::remove_file(old);
            }
        }
    }

    pub(super) fn files(self, folder: &str) -> impl Iterator<Item = fs::DirEntry> + use<> {
        fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten()
    }

    pub(super) fn remove(self, name: &str) {
        let _ = crate::platform::scratch::remove(&self.path(name));
    }
}

/// It is against damage. Whoever can write a file here can write its checksum too.
fn seal(name: &str, content: &[u8]) -> [u8; 4] {
    let mut crc = libdeflater::Crc::new();
    for part in [RULES.as_bytes(), name.as_bytes(), content] {
        crc.update(part);
    }
    crc.sum().to_be_bytes()
}
