//! What training changed in a published model, small enough to ship inside a program.
//!
//! It is a safetensors file. The change to a matrix `name` is the product of `name.left` and `name.right`: bytes, with
//! one scale for each rank in `name.scales`. The change to any other tensor is `name` itself, as is a tensor that the
//! published model lacks. All but the bytes are 32-bit floats.

use std::{borrow::Cow, path::Path, sync::Arc};

use safetensors::{
    SafeTensors,
    tensor::{Dtype, Metadata},
};

use crate::{LoadError, checkpoint::HEADER_START, dense::Dense, kernels};

/// How errors name the file, which may be no more than bytes in the program.
const NAME: &str = "the file of learned weights";

/// The changes that training made to one model.
#[derive(Clone)]
pub struct Learned(Arc<File>);

struct File {
    bytes: Cow<'static, [u8]>,
    metadata: Metadata,
    data_start: usize,
}

fn damaged(cause: impl ToString) -> LoadError {
    LoadError::damaged(Path::new(NAME), cause)
}

impl Learned {
    /// Reads the file's header.
    pub fn new(bytes: Cow<'static, [u8]>) -> Result<Self, LoadError> {
        let (header_len, metadata) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        Ok(Self(Arc::new(File { bytes, metadata, data_start: HEADER_START as usize + header_len })))
    }

    /// A note that the trainer left in the header.
    pub fn note(&self, key: &str) -> Option<&str> {
        self.0.metadata.metadata().as_ref()?.get(key).map(String::as_str)
    }

    /// Whether it changes any tensor whose name starts so.
    pub(crate) fn changes(&self, prefix: &str) -> bool {
        self.0.metadata.offset_keys().iter().any(|name| name.starts_with(prefix))
    }

    /// Adds the change, if there is one, to a tensor of the published model.
    pub(crate) fn apply(&self, name: &str, shape: &[usize], values: &mut [f32]) -> Result<(), LoadError> {
        let change = match (self.0.metadata.info(&format!("{name}.scales")), shape) {
            (Some(scales), &[rows, columns]) => self.product(name, rows, scales.shape.iter().product(), columns)?,
            _ if self.0.metadata.info(name).is_some() => self.tensor(name, shape)?,
            _ => return Ok(()),
        };
        values.iter_mut().zip(change).for_each(|(value, change)| *value += change);
        Ok(())
    }

    fn product(&self, name: &str, rows: usize, rank: usize, columns: usize) -> Result<Vec<f32>, LoadError> {
        let scales = self.tensor(&format!("{name}.scales"), &[rank])?;
        let mut left = self.tensor(&format!("{name}.left"), &[rows, rank])?;
        let right = self.tensor(&format!("{name}.right"), &[rank, columns])?;
        left.iter_mut().zip(scales.iter().cycle()).for_each(|(value, scale)| *value *= scale);
        Ok(kernels::multiply(&left, &right, [rows, rank, columns]))
    }

    /// A layer that the published model lacks.
    pub(crate) fn dense(&self, name: &str, inputs: usize) -> Result<Dense, LoadError> {
        let (weight, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        let outputs = self.0.metadata.info(&bias).map_or(0, |info| info.shape.iter().product());
        Ok(Dense::new(self.tensor(&weight, &[outputs, inputs])?, self.tensor(&bias, &[outputs])?))
    }

    /// The layer that gives a logit for each intent, if the model was trained to tell them.
    pub(crate) fn intents(&self, inputs: usize) -> Result<Option<Dense>, LoadError> {
        self.changes("intent.").then(|| self.dense("intent", inputs)).transpose()
    }

    fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        let info = self.0.metadata.info(name).filter(|info| info.shape == shape);
        let info = info.ok_or_else(|| damaged(format!("it has no tensor `{name}` of the shape {shape:?}")))?;
        let data = &self.0.bytes[self.0.data_start..][info.data_offsets.0..info.data_offsets.1];
        match info.dtype {
            Dtype::I8 => Ok(data.iter().map(|byte| byte.cast_signed().into()).collect()),
            Dtype::F32 => Ok(data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()),
            other => Err(damaged(format!("`{name}` holds {other}, not I8 or F32"))),
        }
    }
}
