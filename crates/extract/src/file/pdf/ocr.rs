//! Reading a page from its picture, with the `tesseract` program.
//!
//! Only the words and their boxes are taken. Tesseract's own reading order lists a table's labels and then its amounts.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Point, Rect, Vec2};

use super::picture::Painter;
use super::unread::Cause;
use super::words::{Piece, median, upright};
use crate::file::limits::OCR_PAGES;

const PROGRAM: &str = "tesseract";
const LANGUAGES: [&str; 2] = ["eng", "spa"];
const DOTS_PER_INCH: f32 = 300.0;
/// A line whose words average a lower confidence, out of 100, is a signature, a seal or a photograph.
const LEAST_CONFIDENCE: f64 = 35.0;
/// Tesseract has no bullet in its alphabet.
const MISREAD_BULLETS: [&str; 8] = ["e", "¢", "»", "«", "°", "©", "®", "."];

#[derive(Default)]
pub(super) struct Ocr {
    /// Tesseract's argument for the installed languages, found out when the first page needs it.
    languages: Option<String>,
    pages: usize,
}

impl Ocr {
    pub fn read<'a>(&mut self, page: &'a Page<'a>, painter: &Painter<'a>) -> Result<Vec<Piece>, Cause> {
        let languages = self.languages.get_or_insert_with(installed_languages);
        if languages.is_empty() {
            return Err(Cause::OcrNotInstalled);
        }
        if self.pages == OCR_PAGES {
            return Err(Cause::OcrLimit);
        }
        self.pages += 1;
        let (width, height) = page.render_dimensions();
        let picture = painter.draw(page, DOTS_PER_INCH);
        // Mode 1 finds which way up the page is.
        let arguments =
            ["stdin", "stdout", "-l", languages, "--psm", "1", "--dpi", "300", "-c", "tessedit_create_tsv=1"];
        let table = run(&arguments, &picture.to_pgm()).map_err(|_| Cause::OcrFailed)?;
        Ok(words(&table, picture.scale, Point::new(width.into(), height.into()).midpoint(Point::ZERO)))
    }
}

fn installed_languages() -> String {
    let listing = run(&["--list-langs"], &[]).unwrap_or_default();
    LANGUAGES.into_iter().filter(|language| listing.lines().any(|line| line == *language)).collect::<Vec<_>>().join("+")
}

fn run(arguments: &[&str], input: &[u8]) -> io::Result<String> {
    let mut command = Command::new(PROGRAM);
    command.args(arguments).env("OMP_THREAD_LIMIT", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    // Tesseract reads all of its input before it writes, so this cannot deadlock.
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input));
    let output = child.wait_with_output()?;
    written?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A word as Tesseract reports it.
struct Found<'a> {
    /// Its block, paragraph and line.
    line: [&'a str; 3],
    area: Rect,
    confidence: f64,
    text: &'a str,
}

impl<'a> Found<'a> {
    fn parse(row: &'a str, scale: f64) -> Option<Self> {
        let fields: Vec<_> = row.split('\t').collect();
        let [_, _, block, paragraph, line, _, left, top, width, height, confidence, text] = fields[..] else {
            return None;
        };
        let points = |pixels: &str| Some(pixels.parse::<f64>().ok()? / scale);
        let area = Rect::from_origin_size((points(left)?, points(top)?), (points(width)?, points(height)?));
        // A table's upright lines are read as bars.
        let text = Some(text.trim().trim_matches('|')).filter(|text| !text.is_empty())?;
        Some(Self { line: [block, paragraph, line], area, confidence: confidence.parse().ok()?, text })
    }
}

/// The words in Tesseract's table, straightened about the page's `centre`.
fn words(table: &str, scale: f64, centre: Point) -> Vec<Piece> {
    let found: Vec<_> = table.lines().filter_map(|row| Found::parse(row, scale)).collect();
    let is_text = |line: &&[Found<'_>]| {
        line.iter().map(|word| word.confidence).sum::<f64>() >= LEAST_CONFIDENCE * line.len() as f64
    };
    let lines: Vec<_> = found.chunk_by(|a, b| a.line == b.line).filter(is_text).collect();

    let course = |line: &&[Found<'_>]| line[line.len() - 1].area.center() - line[0].area.center();
    let overall: Vec2 = lines.iter().map(course).sum();
    let angle = ((overall.atan2().to_degrees() / 90.0).round() as i32 * 90).rem_euclid(360);
    let skew = overall.atan2() - f64::from(angle).to_radians();
    let straighten = upright(angle) * Affine::rotate_about(-skew, centre);

    let mut words = Vec::new();
    for line in lines {
        let boxes = line.iter().map(|word| {
            Rect::from_center_size(
                straighten * word.area.center(),
                upright(angle).transform_rect_bbox(word.area).size(),
            )
        });
        let boxes: Vec<Rect> = boxes.collect();
        // A word's box depends on its letters, so the line's middling ones give the baseline and the size.
        let baseline = median(boxes.iter().map(|area| area.y1)).unwrap_or(0.0);
        let size = 1.4 * median(boxes.iter().map(|area| baseline - area.y0)).unwrap_or(0.0).max(3.0);
        let stands_apart = boxes.get(1).is_none_or(|second| second.x0 - boxes[0].x1 > 0.6 * size);
        let has_bullet = stands_apart && MISREAD_BULLETS.contains(&line[0].text);
        for (index, (word, area)) in line.iter().zip(boxes).enumerate() {
            let text = if index == 0 && has_bullet { "•" } else { word.text };
            let (text, left, right, order) = (text.to_owned(), area.x0, area.x1, words.len());
            words.push(Piece {
                text,
                left,
                right,
                baseline,
                size,
                follows_space: true,
                angle,
                order,
                ..Piece::default()
            });
        }
    }
    words
}
