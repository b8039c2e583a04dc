//! The activation function.

use rten_simd::{
    Isa, SimdUnaryOp,
    ops::{BitOps, NumOps},
};

/// Beyond this, the normal distribution function Φ is as good as zero or one.
const LIMIT: f32 = 4.0;
/// A minimax fit of (Φ(x) − ½) / x in powers of x², highest first.
const COEFFICIENTS: [f32; 7] =
    [2.258_826e-8, -1.588_829_8e-6, 4.776_394e-5, -8.121_88e-4, 8.763_693e-3, -6.455_442e-2, 0.397_870_27];

/// `x · Φ(x)`, within 0.0003: far finer than the bytes that it is rounded to next, and it needs no exponential.
pub struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let x = ops.max(x, ops.splat(-LIMIT));
        let clamped = ops.min(x, ops.splat(LIMIT));
        let square = ops.mul(clamped, clamped);
        let mut slope = ops.splat(COEFFICIENTS[0]);
        for &coefficient in &COEFFICIENTS[1..] {
            slope = ops.mul_add(slope, square, ops.splat(coefficient));
        }
        ops.mul(x, ops.mul_add(slope, clamped, ops.splat(0.5)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_exact_function() {
        for x in (-2000..2000).map(|step| step as f32 / 100.0) {
            let gap = Gelu.scalar_eval(x) - rten_vecmath::Gelu {}.scalar_eval(x);
            assert!(gap.abs() < 3e-4, "off by {gap} at {x}");
        }
    }
}
