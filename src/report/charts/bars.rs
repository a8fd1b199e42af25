//! Horizontal bars, stacked.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::whole_numbers;
use super::canvas::{Area, Drawn, MARGIN, Pen, canvas};
use super::{Drawing, GRID, Heading, INK, MUTED, Width};

/// Above the first bar, and below the last, in pixels.
const TOP: i32 = 8;
const AXIS_HEIGHT: i32 = 52;

pub(in crate::report) struct Bars {
    pub heading: Heading,
    /// The name and colour of each part of a bar. A single part gets no legend.
    pub parts: Vec<(String, RGBColor)>,
    pub rows: Vec<Bar>,
    pub axis: &'static str,
    /// Whether the values are shares that fill the bar.
    pub shares: bool,
}

pub(in crate::report) struct Bar {
    pub label: String,
    /// One for each part.
    pub values: Vec<f64>,
    /// At the bar's end.
    pub note: String,
}

/// Where the bars stand, in pixels.
struct Frame {
    width: Width,
    left: i32,
    right: i32,
    bottom: i32,
    row_height: i32,
    /// The value at the right edge.
    most: f64,
}

impl Frame {
    fn x(&self, value: f64) -> i32 {
        self.left + (f64::from(self.right - self.left) * value / self.most).round() as i32
    }
}

fn label_pen() -> Pen {
    Pen::new(13.0, INK)
}

fn note_pen() -> Pen {
    Pen::new(13.0, MUTED)
}

impl Bars {
    fn frame(&self, width: Width) -> Frame {
        let mut widest_label = 0;
        let mut widest_note = 14;
        let mut longest_bar = 1.0f64;
        for Bar { label, values, note } in &self.rows {
            widest_label = widest_label.max(label_pen().width_of(label));
            widest_note = widest_note.max(note_pen().width_of(note));
            longest_bar = longest_bar.max(values.iter().sum());
        }

        // On a phone a bar has its label above it and its note below.
        let (before, after, row_height) = match width {
            Width::Page => (widest_label + 10, widest_note + 10, 28),
            Width::Phone => (10, 16, 66),
        };
        Frame {
            width,
            left: MARGIN + before,
            right: width.pixels() - MARGIN - after,
            bottom: TOP + row_height * self.rows.len() as i32,
            row_height,
            most: if self.shares { 1.0 } else { longest_bar },
        }
    }

    /// The distance between ticks: a quarter for shares, and otherwise 1, 2 or 5 times a power of ten.
    fn tick_spacing(&self, frame: &Frame) -> f64 {
        if self.shares {
            return 0.25;
        }
        let most_ticks = match frame.width {
            Width::Page => 8.0,
            Width::Phone => 5.0,
        };
        let unit = 10f64.powf((frame.most / 2.0).log10().floor().max(0.0));
        let mut spacings = [unit, 2.0 * unit, 5.0 * unit].into_iter();
        spacings
            .find(|spacing| frame.most / spacing <= most_ticks)
            .unwrap_or(unit)
    }

    fn draw_axis(&self, area: &Area, frame: &Frame) -> Drawn {
        let spacing = self.tick_spacing(frame);
        let ticks = (0..).map(|number| f64::from(number) * spacing);
        for tick in ticks.take_while(|&tick| tick <= frame.most) {
            let x = frame.x(tick);
            let label = if self.shares {
                format!("{}%", 100.0 * tick)
            } else {
                whole_numbers(&tick)
            };
            area.draw(&PathElement::new([(x, 4), (x, frame.bottom)], GRID))?;
            Pen::new(12.5, MUTED)
                .centred()
                .write(area, &label, (x, frame.bottom + 12))?;
        }
        let pen = Pen::new(13.5, INK).centred().within(frame.right - frame.left);
        pen.write(area, self.axis, ((frame.left + frame.right) / 2, frame.bottom + 36))
    }

    fn draw_rows(&self, area: &Area, frame: &Frame) -> Drawn {
        let label_pen = label_pen().within(frame.right);
        let note_pen = note_pen().within(frame.right);
        for (number, Bar { label, values, note }) in (0..).zip(&self.rows) {
            let y = TOP + frame.row_height * number + frame.row_height / 2;
            let mut sum = 0.0;
            for (&value, (_, color)) in values.iter().zip(&self.parts) {
                if value > 0.0 {
                    // However small a part is, it shows.
                    let start = frame.x(sum);
                    let end = frame.x(sum + value).max(start + 1);
                    area.draw(&Rectangle::new([(start, y - 10), (end, y + 10)], color.filled()))?;
                    sum += value;
                }
            }
            match frame.width {
                Width::Page => {
                    label_pen
                        .anchored(HPos::Right)
                        .write(area, label, (frame.left - 10, y))?;
                    note_pen.write(area, note, (frame.x(sum) + 9, y))?;
                }
                Width::Phone => {
                    label_pen.write(area, label, (frame.left, y - 20))?;
                    note_pen.write(area, note, (frame.left, y + 20))?;
                }
            }
        }
        Ok(())
    }
}

impl Drawing for Bars {
    fn svg(&self, width: Width) -> String {
        let frame = self.frame(width);
        let legend = if self.parts.len() > 1 { &self.parts[..] } else { &[] };
        canvas(width, &self.heading, legend, frame.bottom + AXIS_HEIGHT, |area| {
            self.draw_axis(area, &frame)?;
            self.draw_rows(area, &frame)
        })
    }
}
