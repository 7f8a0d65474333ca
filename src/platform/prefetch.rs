//! Asks the processor to load memory that will be needed soon.

const CACHE_LINE: usize = 64;

/// Any address will do, mapped or not: nothing is read for the program.
#[inline]
pub(crate) fn prefetch(start: *const u8, length: usize) {
    for at in (0..length).step_by(CACHE_LINE) {
        let _address = start.wrapping_add(at);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has SSE, and a prefetch cannot fault.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(_address.cast());
        }
    }
}
