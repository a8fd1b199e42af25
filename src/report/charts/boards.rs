//! Board diagrams on one sheet, under a chart's heading.

use plotters::prelude::*;

use super::canvas::{MARGIN, Pen, canvas};
use super::{Drawing, Heading, INK, MUTED, Width};
use crate::report::board;

pub(in crate::report) struct BoardSheet {
    pub heading: Heading,
    pub legend: Vec<(String, RGBColor)>,
    pub boards: Vec<SheetBoard>,
    /// How many stand side by side on a page.
    pub across: usize,
}

pub(in crate::report) struct SheetBoard {
    /// As `board::drawing` makes it.
    pub drawing: String,
    /// These go under it.
    pub title: String,
    pub note: String,
}

impl Drawing for BoardSheet {
    fn svg(&self, width: Width) -> String {
        let across = match width {
            Width::Page => self.across,
            Width::Phone => 1,
        };
        let column_width = (width.pixels() - 18) / across as i32;
        let row_height = column_width + 46;
        let side = column_width - 14;
        let scale = f64::from(side) / f64::from(board::SIZE);
        let height = row_height * self.boards.len().div_ceil(across) as i32 + 8;

        // plotters writes the text. It cannot take SVG, so the boards are put in afterwards.
        let mut drawings = board::PIECES.clone();
        let svg = canvas(width, &self.heading, &self.legend, height, |area| {
            let (_, area_top) = area.get_base_pixel();
            for (number, SheetBoard { drawing, title, note }) in self.boards.iter().enumerate() {
                let x = MARGIN + column_width * (number % across) as i32;
                let y = 8 + row_height * (number / across) as i32;
                drawings += &format!(
                    r#"<g transform="translate({x} {}) scale({scale:.4})">{drawing}</g>"#,
                    area_top + y
                );

                let left = x + (f64::from(board::MARGIN) * scale) as i32;
                Pen::new(14.0, INK)
                    .within(side - 8)
                    .write(area, title, (left, y + side + 14))?;
                Pen::new(12.5, MUTED)
                    .within(side - 8)
                    .write(area, note, (left, y + side + 33))?;
            }
            Ok(())
        });
        svg.replace("</svg>", &format!("{drawings}</svg>"))
    }
}
