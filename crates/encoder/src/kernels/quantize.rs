//! Rounds rows of weights and activations to bytes, each row with a scale of its own.
//!
//! Without VNNI, x86 multiplies bytes into 16-bit lanes, and widening every product to 32 bits takes as long as the
//! multiplication did. So scales are chosen here such that a lane can add up its share of a whole [`BLOCK`] before it
//! is widened. By Cauchy–Schwarz, that sum is at most the length of the lane's weights times the length of its
//! activations, and the product of the two limits below fits an `i16`. No input can overflow.
//!
//! A few channels of a transformer are far larger than the rest, and would leave the rest only a few levels. Rows are
//! therefore rotated first, which spreads those channels out. Both sides turn alike, so their dot products stay.

use rten_simd::{
    Isa, Simd, SimdOp,
    ops::{BitOps, FloatOps, NarrowSaturate, NumOps},
};

use super::Buffer;

/// The values that are summed in 16 bits. Of every four, two go to one 16-bit lane and two to another.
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

/// Rows are padded to a multiple of this, so that an eighth of one is whole vectors on any processor.
const ROW_MULTIPLE: usize = 128;

/// Keeps a row of zeros from being divided by zero, and products of scales clear of slow subnormal numbers.
pub const SMALLEST_SCALE: f32 = 1e-12;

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

struct Quantize<'a> {
    values: &'a [f32],
    width: usize,
    role: Role,
    target: &'a mut Quantized,
}

impl SimdOp for Quantize<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { values, width, role, target } = self;
        let depth = width.next_multiple_of(ROW_MULTIPLE);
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
            let gain = rotate(isa, row, rotated);
            let length = longest_lane(isa, rotated);
            let scale = match role {
                Role::Weights => (length / WEIGHT_LENGTH).max(largest_pair(rotated) / PEAK),
                Role::Activations => (length / ACTIVATION_LENGTH).max(largest(rotated) / PEAK),
            };
            let scale = scale.max(SMALLEST_SCALE);
            round(isa, rotated, scale, bytes);
            target.scales.push(scale / gain);
        }
    }
}

/// A Hadamard transform among the eighths of a row. Gives the factor by which it lengthens the row.
#[inline(always)]
fn rotate<I: Isa>(isa: I, row: &[f32], rotated: &mut [f32]) -> f32 {
    let ops = isa.f32();
    let eighth = row.len() / 8;
    for offset in (0..eighth).step_by(ops.len()) {
        let mut parts = [ops.zero(); 8];
        for (index, part) in parts.iter_mut().enumerate() {
            *part = ops.load(&row[index * eighth + offset..]);
        }
        for _ in 0..3 {
            let before = parts;
            for (index, &[a, b]) in before.as_chunks().0.iter().enumerate() {
                (parts[index], parts[index + 4]) = (ops.add(a, b), ops.sub(a, b));
            }
        }
        for (index, &part) in parts.iter().enumerate() {
            ops.store(part, &mut rotated[index * eighth + offset..]);
        }
    }
    8_f32.sqrt()
}

/// The greatest length that any 16-bit lane's share of any block has.
#[inline(always)]
fn longest_lane<I: Isa>(isa: I, row: &[f32]) -> f32 {
    let ops = isa.f32();
    let mut longest = 0;
    for block in row.as_chunks::<BLOCK>().0 {
        let mut squares = ops.zero();
        for values in block.chunks_exact(ops.len()) {
            let values = ops.load(values);
            squares = ops.mul_add(values, values, squares);
        }
        let (mut first, mut second) = (-0.0, -0.0);
        for [a, b, c, d] in squares.to_array().as_ref().as_chunks().0 {
            (first, second) = (first + (a + b), second + (c + d));
        }
        longest = longest.max(magnitude(first).max(magnitude(second)));
    }
    f32::from_bits(longest).sqrt()
}

#[inline(always)]
pub fn largest(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().fold(0, |largest, &value| largest.max(magnitude(value))))
}

#[inline(always)]
fn largest_pair(row: &[f32]) -> f32 {
    f32::from_bits(row.as_chunks().0.iter().fold(0, |largest, [a, b]| largest.max(magnitude(a.abs() + b.abs()))))
}

/// Bits that sort as magnitudes do. The compiler vectorises a maximum of integers, but not one of floats.
#[inline(always)]
fn magnitude(value: f32) -> u32 {
    value.abs().to_bits()
}

#[inline(always)]
fn round<I: Isa>(isa: I, row: &[f32], scale: f32, bytes: &mut [u8]) {
    let ops = isa.f32();
    let (inverse, zero_point) = (ops.splat(scale.recip()), ops.splat(ZERO_POINT.into()));
    for (values, bytes) in row.chunks_exact(4 * ops.len()).zip(bytes.chunks_exact_mut(4 * ops.len())) {
        let mut integers = [isa.i32().zero(); 4];
        for (integers, values) in integers.iter_mut().zip(values.chunks_exact(ops.len())) {
            *integers = ops.to_int_round(ops.mul_add(ops.load(values), inverse, zero_point));
        }
        let [a, b, c, d] = integers;
        isa.u8()
            .store(isa.i16().narrow_saturate(isa.i32().narrow_saturate(a, b), isa.i32().narrow_saturate(c, d)), bytes);
    }
}
