//! Reads `model.safetensors` a piece at a time.
//!
//! The word table is most of a multilingual model, and a text needs only a few of its rows. Reading them on demand
//! leaves the table in the page cache, where a memory map would count every page it touched against the process.

use std::{
    fs::File,
    io,
    ops::Range,
    path::{Path, PathBuf},
};

use half::{bf16, f16};
use positioned_io::ReadAt;
use safetensors::{Dtype, tensor::Metadata};

use crate::{Learned, LoadError};

/// A model with a head keeps its transformer's tensors under the name of its family.
const PREFIXES: [&str; 3] = ["", "bert.", "roberta."];
/// The file opens with the length of its header, as a `u64`.
pub const HEADER_START: u64 = 8;
/// A header takes about 2 kB a layer.
const MAX_HEADER_BYTES: u64 = 1 << 24;

pub struct Checkpoint {
    path: PathBuf,
    file: File,
    metadata: Metadata,
    data_start: u64,
    learned: Option<Learned>,
}

/// Where a tensor lies in its checkpoint.
pub struct Tensor {
    start: u64,
    precision: Precision,
}

#[derive(Clone, Copy)]
enum Precision {
    F32,
    F16,
    Bf16,
}

impl Checkpoint {
    pub fn open(dir: &Path) -> Result<Self, LoadError> {
        let path = dir.join("model.safetensors");
        let failed = |cause: io::Error| match cause.kind() {
            io::ErrorKind::UnexpectedEof => LoadError::damaged(&path, "it ends inside its header"),
            _ => LoadError::unreadable(&path, cause),
        };
        let file = File::open(&path).map_err(failed)?;

        let mut header_len = [0; HEADER_START as usize];
        file.read_exact_at(0, &mut header_len).map_err(failed)?;
        let header_len = u64::from_le_bytes(header_len);
        if header_len > MAX_HEADER_BYTES {
            return Err(LoadError::damaged(&path, "it does not start with a safetensors header"));
        }
        let mut header = vec![0; header_len as usize];
        file.read_exact_at(HEADER_START, &mut header).map_err(failed)?;
        let metadata: Metadata = serde_json::from_slice(&header).map_err(|cause| LoadError::damaged(&path, cause))?;

        let data_start = HEADER_START + header_len;
        let expected = data_start.saturating_add(metadata.data_len() as u64);
        let actual = file.metadata().map_err(failed)?.len();
        if actual != expected {
            return Err(LoadError::damaged(&path, format!("it has {actual} bytes, not {expected}")));
        }
        Ok(Self { path, file, metadata, data_start, learned: None })
    }

    /// The same model, with learned changes added to each tensor that is read whole.
    pub fn with(self, learned: &Learned) -> Self {
        Self { learned: Some(learned.clone()), ..self }
    }

    /// Whether learning has changed a tensor whose name starts so.
    pub fn is_changed(&self, prefix: &str) -> bool {
        self.learned.as_ref().is_some_and(|learned| learned.changes(prefix))
    }

    /// Finds a tensor and checks its shape.
    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<Tensor, LoadError> {
        let unsupported = |cause| LoadError::unsupported(&self.path, cause);
        let info = PREFIXES
            .iter()
            .find_map(|prefix| self.metadata.info(&format!("{prefix}{name}")))
            .ok_or_else(|| unsupported(format!("it has no tensor `{name}`")))?;
        if info.shape != shape {
            return Err(unsupported(format!("`{name}` has the shape {:?}, not {shape:?}", info.shape)));
        }
        let precision = match info.dtype {
            Dtype::F32 => Precision::F32,
            Dtype::F16 => Precision::F16,
            Dtype::BF16 => Precision::Bf16,
            other => return Err(unsupported(format!("`{name}` holds {other}, not F32, F16 or BF16"))),
        };
        Ok(Tensor { start: self.data_start + info.data_offsets.0 as u64, precision })
    }

    /// Reads a range of a tensor's elements.
    pub fn read(&self, tensor: &Tensor, elements: Range<usize>) -> Result<Vec<f32>, LoadError> {
        match tensor.precision {
            Precision::F32 => self.decode(tensor, elements, f32::from_le_bytes),
            Precision::F16 => self.decode(tensor, elements, |bytes| f16::from_le_bytes(bytes).to_f32()),
            Precision::Bf16 => self.decode(tensor, elements, |bytes| bf16::from_le_bytes(bytes).to_f32()),
        }
    }

    /// Reads the whole of a tensor.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, LoadError> {
        let mut values = self.read(&self.locate(name, shape)?, 0..shape.iter().product())?;
        if let Some(learned) = &self.learned {
            learned.apply(name, shape, &mut values)?;
        }
        // Unlike `all`, a fold has no early exit to keep it from being vectorised.
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            Ok(values)
        } else {
            Err(LoadError::damaged(&self.path, format!("`{name}` holds a value that is not a finite number")))
        }
    }

    /// Reads a layer's weights, of this shape, and its biases, one for each row of weights.
    pub fn weights_and_biases(&self, layer: &str, shape: &[usize]) -> Result<(Vec<f32>, Vec<f32>), LoadError> {
        Ok((self.tensor(&format!("{layer}.weight"), shape)?, self.tensor(&format!("{layer}.bias"), &shape[..1])?))
    }

    fn decode<const SIZE: usize>(
        &self,
        tensor: &Tensor,
        elements: Range<usize>,
        convert: impl Fn([u8; SIZE]) -> f32,
    ) -> Result<Vec<f32>, LoadError> {
        let mut raw = vec![[0; SIZE]; elements.len()];
        self.file
            .read_exact_at(tensor.start + (elements.start * SIZE) as u64, raw.as_flattened_mut())
            .map_err(|cause| LoadError::unreadable(&self.path, cause))?;
        Ok(raw.into_iter().map(convert).collect())
    }
}
