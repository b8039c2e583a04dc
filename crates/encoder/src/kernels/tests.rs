//! Each backend against plain arithmetic, on shapes and values that real models seldom reach.

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{Attention, Kernels, Quantized, portable::Portable, tuned};

fn backends(widths: &[usize]) -> impl Iterator<Item = Box<dyn Kernels>> {
    tuned(widths).into_iter().chain([Box::new(Portable) as _])
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn row(width: usize) -> impl Strategy<Value = Vec<f32>> {
    prop_oneof![
        vec(-2.0..2.0_f32, width),
        vec(prop_oneof![30 => -0.1..0.1_f32, 1 => -9.0..9.0_f32], width),
        // Rows that point the same way make the largest sums, and would be the first to overflow.
        prop_oneof![Just(-1.0), Just(0.0), Just(1.0)].prop_map(move |value| vec![value; width]),
    ]
}

fn matrix(rows: usize, width: usize) -> impl Strategy<Value = Vec<f32>> {
    vec(row(width), rows).prop_map(|rows| rows.concat())
}

fn linear_case() -> impl Strategy<Value = (usize, Vec<f32>, Vec<f32>, Vec<f32>)> {
    (1..15_usize, prop_oneof![Just(384), 1..300_usize], prop_oneof![Just(16), Just(48), Just(64), 1..20_usize])
        .prop_flat_map(|(rows, inputs, outputs)| {
            (Just(inputs), matrix(rows, inputs), matrix(outputs, inputs), row(outputs))
        })
}

const HEADS: usize = 2;

fn attention_case() -> impl Strategy<Value = (usize, [Vec<f32>; 4])> {
    (1..15_usize, 1..70_usize, prop_oneof![Just(16), Just(26), Just(32), Just(64)]).prop_flat_map(
        |(rows, tokens, head_width)| {
            let width = HEADS * head_width;
            let sizes = vec(prop_oneof![3 => Just(1.0), 1 => 2.0..20.0_f32], tokens).boxed();
            let [queries, keys, values] = [rows, tokens, tokens].map(|rows| matrix(rows, width).boxed());
            (Just(head_width), [queries, keys, values, sizes])
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn linear_layers_are_close_to_exact_and_alike_on_all_backends((width, input, weights, biases) in linear_case()) {
        let mut quantized = Quantized::default();
        quantized.set_activations(&input, width);
        let run = |kernels: &dyn Kernels| {
            let mut output = vec![f32::NAN; input.len() / width * biases.len()];
            kernels.linear(&Quantized::weights(&weights, width), biases.clone()).apply(&quantized, &mut output);
            output
        };
        let portable = run(&Portable);
        for output in backends(&[biases.len()]).map(|kernels| run(&*kernels)) {
            for (index, (value, portable)) in output.iter().zip(&portable).enumerate() {
                let (row, column) = (index / biases.len(), index % biases.len());
                let (input, weights) = (&input[row * width..][..width], &weights[column * width..][..width]);
                let size = (dot(input, input) * dot(weights, weights)).sqrt() + 0.1;
                prop_assert!((value - biases[column] - dot(input, weights)).abs() < 0.03 * size);
                prop_assert!((value - portable).abs() < 1e-5 * size);
            }
        }
    }

    #[test]
    fn attention_is_close_to_exact((head_width, [queries, keys, values, sizes]) in attention_case()) {
        let width = HEADS * head_width;
        for kernels in backends(&[head_width]) {
            let mut output = vec![f32::NAN; queries.len()];
            let [queries, keys, values, sizes] = [&queries, &keys, &values, &sizes].map(Vec::as_slice);
            kernels.attend(Attention { queries, keys, values, sizes, width, head_width }, &mut output);
            for (index, (query, output)) in queries.chunks(head_width).zip(output.chunks(head_width)).enumerate() {
                let start = index % HEADS * head_width;
                let weight = |key: &[f32]| (dot(query, &key[start..]) / (head_width as f32).sqrt()).exp();
                let weights: Vec<f32> = keys.chunks(width).zip(sizes).map(|(key, size)| size * weight(key)).collect();
                for (column, value) in output.iter().enumerate() {
                    let column: Vec<f32> = values.chunks(width).map(|row| row[start + column]).collect();
                    prop_assert!((value - dot(&weights, &column) / weights.iter().sum::<f32>()).abs() < 0.02);
                }
            }
        }
    }
}
