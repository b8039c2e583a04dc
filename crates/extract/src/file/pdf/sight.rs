//! Which of a page's letters a reader can see.
//!
//! Most are settled from the [`Scene`]: by what covers them, and by the colour that the page would have without them.
//! Where that takes the pixels of a picture, the page is drawn, and a word that leaves no mark on it is hidden.

use std::collections::{BTreeSet, HashSet};

use hayro::kurbo::{Affine, Point, Rect};

use super::markup::Overlay;
use super::picture::Picture;
use super::scene::{Clip, Coat, Ink, Kind, Mixing, Scene};
use super::unread::Cause;
use crate::look::{Colour, Rgb};

/// Points on a letter, as shares of its width and of its size. No line through it meets two of them.
const PROBES: [(f64, f64); 3] = [(0.3, 0.1), (0.5, 0.3), (0.7, 0.5)];
/// Pictures that fill less of the page are a logo or a seal, and no scan.
const LEAST_SCAN: f64 = 0.05;
/// A coloured shape across more of the page is a banner.
const LEAST_BANNER: f64 = 0.75;
/// When more of a page's letters lie on blank paper, its text is out of step with its picture.
const MOST_ERASED: f64 = 0.2;
/// OCR programs make a stray letter or two of a speck of dust.
const LEAST_ERASED_LETTERS: usize = 4;

/// A glyph other than a space.
pub(super) struct Letter {
    /// From a square of one unit, which stands on the baseline and is as wide as the letter, to the page.
    pub frame: Affine,
    pub character: Option<char>,
    pub starts_word: bool,
    /// `None` if it is not painted.
    pub ink: Option<Ink>,
    pub is_speck: bool,
    pub clip: Clip,
    /// How many patches of the scene lie under it.
    pub order: usize,
}

impl Letter {
    fn is_alphanumeric(&self) -> bool {
        self.character.is_some_and(char::is_alphanumeric)
    }

    fn place(&self) -> (Option<char>, i32, i32) {
        let Point { x, y } = self.frame * Point::ZERO;
        (self.character, (x / 2.0) as i32, (y / 2.0) as i32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    Shown,
    /// Painted on or through something whose colour is not known.
    Doubtful,
    /// Not painted, where a picture or a drawing may show the same words: the text layer of a scan.
    Layer,
    /// Under a picture, which is the other way to give a scan its text.
    UnderPicture,
    Clipped,
    /// Not painted, too small, in the colour of its ground, or behind a banner.
    Invisible,
    /// Under a shape, a picture or an annotation, black on black, or marked for redaction.
    Covered,
}

impl Sight {
    pub fn is_hidden(self) -> bool {
        self >= Self::Clipped
    }
}

pub(super) struct View<'a> {
    pub scene: &'a Scene,
    pub overlays: &'a [Overlay],
    pub letters: &'a [Letter],
}

impl View<'_> {
    /// How each letter is seen. `draw` is called at most once, and only if the scene leaves a doubt.
    pub fn sights(&self, draw: impl FnOnce() -> Option<Picture>) -> Vec<Sight> {
        let mut sights: Vec<Sight> = self.letters.iter().map(|letter| self.sight(letter)).collect();
        let under_pictures = sights.iter().filter(|&&sight| sight == Sight::UnderPicture).count();
        let is_under_scan = self.picture_share() > 0.5 && 2 * under_pictures > sights.len();

        let mut doubts = Vec::new();
        let mut rest = &mut sights[..];
        for letters in self.letters.chunk_by(|_, next| !next.starts_word) {
            let word;
            (word, rest) = rest.split_at_mut(letters.len());
            settle_word(word, is_under_scan);
            let doubtful = word.iter().filter(|&&sight| sight != Sight::Shown && !sight.is_hidden()).count();
            if 2 * doubtful > word.len() && letters.iter().any(Letter::is_alphanumeric) {
                doubts.push((letters, word));
            }
        }
        // A figure that a ruled line crosses is not worth drawing the page for.
        if doubts.iter().any(|(letters, _)| letters.len() > 1)
            && let Some(picture) = draw()
        {
            self.settle_doubts(doubts, &picture);
        }
        sights
    }

    fn picture_share(&self) -> f64 {
        self.scene.picture_area / self.scene.bounds.area()
    }

    /// What two of the three probes bear out.
    fn sight(&self, letter: &Letter) -> Sight {
        let mut sights = PROBES.map(|probe| self.sight_at(letter, letter.frame * Point::from(probe)));
        sights.sort();
        sights[1]
    }

    fn sight_at(&self, letter: &Letter, point: Point) -> Sight {
        if self.overlays.iter().any(|overlay| overlay.is_redaction && overlay.hides(point)) {
            return Sight::Covered;
        }
        if !self.scene.shows(letter.clip, point) {
            return Sight::Clipped;
        }
        let coats = self.scene.coats(point);
        let top = coats.iter().rposition(|coat| coat.ink.is_some_and(Ink::is_opaque));
        let coats = &coats[top.unwrap_or(0)..];
        let cover = top.map(|_| &coats[0]).filter(|coat| coat.order >= letter.order);
        let ground = paint(coats, Colour::WHITE);
        let unseen = match ground {
            Colour::Plain(colour) if colour.is_dark() => Sight::Covered,
            _ => Sight::Invisible,
        };

        let Some(ink) = letter.ink else {
            let may_show_text = |coat: &Coat| {
                coat.kind == Kind::Figure || (coat.kind == Kind::Picture && self.picture_share() > LEAST_SCAN)
            };
            return match cover {
                _ if coats.iter().any(may_show_text) => Sight::Layer,
                Some(_) => Sight::Covered,
                None => unseen,
            };
        };
        match cover {
            Some(_) if coats.iter().any(|coat| coat.kind == Kind::Picture) => return Sight::UnderPicture,
            Some(cover) if self.is_banner(cover, ground) => return Sight::Invisible,
            Some(_) => return Sight::Covered,
            None if letter.is_speck => return Sight::Invisible,
            None => {}
        }
        let (under, over) = coats.split_at(coats.partition_point(|coat| coat.order < letter.order));
        match (paint(over, ink.over(paint(under, Colour::WHITE))), ground) {
            (Colour::Plain(with), Colour::Plain(without)) if !with.is_like(without) => Sight::Shown,
            (Colour::Plain(_), Colour::Plain(_)) if ink.mixing == Mixing::Covers => unseen,
            _ => Sight::Doubtful,
        }
    }

    /// Designers lay a new heading over the old one, and mean no secret by it.
    fn is_banner(&self, cover: &Coat, colour: Colour) -> bool {
        let is_coloured = matches!(colour, Colour::Plain(colour) if !colour.is_dark() && !colour.is_like(Rgb::WHITE));
        is_coloured && cover.width > LEAST_BANNER * self.scene.bounds.width()
    }

    /// Hides the words that leave no mark on the picture of the page.
    fn settle_doubts(&self, doubts: Vec<(&[Letter], &mut [Sight])>, picture: &Picture) {
        let grounds: Vec<Ground> = doubts.iter().map(|(letters, _)| Ground::of(letters, picture)).collect();
        let mut words: Vec<_> = grounds.into_iter().zip(doubts.into_iter().map(|(_, sights)| sights)).collect();
        let on_paper = |words: &[(Ground, &mut [Sight])]| -> usize {
            words.iter().filter(|(ground, _)| *ground == Ground::Paper).map(|(_, sights)| sights.len()).sum()
        };
        let all_sights = words.iter().flat_map(|(_, sights)| sights.iter());
        let layer = all_sights.filter(|sight| matches!(sight, Sight::Layer | Sight::UnderPicture)).count();
        let is_in_step = (on_paper(&words) as f64) < MOST_ERASED * self.letters.len() as f64;
        let is_scan = self.picture_share() > LEAST_SCAN && 2 * layer > self.letters.len();

        for stretch in words.chunk_by_mut(|(ground, _), (next, _)| ground == next) {
            let is_erased = is_in_step && on_paper(stretch) >= LEAST_ERASED_LETTERS;
            for (ground, sights) in stretch {
                let settled = match (*ground, sights[sights.len() / 2]) {
                    (Ground::BlackBar, _) => Sight::Covered,
                    (_, Sight::UnderPicture) if !is_in_step => Sight::Covered,
                    (Ground::Marked, _) => continue,
                    (Ground::Paper, Sight::Layer | Sight::UnderPicture) if is_scan && !is_erased => continue,
                    (Ground::Paper, _) => Sight::Invisible,
                };
                sights.fill(settled);
            }
        }
    }

    /// What to warn of. A hidden letter that is drawn again in plain view, as a shadow is, is no loss.
    pub fn losses(&self, sights: &[Sight]) -> BTreeSet<Cause> {
        let with_sights = || self.letters.iter().zip(sights).filter(|(letter, _)| letter.is_alphanumeric());
        let shown: HashSet<_> =
            with_sights().filter(|(_, sight)| !sight.is_hidden()).map(|(letter, _)| letter.place()).collect();
        let is_redrawn = |letter: &Letter| {
            let (character, x, y) = letter.place();
            let near = |at: i32| at.saturating_sub(1)..=at.saturating_add(1);
            near(x).any(|x| near(y).any(|y| shown.contains(&(character, x, y))))
        };
        let lost = with_sights().filter(|(letter, sight)| sight.is_hidden() && !is_redrawn(letter));
        lost.map(|(_, &sight)| if sight == Sight::Covered { Cause::Covered } else { Cause::Invisible }).collect()
    }
}

fn paint(coats: &[Coat], ground: Colour) -> Colour {
    coats.iter().filter_map(|coat| coat.ink).fold(ground, |ground, ink| ink.over(ground))
}

/// Settles what depends on the rest of a word.
fn settle_word(word: &mut [Sight], is_under_scan: bool) {
    let is_mostly = |word: &[Sight], sight| 2 * word.iter().filter(|&&other| other == sight).count() >= word.len();
    let is_layer = is_mostly(word, Sight::Layer);
    // A narrow cell may cut the end off a word, and what is left of an amount would be another amount.
    let is_trimmed = is_mostly(word, Sight::Shown);
    for sight in word {
        match sight {
            _ if is_layer => *sight = Sight::Layer,
            Sight::Layer => *sight = Sight::Invisible,
            Sight::Clipped if is_trimmed => *sight = Sight::Shown,
            Sight::UnderPicture if !is_under_scan => *sight = Sight::Covered,
            _ => {}
        }
    }
}

/// What the picture of the page has in the place of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ground {
    Marked,
    /// Blank, in any colour but black.
    Paper,
    BlackBar,
}

impl Ground {
    fn of(word: &[Letter], picture: &Picture) -> Self {
        let body = Rect::new(-0.2, 0.05, 1.2, 0.6);
        let letters = word.iter().filter(|letter| letter.is_alphanumeric());
        let blanks: Vec<_> =
            letters.map(|letter| picture.blank_colour(letter.frame.transform_rect_bbox(body))).collect();
        // The edge of a bar shows at the ends of a word that it only just covers.
        if 2 * blanks.iter().flatten().filter(|colour| colour.is_dark()).count() >= blanks.len() {
            Self::BlackBar
        } else if 4 * blanks.iter().flatten().count() > 3 * blanks.len() {
            Self::Paper
        } else {
            Self::Marked
        }
    }
}
