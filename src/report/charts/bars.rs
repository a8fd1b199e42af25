//! Horizontal bars, stacked.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Drawing, GRID, Heading, INK, LEFT, MUTED, Width, canvas, text_width, write};

pub(in crate::report) struct Bars {
    pub heading: Heading,
    /// The parts of each bar. A single part gets no legend.
    pub parts: Vec<(String, RGBColor)>,
    /// A label, a value for each part, and a note at the bar's end.
    pub rows: Vec<(String, Vec<f64>, String)>,
    pub axis: &'static str,
    /// Whether the values are shares that fill the bar.
    pub shares: bool,
}

impl Drawing for Bars {
    fn svg(&self, width: Width) -> String {
        let widest = |text: fn(&(String, Vec<f64>, String)) -> &String| {
            self.rows
                .iter()
                .map(|row| text_width(text(row), 13.0))
                .max()
                .unwrap_or(0)
        };
        // On a phone a bar has its label above it and its note below.
        let (left, right, row) = match width {
            Width::Page => (
                LEFT + widest(|row| &row.0) + 10,
                width.pixels() - LEFT - widest(|row| &row.2).max(14) - 10,
                28,
            ),
            Width::Phone => (LEFT + 10, width.pixels() - LEFT - 16, 66),
        };
        let most = if self.shares {
            1.0
        } else {
            self.rows.iter().map(|row| row.1.iter().sum()).fold(1.0, f64::max)
        };
        let unit = 10f64.powf((most / 2.0).log10().floor().max(0.0));
        let step = if self.shares {
            0.25
        } else {
            [1.0, 2.0, 5.0]
                .map(|times| times * unit)
                .into_iter()
                .find(|step| most / step <= if width == Width::Page { 8.0 } else { 5.0 })
                .unwrap_or(unit)
        };
        let x = |value: f64| left + (f64::from(right - left) * value / most).round() as i32;
        let bottom = 8 + row * self.rows.len() as i32;
        canvas(
            width,
            &self.heading,
            if self.parts.len() > 1 { &self.parts } else { &[] },
            bottom as u32 + 52,
            |area| {
                for tick in (0..).map(|n| f64::from(n) * step).take_while(|&tick| tick <= most) {
                    area.draw(&PathElement::new([(x(tick), 4), (x(tick), bottom)], GRID))?;
                    let label = if self.shares {
                        format!("{}%", 100.0 * tick)
                    } else {
                        super::whole_numbers(&tick)
                    };
                    write(area, &label, (x(tick), bottom + 12), (12.5, MUTED, HPos::Center), 100)?;
                }
                write(
                    area,
                    self.axis,
                    ((left + right) / 2, bottom + 36),
                    (13.5, INK, HPos::Center),
                    right - left,
                )?;
                for ((label, values, note), middle) in self.rows.iter().zip((8 + row / 2..).step_by(row as usize)) {
                    let mut sum = 0.0;
                    for (value, (_, color)) in values.iter().zip(&self.parts).filter(|(value, _)| **value > 0.0) {
                        area.draw(&Rectangle::new(
                            [(x(sum), middle - 10), (x(sum + value).max(x(sum) + 1), middle + 10)],
                            color.filled(),
                        ))?;
                        sum += value;
                    }
                    let (label_at, anchor, note_at) = match width {
                        Width::Page => ((left - 10, middle), HPos::Right, (x(sum) + 9, middle)),
                        Width::Phone => ((left, middle - 20), HPos::Left, (left, middle + 20)),
                    };
                    write(area, label, label_at, (13.0, INK, anchor), right)?;
                    write(area, note, note_at, (13.0, MUTED, HPos::Left), right)?;
                }
                Ok(())
            },
        )
    }
}
