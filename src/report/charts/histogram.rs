//! Wins by distance on a log scale. Cursed wins get a panel of their own, because their number is no distance.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Axis, BLUE, Drawing, Drawn, Heading, ORANGE, Width, axes, canvas, upright, whole_numbers};

/// Where the bars stand, so that a count of one has some height.
const FLOOR: f64 = -0.4;

fn power_of_ten(exponent: &f64) -> String {
    let thousands = *exponent as usize / 3;
    let rest = *exponent as usize % 3;
    if exponent.fract() == 0.0 {
        format!("{}{}", 10u32.pow(rest as u32), ["", "k", "M", "G"][thousands.min(3)])
    } else {
        String::new()
    }
}

pub(in crate::report) struct Histogram {
    pub heading: Heading,
    /// What the axis measures, in what unit, and what is counted.
    pub measure: &'static str,
    pub unit: &'static str,
    pub counted: &'static str,
    /// Counts by that measure. Those past the limit are drawn by rule.
    pub wins: Vec<(u32, u64)>,
    /// Counts by cursed depth.
    pub cursed: Vec<(u32, u64)>,
    pub limit: Option<u32>,
}

impl Drawing for Histogram {
    fn svg(&self, width: Width) -> String {
        let Histogram { wins, cursed, unit, .. } = self;
        let decades = wins
            .iter()
            .chain(cursed)
            .map(|&(_, count)| (count as f64).log10().ceil())
            .fold(1.0, f64::max);
        let longest = |bars: &[(u32, u64)]| bars.last().map_or(1.0, |&(plies, _)| f64::from(plies));
        let boundary = self.limit.map(f64::from);
        let y_title = format!("{} (log scale)", self.counted);
        let is_late = |length: u32| self.limit.is_some_and(|limit| length > limit);
        let panel = |area: &Area, x: Axis, bars: &[(u32, u64)], is_first: bool| -> Drawn {
            let is_titled = is_first || width == Width::Phone;
            let y = Axis {
                title: if is_titled { &y_title } else { "" },
                range: FLOOR..decades,
                labels: decades as usize + 1,
                format: &power_of_ten,
            };
            let mut chart = axes(area, x, y, if is_titled { 62 } else { 42 })?;
            let bar = |&(length, count): &(u32, u64)| {
                let color = if is_first && !is_late(length) { BLUE } else { ORANGE };
                Rectangle::new(
                    [
                        (f64::from(length) - 0.42, FLOOR),
                        (f64::from(length) + 0.42, (count as f64).log10()),
                    ],
                    color.filled(),
                )
            };
            chart.draw_series(bars.iter().map(bar))?;
            match boundary.filter(|&boundary| is_first && boundary < chart.x_range().end) {
                Some(boundary) => upright(
                    &mut chart,
                    boundary + 0.55,
                    &format!("limit: {boundary} {unit}"),
                    HPos::Right,
                ),
                None => Ok(()),
            }
        };
        let mut legend = vec![("Won within the limit".to_owned(), BLUE)];
        let has_curses = !cursed.is_empty() || wins.iter().any(|&(length, _)| is_late(length));
        legend.extend(has_curses.then(|| ("Cursed: won in theory, drawn by rule".into(), ORANGE)));
        let is_stacked = width == Width::Phone && !cursed.is_empty();
        canvas(
            width,
            &self.heading,
            &legend,
            if is_stacked { 600 } else { 400 },
            |area| {
                let end = boundary
                    .filter(|&boundary| boundary <= 200.0)
                    .unwrap_or(0.0)
                    .max(longest(wins))
                    + 1.5;
                let title = format!("{} ({unit})", self.measure);
                let labels = if width == Width::Page { 11 } else { 6 };
                let measure = Axis {
                    title: &title,
                    range: 0.0..end,
                    labels,
                    format: &whole_numbers,
                };
                if cursed.is_empty() {
                    return panel(area, measure, wins, true);
                }
                // With no limit of its own a phase's cursed depths count from 1.
                let boundary = boundary.unwrap_or(0.0);
                let span = (longest(cursed) + 2.0 - boundary).max(0.45 * end);
                let (first, second) = match is_stacked {
                    true => area.split_vertically(300),
                    false => {
                        area.split_horizontally((f64::from(width.pixels()) * (end / (end + span)).max(0.4)) as u32)
                    }
                };
                panel(&first, measure, wins, true)?;
                let depth = Axis {
                    title: "Cursed depth (not a distance)",
                    range: boundary..boundary + span,
                    labels: 7,
                    format: &whole_numbers,
                };
                panel(&second, depth, cursed, false)
            },
        )
    }
}
