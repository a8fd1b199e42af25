//! Board diagrams on one sheet, under a chart's heading.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Drawing, Heading, INK, LEFT, MUTED, Width, canvas, write};
use crate::report::board::{MARGIN, PIECES, SIZE};

pub(in crate::report) struct BoardSheet {
    pub heading: Heading,
    pub legend: Vec<(String, RGBColor)>,
    /// Each a drawing, with a title and a note to go under it.
    pub boards: Vec<(String, String, String)>,
    pub across: usize,
}

impl Drawing for BoardSheet {
    fn svg(&self, width: Width) -> String {
        let BoardSheet {
            heading,
            legend,
            boards,
            ..
        } = self;
        let across = if width == Width::Page { self.across } else { 1 };
        let pitch = (width.pixels() - 18) / across as i32;
        let side = pitch - 14;
        let rise = pitch + 46;
        let scale = f64::from(side) / f64::from(SIZE);
        let mut drawings = PIECES.clone();
        let svg = canvas(
            width,
            heading,
            legend,
            (rise * boards.len().div_ceil(across) as i32) as u32 + 8,
            |area| {
                for (number, (drawing, title, note)) in boards.iter().enumerate() {
                    let x = LEFT + pitch * (number % across) as i32;
                    let y = 8 + rise * (number / across) as i32;
                    drawings += &format!(
                        r#"<g transform="translate({x} {}) scale({scale:.4})">{drawing}</g>"#,
                        y + area.get_base_pixel().1
                    );
                    let left = x + (f64::from(MARGIN) * scale) as i32;
                    write(area, title, (left, y + side + 14), (14.0, INK, HPos::Left), side - 8)?;
                    write(area, note, (left, y + side + 33), (12.5, MUTED, HPos::Left), side - 8)?;
                }
                Ok(())
            },
        );
        svg.replace("</svg>", &format!("{drawings}</svg>"))
    }
}
