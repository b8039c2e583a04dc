//! The JSON files that describe a model.

use std::{fs, path::Path};

use serde::{Deserialize, de::DeserializeOwned};

use crate::LoadError;

/// Attention costs the square of the length, and passages are short, so models that allow more get this many.
const MAX_TOKENS: usize = 512;
/// Room for the control tokens of a pair, and some text.
const MIN_TOKENS: usize = 8;

/// Parses a file. Valid JSON of another shape than `T` is taken to describe another kind of model.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    let bytes = fs::read(path).map_err(|cause| LoadError::unreadable(path, cause))?;
    let text = str::from_utf8(&bytes).map_err(|cause| LoadError::damaged(path, cause))?;
    serde_json::from_str(text).map_err(|cause| {
        if cause.is_data() { LoadError::unsupported(path, cause) } else { LoadError::damaged(path, cause) }
    })
}

/// The shape of a transformer, from `config.json`.
#[derive(Clone, Deserialize)]
pub struct Config {
    #[serde(rename = "model_type")]
    pub family: Family,
    #[serde(rename = "hidden_size")]
    pub width: usize,
    #[serde(rename = "intermediate_size")]
    pub inner_width: usize,
    #[serde(rename = "num_attention_heads")]
    pub heads: usize,
    #[serde(rename = "num_hidden_layers")]
    pub layers: usize,
    #[serde(rename = "max_position_embeddings")]
    pub positions: usize,
    #[serde(rename = "type_vocab_size")]
    pub token_types: usize,
    pub vocab_size: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    pad_token_id: Option<u16>,
    position_embedding_type: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Bert,
    #[serde(alias = "camembert")]
    XlmRoberta,
}

impl Config {
    pub fn load(dir: &Path) -> Result<Self, LoadError> {
        let path = dir.join("config.json");
        // Other families name their fields differently, and their own name is the more useful complaint.
        #[derive(Deserialize)]
        struct Identity {
            #[serde(rename = "model_type")]
            _family: Family,
        }
        read_json::<Identity>(&path)?;

        let config: Self = read_json(&path)?;
        if config.hidden_act != "gelu" {
            return Err(LoadError::unsupported(
                &path,
                format!("its activation is `{}`, not `gelu`", config.hidden_act),
            ));
        }
        if let Some(kind) = config.position_embedding_type.as_ref().filter(|kind| *kind != "absolute") {
            return Err(LoadError::unsupported(&path, format!("its positions are `{kind}`, not `absolute`")));
        }
        let sizes = [config.width, config.inner_width, config.heads, config.layers, config.token_types];
        if sizes.contains(&0) || !config.width.is_multiple_of(config.heads) || config.max_tokens() < MIN_TOKENS {
            return Err(LoadError::damaged(&path, "its sizes do not fit together"));
        }
        Ok(config)
    }

    /// The row of the position table that the first token uses.
    pub fn first_position(&self) -> usize {
        match self.family {
            Family::Bert => 0,
            Family::XlmRoberta => usize::from(self.pad_token_id.unwrap_or(1)) + 1,
        }
    }

    /// The longest input, control tokens included.
    pub fn max_tokens(&self) -> usize {
        self.positions.saturating_sub(self.first_position()).min(MAX_TOKENS)
    }

    pub fn head_width(&self) -> usize {
        self.width / self.heads
    }
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy, PartialEq)]
pub enum Pooling {
    /// The vector of the first token, which BERT calls `[CLS]`.
    First,
    Mean,
}

impl Pooling {
    pub fn load(dir: &Path) -> Result<Self, LoadError> {
        let path = dir.join("1_Pooling").join("config.json");
        let settings: serde_json::Map<_, _> = read_json(&path)?;
        // sentence-transformers writes either one flag for each mode, or the name of the mode.
        let modes: Vec<&str> = settings
            .iter()
            .filter_map(|(key, value)| match key.as_str() {
                "pooling_mode" => value.as_str(),
                _ => key.strip_prefix("pooling_mode_").filter(|_| value == true),
            })
            .collect();
        match modes[..] {
            ["cls" | "cls_token"] => Ok(Self::First),
            ["mean" | "mean_tokens"] => Ok(Self::Mean),
            _ => Err(LoadError::unsupported(&path, format!("it pools by {modes:?}, not by CLS token or mean"))),
        }
    }
}
