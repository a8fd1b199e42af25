//! Lines and points on two axes.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Axis, Drawing, Heading, Width, axes, canvas, text_width, upright, whole_numbers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::report) enum Stroke {
    Line,
    Points,
    /// Upright bars from zero, this many units wide.
    Columns(u32),
}

pub(in crate::report) struct Series {
    pub name: String,
    pub color: RGBColor,
    pub stroke: Stroke,
    pub points: Vec<(f64, f64)>,
}

/// An upright line with a label.
pub(in crate::report) struct Mark {
    pub x: f64,
    pub label: String,
}

pub(in crate::report) struct Graph {
    pub heading: Heading,
    pub x: (String, Range<f64>),
    /// Its range runs from zero to a little above the data.
    pub y: String,
    pub y_in_percent: bool,
    pub series: Vec<Series>,
    pub marks: Vec<Mark>,
}

impl Graph {
    pub fn new(heading: Heading, x: &str, range: Range<f64>, y: &str) -> Graph {
        Graph {
            heading,
            x: (x.into(), range),
            y: y.into(),
            y_in_percent: false,
            series: Vec::new(),
            marks: Vec::new(),
        }
    }
}

impl Drawing for Graph {
    fn svg(&self, width: Width) -> String {
        let shown = || self.series.iter().filter(|series| !series.points.is_empty());
        let highest = shown()
            .flat_map(|series| &series.points)
            .map(|point| point.1)
            .fold(0.0, f64::max);
        let top = if highest > 0.0 { 1.04 * highest } else { 1.0 };
        let legend: Vec<_> = shown()
            .filter(|series| !series.name.is_empty())
            .map(|series| (series.name.clone(), series.color))
            .collect();
        let percent = |value: &f64| format!("{}%", (value * 1e8).round() / 1e8);
        canvas(width, &self.heading, &legend, 400, |area| {
            let x = Axis {
                title: &self.x.0,
                range: self.x.1.clone(),
                labels: if width == Width::Page { 13 } else { 6 },
                format: &whole_numbers,
            };
            let y = Axis {
                title: &self.y,
                range: 0.0..top,
                labels: 8,
                format: if self.y_in_percent { &percent } else { &whole_numbers },
            };
            let mut chart = axes(area, x, y, if (0.1..=9999.0).contains(&top) { 66 } else { 88 })?;
            // A label that would run into the one before it is left out; its line stays.
            let scale = f64::from(width.pixels() - 100) / (self.x.1.end - self.x.1.start);
            let mut free_from = f64::MIN;
            for mark in &self.marks {
                let half = f64::from(text_width(&mark.label, 12.5)) / 2.0 + 2.0;
                let fits = !mark.label.is_empty() && mark.x * scale - half >= free_from;
                upright(&mut chart, mark.x, if fits { &mark.label } else { "" }, HPos::Center)?;
                free_from = if fits { mark.x * scale + half } else { free_from };
            }
            for Series {
                color, stroke, points, ..
            } in shown()
            {
                if let Stroke::Columns(width) = stroke {
                    chart.draw_series(points.iter().map(|&(x, y)| {
                        Rectangle::new([(x + 0.3, 0.0), (x + f64::from(*width) - 0.3, y)], color.filled())
                    }))?;
                }
                if *stroke == Stroke::Line {
                    chart.draw_series(LineSeries::new(points.iter().copied(), color.stroke_width(2)))?;
                }
                if *stroke == Stroke::Points {
                    let radius = if points.len() > 500 {
                        2
                    } else {
                        3 + i32::from(points.len() < 30)
                    };
                    chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, color.filled())))?;
                }
            }
            Ok(())
        })
    }
}
