//! Hand-tuned kernels for x86 processors, written once for AVX2 and for AVX-512 with VNNI.
//!
//! Every product is built from tiles of [`ROWS`] by two vectors of sums, which fill twelve registers.
//!
//! Hot code is `#[inline(always)]`, and uses `for` loops where `array::map` or `fold` would read as well. Whatever is
//! not inlined into [`Instructions::enter`] is compiled without the vector instructions, and makes a call for each.

mod attention;
#[expect(unsafe_code, reason = "uses instructions that are detected at run time")]
mod isa;
mod linear;

use rten_simd::{Isa, ops::BitOps};

use self::isa::{Avx2, Instructions, Lanes, Vnni};
use super::{Attention, Kernels, Linear, Quantized};

const ROWS: usize = 6;

type Tile<I> = [[Lanes<I>; 2]; ROWS];

/// The kernels that the processor can run and for which the widths are whole tiles, fastest first.
pub fn detect(widths: &[usize]) -> Vec<Box<dyn Kernels>> {
    fn suited<I: Instructions>(widths: &[usize]) -> Option<Box<dyn Kernels>> {
        let instructions = I::detect().filter(|_| widths.iter().all(|width| width.is_multiple_of(I::COLUMNS)))?;
        Some(Box::new(Tuned(instructions)))
    }
    [suited::<Vnni>(widths), suited::<Avx2>(widths)].into_iter().flatten().collect()
}

struct Tuned<I>(I);

impl<I: Instructions> Kernels for Tuned<I> {
    fn linear(&self, weights: &Quantized, biases: Vec<f32>) -> Box<dyn Linear> {
        Box::new(linear::Panels::new(self.0, weights, biases))
    }

    fn attend(&self, attention: Attention, output: &mut [f32]) {
        attention::SCRATCH.with_borrow_mut(|scratch| {
            self.0.enter(
                #[inline(always)]
                || attention::attend(self.0, attention, output, scratch),
            );
        });
    }
}

#[inline(always)]
fn zeros<I: Instructions>(cpu: I) -> Tile<I> {
    [[cpu.isa().i32().zero(); 2]; ROWS]
}

/// The two vectors at the start of `lanes`.
#[inline(always)]
fn load_pair<T: rten_simd::Elem, O: BitOps<T>>(ops: O, lanes: &[T]) -> [O::Simd; 2] {
    [ops.load(lanes), ops.load(&lanes[ops.len()..])]
}

#[inline(always)]
fn store_pair<T: rten_simd::Elem, O: BitOps<T>>(ops: O, [left, right]: [O::Simd; 2], lanes: &mut [T]) {
    ops.store(left, lanes);
    ops.store(right, &mut lanes[ops.len()..]);
}

/// Adds a product to a tile. Each step pairs four bytes of each row, `rows(row, step)`, with four of each column.
/// `multiply_add(cpu, sum, row, column)` decides what those bytes mean.
#[inline(always)]
fn accumulate<I: Instructions>(
    cpu: I,
    mut tile: Tile<I>,
    rows: impl Fn(usize, usize) -> i32,
    steps: &[i32],
    multiply_add: impl Fn(I, Lanes<I>, Lanes<I>, Lanes<I>) -> Lanes<I>,
) -> Tile<I> {
    let ops = cpu.isa().i32();
    for (step, columns) in steps.chunks_exact(I::COLUMNS).enumerate() {
        let [left, right] = load_pair(ops, columns);
        for (row, sums) in tile.iter_mut().enumerate() {
            let row = ops.splat(rows(row, step));
            *sums = [multiply_add(cpu, sums[0], row, left), multiply_add(cpu, sums[1], row, right)];
        }
    }
    tile
}

/// Makes a panel's columns of the first rows of `matrix`, four bytes to a step. Columns without a row stay as they are.
///
/// Inlined among AVX-512 code, this would become scatter instructions, which AMD's processors run slowly.
#[inline(never)]
fn transpose<I: Instructions>(matrix: &[u8], stride: usize, panel: &mut [i32]) {
    for (column, row) in (0..I::COLUMNS).zip(matrix.chunks(stride)) {
        for (step, &quad) in panel.chunks_exact_mut(I::COLUMNS).zip(row.as_chunks().0) {
            step[column] = i32::from_ne_bytes(quad);
        }
    }
}

/// The first `len` elements of the first rows of a matrix. Where the rows run out, the first stands in.
#[inline(always)]
fn tile_rows<T>(matrix: &[T], stride: usize, len: usize) -> [&[T]; ROWS] {
    let mut rows = [&matrix[..len]; ROWS];
    for (index, row) in rows.iter_mut().enumerate() {
        let start = if index * stride < matrix.len() { index * stride } else { 0 };
        *row = &matrix[start..][..len];
    }
    rows
}
