//! The faster allocator for each size. mimalloc is for the many small blocks of each message.
//! Each client's large table of hidden entities is quicker to search where the system puts it.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const LARGE: usize = 64 * 1024;

struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

// SAFETY: a block is freed with the size that it was made with, so by the same allocator.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if layout.size() < LARGE { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() < LARGE {
            unsafe { MiMalloc.dealloc(block, layout) }
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }
}
