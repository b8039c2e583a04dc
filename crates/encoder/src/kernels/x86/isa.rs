//! The few instructions that `rten-simd` lacks: products of small integers. All the crate's `unsafe` is here.

use std::arch::x86_64::*;

use rten_simd::{
    Isa,
    isa::{Avx2Isa, Avx512Isa},
};

/// A vector of 32-bit lanes. Each method says what their bytes mean.
pub type Lanes<I> = <<I as Instructions>::Isa as Isa>::I32;

/// An instruction set. To hold a value proves that the processor has it.
pub trait Instructions: Copy + Send + Sync + 'static {
    type Isa: Isa;

    /// The columns of a tile: the lanes of two vectors.
    const COLUMNS: usize = 2 * size_of::<Lanes<Self>>() / size_of::<i32>();

    fn detect() -> Option<Self>;

    fn isa(self) -> Self::Isa;

    /// Runs `work` with these instructions enabled. They reach only what is inlined into it.
    fn enter(self, work: impl FnOnce());

    /// Adds to each 32-bit sum the products of two pairs of `i16`.
    fn add_pairs(self, sums: Lanes<Self>, a: Lanes<Self>, b: Lanes<Self>) -> Lanes<Self>;

    /// Adds the products of four pairs of bytes to each lane of `partial`, which only [`Self::widen`] can read.
    fn add_quads(self, partial: Lanes<Self>, unsigned: Lanes<Self>, signed: Lanes<Self>) -> Lanes<Self>;

    /// Adds what [`Self::add_quads`] has gathered to 32-bit sums.
    fn widen(self, sums: Lanes<Self>, partial: Lanes<Self>) -> Lanes<Self>;
}

/// Partial sums are two `i16` to a lane. They may wrap around on the way, but must end in range.
#[derive(Clone, Copy)]
pub struct Avx2(Avx2Isa);

impl Instructions for Avx2 {
    type Isa = Avx2Isa;

    fn detect() -> Option<Self> {
        Avx2Isa::new().filter(|_| is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).map(Self)
    }

    #[inline(always)]
    fn isa(self) -> Avx2Isa {
        self.0
    }

    fn enter(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx2,fma")]
        fn enabled(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn add_pairs(self, sums: Lanes<Self>, a: Lanes<Self>, b: Lanes<Self>) -> Lanes<Self> {
        // SAFETY: as in `enter`.
        unsafe { _mm256_add_epi32(sums.0, _mm256_madd_epi16(a.0, b.0)) }.into()
    }

    #[inline(always)]
    fn add_quads(self, partial: Lanes<Self>, unsigned: Lanes<Self>, signed: Lanes<Self>) -> Lanes<Self> {
        // SAFETY: as in `enter`.
        unsafe { _mm256_add_epi16(partial.0, _mm256_maddubs_epi16(unsigned.0, signed.0)) }.into()
    }

    #[inline(always)]
    fn widen(self, sums: Lanes<Self>, partial: Lanes<Self>) -> Lanes<Self> {
        // SAFETY: as in `enter`.
        self.add_pairs(sums, partial, unsafe { _mm256_set1_epi16(1) }.into())
    }
}

/// AVX-512 with its instructions for neural networks, whose partial sums are already 32 bits wide.
#[derive(Clone, Copy)]
pub struct Vnni(Avx512Isa);

impl Instructions for Vnni {
    type Isa = Avx512Isa;

    fn detect() -> Option<Self> {
        Avx512Isa::new().filter(|_| is_x86_feature_detected!("avx512vnni")).map(Self)
    }

    #[inline(always)]
    fn isa(self) -> Avx512Isa {
        self.0
    }

    fn enter(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512vnni")]
        fn enabled(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn add_pairs(self, sums: Lanes<Self>, a: Lanes<Self>, b: Lanes<Self>) -> Lanes<Self> {
        // SAFETY: as in `enter`.
        unsafe { _mm512_dpwssd_epi32(sums.0, a.0, b.0) }.into()
    }

    #[inline(always)]
    fn add_quads(self, partial: Lanes<Self>, unsigned: Lanes<Self>, signed: Lanes<Self>) -> Lanes<Self> {
        // SAFETY: as in `enter`.
        unsafe { _mm512_dpbusd_epi32(partial.0, unsigned.0, signed.0) }.into()
    }

    #[inline(always)]
    fn widen(self, sums: Lanes<Self>, partial: Lanes<Self>) -> Lanes<Self> {
        // SAFETY: as in `enter`.
        unsafe { _mm512_add_epi32(sums.0, partial.0) }.into()
    }
}
