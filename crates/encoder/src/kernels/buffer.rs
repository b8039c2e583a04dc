//! Reusable working memory.

use std::ops::{Deref, Range};

use bytemuck::Zeroable;

const CACHE_LINE: usize = 64;

/// Memory that starts on a cache line, so that no vector load or store straddles two. It reads as what was last taken.
#[derive(Default)]
pub struct Buffer<T> {
    memory: Vec<T>,
    taken: Range<usize>,
}

impl<T: Copy + Zeroable> Buffer<T> {
    /// Lends `len` elements, which hold whatever an earlier user left.
    pub fn take(&mut self, len: usize) -> &mut [T] {
        let slack = CACHE_LINE / size_of::<T>();
        if self.memory.len() < len + slack {
            self.memory = vec![T::zeroed(); len + slack];
        }
        let start = self.memory.as_ptr().align_offset(CACHE_LINE).min(slack);
        self.taken = start..start + len;
        &mut self.memory[self.taken.clone()]
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.memory[self.taken.clone()]
    }
}
