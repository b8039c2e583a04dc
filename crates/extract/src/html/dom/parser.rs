//! Decodes a page and drives the tree builder within limits.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use html5gum::{State, Tokenizer};

use super::Dom;
use super::sink::{Handle, Sink};
use super::tokens::Tokens;
use crate::ExtractError;

/// Parses a page in the encoding that a browser would choose: a byte order mark's, the header's, a `<meta>`'s, or
/// else a guess. Also returns that encoding.
pub fn parse(bytes: &[u8], charset: Option<&str>) -> Result<(Dom, &'static Encoding), ExtractError> {
    let certain = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(|| charset.and_then(labelled));
    let (text, _, malformed) = certain.unwrap_or(UTF_8).decode(bytes);
    let mut parser = Parser::run(&text)?;
    let encoding = certain.or(parser.declared).or_else(|| malformed.then(|| guess(bytes))).unwrap_or(UTF_8);
    if certain.is_none()
        && let (decoded, ..) = encoding.decode(bytes)
        && decoded != text
    {
        parser = Parser::run(&decoded)?;
    }
    Ok((parser.builder.sink.finish(), encoding))
}

fn labelled(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

pub(super) struct Parser {
    builder: TreeBuilder<Handle, Sink>,
    /// The encoding that the first usable `<meta>` names.
    declared: Option<&'static Encoding>,
}

impl Parser {
    fn run(text: &str) -> Result<Self, ExtractError> {
        let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
        let mut parser = Self { builder: TreeBuilder::new(Sink::new(), options), declared: None };
        let failure = Tokenizer::new_with_emitter(text, Tokens::new(&mut parser)).flatten().next();
        failure.map_or(Ok(parser), Err)
    }

    /// Adds a token to the tree, and returns the state that the tokenizer must switch to, if any.
    pub fn process(&mut self, token: Token) -> Result<Option<State>, ExtractError> {
        let result = self.builder.process_token(token, 0);
        self.builder.sink.check_limits()?;
        Ok(match result {
            TokenSinkResult::Continue | TokenSinkResult::Script(_) => None,
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(RawKind::ScriptData | RawKind::ScriptDataEscaped(_)) => Some(State::ScriptData),
            TokenSinkResult::EncodingIndicator(label) => {
                // A label that was readable as ASCII cannot truly mean UTF-16.
                self.declared = self.declared.or_else(|| labelled(&label).map(Encoding::output_encoding));
                None
            }
        })
    }
}
