//! Charts. plotters draws each as SVG, and the PNG is rendered from that, so the two never differ.

mod bars;
mod boards;
mod graph;
mod heat;
mod histogram;

use std::sync::Arc;

use halfmove::chess::rules::Verdict;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use resvg::{tiny_skia, usvg};

use super::font;
use super::font::text_width;
use super::text::printable;

pub(super) use bars::Bars;
pub(super) use boards::BoardSheet;
pub(super) use graph::{Graph, Mark, Series, Stroke};
pub(super) use heat::{Heat, HeatMaps};
pub(super) use histogram::Histogram;

const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
const LEFT: i32 = 12;

pub(super) const INK: RGBColor = RGBColor(0x16, 0x18, 0x1d);
pub(super) const MUTED: RGBColor = RGBColor(0x55, 0x5b, 0x66);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
// Okabe and Ito's colours, which stay apart under every common colour blindness.
pub(super) const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xb2);
pub(super) const ORANGE: RGBColor = RGBColor(0xe6, 0x9f, 0x00);
pub(super) const VERMILION: RGBColor = RGBColor(0xd5, 0x5e, 0x00);
pub(super) const GREY: RGBColor = RGBColor(0xc3, 0xc8, 0xcf);
const PURPLE: RGBColor = RGBColor(0xcc, 0x79, 0xa7);
pub(super) const PALETTE: [RGBColor; 7] = [
    BLUE,
    ORANGE,
    RGBColor(0x00, 0x9e, 0x73),
    PURPLE,
    VERMILION,
    RGBColor(0x56, 0xb4, 0xe9),
    INK,
];

pub(super) fn color_of(verdict: Verdict) -> RGBColor {
    [RGBColor(0x33, 0x38, 0x45), PURPLE, GREY, ORANGE, BLUE][verdict as usize]
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Axes<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// How wide a chart is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Page,
    Phone,
}

impl Width {
    fn pixels(self) -> i32 {
        if self == Width::Page { 960 } else { 400 }
    }
}

pub(super) trait Drawing {
    fn svg(&self, width: Width) -> String;
}

/// The colour of one of many series that have an order: from light to dark blue.
pub(super) fn shade(number: usize, of: usize) -> RGBColor {
    let blend = |light: f64, dark: f64| (light + (dark - light) * number as f64 / (of - 1).max(1) as f64) as u8;
    RGBColor(blend(140.0, 8.0), blend(200.0, 48.0), blend(235.0, 107.0))
}

/// What stands above a chart.
#[derive(Clone, Default)]
pub(super) struct Heading {
    pub title: String,
    pub subtitle: String,
}

fn font(pixels: f64, color: RGBColor, anchor: HPos) -> TextStyle<'static> {
    // plotters sizes a font by its line, which is 1.24 times its em.
    TextStyle {
        font: (FAMILY, pixels * 1.24).into_font(),
        color: color.to_backend_color(),
        pos: Pos::new(anchor, VPos::Center),
    }
}

/// Writes text, smaller than `pixels` if it would be wider than `room`.
fn write(area: &Area, text: &str, at: (i32, i32), (pixels, color, anchor): (f64, RGBColor, HPos), room: i32) -> Drawn {
    let text = printable(text);
    let pixels = pixels.min(pixels * f64::from(room) / f64::from(text_width(&text, pixels).max(1)));
    area.draw_text(&text, &font(pixels, color, anchor), at)
}

/// Draws the heading and legend, then lets `draw` fill `height` pixels below them.
fn canvas(
    width: Width,
    heading: &Heading,
    legend: &[(String, RGBColor)],
    height: u32,
    draw: impl FnOnce(&Area) -> Drawn,
) -> String {
    let room = width.pixels() - 2 * LEFT;
    let mut lines = Vec::new();
    let mut y = 0;
    for (text, pixels, color) in [
        (&heading.title, if width == Width::Page { 19.0 } else { 17.0 }, INK),
        (&heading.subtitle, 13.0, MUTED),
    ] {
        let fitting = text.chars().count() * room as usize * 19 / 20 / text_width(text, pixels).max(1) as usize;
        for line in textwrap::wrap(text, fitting.max(20)) {
            y += pixels as i32 + 4;
            lines.push((line, y, pixels, color));
        }
        y += 8;
    }
    let mut keys = Vec::new();
    let mut x = LEFT;
    let below_the_heading = y + 8;
    y += 22;
    for (name, color) in legend {
        let width = 20 + text_width(name, 13.0);
        if x > LEFT && x + width > room {
            x = LEFT;
            y = y + 20;
        }
        keys.push((name, *color, x, y));
        x += width + 22;
    }
    let top = if legend.is_empty() { below_the_heading } else { y + 16 } as u32;
    let mut svg = String::new();
    let drawn: Drawn = (|| {
        let area = SVGBackend::with_string(&mut svg, (width.pixels() as u32, top + height)).into_drawing_area();
        area.fill(&WHITE)?;
        for (line, y, pixels, color) in lines {
            write(&area, &line, (LEFT, y), (pixels, color, HPos::Left), room)?;
        }
        for (name, color, x, y) in keys {
            area.draw(&Rectangle::new([(x, y - 7), (x + 13, y + 6)], color.filled()))?;
            write(&area, name, (x + 20, y), (13.0, INK, HPos::Left), room)?;
        }
        draw(&area.split_vertically(top).1)?;
        area.present()
    })();
    drawn.expect("drawing into a string does not fail");
    svg
}

/// An axis: its title, range, about how many labels, and their text.
struct Axis<'a> {
    title: &'a str,
    range: std::ops::Range<f64>,
    labels: usize,
    format: &'a dyn Fn(&f64) -> String,
}

fn whole_numbers(value: &f64) -> String {
    if value.fract() == 0.0 && *value >= 0.0 {
        super::grouped(*value as u64)
    } else {
        String::new()
    }
}

fn axes<'a, 'b>(area: &'a Area<'b>, x: Axis, y: Axis, label_room: u32) -> Drawn<Axes<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder
        .margin_top(26)
        .margin_right(22)
        .margin_left(LEFT)
        .margin_bottom(8)
        .x_label_area_size(46)
        .y_label_area_size(label_room);
    let mut chart = builder.build_cartesian_2d(x.range, y.range)?;
    (chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(MUTED))
    .label_style(font(12.5, MUTED, HPos::Center))
    .axis_desc_style(font(
        if area.dim_in_pixel().0 > 400 { 13.5 } else { 12.5 },
        INK,
        HPos::Center,
    ))
    .x_desc(x.title)
    .y_desc(y.title)
    .x_labels(x.labels)
    .y_labels(y.labels)
    .x_label_formatter(x.format)
    .y_label_formatter(y.format)
    .draw()?;
    Ok(chart)
}

/// A dashed upright line, with its label above the plot.
fn upright(chart: &mut Axes, x: f64, label: &str, anchor: HPos) -> Drawn {
    let bottom = chart.y_range().start;
    let top = chart.y_range().end;
    chart.draw_series(DashedLineSeries::new(
        [(x, bottom), (x, top)],
        5,
        4,
        INK.stroke_width(1),
    ))?;
    chart.draw_series([EmptyElement::at((x, top)) + Text::new(printable(label), (0, -11), font(12.5, INK, anchor))])?;
    Ok(())
}

struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData {
            data: Arc::new(font::bytes()),
            index: 0,
        })
    }
}

/// The SVG at twice its size, which suits print.
pub(super) fn png(svg: &str) -> Result<Vec<u8>, String> {
    let resolvers = usvg::Resolvers {
        font: &BuiltInFont,
        ..Default::default()
    };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(|error| error.to_string())?;
    let size = tree.size().to_int_size();
    let mut picture = tiny_skia::Pixmap::new(2 * size.width(), 2 * size.height()).ok_or("the picture is too large")?;
    picture.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::from_scale(2.0, 2.0), &mut picture.as_mut());
    picture.encode_png().map_err(|error| error.to_string())
}
