//! SHA-256 of many short messages, side by side where the processor can.

#[cfg(target_arch = "x86_64")]
mod avx512;

use sha2::{Digest, Sha256};

const LANES: usize = 16;

/// Appends the hash of each message.
pub(crate) fn sha256_each(messages: &[&[u8]], hashes: &mut Vec<[u8; 32]>) {
    for group in messages.chunks(LANES) {
        #[cfg(target_arch = "x86_64")]
        if let Some(all) = avx512::sixteen(group) {
            hashes.extend_from_slice(&all);
            continue;
        }
        hashes.extend(group.iter().map(|it| <[u8; 32]>::from(Sha256::digest(it))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_library_at_every_length_in_every_lane() {
        let mut random = fastrand::Rng::with_seed(19);
        let bytes = Vec::from_iter((0..4096).map(|_| random.u8(..)));
        let mut lengths = Vec::from_iter((0..300).flat_map(|it| [it; 16]));
        lengths.extend((0..1000).map(|_| random.usize(..200)));
        lengths.extend((0..203).map(|_| random.usize(..2000)));
        let messages = Vec::from_iter(lengths.iter().map(|&it| &bytes[random.usize(..99)..][..it]));
        let mut found = Vec::new();
        sha256_each(&messages, &mut found);
        let expected = messages
            .iter()
            .map(|it| <[u8; 32]>::from(Sha256::digest(it)));
        assert_eq!(found, Vec::from_iter(expected));
    }
}
