//! Two axes with their titles and labels.

use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Area, Drawn, MARGIN, Pen};
use super::{GRID, INK, MUTED, Width};
use crate::report::grouped;
use crate::report::text::printable;

pub(super) type Axes<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub(super) struct Axis<'a> {
    pub title: &'a str,
    pub range: Range<f64>,
    /// About how many labels it has.
    pub labels: usize,
    /// The text of a label, which may be none.
    pub format: fn(&f64) -> String,
}

pub(super) fn whole_numbers(value: &f64) -> String {
    if value.fract() == 0.0 && *value >= 0.0 {
        grouped(*value as u64)
    } else {
        String::new()
    }
}

/// `y_room` is the width of the upright axis's labels and title, in pixels.
pub(super) fn axes<'a, 'b>(area: &'a Area<'b>, x: Axis, y: Axis, y_room: u32) -> Drawn<Axes<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .margin_top(26)
        .margin_right(22)
        .margin_left(MARGIN)
        .margin_bottom(8)
        .x_label_area_size(46)
        .y_label_area_size(y_room)
        .build_cartesian_2d(x.range, y.range)?;

    let (width, _) = area.dim_in_pixel();
    let is_narrow = width as i32 <= Width::Phone.pixels();
    let title_pixels = if is_narrow { 12.5 } else { 13.5 };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(MUTED)
        .label_style(Pen::new(12.5, MUTED).centred().style())
        .axis_desc_style(Pen::new(title_pixels, INK).centred().style())
        .x_desc(x.title)
        .y_desc(y.title)
        .x_labels(x.labels)
        .y_labels(y.labels)
        .x_label_formatter(&x.format)
        .y_label_formatter(&y.format)
        .draw()?;
    Ok(chart)
}

/// For the label of an upright line.
pub(super) fn upright_pen() -> Pen {
    Pen::new(12.5, INK)
}

/// A dashed upright line, with its label above the plot.
pub(super) fn upright(chart: &mut Axes, x: f64, label: &str, anchor: HPos) -> Drawn {
    let Range {
        start: bottom,
        end: top,
    } = chart.y_range();
    chart.draw_series(DashedLineSeries::new(
        [(x, bottom), (x, top)],
        5,
        4,
        INK.stroke_width(1),
    ))?;
    let text = Text::new(printable(label), (0, -11), upright_pen().anchored(anchor).style());
    chart.draw_series([EmptyElement::at((x, top)) + text])?;
    Ok(())
}
