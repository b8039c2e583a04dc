//! Puts control tokens around one text or two.

use std::collections::HashMap;

use serde::Deserialize;

use super::Token;
use crate::config::Config;

/// The layout of a model's input for `TEXTS` texts.
pub struct Template<const TEXTS: usize>(Vec<Slot>);

#[derive(Clone, Copy)]
enum Slot {
    Control(Token),
    Text { index: usize, type_id: u8 },
}

impl<const TEXTS: usize> Template<TEXTS> {
    fn new(slots: Vec<Slot>, config: &Config) -> Result<Self, String> {
        let mut texts = Vec::new();
        for &slot in &slots {
            let (Slot::Control(Token { type_id, .. }) | Slot::Text { type_id, .. }) = slot;
            match slot {
                _ if usize::from(type_id) >= config.token_types => {
                    return Err(format!("it uses token type {type_id}, which the model lacks"));
                }
                Slot::Control(Token { id, .. }) if id as usize >= config.vocab_size => {
                    return Err(format!("it uses control token {id}, which the model lacks"));
                }
                Slot::Control(_) => {}
                Slot::Text { index, .. } => texts.push(index),
            }
        }
        // A control token keeps the input from being empty, and the texts must have room.
        if !texts.into_iter().eq(0..TEXTS) || !(TEXTS + 1..config.max_tokens()).contains(&slots.len()) {
            return Err("its template does not put a few control tokens around each text in turn".into());
        }
        Ok(Self(slots))
    }

    pub fn control_tokens(&self) -> usize {
        self.0.len() - TEXTS
    }

    pub fn fill(&self, texts: [&[u32]; TEXTS]) -> Vec<Token> {
        let mut tokens = Vec::new();
        for &slot in &self.0 {
            match slot {
                Slot::Control(token) => tokens.push(token),
                Slot::Text { index, type_id } => tokens.extend(texts[index].iter().map(|&id| Token { id, type_id })),
            }
        }
        tokens
    }
}

/// The `post_processor` of `tokenizer.json`.
#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum PostProcessor {
    #[serde(rename = "TemplateProcessing")]
    Template { single: Vec<Part>, pair: Vec<Part>, special_tokens: HashMap<String, SpecialToken> },
    #[serde(rename = "BertProcessing")]
    Bert { cls: (String, u32), sep: (String, u32) },
    #[serde(rename = "RobertaProcessing")]
    Roberta { cls: (String, u32), sep: (String, u32) },
}

#[derive(Deserialize)]
pub enum Part {
    SpecialToken { id: String, type_id: u8 },
    Sequence { id: Side, type_id: u8 },
}

#[derive(Clone, Copy, Deserialize)]
pub enum Side {
    A,
    B,
}

#[derive(Deserialize)]
pub struct SpecialToken {
    ids: [u32; 1],
}

impl PostProcessor {
    pub fn templates(&self, config: &Config) -> Result<(Template<1>, Template<2>), String> {
        let control = |id, type_id| Slot::Control(Token { id, type_id });
        let text = |side: Side, type_id| Slot::Text { index: side as usize, type_id };
        let (single, pair) = match self {
            Self::Template { single, pair, special_tokens } => {
                let slot = |part: &Part| match part {
                    Part::Sequence { id, type_id } => Ok(text(*id, *type_id)),
                    Part::SpecialToken { id, type_id } => match special_tokens.get(id) {
                        Some(token) => Ok(control(token.ids[0], *type_id)),
                        None => Err(format!("its template uses `{id}` without defining it")),
                    },
                };
                let slots = |parts: &[Part]| parts.iter().map(slot).collect::<Result<Vec<_>, _>>();
                (slots(single)?, slots(pair)?)
            }
            &(Self::Bert { cls: (_, cls), sep: (_, sep) } | Self::Roberta { cls: (_, cls), sep: (_, sep) }) => {
                let single = vec![control(cls, 0), text(Side::A, 0), control(sep, 0)];
                let second: &[Slot] = match self {
                    Self::Bert { .. } => &[text(Side::B, 1), control(sep, 1)],
                    _ => &[control(sep, 0), text(Side::B, 0), control(sep, 0)],
                };
                let pair = [&single, second].concat();
                (single, pair)
            }
        };
        Ok((Template::new(single, config)?, Template::new(pair, config)?))
    }
}
