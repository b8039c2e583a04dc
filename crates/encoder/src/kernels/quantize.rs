//! Rounds rows of weights and activations to bytes, each row with a scale of its own.
//!
//! Without VNNI, x86 multiplies bytes into 16-bit lanes, and widening every product to 32 bits takes as long as the
//! multiplication did. So scales are chosen here such that a lane can add up its share of a whole [`BLOCK`] before it
//! is widened. By Cauchy–Schwarz, that sum is at most the length of the lane's weights times the length of its
//! activations, and the product of the two limits below fits an `i16`. No input can overflow.
//!
//! A few channels of a transformer are far larger than the rest, and would leave the rest only a few levels. Rows are
//! therefore rotated first, which spreads those channels out. Both sides turn alike, so their dot products stay.

use std::array;

use rten_simd::{Isa, SimdOp};

use super::Buffer;

/// Rows are padded to a multiple of this. Of every four values, two go to one 16-bit lane and two to another.
pub const BLOCK: usize = 64;
/// Bytes hold their value plus this, because the instructions want activations unsigned.
pub const ZERO_POINT: u8 = 128;

/// The most that the values of one lane in one block may measure, as a vector, before rounding.
const WEIGHT_LENGTH: f32 = 170.0;
const ACTIVATION_LENGTH: f32 = 186.0;
/// Rounding moves each of a lane's 32 values by up to a half, and so their length by up to √32 / 2.
const ROUNDING: f32 = 2.83;
const _: () = assert!((WEIGHT_LENGTH + ROUNDING) * (ACTIVATION_LENGTH + ROUNDING) < i16::MAX as f32);

/// The most that an activation, or two neighbouring weights together, may measure before rounding. The latter keeps
/// their two products with unsigned bytes from saturating: 255 × (127 + 1) fits an `i16`.
const PEAK: f32 = 127.0;

/// Eight values, which the compiler keeps in one or two vector registers.
type Lanes = [f32; 8];

/// A matrix of bytes. Each stands for `(byte − ZERO_POINT) × scale`, in rotated coordinates.
#[derive(Default)]
pub struct Quantized {
    bytes: Vec<u8>,
    scales: Vec<f32>,
    depth: usize,
    padded: Buffer<f32>,
    rotated: Buffer<f32>,
}

#[derive(Clone, Copy)]
enum Role {
    Weights,
    Activations,
}

impl Quantized {
    pub fn weights(values: &[f32], width: usize) -> Self {
        let mut target = Self::default();
        Quantize { values, width, role: Role::Weights, target: &mut target }.dispatch();
        target
    }

    /// Replaces the contents, reusing their memory.
    pub fn set_activations(&mut self, values: &[f32], width: usize) -> &Self {
        Quantize { values, width, role: Role::Activations, target: self }.dispatch();
        self
    }

    /// The length of a row, with its padding.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn scales(&self) -> &[f32] {
        &self.scales
    }
}

/// The value of a byte, before scaling.
pub fn signed(byte: u8) -> i8 {
    byte.wrapping_sub(ZERO_POINT).cast_signed()
}

/// Plain loops, as a [`SimdOp`] so that they are compiled once for each instruction set.
struct Quantize<'a> {
    values: &'a [f32],
    width: usize,
    role: Role,
    target: &'a mut Quantized,
}

impl SimdOp for Quantize<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let Self { values, width, role, target } = self;
        let depth = width.next_multiple_of(BLOCK);
        target.depth = depth;
        target.scales.clear();
        target.bytes.resize(values.len() / width * depth, 0);
        let (padded, rotated) = (target.padded.take(depth), target.rotated.take(depth));
        padded[width..].fill(0.0);

        for (mut row, bytes) in values.chunks_exact(width).zip(target.bytes.chunks_exact_mut(depth)) {
            if width < depth {
                padded[..width].copy_from_slice(row);
                row = padded;
            }
            rotate(row.as_chunks().0, rotated.as_chunks_mut().0);
            let scale = match role {
                Role::Weights => (longest_lane(rotated) / WEIGHT_LENGTH).max(largest_pair(rotated) / PEAK),
                Role::Activations => (longest_lane(rotated) / ACTIVATION_LENGTH).max(largest(rotated) / PEAK),
            };
            let scale = scale.max(SMALLEST_SCALE);
            let inverse = scale.recip();
            for (byte, value) in bytes.iter_mut().zip(&*rotated) {
                *byte = round(value * inverse).wrapping_add(ZERO_POINT.into()) as u8;
            }
            target.scales.push(scale * ROTATION_SCALE);
        }
    }
}

/// Keeps a row of zeros from being divided by zero, and products of scales clear of slow subnormal numbers.
pub const SMALLEST_SCALE: f32 = 1e-12;
/// [`rotate`] leaves out this factor, 1 / √8.
const ROTATION_SCALE: f32 = std::f32::consts::FRAC_1_SQRT_2 / 2.0;

/// A Hadamard transform among the eighths of a row.
#[inline(always)]
fn rotate(row: &[Lanes], rotated: &mut [Lanes]) {
    let eighth = row.len() / 8;
    for offset in 0..eighth {
        let mut parts: [Lanes; 8] = array::from_fn(|part| row[part * eighth + offset]);
        for _ in 0..3 {
            let [a, b, c, d, e, f, g, h] = parts;
            parts = [add(a, b), add(c, d), add(e, f), add(g, h), sub(a, b), sub(c, d), sub(e, f), sub(g, h)];
        }
        for (part, lanes) in parts.into_iter().enumerate() {
            rotated[part * eighth + offset] = lanes;
        }
    }
}

/// The greatest length that any 16-bit lane's share of any block has.
#[inline(always)]
fn longest_lane(row: &[f32]) -> f32 {
    let mut longest = 0.0;
    for block in row.as_chunks::<BLOCK>().0 {
        let mut squares = [0.0; 8];
        for lanes in block.as_chunks::<8>().0 {
            squares = add(squares, lanes.map(|value| value * value));
        }
        let [a, b, c, d] = array::from_fn(|lane| squares[lane] + squares[lane + 4]);
        longest = larger(longest, larger(a + b, c + d));
    }
    longest.sqrt()
}

/// The greatest magnitude. The bits of magnitudes sort as they do, and integer maxima are vectorised.
#[inline(always)]
pub fn largest(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits())))
}

#[inline(always)]
fn largest_pair(row: &[f32]) -> f32 {
    f32::from_bits(row.as_chunks().0.iter().fold(0, |largest, [a, b]| largest.max((a.abs() + b.abs()).to_bits())))
}

/// Rounds a value below 2²² to the nearest integer. Unlike an `as` cast, which must saturate, this is vectorised.
#[inline(always)]
pub fn round(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

/// Floats of this size are one apart, so adding it rounds, and leaves the integer in the low bits.
pub const ROUNDER: f32 = (3 << 22) as f32;

/// `f32::max` without its costly care for NaN.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn add(a: Lanes, b: Lanes) -> Lanes {
    array::from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
fn sub(a: Lanes, b: Lanes) -> Lanes {
    array::from_fn(|lane| a[lane] - b[lane])
}
