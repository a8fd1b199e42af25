//! Wins by distance on a log scale. Cursed wins get a panel of their own, because their number is no distance.

use std::collections::BTreeMap;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::{Axes, Axis, axes, upright, whole_numbers};
use super::canvas::{Area, Drawn, canvas};
use super::{BLUE, Drawing, Heading, ORANGE, Width};

/// Where the bars stand, so that a count of one has some height.
const FLOOR: f64 = -0.4;
/// In pixels, on a page and where two panels are stacked on a phone.
const HEIGHT: i32 = 400;
const STACKED_HEIGHT: i32 = 300;
/// The axis reaches a limit up to this even where no win does.
const FARTHEST_LIMIT: u32 = 200;

pub(in crate::report) struct Histogram {
    pub heading: Heading,
    /// What the axis measures, in what unit, and what is counted.
    pub measure: &'static str,
    pub unit: &'static str,
    pub counted: &'static str,
    /// Counts by that measure. Those past the limit are drawn by rule.
    pub wins: BTreeMap<u32, u64>,
    /// Counts by cursed depth.
    pub cursed: BTreeMap<u32, u64>,
    pub limit: Option<u32>,
}

/// `10k`
fn power_of_ten(exponent: &f64) -> String {
    if exponent.fract() != 0.0 {
        return String::new();
    }
    let exponent = *exponent as usize;
    let suffix = ["", "k", "M", "G"][(exponent / 3).min(3)];
    format!("{}{suffix}", 10u32.pow(exponent as u32 % 3))
}

fn longest(counts: &BTreeMap<u32, u64>) -> f64 {
    counts.keys().next_back().map_or(1.0, |&length| f64::from(length))
}

fn draw_bars(chart: &mut Axes, counts: &BTreeMap<u32, u64>, color: impl Fn(u32) -> RGBColor) -> Drawn {
    chart.draw_series(counts.iter().map(|(&length, &count)| {
        let x = f64::from(length);
        let corners = [(x - 0.42, FLOOR), (x + 0.42, (count as f64).log10())];
        Rectangle::new(corners, color(length).filled())
    }))?;
    Ok(())
}

impl Histogram {
    fn is_late(&self, length: u32) -> bool {
        self.limit.is_some_and(|limit| length > limit)
    }

    /// Both panels have the same upright axis. `y_title` may be empty.
    fn panel<'a, 'b>(&self, area: &'a Area<'b>, x: Axis, y_title: &str) -> Drawn<Axes<'a, 'b>> {
        let counts = self.wins.values().chain(self.cursed.values());
        let decades = counts.map(|&count| (count as f64).log10().ceil()).fold(1.0, f64::max);
        let y = Axis {
            title: y_title,
            range: FLOOR..decades,
            labels: decades as usize + 1,
            format: power_of_ten,
        };
        axes(area, x, y, if y_title.is_empty() { 42 } else { 62 })
    }

    fn y_title(&self) -> String {
        format!("{} (log scale)", self.counted)
    }

    /// Where the axis of the wins ends.
    fn wins_end(&self) -> f64 {
        let limit = self.limit.filter(|&limit| limit <= FARTHEST_LIMIT).unwrap_or(0);
        longest(&self.wins).max(limit.into()) + 1.5
    }

    fn draw_wins(&self, area: &Area, width: Width) -> Drawn {
        let x = Axis {
            title: &format!("{} ({})", self.measure, self.unit),
            range: 0.0..self.wins_end(),
            labels: if width == Width::Page { 11 } else { 6 },
            format: whole_numbers,
        };
        let mut chart = self.panel(area, x, &self.y_title())?;
        draw_bars(
            &mut chart,
            &self.wins,
            |length| if self.is_late(length) { ORANGE } else { BLUE },
        )?;

        if let Some(limit) = self.limit
            && f64::from(limit) < self.wins_end()
        {
            let label = format!("limit: {limit} {}", self.unit);
            upright(&mut chart, f64::from(limit) + 0.55, &label, HPos::Right)?;
        }
        Ok(())
    }

    fn draw_both(&self, area: &Area, width: Width) -> Drawn {
        // With no limit of its own a phase's cursed depths count from 1.
        let start = f64::from(self.limit.unwrap_or(0));
        let wins_span = self.wins_end();
        let cursed_span = (longest(&self.cursed) + 2.0 - start).max(0.45 * wins_span);

        let share_of_wins = (wins_span / (wins_span + cursed_span)).max(0.4);
        let (first, second) = match width {
            Width::Page => area.split_horizontally((f64::from(width.pixels()) * share_of_wins) as u32),
            Width::Phone => area.split_vertically(STACKED_HEIGHT),
        };
        self.draw_wins(&first, width)?;

        let x = Axis {
            title: "Cursed depth (not a distance)",
            range: start..start + cursed_span,
            labels: 7,
            format: whole_numbers,
        };
        let y_title = match width {
            Width::Page => String::new(),
            Width::Phone => self.y_title(),
        };
        draw_bars(&mut self.panel(&second, x, &y_title)?, &self.cursed, |_| ORANGE)
    }
}

impl Drawing for Histogram {
    fn svg(&self, width: Width) -> String {
        let mut legend = vec![("Won within the limit".into(), BLUE)];
        if !self.cursed.is_empty() || self.wins.keys().any(|&length| self.is_late(length)) {
            legend.push(("Cursed: won in theory, drawn by rule".into(), ORANGE));
        }
        if self.cursed.is_empty() {
            return canvas(width, &self.heading, &legend, HEIGHT, |area| {
                self.draw_wins(area, width)
            });
        }
        let height = match width {
            Width::Page => HEIGHT,
            Width::Phone => 2 * STACKED_HEIGHT,
        };
        canvas(width, &self.heading, &legend, height, |area| {
            self.draw_both(area, width)
        })
    }
}
