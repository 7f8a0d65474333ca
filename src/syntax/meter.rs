//! Counts the memory that tree-sitter asks for, which its own interface does not tell.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

thread_local! {
    static ASKED: Cell<usize> = const { Cell::new(0) };
}

unsafe extern "C" {
    fn malloc(size: usize) -> *mut c_void;
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn realloc(old: *mut c_void, size: usize) -> *mut c_void;
    fn free(old: *mut c_void);
}

/// The bytes of new blocks that this thread has asked for since its last call.
/// The first call must come before any other use of tree-sitter.
pub(super) fn take() -> usize {
    static START: Once = Once::new();
    START.call_once(|| {
        let allocator = tree_sitter::Allocator {
            malloc: counted_malloc,
            calloc: counted_calloc,
            realloc: checked_realloc,
            free,
        };
        // SAFETY: these are the C library's functions, which tree-sitter uses by default,
        // and every parser of ours is made after `START`.
        unsafe { tree_sitter::set_allocator(Some(allocator)) };
    });
    ASKED.take()
}

unsafe extern "C" fn counted_malloc(size: usize) -> *mut c_void {
    ASKED.set(ASKED.get().saturating_add(size));
    // SAFETY: it takes any size.
    checked(unsafe { malloc(size) }, size)
}

unsafe extern "C" fn counted_calloc(count: usize, size: usize) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    ASKED.set(ASKED.get().saturating_add(bytes));
    // SAFETY: it takes any sizes.
    checked(unsafe { calloc(count, size) }, bytes)
}

unsafe extern "C" fn checked_realloc(old: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: tree-sitter passes null, or a block from these functions.
    checked(unsafe { realloc(old, size) }, size)
}

/// tree-sitter does not look for null.
fn checked(block: *mut c_void, size: usize) -> *mut c_void {
    if block.is_null() && size > 0 {
        std::alloc::handle_alloc_error(std::alloc::Layout::new::<u8>());
    }
    block
}
