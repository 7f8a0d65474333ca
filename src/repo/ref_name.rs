//! The names of refs.

/// A name that does not start with `refs/` is a branch.
pub(crate) fn full_ref_name(name: &str) -> String {
    if name.starts_with("refs/") {
        name.to_owned()
    } else {
        format!("refs/heads/{name}")
    }
}

pub(crate) fn is_valid_ref_name(name: &str) -> bool {
    name.starts_with("refs/") && gix::validate::reference::name(name.into()).is_ok()
}
