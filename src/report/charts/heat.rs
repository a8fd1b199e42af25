//! Shares by square, on chessboards side by side.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use shakmaty::{File, Rank, Square};

use super::canvas::{Area, Drawn, MARGIN, Pen, canvas};
use super::{Drawing, Heading, INK, MUTED, Width, blend};
use crate::report::text::percent;

/// The side of a square and of a board, in pixels.
const CELL: i32 = 35;
const BOARD: i32 = 8 * CELL;
/// The scale under a board has so many shades.
const SHADES: i32 = 28;

const PALEST: RGBColor = RGBColor(250, 250, 250);
const EMPTY_DARK: RGBColor = RGBColor(0xe2, 0xe5, 0xe9);
const EMPTY_LIGHT: RGBColor = RGBColor(0xf1, 0xf2, 0xf4);

pub(in crate::report) struct Heat {
    pub title: &'static str,
    pub color: RGBColor,
    /// `None` where the man cannot stand.
    pub shares: [Option<f64>; 64],
    /// The share that gets the full colour.
    pub full: f64,
}

/// A percentage in at most four characters, in which only none is 0 and only all is 100.
fn cell_text(share: f64) -> String {
    match 100.0 * share {
        percent @ (0.0 | 100.0) => percent.to_string(),
        ..0.001 => "≈0".into(),
        percent @ ..0.095 => format!("{percent:.3}").replacen('0', "", 1),
        percent @ ..9.95 => format!("{percent:.1}"),
        percent @ 99.0.. => format!("{:.1}", (percent * 10.0).floor() / 10.0),
        percent => format!("{percent:.0}"),
    }
}

/// The colour of text that can be read on a background.
fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
    if brightness < 135.0 { WHITE } else { INK }
}

impl Heat {
    /// With the board's top left corner at this point.
    fn draw(&self, area: &Area, left: i32, top: i32) -> Drawn {
        Pen::new(14.0, INK)
            .within(BOARD)
            .write(area, self.title, (left, top - 17))?;
        for square in Square::ALL {
            let x = left + CELL * square.file() as i32;
            let y = top + CELL * (7 - square.rank() as i32);
            self.draw_square(area, square, x, y)?;
        }

        let bottom = top + BOARD;
        let pen = Pen::new(12.0, MUTED).centred();
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            let middle = CELL * file as i32 + CELL / 2;
            pen.write(area, &file.to_string(), (left + middle, bottom + 10))?;
            pen.write(area, &rank.to_string(), (left - 9, bottom - middle))?;
        }
        self.draw_scale(area, left, bottom + 28)
    }

    fn draw_square(&self, area: &Area, square: Square, x: i32, y: i32) -> Drawn {
        let share = self.shares[square as usize];
        let color = match share {
            Some(share) if self.full > 0.0 => blend(PALEST, self.color, share / self.full),
            Some(_) => PALEST,
            None if square.is_dark() => EMPTY_DARK,
            None => EMPTY_LIGHT,
        };
        area.draw(&Rectangle::new([(x, y), (x + CELL - 1, y + CELL - 1)], color.filled()))?;
        if let Some(share) = share {
            let pen = Pen::new(12.0, ink_on(color)).centred().within(CELL - 4);
            pen.write(area, &cell_text(share), (x + CELL / 2, y + CELL / 2))?;
        }
        Ok(())
    }

    fn draw_scale(&self, area: &Area, left: i32, top: i32) -> Drawn {
        let width = BOARD / SHADES;
        for number in 0..SHADES {
            let x = left + width * number;
            let color = blend(PALEST, self.color, f64::from(number) / f64::from(SHADES - 1));
            area.draw(&Rectangle::new([(x, top), (x + width, top + 9)], color.filled()))?;
        }
        let pen = Pen::new(12.0, MUTED);
        pen.write(area, "0%", (left, top + 21))?;
        pen.anchored(HPos::Right)
            .write(area, &percent(self.full), (left + BOARD, top + 21))
    }
}

pub(in crate::report) struct HeatMaps {
    pub heading: Heading,
    pub maps: [Heat; 3],
}

impl Drawing for HeatMaps {
    fn svg(&self, width: Width) -> String {
        // From one board to the next.
        let (across, down) = match width {
            Width::Page => (BOARD + 38, 0),
            Width::Phone => (0, BOARD + 104),
        };
        canvas(width, &self.heading, &[], BOARD + 98 + 2 * down, |area| {
            for (number, map) in (0..).zip(&self.maps) {
                map.draw(area, MARGIN + 16 + number * across, 32 + number * down)?;
            }
            Ok(())
        })
    }
}
