//! The built-in font, DejaVu Sans: how wide its text is, and the outlines of its chess pieces.

use std::sync::LazyLock;

use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, MetadataProvider};

/// The font's copyright and permission notice, which must go with every copy of the binary.
pub(crate) const LICENCE: &str = include_str!("../../licenses/DejaVu.txt");

/// A comment for a document that embeds outlines of the font, with the copyright lines of the notice.
pub(super) fn credit() -> String {
    let mut comment = String::from("<!-- The chess pieces are outlines from the font DejaVu Sans.");
    for line in LICENCE.lines().filter(|line| line.starts_with("Copyright")) {
        let (copyright, _) = line.split_once(" All Rights Reserved.").unwrap_or((line, ""));
        comment += &format!(" {copyright}");
    }
    comment + " DejaVu's changes are in the public domain. The licence comes with halfmove, as licenses/DejaVu.txt. -->"
}

/// The font's units in one em.
const EM: f64 = 2048.0;

static FONT: LazyLock<FontRef> = LazyLock::new(|| FontRef::new(bytes()).expect("the built-in font is sound"));

pub(super) fn bytes() -> &'static [u8] {
    dejavu::sans::regular()
}

fn metrics() -> GlyphMetrics<'static> {
    FONT.glyph_metrics(Size::unscaled(), LocationRef::default())
}

/// In pixels, at a size of so many. A character that the font lacks counts as one em.
pub(super) fn text_width(text: &str, pixels: f64) -> i32 {
    let characters = FONT.charmap();
    let metrics = metrics();
    let advance = |character| metrics.advance_width(characters.map(character)?);
    let units: f64 = text
        .chars()
        .map(|character| advance(character).map_or(EM, f64::from))
        .sum();
    (units * pixels / EM).ceil() as i32
}

/// The shape of a character, in the font's units.
#[derive(Default)]
pub(super) struct Outline {
    /// Each as an SVG path.
    pub contours: Vec<String>,
    /// Halfway between its left and right edges.
    pub middle: f32,
}

impl Outline {
    pub fn of(character: char) -> Option<Outline> {
        let glyph = FONT.charmap().map(character)?;
        let bounds = metrics().bounds(glyph)?;
        let mut outline = Outline {
            contours: Vec::new(),
            middle: (bounds.x_min + bounds.x_max) / 2.0,
        };
        FONT.outline_glyphs()
            .get(glyph)?
            .draw(Size::unscaled(), &mut outline)
            .ok()?;
        Some(outline)
    }

    fn add(&mut self, command: char, points: &[f32]) {
        let points: Vec<_> = points.iter().map(f32::to_string).collect();
        let contour = self.contours.last_mut().expect("a contour begins with a move");
        *contour += &format!("{command}{}", points.join(" "));
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contours.push(format!("M{x} {y}"));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add('L', &[x, y]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.add('Q', &[x1, y1, x, y]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.add('C', &[x1, y1, x2, y2, x, y]);
    }

    fn close(&mut self) {
        self.add('Z', &[]);
    }
}
