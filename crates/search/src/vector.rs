//! Unit vectors in eight bits a dimension, and the exact scan over them.

/// A quantised vector: a little-endian `f32` scale, then one signed byte for each dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector(Vec<u8>);

const SCALE: usize = size_of::<f32>();

impl Vector {
    /// Quantises a vector.
    pub fn new(values: &[f32]) -> Self {
        let scale = values.iter().fold(f32::MIN_POSITIVE, |max, value| max.max(value.abs())) / 127.0;
        let steps = values.iter().map(|value| ((value / scale).round() as i8).cast_unsigned());
        Self(scale.to_le_bytes().into_iter().chain(steps).collect())
    }

    /// The form in which it is stored.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    /// The dot product with each of the stored vectors that lie end to end in `rows`.
    pub(crate) fn scan(&self, rows: &[u8]) -> Vec<f32> {
        let (scale, steps) = split(&self.0);
        scan(scale, &steps.iter().map(|&step| step.cast_signed().into()).collect::<Vec<_>>(), rows)
    }
}

fn split(bytes: &[u8]) -> (f32, &[u8]) {
    bytes.split_first_chunk().map_or((0.0, &[]), |(scale, steps)| (f32::from_le_bytes(*scale), steps))
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn scan(scale: f32, query: &[i16], rows: &[u8]) -> Vec<f32> {
    let mut scores = Vec::with_capacity(rows.len() / (SCALE + query.len()));
    for row in rows.chunks_exact(SCALE + query.len()) {
        let (row_scale, steps) = split(row);
        let dot: i32 = query.iter().zip(steps).map(|(&a, &b)| i32::from(a) * i32::from(b.cast_signed())).sum();
        scores.push(dot as f32 * scale * row_scale);
    }
    scores
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn unit_vector() -> impl Strategy<Value = Vec<f32>> {
        prop::collection::vec(-1.0_f32..1.0, 384).prop_map(|values| {
            let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
            values.iter().map(|value| value / length).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn the_scan_agrees_with_full_precision(a in unit_vector(), b in unit_vector()) {
            let exact: f32 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
            let scores = Vector::new(&a).scan(&[Vector::new(&b).into_bytes(), Vector::new(&a).into_bytes()].concat());
            prop_assert!((scores[0] - exact).abs() < 0.002 && (scores[1] - 1.0).abs() < 0.002);
        }
    }
}
