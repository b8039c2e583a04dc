//! Kernels for any processor, on `rten-gemm`: linear layers in int8, attention in f32.

use std::cell::RefCell;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::Softmax;

use super::{
    Attention, Buffer, Kernels, Linear, Quantized,
    quantize::{ZERO_POINT, signed},
};

const SHAPES_AGREE: &str = "the shapes were checked when the model was loaded";

pub struct Portable;

#[derive(Default)]
struct Scratch {
    bytes: GemmExecutor<u8, i8, i32>,
    floats: GemmExecutor<f32, f32, f32>,
    sums: Buffer<i32>,
    scores: Buffer<f32>,
    head: Buffer<f32>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();

    /// `rten-gemm` spreads over whichever Rayon pool it finds itself in, and has no switch against it. So each
    /// calling thread has a pool of one thread, which works while the caller waits.
    static STAND_IN: ThreadPool = ThreadPoolBuilder::new()
        .num_threads(1)
        .thread_name(|_| "encoder".into())
        .build()
        .expect("the system should allow one more thread");
}

impl Kernels for Portable {
    fn linear(&self, weights: &Quantized, biases: Vec<f32>) -> Box<dyn Linear> {
        let values: Vec<i8> = weights.bytes().iter().copied().map(signed).collect();
        let matrix = NdTensorView::from_data([biases.len(), weights.depth()], &values[..]);
        let offset = |row: &[i8]| i32::from(ZERO_POINT) * row.iter().copied().map(i32::from).sum::<i32>();
        Box::new(PackedLinear {
            weights: SCRATCH.with_borrow(|scratch| scratch.bytes.prepack_b(matrix.transposed())),
            offsets: values.chunks_exact(weights.depth()).map(offset).collect(),
            scales: weights.scales().to_vec(),
            biases,
        })
    }

    fn attend(&self, attention: Attention, output: &mut [f32]) {
        let Attention { queries, keys, values, width, head_width, .. } = attention;
        let (rows, tokens) = (queries.len() / width, keys.len() / width);
        SCRATCH.with_borrow_mut(|Scratch { floats, scores, head, .. }| {
            let (scores, head) = (scores.take(rows * tokens), head.take(rows * head_width));
            let multiply = |product: &mut [f32], left: Matrix, right: Matrix, alpha| {
                let options = GemmOptions { alpha, ..GemmOptions::default() };
                floats
                    .gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
                    .expect(SHAPES_AGREE);
            };
            for start in (0..width).step_by(head_width) {
                let [queries, keys, values] = [queries, keys, values].map(|matrix| {
                    let shape = [matrix.len() / width, head_width];
                    Matrix::from_slice_with_strides(shape, &matrix[start..], [width, 1]).expect(SHAPES_AGREE)
                });
                multiply(scores, queries, keys.transposed(), attention.score_scale());
                for row in scores.chunks_exact_mut(tokens) {
                    attention.weigh(row);
                    Softmax::new_mut(row).dispatch();
                }
                multiply(head, Matrix::from_data([rows, tokens], &*scores), values, 1.0);
                for (row, head) in output.chunks_exact_mut(width).zip(head.chunks_exact(head_width)) {
                    row[start..][..head_width].copy_from_slice(head);
                }
            }
        });
    }

    fn on_one_core(&self, work: &mut (dyn FnMut() + Send)) {
        STAND_IN.with(|pool| pool.install(work));
    }
}

/// The product of two matrices in full precision, for work that is done once at load.
pub fn multiply(left: &[f32], right: &[f32], [rows, depth, columns]: [usize; 3]) -> Vec<f32> {
    let mut product = vec![0.0; rows * columns];
    Portable.on_one_core(&mut || {
        let left = GemmInputA::Unpacked(Matrix::from_data([rows, depth], left));
        let right = GemmInputB::Unpacked(Matrix::from_data([depth, columns], right));
        SCRATCH.with_borrow(|scratch| {
            scratch.floats.gemm(&mut product, left, right, GemmOptions::default()).expect(SHAPES_AGREE);
        });
    });
    product
}

struct PackedLinear {
    weights: PackedBMatrix<i8>,
    /// What the activations' zero point adds to each output's sum.
    offsets: Vec<i32>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear for PackedLinear {
    fn apply(&self, input: &Quantized, output: &mut [f32]) {
        let width = self.biases.len();
        let rows = output.len() / width;
        let matrix = NdTensorView::from_data([rows, input.depth()], &input.bytes()[..rows * input.depth()]);
        SCRATCH.with_borrow_mut(|Scratch { bytes, sums, .. }| {
            let sums = sums.take(output.len());
            bytes
                .gemm(sums, GemmInputA::Unpacked(matrix), GemmInputB::Packed(&self.weights), GemmOptions::default())
                .expect(SHAPES_AGREE);
            for ((row, sums), row_scale) in
                output.chunks_exact_mut(width).zip(sums.chunks_exact(width)).zip(input.scales())
            {
                let columns = self.offsets.iter().zip(&self.scales).zip(&self.biases);
                for ((value, sum), ((offset, scale), bias)) in row.iter_mut().zip(sums).zip(columns) {
                    *value = (sum - offset) as f32 * (row_scale * scale) + bias;
                }
            }
        });
    }
}
