//! A page as pixels.

use std::time::{Duration, Instant};

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect};
use hayro::vello_cpu::Pixmap;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};

use crate::look::Rgb;

/// The longest side of a picture, in pixels. Larger pages are drawn at a lower resolution.
const LONGEST_SIDE: f32 = 4200.0;
/// Enough to tell small print from blank paper.
const GLANCE_DOTS_PER_INCH: f32 = 110.0;
/// Looking at every page of a very long scan would use up the parser's time, and so cost the whole file.
const GLANCING_TIME: Duration = Duration::from_secs(45);
/// Paper and the inside of a black bar vary by less than this in a scan, and print by more.
const GRAIN: u8 = 24;

#[derive(Default)]
pub(super) struct Painter<'a> {
    cache: RenderCache<'a>,
    spent_glancing: Duration,
}

impl<'a> Painter<'a> {
    pub fn draw(&self, page: &'a Page<'a>, dots_per_inch: f32) -> Picture {
        let (width, height) = page.render_dimensions();
        let scale = (dots_per_inch / 72.0).min(LONGEST_SIDE / width.max(height));
        let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
        let pixels =
            hayro::render(page, &self.cache, &InterpreterSettings::default(), &RenderSettings::default(), &settings);
        Picture { pixels, scale: scale.into() }
    }

    /// A rough picture, unless the file has had its share of them.
    pub fn glance(&mut self, page: &'a Page<'a>) -> Option<Picture> {
        let start = Instant::now();
        let picture = (self.spent_glancing < GLANCING_TIME).then(|| self.draw(page, GLANCE_DOTS_PER_INCH));
        self.spent_glancing += start.elapsed();
        picture
    }
}

pub(super) struct Picture {
    pixels: Pixmap,
    /// Pixels to a point.
    pub scale: f64,
}

impl Picture {
    /// As a grey PGM image.
    pub fn to_pgm(&self) -> Vec<u8> {
        let mut image = format!("P5 {} {} 255\n", self.pixels.width(), self.pixels.height()).into_bytes();
        let grey = |r: u8, g: u8, b: u8| ((u16::from(r) * 77 + u16::from(g) * 150 + u16::from(b) * 29) >> 8) as u8;
        image.extend(self.pixels.data().iter().map(|pixel| grey(pixel.r, pixel.g, pixel.b)));
        image
    }

    /// The colour of an area of the page, if nothing stands out in it.
    pub fn blank_colour(&self, area: Rect) -> Option<Rgb> {
        let width = usize::from(self.pixels.width());
        let whole = Rect::new(0.0, 0.0, width as f64, self.pixels.height().into());
        let area = Affine::scale(self.scale).transform_rect_bbox(area).round().intersect(whole);
        let mut darkest = [u8::MAX; 3];
        let mut lightest = [0; 3];
        for row in area.y0 as usize..area.y1 as usize {
            for pixel in self.pixels.data().get(row * width + area.x0 as usize..row * width + area.x1 as usize)? {
                for (channel, value) in [pixel.r, pixel.g, pixel.b].into_iter().enumerate() {
                    darkest[channel] = darkest[channel].min(value);
                    lightest[channel] = lightest[channel].max(value);
                }
            }
        }
        let is_even = (0..3).all(|channel| lightest[channel].abs_diff(darkest[channel]) < GRAIN);
        (area.area() > 0.0 && (is_even || Rgb(lightest).is_dark())).then_some(Rgb(lightest))
    }
}
