//! What every chart has: a white sheet with a heading and a legend, and a pen to write on it.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Heading, INK, MUTED, Width};
use crate::report::font::text_width;
use crate::report::text::printable;

const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// On the left and on the right, in pixels.
pub(super) const MARGIN: i32 = 12;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// How text is written. It is centred vertically on its point.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pixels: f64,
    color: RGBColor,
    anchor: HPos,
    /// Wider text is made smaller.
    room: i32,
}

impl Pen {
    /// For text that starts at its point.
    pub fn new(pixels: f64, color: RGBColor) -> Pen {
        Pen {
            pixels,
            color,
            anchor: HPos::Left,
            room: i32::MAX,
        }
    }

    pub fn anchored(self, anchor: HPos) -> Pen {
        Pen { anchor, ..self }
    }

    pub fn centred(self) -> Pen {
        self.anchored(HPos::Center)
    }

    pub fn within(self, room: i32) -> Pen {
        Pen { room, ..self }
    }

    pub fn width_of(self, text: &str) -> i32 {
        text_width(text, self.pixels)
    }

    pub fn style(self) -> TextStyle<'static> {
        // plotters sizes a font by its line, which is 1.24 times its em.
        TextStyle {
            font: (FAMILY, self.pixels * 1.24).into_font(),
            color: self.color.to_backend_color(),
            pos: Pos::new(self.anchor, VPos::Center),
        }
    }

    pub fn write(self, area: &Area, text: &str, at: (i32, i32)) -> Drawn {
        let text = printable(text);
        let fitting = self.pixels * f64::from(self.room) / f64::from(self.width_of(&text).max(1));
        let pixels = self.pixels.min(fitting);
        area.draw_text(&text, &Pen { pixels, ..self }.style(), at)
    }
}

/// A line of the heading, or an entry of the legend.
struct Label {
    text: String,
    pen: Pen,
    x: i32,
    y: i32,
    /// The colour that an entry of the legend explains.
    swatch: Option<RGBColor>,
}

/// The heading and legend, laid out. This comes before drawing, since it decides how high the sheet is.
struct Header {
    labels: Vec<Label>,
    height: i32,
}

impl Header {
    fn of(width: Width, heading: &Heading, legend: &[(String, RGBColor)]) -> Header {
        let room = width.pixels() - 2 * MARGIN;
        let title_pixels = match width {
            Width::Page => 19.0,
            Width::Phone => 17.0,
        };
        let mut header = Header {
            labels: Vec::new(),
            height: 0,
        };
        header.add_wrapped(&heading.title, Pen::new(title_pixels, INK).within(room));
        header.add_wrapped(&heading.subtitle, Pen::new(13.0, MUTED).within(room));
        if legend.is_empty() {
            header.height += 8;
        } else {
            header.add_legend(legend, Pen::new(13.0, INK).within(room));
        }
        header
    }

    fn add_wrapped(&mut self, text: &str, pen: Pen) {
        // Lines are broken by the average width of a character, with a twentieth to spare.
        let usable = text.chars().count() * pen.room as usize * 19 / 20;
        let characters_a_line = usable / pen.width_of(text).max(1) as usize;
        for line in textwrap::wrap(text, characters_a_line.max(20)) {
            self.height += pen.pixels as i32 + 4;
            self.labels.push(Label {
                text: line.into(),
                pen,
                x: MARGIN,
                y: self.height,
                swatch: None,
            });
        }
        self.height += 8;
    }

    fn add_legend(&mut self, legend: &[(String, RGBColor)], pen: Pen) {
        let mut x = MARGIN;
        let mut y = self.height + 22;
        for (name, color) in legend {
            let width = 20 + pen.width_of(name);
            if x > MARGIN && x + width > pen.room {
                x = MARGIN;
                y += 20;
            }
            self.labels.push(Label {
                text: name.clone(),
                pen,
                x,
                y,
                swatch: Some(*color),
            });
            x += width + 22;
        }
        self.height = y + 16;
    }

    fn draw(&self, area: &Area) -> Drawn {
        for label in &self.labels {
            let Label { mut x, y, .. } = *label;
            if let Some(color) = label.swatch {
                area.draw(&Rectangle::new([(x, y - 7), (x + 13, y + 6)], color.filled()))?;
                x += 20;
            }
            label.pen.write(area, &label.text, (x, y))?;
        }
        Ok(())
    }
}

/// Draws the heading and legend, then lets `draw` fill `height` pixels below them. Returns the SVG.
pub(super) fn canvas(
    width: Width,
    heading: &Heading,
    legend: &[(String, RGBColor)],
    height: i32,
    draw: impl FnOnce(&Area) -> Drawn,
) -> String {
    let header = Header::of(width, heading, legend);
    let size = (width.pixels() as u32, (header.height + height) as u32);
    let fill = |sheet: Area| {
        sheet.fill(&WHITE)?;
        header.draw(&sheet)?;
        let (_, below) = sheet.split_vertically(header.height);
        draw(&below)?;
        sheet.present()
    };
    let mut svg = String::new();
    fill(SVGBackend::with_string(&mut svg, size).into_drawing_area()).expect("drawing into a string does not fail");
    svg
}
