//! Markdown as people write it, reduced to the plain dialect.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::limits::CELLS;
use super::writer::{Writer, on_one_line, one_line};
use crate::linked::Linked;
use crate::look::Look;
use crate::spelling::{Speller, ends_in_number};
use crate::{ExtractError, Extracted, html};

pub(super) fn read(text: &str) -> Result<Extracted, ExtractError> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = Reader::default();
    for (event, source) in Parser::new_ext(text, options).into_offset_iter() {
        reader.take(event, text.get(source).unwrap_or_default())?;
    }
    Ok(Extracted { title: reader.title, ..Extracted::of(reader.out.finish(None)) }
        .noting_hidden_text(reader.has_hidden_text))
}

#[derive(Default)]
struct Reader {
    out: Writer,
    title: Option<String>,
    /// The text of the block in hand.
    text: Linked,
    /// Where the open link starts in that, and its target.
    link: Option<(usize, String)>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    /// Whether the block in hand is the first of a list item.
    opens_item: bool,
    rows: Vec<Vec<Linked>>,
    /// How many struck-through stretches are open.
    struck: usize,
    is_raised: bool,
    speller: Speller,
    /// The name of the open HTML element that hides its text, and how many of that name are open.
    hider: Option<(String, usize)>,
    has_hidden_text: bool,
}

impl Reader {
    fn take(&mut self, event: Event<'_>, source: &str) -> Result<(), ExtractError> {
        match event {
            Event::InlineHtml(markup) | Event::Html(markup) if self.is_hidden(&markup) => {}
            Event::Text(_) | Event::Code(_) if self.hider.is_some() => {}
            // A single tilde is as likely to mean "about".
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) if !source.starts_with("~~") => {
                self.text.push_str("~");
            }
            Event::Start(Tag::Strikethrough) => self.struck += 1,
            Event::End(TagEnd::Strikethrough) => self.struck = self.struck.saturating_sub(1),
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag, source)?,
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push_str("\n"),
            Event::InlineHtml(tag) if tag.starts_with("<sup") || tag.starts_with("</sup") => {
                self.is_raised = tag.starts_with("<sup");
            }
            // Not a tag, but a placeholder such as <case number>.
            Event::InlineHtml(tag) if tag.contains(' ') && !tag.contains(['=', '/', '!']) => self.text.push_str(&tag),
            Event::Text(text) | Event::Code(text) | Event::Html(text) if self.struck == 0 => {
                if !ends_in_number(&self.text) {
                    self.speller.part();
                }
                self.speller.write(&text, Look::raised(self.is_raised), &mut self.text.text);
            }
            Event::FootnoteReference(label) => self.text.push_str(&format!("[{label}]")),
            Event::SoftBreak => self.text.push_str(" "),
            Event::HardBreak => self.text.push_str("\n"),
            _ => {}
        }
        Ok(())
    }

    /// Follows the tags in a piece of HTML, and tells whether it is within an element that an earlier piece opened to
    /// hide text, or leaves one open. What a piece hides by itself is for the reader of HTML to find.
    fn is_hidden(&mut self, markup: &str) -> bool {
        let was_hidden = self.hider.is_some();
        for tag in markup.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)) {
            let name = tag.split_whitespace().next().unwrap_or_default();
            match &mut self.hider {
                Some((hider, depth)) if name == hider => *depth += 1,
                Some((hider, depth)) if name.strip_prefix('/') == Some(hider) => *depth -= 1,
                None if name.len() < tag.len() && html::hides_its_text(&format!("<{tag}>")) => {
                    self.hider = Some((name.into(), 1));
                    self.has_hidden_text = true;
                }
                _ => {}
            }
            self.hider.take_if(|(_, depth)| *depth == 0);
        }
        was_hidden || self.hider.is_some()
    }

    fn open(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::List(first) => {
                self.flush();
                self.lists.push(first);
            }
            Tag::Item => self.opens_item = true,
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::FootnoteDefinition(label) => self.text.push_str(&format!("[{label}] ")),
            Tag::Link { link_type, dest_url, .. } => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.link = Some((self.text.len(), format!("{scheme}{dest_url}")));
            }
            // The text of a tight list's item has no paragraph to end it.
            Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Table(_) | Tag::BlockQuote(_) => {
                self.flush()
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, source: &str) -> Result<(), ExtractError> {
        match tag {
            TagEnd::Paragraph | TagEnd::FootnoteDefinition => self.flush(),
            TagEnd::Item => {
                self.flush();
                self.opens_item = false;
                if let Some(Some(number)) = self.lists.last_mut() {
                    *number += 1;
                }
            }
            TagEnd::Link => {
                if let Some((start, target)) = self.link.take() {
                    self.text.link_from(start, &target);
                }
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Heading(level) => {
                let text = on_one_line(&std::mem::take(&mut self.text));
                if level as usize == 1 && !text.is_empty() {
                    self.title.get_or_insert_with(|| text.text.clone());
                }
                self.out.heading(level as usize, text);
            }
            TagEnd::CodeBlock => self.out.code(&std::mem::take(&mut self.text)),
            TagEnd::HtmlBlock => match html::read(std::mem::take(&mut self.text).as_bytes(), Some("utf-8")) {
                Ok(page) => {
                    self.has_hidden_text |= page.content.left_out.has_hidden_text;
                    for part in page.content.parts {
                        self.out.block(Linked { text: part.markdown, links: part.links });
                    }
                }
                Err(ExtractError::NoText(_)) => {}
                Err(error) => return Err(error),
            },
            TagEnd::MetadataBlock(_) => self.front_matter(source),
            TagEnd::TableCell => {
                let cell = on_one_line(&std::mem::take(&mut self.text));
                let height = self.rows.len();
                if let Some(row) = self.rows.last_mut() {
                    row.push(cell);
                    CELLS.check(row.len() * height)?;
                }
            }
            TagEnd::Table => self.out.table(&std::mem::take(&mut self.rows)),
            _ => {}
        }
        Ok(())
    }

    /// Settings at the top of a file give its title. Prose between two rules looks the same to the parser, and is kept.
    fn front_matter(&mut self, source: &str) {
        let is_setting = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
        if self.out.len() > 0 || !source.lines().nth(1).is_some_and(is_setting) {
            return self.flush();
        }
        let title = source.lines().find_map(|line| line.strip_prefix("title:"));
        self.title =
            title.map(|title| one_line(title.trim().trim_matches(['"', '\'']))).filter(|title| !title.is_empty());
        self.text = Linked::default();
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        match self.lists.last() {
            _ if text.is_empty() => {}
            Some(number) if std::mem::take(&mut self.opens_item) => {
                self.out.item(self.lists.len() - 1, number.map(|number| format!("{number}.")).as_deref(), text);
            }
            _ => self.out.paragraph(text),
        }
    }
}
