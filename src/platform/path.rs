//! Paths in the forms that git, shells and other programs accept.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// The full path of an existing file, without links. On Windows,
/// `canonicalize` alone answers in a `\\?\` form that git and `cmd.exe` reject,
/// and that no ordinary path starts with.
pub(crate) fn real(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = path.as_ref().canonicalize()?;
    let plain = real.to_str().and_then(without_verbatim_prefix);
    Ok(plain.map_or(real, PathBuf::from))
}

fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..3) == Some(r":\")).then(|| rest.to_owned()),
    }
}

/// A path for `sh`, which looks on `PATH` for any program without a slash.
pub(crate) fn with_slashes(path: &str) -> String {
    path.replace(MAIN_SEPARATOR, "/")
}

/// A name from the file system as git lists it. macOS may give `é` as two
/// characters, which git joins if `core.precomposeUnicode` is on.
pub(crate) fn as_git_lists(name: String, precompose: bool) -> String {
    if cfg!(target_vendor = "apple") && precompose {
        unicode_normalization::UnicodeNormalization::nfc(name.as_str()).collect()
    } else {
        name
    }
}

#[cfg(test)]
mod tests {
    use super::without_verbatim_prefix;

    #[test]
    fn drives_and_shares_lose_the_verbatim_prefix() {
        for (path, plain) in [
            (r"\\?\C:\é x\repo", Some(r"C:\é x\repo")),
            (r"\\?\C:\", Some(r"C:\")),
            (r"\\?\UNC\host\share\repo", Some(r"\\host\share\repo")),
            // A volume without a letter has no other name.
            (r"\\?\Volume{1}\repo", None),
            (r"\\?\é", None),
            (r"/home/\\?\C:\repo", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), plain, "{path}");
        }
    }
}
