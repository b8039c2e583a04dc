//! Attention among some of the tokens only, and where it went.

use std::ops::Range;

use crate::kernels::{Attention, Kernels};

/// Some rows, and the rows that they attend to.
pub struct Gaze {
    pub from: Range<usize>,
    pub at: Range<usize>,
}

impl Gaze {
    /// Its part of the attention among all the rows.
    pub fn within<'a>(&self, all: Attention<'a>) -> Attention<'a> {
        let elements = |rows: &Range<usize>| rows.start * all.width..rows.end * all.width;
        Attention {
            queries: &all.queries[elements(&self.from)],
            keys: &all.keys[elements(&self.at)],
            values: &all.values[elements(&self.at)],
            sizes: &all.sizes[self.at.clone()],
            ..all
        }
    }
}

/// How much attention each query paid, in each head, to each of some spans of rows.
pub struct Attended {
    /// A matrix of the queries' shape for each `head_width` spans.
    sums: Vec<Vec<f32>>,
    width: usize,
    head_width: usize,
}

impl Attended {
    /// The keys start at the row `first_key`.
    ///
    /// The kernels never write their weights out. But where a value is 1 for a span's rows and 0 for all others, its
    /// weighted mean is the weight of that span.
    pub fn measure(kernels: &dyn Kernels, attention: Attention, first_key: usize, spans: &[Range<usize>]) -> Self {
        let Attention { width, head_width, .. } = attention;
        let mut sums = Vec::new();
        for spans in spans.chunks(head_width) {
            let mut values = vec![0.0; attention.keys.len()];
            for (column, span) in spans.iter().enumerate() {
                let rows = &mut values[(span.start - first_key) * width..(span.end - first_key) * width];
                rows.chunks_exact_mut(head_width).for_each(|head| head[column] = 1.0);
            }
            let mut output = vec![0.0; attention.queries.len()];
            kernels.attend(Attention { values: &values, ..attention }, &mut output);
            sums.push(output);
        }
        Self { sums, width, head_width }
    }

    pub fn paid(&self, query: usize, head: usize, span: usize) -> f32 {
        self.sums[span / self.head_width][query * self.width + head * self.head_width + span % self.head_width]
    }
}
