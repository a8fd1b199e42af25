//! Lines and points on two axes.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::{Axes, Axis, axes, upright, upright_pen, whole_numbers};
use super::canvas::{Area, Drawn, canvas};
use super::{Drawing, Heading, Width};

const HEIGHT: i32 = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::report) enum Stroke {
    Line,
    Points,
    /// Upright bars from zero, this many units wide.
    Columns(u32),
}

pub(in crate::report) struct Series {
    /// For the legend, which leaves out a series with none.
    pub name: String,
    pub color: RGBColor,
    pub stroke: Stroke,
    pub points: Vec<(f64, f64)>,
}

impl Series {
    fn draw(&self, chart: &mut Axes) -> Drawn {
        let points = self.points.iter().copied();
        let fill = self.color.filled();
        match self.stroke {
            Stroke::Line => chart.draw_series(LineSeries::new(points, self.color.stroke_width(2)))?,
            Stroke::Points => {
                let radius = match self.points.len() {
                    ..30 => 4,
                    30..=500 => 3,
                    _ => 2,
                };
                chart.draw_series(points.map(|point| Circle::new(point, radius, fill)))?
            }
            Stroke::Columns(width) => {
                let column =
                    |(x, y): (f64, f64)| Rectangle::new([(x + 0.3, 0.0), (x + f64::from(width) - 0.3, y)], fill);
                chart.draw_series(points.map(column))?
            }
        };
        Ok(())
    }
}

/// An upright line with a label.
pub(in crate::report) struct Mark {
    pub x: f64,
    pub label: String,
}

pub(in crate::report) struct Graph {
    heading: Heading,
    x_title: String,
    x_range: Range<f64>,
    /// That axis runs from zero to a little above the data.
    y_title: String,
    pub y_in_percent: bool,
    pub series: Vec<Series>,
    /// From left to right.
    pub marks: Vec<Mark>,
}

fn percentages(value: &f64) -> String {
    // Rounding hides the error in a tick such as 0.1 + 0.2.
    format!("{}%", (value * 1e8).round() / 1e8)
}

impl Graph {
    pub fn new(heading: Heading, x_title: &str, x_range: Range<f64>, y_title: &str) -> Graph {
        Graph {
            heading,
            x_title: x_title.into(),
            x_range,
            y_title: y_title.into(),
            y_in_percent: false,
            series: Vec::new(),
            marks: Vec::new(),
        }
    }

    fn shown(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| !series.points.is_empty())
    }

    fn draw(&self, area: &Area, width: Width) -> Drawn {
        let points = self.shown().flat_map(|series| &series.points);
        let highest = points.map(|&(_, y)| y).fold(0.0, f64::max);
        let top = if highest > 0.0 { 1.04 * highest } else { 1.0 };
        let x = Axis {
            title: &self.x_title,
            range: self.x_range.clone(),
            labels: if width == Width::Page { 13 } else { 6 },
            format: whole_numbers,
        };
        let y = Axis {
            title: &self.y_title,
            range: 0.0..top,
            labels: 8,
            format: if self.y_in_percent { percentages } else { whole_numbers },
        };
        let has_short_labels = (0.1..=9999.0).contains(&top);
        let mut chart = axes(area, x, y, if has_short_labels { 66 } else { 88 })?;

        self.draw_marks(&mut chart, width)?;
        for series in self.shown() {
            series.draw(&mut chart)?;
        }
        Ok(())
    }

    /// A label that would run into the one before it is left out; its line stays.
    fn draw_marks(&self, chart: &mut Axes, width: Width) -> Drawn {
        let pixels_a_unit = f64::from(width.pixels() - 100) / (self.x_range.end - self.x_range.start);
        let mut free_from = f64::MIN;
        for mark in &self.marks {
            let middle = mark.x * pixels_a_unit;
            let half = f64::from(upright_pen().width_of(&mark.label)) / 2.0 + 2.0;
            let mut label = "";
            if !mark.label.is_empty() && middle - half >= free_from {
                label = &mark.label;
                free_from = middle + half;
            }
            upright(chart, mark.x, label, HPos::Center)?;
        }
        Ok(())
    }
}

impl Drawing for Graph {
    fn svg(&self, width: Width) -> String {
        let named = self.shown().filter(|series| !series.name.is_empty());
        let legend: Vec<_> = named.map(|series| (series.name.clone(), series.color)).collect();
        canvas(width, &self.heading, &legend, HEIGHT, |area| self.draw(area, width))
    }
}
