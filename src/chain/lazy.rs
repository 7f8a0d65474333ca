//! A large value that stays JSON until it is looked at.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::entry::Digest;

#[derive(Debug)]
pub(crate) struct Packed {
    pub digest: Digest,
    pub json: Vec<u8>,
}

/// With neither form, it is the default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lazy<T> {
    packed: OnceLock<Arc<Packed>>,
    value: OnceLock<T>,
}

impl<T: Default + Serialize + DeserializeOwned> Lazy<T> {
    /// From what [`packed`](Self::packed) gave in this release.
    pub(crate) fn from_packed(packed: Packed) -> Self {
        Self {
            packed: Arc::new(packed).into(),
            value: OnceLock::new(),
        }
    }

    pub(crate) fn packed(&self) -> &Packed {
        if let Some(packed) = self.packed.get() {
            return packed;
        }
        let json = serde_json::to_vec(&**self).unwrap_or_default();
        let digest = Digest::of(&[&json]);
        self.packed
            .get_or_init(|| Arc::new(Packed { digest, json }))
    }
}

impl<T: Default + DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // To go on with the default would be to go on with no bindings, and pass.
        let read = |it: &Arc<Packed>| serde_json::from_slice(&it.json).expect("our own JSON");
        (self.value).get_or_init(|| self.packed.get().map(read).unwrap_or_default())
    }
}

impl<T: Default + DeserializeOwned> DerefMut for Lazy<T> {
    fn deref_mut(&mut self) -> &mut T {
        let _ = Deref::deref(self);
        self.packed.take();
        self.value.get_mut().expect("it was just read")
    }
}

impl<T: Default + DeserializeOwned + PartialEq> PartialEq for Lazy<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
