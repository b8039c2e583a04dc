//! From a page's words to its lines and tables, in reading order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hayro::kurbo::Rect;

use super::canvas::Canvas;
use super::ruled::{self, Ruled};
use super::table::Table;
use super::words::{self, Line, Piece, upright};
use super::{aligned, columns};
use crate::ExtractError;
use crate::file::writer::continues_sentence;

pub(super) enum Block {
    /// Lines of running text, one under another.
    Lines(Vec<Piece>),
    Table(Table),
}

/// Text in the page's main direction comes first, and then any in its margins or across it.
pub(super) fn page(canvas: Canvas) -> Result<Vec<Block>, ExtractError> {
    let mut directions = BTreeMap::<i32, Vec<Piece>>::new();
    for word in without_leaders(canvas.words) {
        directions.entry(word.angle).or_default().push(word);
    }
    let mut directions: Vec<_> = directions.into_iter().collect();
    directions.sort_by_key(|(_, words)| Reverse(words.len()));

    let mut blocks = Vec::new();
    for (angle, mut words) in directions {
        let turn = |area: &Rect| upright(angle).transform_rect_bbox(*area);
        let rules: Vec<Rect> = canvas.rules.iter().filter(|_| angle % 90 == 0).map(turn).collect();
        remove_struck(&mut words, &rules);
        remove_line_numbers(&mut words, turn(&canvas.bounds));
        let tables = ruled::take_tables(&mut words, &rules)?;
        blocks.extend(arrange(words, tables)?);
    }
    mark_opening_table(&mut blocks);
    Ok(blocks)
}

/// A title in larger or bolder type than the table's own would open a new subject, which a running header does not.
fn mark_opening_table(blocks: &mut [Block]) {
    const RUNNING_LINES: usize = 2;
    let mut above: Vec<&Piece> = Vec::new();
    for block in blocks {
        match block {
            Block::Lines(lines) => above.extend(lines.iter()),
            Block::Table(table) if table.columns.is_empty() => {}
            Block::Table(table) => {
                let is_title =
                    |line: &&Piece| line.is_bold || line.size > 1.1 * table.size() || line.text.ends_with(':');
                table.opens_page = above.len() <= RUNNING_LINES && !above.iter().any(is_title);
                return;
            }
        }
    }
}

/// Reads column by column. A ruled table takes part as a piece with no text, whose `order` is its index.
pub(super) fn arrange(words: Vec<Piece>, tables: Vec<Ruled>) -> Result<Vec<Block>, ExtractError> {
    let mut pieces = words::phrases(words);
    pieces.extend(tables.iter().enumerate().map(|(order, Ruled { area, .. })| Piece {
        left: area.x0,
        right: area.x1,
        baseline: area.y0,
        size: 1.0,
        order,
        ..Piece::default()
    }));
    let mut tables: Vec<_> = tables.into_iter().map(|table| table.blocks).collect();

    let mut blocks = Vec::new();
    for column in columns::split(words::lines(pieces)) {
        let mut text: Vec<Line> = Vec::new();
        for line in column {
            let (stand_ins, line): (Line, Line) = line.into_iter().partition(|piece| piece.text.is_empty());
            text.extend(Some(words::cells(line)).filter(|line| !line.is_empty()));
            for table in stand_ins {
                blocks.extend(aligned::blocks(std::mem::take(&mut text))?);
                blocks.append(&mut tables[table.order]);
            }
        }
        blocks.extend(aligned::blocks(text)?);
    }
    Ok(blocks)
}

/// Rows of dots and blanks to fill in only lead the eye. Three dots are an ellipsis, and four may end a sentence.
fn without_leaders(words: Vec<Piece>) -> Vec<Piece> {
    let is_filler = |word: &Piece| words::is_filler(&word.text);
    let runs = words.chunk_by(|word, next| is_filler(word) && is_filler(next) && word.shares_line(next));
    let is_leader = |run: &[Piece]| {
        let dots: usize = run.iter().map(|word| word.text.len()).sum();
        is_filler(&run[0]) && (run[0].text.contains("__") || dots > 4)
    };
    let keep: Vec<bool> = runs.flat_map(|run| std::iter::repeat_n(!is_leader(run), run.len())).collect();
    words.into_iter().zip(keep).filter_map(|(word, keep)| keep.then_some(word)).collect()
}

/// Removes words with a line through them. A line that runs on past the words is part of a form or a chart.
fn remove_struck(words: &mut Vec<Piece>, rules: &[Rect]) {
    let mut by_height: Vec<usize> = (0..words.len()).collect();
    by_height.sort_by(|&a, &b| words[a].baseline.total_cmp(&words[b].baseline));
    let tallest = words.iter().map(|word| word.size).fold(0.0, f64::max);
    let mut is_struck = vec![false; words.len()];
    for rule in rules.iter().filter(|rule| rule.width() > rule.height()) {
        let below = &by_height[by_height.partition_point(|&index| words[index].baseline < rule.y0)..];
        let near = below.iter().copied().take_while(|&index| words[index].baseline < rule.y0 + tallest);
        let crossed = near.filter(|&index| {
            let word = &words[index];
            let covered = word.right.min(rule.x1) - word.left.max(rule.x0);
            (0.18..0.45).contains(&((word.baseline - rule.y0) / word.size)) && covered > 0.8 * word.width()
        });
        let crossed: Vec<usize> = crossed.collect();
        let Some(text) = crossed.iter().map(|&index| words[index].body()).reduce(|a, b| a.union(b)) else { continue };
        let inked: f64 = crossed.iter().map(|&index| words[index].width()).sum();
        if rule.width() - text.width() < 1.5 * text.height() && inked > 0.6 * text.width() {
            crossed.into_iter().for_each(|index| is_struck[index] = true);
        }
    }
    let mut is_struck = is_struck.into_iter();
    words.retain(|_| is_struck.next() == Some(false));
}

/// Whether sentences run on past these numbers, as they do not past those of a list or of a table's rows.
fn are_beside_prose(numbers: &[&Piece], words: &[Piece]) -> bool {
    const FEWEST_NUMBERS: usize = 5;
    const MOST_NUMBERS: usize = 100;
    let beside = |number: &&Piece| {
        let level = words.iter().filter(|word| word.left > number.right && word.shares_line(number));
        words::lines(words::phrases(level.cloned().collect())).pop()
    };
    let runs_on = |line: &Line| line.len() == 1 && line[0].word_count() > 3 && continues_sentence(&line[0].text);
    let is_unfinished = |line: &Line| !line[0].text.ends_with(['.', ';', ':']);
    if !(FEWEST_NUMBERS..=MOST_NUMBERS).contains(&numbers.len()) {
        return false;
    }
    let lines: Vec<Line> = numbers.iter().filter_map(beside).collect();
    let starts_a_sentence = lines.iter().any(|line| line[0].text.starts_with(char::is_uppercase));
    let wraps = lines.windows(2).filter(|pair| is_unfinished(&pair[0]) && runs_on(&pair[1])).count();
    starts_a_sentence && wraps * 3 >= numbers.len()
}

/// Removes the numbers down the margin of pleading paper, which would otherwise land inside sentences.
fn remove_line_numbers(words: &mut Vec<Piece>, page: Rect) {
    const FEWEST_LINES: usize = 24;
    let is_one = |word: &&Piece| word.text == "1";
    let Some(first) = words.iter().filter(is_one).min_by(|a, b| a.left.total_cmp(&b.left)).cloned() else { return };
    let in_margin = |word: &Piece| word.left < first.right && word.baseline > first.baseline - 4.0 * first.size;
    let mut margin: Vec<&Piece> = words.iter().filter(|word| in_margin(word)).collect();
    margin.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    // A table's column of row numbers has a heading above it, so its count does not start here.
    let count = margin.iter().zip(1..).take_while(|(word, number)| word.text.parse() == Ok(*number)).count();
    let fills_page = count >= FEWEST_LINES && margin[count - 1].baseline - first.baseline > 0.65 * page.height();
    if fills_page || are_beside_prose(&margin[..count], words) {
        let last = margin[count - 1].baseline;
        words.retain(|word| !in_margin(word) || word.baseline > last);
    }
}
