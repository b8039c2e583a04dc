//! A table on a page, and the header that it takes from elsewhere when it has none of its own.
//!
//! A long table names its columns once, and then goes on under section titles and over pages. A wrong label is worse
//! than none, so a header is only lent to a table whose columns lie where its own do, and hold the same kind of thing.

use std::collections::BTreeMap;
use std::ops::Range;

use super::words::median;
use crate::ExtractError;
use crate::file::grid::{Content, Grid, Labels};
use crate::file::writer::Writer;

/// Where each column of a grid lies across the page.
pub(super) type Columns = BTreeMap<usize, Range<f64>>;

#[derive(Default)]
pub(super) struct Table {
    pub grid: Grid,
    pub columns: Columns,
    /// The size of type and the length of each piece of its text.
    pub pieces: Vec<(f64, usize)>,
    /// Words that stand over its columns outside its frame. They may also be the page's running header.
    pub labels_above: Labels,
    /// Whether it is in one frame with the table before it.
    pub shares_frame: bool,
    /// Whether at most a running header comes before it on its page.
    pub opens_page: bool,
}

/// The header of the last table, and what it stood over.
pub(super) struct Header {
    labels: Labels,
    is_bold: bool,
    /// Whether it stood outside its table's frame.
    is_loose: bool,
    columns: Vec<Column>,
    page: u32,
}

impl Header {
    /// A column of prices stays one through a section that has none.
    fn pass_on_content(&self, columns: &mut [Column]) {
        for column in columns {
            let above = self.columns.iter().filter(|old| old.lines_up_with(column));
            column.content = above.map(|old| old.content).fold(column.content, Content::max);
        }
    }
}

struct Column {
    index: usize,
    extent: Range<f64>,
    content: Content,
}

impl Column {
    fn lines_up_with(&self, other: &Column) -> bool {
        let (own, other) = (&self.extent, &other.extent);
        let shared = own.end.min(other.end) - own.start.max(other.start);
        shared > 0.5 * (own.end - own.start).min(other.end - other.start)
    }
}

impl Table {
    /// The usual size of its type.
    pub fn size(&self) -> f64 {
        median(self.pieces.iter().map(|piece| piece.0)).unwrap_or(0.0)
    }

    /// The bytes of its text.
    pub fn length(&self) -> usize {
        self.pieces.iter().map(|piece| piece.1).sum()
    }

    /// Returns the header for the next table.
    pub fn write(self, earlier: Option<Header>, page: u32, out: &mut Writer) -> Result<Option<Header>, ExtractError> {
        let Some(first_row) = self.grid.first_row() else {
            return self.grid.write(out).map(|()| earlier);
        };
        let column = |(&index, extent): (&usize, &Range<f64>)| {
            Some(Column { index, extent: extent.clone(), content: self.grid.content(index)? })
        };
        let mut columns: Vec<Column> = self.columns.iter().filter_map(column).collect();
        let has_labels_above = !self.labels_above.is_empty();
        let earlier = earlier.filter(|header| !(header.is_loose && has_labels_above));
        let lent = earlier.and_then(|header| Some((self.labels_from(&header, &columns, page)?, header)));
        let (labels, is_bold, is_loose) = match lent {
            Some((labels, header)) => {
                out.paragraph(self.labels_above.iter().map(|(_, text)| &*text.text).collect::<Vec<_>>().join(" "));
                header.pass_on_content(&mut columns);
                (Some(labels), header.is_bold, header.is_loose)
            }
            None if has_labels_above => (Some(self.labels_above), false, true),
            None => (None, first_row.is_emphasised, false),
        };
        let labels = self.grid.write_under(labels, out)?;
        Ok(labels.map(|labels| Header { labels, is_bold, is_loose, columns, page }))
    }

    /// The labels of `header` for these columns, if this table goes on under it.
    fn labels_from(&self, header: &Header, columns: &[Column], page: u32) -> Option<Labels> {
        let labels = if self.shares_frame { header.labels.clone() } else { self.moved_labels(header, columns, page)? };
        let first_row = self.grid.first_row()?;
        let is_a_header = first_row.is_emphasised || first_row.repeats(&labels);
        let is_data = first_row.is_data || header.is_bold || self.opens_page;
        (is_data && !is_a_header).then_some(labels)
    }

    /// The labels of a header in another frame, under this table's numbers for their columns.
    fn moved_labels(&self, header: &Header, columns: &[Column], page: u32) -> Option<Labels> {
        let pairs = paired(&header.columns, columns).filter(|_| page <= header.page + 1)?;
        let is_alike = pairs.iter().all(|(old, new)| new.content <= old.content);
        let has_prices = pairs.iter().any(|(old, new)| old.content.min(new.content) == Content::Prices);
        let heads_the_page = header.is_loose && header.page == page;
        let label = |(old, new): &(&Column, &Column)| {
            header.labels.iter().find(|(index, _)| *index == old.index).map(|(_, text)| (new.index, text.clone()))
        };
        let goes_on = heads_the_page || (is_alike && (has_prices || self.opens_page));
        goes_on.then(|| pairs.iter().filter_map(label).collect())
    }
}

/// Each new column with the one old column that it lines up with. One old column may have been left empty.
fn paired<'a>(old: &'a [Column], new: &'a [Column]) -> Option<Vec<(&'a Column, &'a Column)>> {
    let pair = |column: &'a Column| {
        let mut matches = old.iter().filter(|old| old.lines_up_with(column));
        matches.next().filter(|_| matches.next().is_none()).map(|old| (old, column))
    };
    let pairs: Vec<_> = new.iter().map(pair).collect::<Option<_>>()?;
    let are_distinct = pairs.windows(2).all(|two| two[0].0.index != two[1].0.index);
    (are_distinct && pairs.len() + 1 >= old.len()).then_some(pairs)
}
