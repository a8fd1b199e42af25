//! Charts. plotters draws each as SVG, and the PNG is rendered from that, so the two never differ.

mod axes;
mod bars;
mod boards;
mod canvas;
mod graph;
mod heat;
mod histogram;
mod raster;

use halfmove::chess::rules::Verdict;
use plotters::style::RGBColor;

pub(super) use bars::{Bar, Bars};
pub(super) use boards::{BoardSheet, SheetBoard};
pub(super) use graph::{Graph, Mark, Series, Stroke};
pub(super) use heat::{Heat, HeatMaps};
pub(super) use histogram::Histogram;
pub(super) use raster::png;

pub(super) const INK: RGBColor = RGBColor(0x16, 0x18, 0x1d);
pub(super) const MUTED: RGBColor = RGBColor(0x55, 0x5b, 0x66);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
const CHARCOAL: RGBColor = RGBColor(0x33, 0x38, 0x45);
pub(super) const GREY: RGBColor = RGBColor(0xc3, 0xc8, 0xcf);

// Okabe and Ito's colours, which stay apart under every common colour blindness.
pub(super) const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xb2);
pub(super) const ORANGE: RGBColor = RGBColor(0xe6, 0x9f, 0x00);
pub(super) const VERMILION: RGBColor = RGBColor(0xd5, 0x5e, 0x00);
const GREEN: RGBColor = RGBColor(0x00, 0x9e, 0x73);
const PURPLE: RGBColor = RGBColor(0xcc, 0x79, 0xa7);
const SKY_BLUE: RGBColor = RGBColor(0x56, 0xb4, 0xe9);
pub(super) const PALETTE: [RGBColor; 7] = [BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY_BLUE, INK];

pub(super) fn color_of(verdict: Verdict) -> RGBColor {
    match verdict {
        Verdict::Win => BLUE,
        Verdict::CursedWin => ORANGE,
        Verdict::Draw => GREY,
        Verdict::BlessedLoss => PURPLE,
        Verdict::Loss => CHARCOAL,
    }
}

/// The colour that lies a `share` of the way between two.
fn blend(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let channel = |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * share) as u8;
    RGBColor(channel(from.0, to.0), channel(from.1, to.1), channel(from.2, to.2))
}

/// The colour of one of many series that have an order: from light to dark blue.
pub(super) fn shade(number: usize, of: usize) -> RGBColor {
    let share = number as f64 / (of - 1).max(1) as f64;
    blend(RGBColor(140, 200, 235), RGBColor(8, 48, 107), share)
}

/// How wide a chart is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Page,
    Phone,
}

impl Width {
    fn pixels(self) -> i32 {
        match self {
            Width::Page => 960,
            Width::Phone => 400,
        }
    }
}

/// A chart of any kind.
pub(super) trait Drawing {
    fn svg(&self, width: Width) -> String;
}

/// What stands above a chart.
#[derive(Clone, Default)]
pub(super) struct Heading {
    pub title: String,
    pub subtitle: String,
}
