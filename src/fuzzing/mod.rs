//! What the targets in `.fuzz/` call. Each function takes any bytes, and panics
//! if a parser breaks one of its promises. Only `cargo fuzz` builds this.

mod entry;
mod json;
mod registry;
mod trust;
mod witness;

use std::path::PathBuf;
use std::sync::LazyLock;

pub use crate::check::source::fuzzing::rows;
pub use crate::guard::fuzzing::{finders, spec};
pub use crate::repo::fuzzing::pack;
pub use crate::suite::fuzzing::reports;
pub use entry::entry;
pub use json::json;
pub use registry::registry;
pub use trust::trust;
pub use witness::{policy, reply};

/// Writes a file for a parser that takes only a path.
pub(crate) fn scratch(name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());
    let path = FOLDER.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path
}

/// `text` as PowerShell saves it.
pub(crate) fn utf16(text: &str) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}
