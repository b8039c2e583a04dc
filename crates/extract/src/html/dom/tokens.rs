//! Turns html5gum's byte events into html5ever's tokens.

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::{Emitter, State};

use super::parser::Parser;
use crate::ExtractError;

/// The attributes that the reader or the tree builder looks at.
#[rustfmt::skip]
pub(super) fn is_kept(name: &[u8]) -> bool {
    matches!(
        name,
        b"alt" | b"aria-controls" | b"aria-expanded" | b"aria-hidden" | b"aria-label" | b"aria-labelledby"
            | b"aria-level" | b"bgcolor" | b"background" | b"color" | b"onclick" | b"rel" | b"media"
            | b"charset" | b"class" | b"colspan" | b"content" | b"data-bs-toggle" | b"data-cfemail"
            | b"data-toggle" | b"hidden" | b"href" | b"http-equiv" | b"id" | b"property" | b"reversed" | b"role"
            | b"rowspan" | b"src" | b"start" | b"style" | b"type" | b"value"
    ) || matches!(
        name,
        b"checked" | b"data" | b"data-href" | b"data-lazy-src" | b"data-src" | b"disabled" | b"face" | b"hreflang" | b"name"
    )
}

/// Feeds a [`Parser`], and yields a token only to stop the tokenizer at a limit.
pub(super) struct Tokens<'a> {
    parser: &'a mut Parser,
    failure: Option<ExtractError>,
    text: Vec<u8>,
    in_script: bool,
    kind: TagKind,
    name: Vec<u8>,
    last_start_tag: Vec<u8>,
    self_closing: bool,
    attributes: Vec<Attribute>,
    attribute_name: Vec<u8>,
    attribute_value: Vec<u8>,
}

impl<'a> Tokens<'a> {
    pub fn new(parser: &'a mut Parser) -> Self {
        Self {
            parser,
            failure: None,
            text: Vec::new(),
            in_script: false,
            kind: TagKind::StartTag,
            name: Vec::new(),
            last_start_tag: Vec::new(),
            self_closing: false,
            attributes: Vec::new(),
            attribute_name: Vec::new(),
            attribute_value: Vec::new(),
        }
    }

    fn send(&mut self, token: Token) -> Option<State> {
        self.parser.process(token).unwrap_or_else(|failure| {
            self.failure = Some(failure);
            None
        })
    }

    fn flush_text(&mut self) {
        if self.text.contains(&0) {
            self.text.retain(|&byte| byte != 0);
        }
        if !self.text.is_empty() {
            self.send(Token::CharacterTokens(tendril(&self.text)));
            self.text.clear();
        }
    }

    fn flush_attribute(&mut self) {
        if is_kept(&self.attribute_name) {
            let name = QualName::new(None, ns!(), atom(&self.attribute_name));
            if self.attributes.iter().all(|earlier| earlier.name != name) {
                self.attributes.push(Attribute { name, value: tendril(&self.attribute_value) });
            }
        }
        self.attribute_name.clear();
        self.attribute_value.clear();
    }

    fn init_tag(&mut self, kind: TagKind) {
        self.kind = kind;
        self.name.clear();
        self.self_closing = false;
    }
}

fn tendril(bytes: &[u8]) -> StrTendril {
    str::from_utf8(bytes).unwrap_or_default().into()
}

fn atom(bytes: &[u8]) -> LocalName {
    str::from_utf8(bytes).unwrap_or_default().into()
}

impl Emitter for Tokens<'_> {
    type Token = ExtractError;

    fn pop_token(&mut self) -> Option<ExtractError> {
        self.failure.take()
    }

    fn emit_string(&mut self, text: &[u8]) {
        if !self.in_script {
            self.text.extend_from_slice(text);
        }
    }

    fn init_start_tag(&mut self) {
        self.init_tag(TagKind::StartTag);
    }

    fn init_end_tag(&mut self) {
        self.init_tag(TagKind::EndTag);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        self.name.extend_from_slice(name);
    }

    fn set_self_closing(&mut self) {
        self.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.flush_attribute();
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        self.attribute_name.extend_from_slice(name);
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        if is_kept(&self.attribute_name) {
            self.attribute_value.extend_from_slice(value);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.flush_text();
        self.flush_attribute();
        let tag = Tag {
            kind: self.kind,
            name: atom(&self.name),
            self_closing: self.self_closing,
            attrs: std::mem::take(&mut self.attributes),
            had_duplicate_attributes: false,
        };
        // XHTML's `<iframe/>` would otherwise swallow the rest of the page as raw text.
        let is_closed = tag.self_closing
            && (self.name != b"script" || tag.attrs.iter().any(|attribute| &*attribute.name.local == "src"));
        let end = is_closed.then(|| Tag { kind: TagKind::EndTag, attrs: Vec::new(), name: tag.name.clone(), ..tag });
        let mut state = self.send(Token::TagToken(tag));
        if let (Some(_), Some(end)) = (state, end) {
            state = self.send(Token::TagToken(end));
        }
        self.in_script = state.is_some() && self.name == b"script";
        if self.kind == TagKind::StartTag {
            std::mem::swap(&mut self.last_start_tag, &mut self.name);
        }
        state
    }

    fn emit_eof(&mut self) {
        self.flush_text();
        self.send(Token::EOFToken);
    }

    fn set_last_start_tag(&mut self, name: Option<&[u8]>) {
        self.last_start_tag = name.unwrap_or_default().to_vec();
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.kind == TagKind::EndTag && self.name == self.last_start_tag
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // Errors, comments, doctypes and processing instructions show nothing to a reader.
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
