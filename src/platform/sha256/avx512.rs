//! FIPS 180-4, section 6.2, with one message in each lane of a vector.
//!
//! The SHA instructions wait for each round's result, so they take over twice as long.

use std::arch::x86_64::*;

use super::LANES;

const BLOCK: usize = 64;
/// A marker byte, and the length.
const PADDING: usize = 9;
/// All lanes wait for the longest message.
const LONGEST: usize = 1024;

const INITIAL: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];
const CONSTANTS: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

// Truth tables, for one instruction on three inputs.
const PARITY: i32 = 0x96;
const CHOICE: i32 = 0xca;
const MAJORITY: i32 = 0xe8;

/// None unless they are sixteen and short, and the processor has the instructions.
pub(super) fn sixteen(messages: &[&[u8]]) -> Option<[[u8; 32]; LANES]> {
    let messages: &[&[u8]; LANES] = messages.try_into().ok()?;
    let longest = messages.iter().fold(0, |most, it| it.len().max(most));
    let is_able = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
    // SAFETY: the processor has both features.
    (is_able && longest <= LONGEST).then(|| unsafe { hash(messages, longest) })
}

/// It has loops where `map` would do: a closure with these features is not inlined into that.
#[target_feature(enable = "avx512f,avx512bw")]
fn hash(messages: &[&[u8]; LANES], longest: usize) -> [[u8; 32]; LANES] {
    let mut lengths = [0; LANES];
    for (length, message) in lengths.iter_mut().zip(messages) {
        *length = message.len() as u32;
    }
    let lengths = vector(lengths);
    let padded = _mm512_add_epi32(lengths, splat(PADDING as u32));
    let mut state = [splat(0); 8];
    for (word, initial) in state.iter_mut().zip(INITIAL) {
        *word = splat(initial);
    }
    for start in (0..longest + PADDING).step_by(BLOCK) {
        let mut words = [splat(0); LANES];
        for (words, message) in words.iter_mut().zip(messages) {
            *words = block(message, start);
        }
        words = transposed(words);
        let is_open = _mm512_cmpgt_epu32_mask(padded, splat(start as u32));
        let is_last = _mm512_cmple_epu32_mask(padded, splat((start + BLOCK) as u32));
        words[15] = _mm512_mask_slli_epi32::<3>(words[15], is_last, lengths);
        let mixed = rounds(state, words);
        for (word, more) in state.iter_mut().zip(mixed) {
            *word = _mm512_mask_add_epi32(*word, is_open, *word, more);
        }
    }
    let mut hashes = [[0; 32]; LANES];
    let mut words = [splat(0); LANES];
    words[..state.len()].copy_from_slice(&state);
    for (hash, words) in hashes.iter_mut().zip(transposed(words)) {
        let bytes = _mm512_castsi512_si256(big_endian(words));
        // SAFETY: any 32 bytes are a valid array.
        *hash = unsafe { std::mem::transmute::<__m256i, [u8; 32]>(bytes) };
    }
    hashes
}

/// The block at `start`, padded but for the length.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn block(message: &[u8], start: usize) -> __m512i {
    // One bit, at the first byte past the message, if that is in this block.
    let end = match message.len().wrapping_sub(start) {
        left @ ..BLOCK => 1_u64 << left,
        _ => 0,
    };
    let inside = end.wrapping_sub((message.len() >= start).into());
    let from = message.as_ptr().wrapping_add(start).cast();
    // SAFETY: only the bytes of the mask are read, and those are in the message.
    let bytes = unsafe { _mm512_maskz_loadu_epi8(inside, from) };
    big_endian(_mm512_mask_set1_epi8(bytes, end, i8::MIN))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn rounds(mut state: [__m512i; 8], mut words: [__m512i; 16]) -> [__m512i; 8] {
    macro_rules! sigma {
        ($x:expr, $a:literal, $b:literal, $third:ident $c:literal) => {
            _mm512_ternarylogic_epi32::<PARITY>(
                _mm512_ror_epi32::<$a>($x),
                _mm512_ror_epi32::<$b>($x),
                $third::<$c>($x),
            )
        };
    }
    let add = |a, b| _mm512_add_epi32(a, b);
    for (pass, constants) in CONSTANTS.as_chunks::<16>().0.iter().enumerate() {
        // Written out for each place, so that the words stay in registers.
        macro_rules! each {
            ($($at:literal)*) => {$(
                if pass > 0 {
                    // why: σ0 in section 4.1.2
                    let early = sigma!(words[($at + 1) % 16], 7, 18, _mm512_srli_epi32 3);
                    // why: σ1 in section 4.1.2
                    let late = sigma!(words[($at + 14) % 16], 17, 19, _mm512_srli_epi32 10);
                    words[$at] = add(add(words[$at], early), add(words[($at + 9) % 16], late));
                }
                let [a, b, c, d, e, f, g, h] = state;
                let given = add(h, add(words[$at], splat(constants[$at])));
                let chosen = add(given, _mm512_ternarylogic_epi32::<CHOICE>(e, f, g));
                // why: Σ1 in section 4.1.2
                let first = add(chosen, sigma!(e, 6, 11, _mm512_ror_epi32 25));
                let most = _mm512_ternarylogic_epi32::<MAJORITY>(a, b, c);
                // why: Σ0 in section 4.1.2
                let second = add(most, sigma!(a, 2, 13, _mm512_ror_epi32 22));
                state = [add(first, second), a, b, c, add(d, first), e, f, g];
            )*};
        }
        // why: a block has sixteen words
        each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    state
}

/// Each pass interleaves the first half of the rows with the second. Four make a transpose.
#[inline]
#[target_feature(enable = "avx512f")]
fn transposed(rows: [__m512i; LANES]) -> [__m512i; LANES] {
    const HALF: usize = LANES / 2;
    let first = vector([0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23]);
    let picks = [first, _mm512_add_epi32(first, splat(HALF as u32))];
    let pass = |rows: [__m512i; LANES]| {
        let mut next = rows;
        for at in 0..LANES {
            next[at] = _mm512_permutex2var_epi32(rows[at / 2], picks[at % 2], rows[at / 2 + HALF]);
        }
        next
    };
    pass(pass(pass(pass(rows))))
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn big_endian(words: __m512i) -> __m512i {
    let order = _mm512_set4_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);
    _mm512_shuffle_epi8(words, order)
}

#[inline]
#[target_feature(enable = "avx512f")]
fn splat(word: u32) -> __m512i {
    _mm512_set1_epi32(word as i32)
}

#[inline]
fn vector(words: [u32; LANES]) -> __m512i {
    // SAFETY: any 64 bytes are a valid vector.
    unsafe { std::mem::transmute(words) }
}
