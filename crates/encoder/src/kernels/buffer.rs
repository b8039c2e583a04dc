//! Reusable working memory.

use bytemuck::Zeroable;

const CACHE_LINE: usize = 64;

/// Memory that starts on a cache line, so that no vector load or store straddles two.
pub struct Buffer<T>(Vec<T>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Zeroable> Buffer<T> {
    /// Lends `len` elements, which hold whatever an earlier user left.
    pub fn take(&mut self, len: usize) -> &mut [T] {
        let slack = CACHE_LINE / size_of::<T>();
        if self.0.len() < len + slack {
            self.0 = vec![T::zeroed(); len + slack];
        }
        let start = self.0.as_ptr().align_offset(CACHE_LINE).min(slack);
        &mut self.0[start..][..len]
    }
}
