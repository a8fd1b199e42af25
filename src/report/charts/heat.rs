//! Shares by square, on chessboards side by side.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use shakmaty::{File, Rank, Square};

use super::{Drawing, Heading, INK, LEFT, MUTED, Width, canvas, write};

const CELL: i32 = 35;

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

pub(in crate::report) struct HeatMaps(pub Heading, pub [Heat; 3]);

impl Drawing for HeatMaps {
    fn svg(&self, width: Width) -> String {
        let (across, down) = if width == Width::Page {
            (8 * CELL + 38, 0)
        } else {
            (0, 8 * CELL + 104)
        };
        canvas(width, &self.0, &[], (8 * CELL + 98 + 2 * down) as u32, |area| {
            for (map, number) in self.1.iter().zip(0..) {
                let left = LEFT + 16 + number * across;
                let top = 32 + number * down;
                let shade = |depth: f64| {
                    let blend = |channel: u8| (250.0 + (f64::from(channel) - 250.0) * depth) as u8;
                    RGBColor(blend(map.color.0), blend(map.color.1), blend(map.color.2))
                };
                let bottom = top + 8 * CELL;
                write(area, map.title, (left, top - 17), (14.0, INK, HPos::Left), 8 * CELL)?;
                for square in Square::ALL {
                    let x = left + CELL * square.file() as i32;
                    let y = top + CELL * (7 - square.rank() as i32);
                    let depth =
                        map.shares[square as usize].map(|share| if map.full > 0.0 { share / map.full } else { 0.0 });
                    let empty = if square.is_dark() {
                        RGBColor(0xe2, 0xe5, 0xe9)
                    } else {
                        RGBColor(0xf1, 0xf2, 0xf4)
                    };
                    area.draw(&Rectangle::new(
                        [(x, y), (x + CELL - 1, y + CELL - 1)],
                        depth.map_or(empty, shade).filled(),
                    ))?;
                    if let Some((share, depth)) = map.shares[square as usize].zip(depth) {
                        let RGBColor(red, green, blue) = shade(depth);
                        let is_dark = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue) < 135.0;
                        write(
                            area,
                            &cell_text(share),
                            (x + CELL / 2, y + CELL / 2),
                            (12.0, if is_dark { WHITE } else { INK }, HPos::Center),
                            CELL - 4,
                        )?;
                    }
                }
                for line in 0..8 {
                    let middle = CELL * line as i32 + CELL / 2;
                    write(
                        area,
                        &File::new(line).to_string(),
                        (left + middle, bottom + 10),
                        (12.0, MUTED, HPos::Center),
                        CELL,
                    )?;
                    write(
                        area,
                        &Rank::new(line).to_string(),
                        (left - 9, bottom - middle),
                        (12.0, MUTED, HPos::Center),
                        CELL,
                    )?;
                }
                for step in 0..28 {
                    area.draw(&Rectangle::new(
                        [(left + 10 * step, bottom + 28), (left + 10 * step + 10, bottom + 37)],
                        shade(f64::from(step) / 27.0).filled(),
                    ))?;
                }
                write(area, "0%", (left, bottom + 49), (12.0, MUTED, HPos::Left), 100)?;
                write(
                    area,
                    &crate::report::text::percent(map.full),
                    (left + 8 * CELL, bottom + 49),
                    (12.0, MUTED, HPos::Right),
                    100,
                )?;
            }
            Ok(())
        })
    }
}
