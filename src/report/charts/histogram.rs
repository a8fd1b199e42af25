//! Wins by distance on a log scale. Cursed wins get a panel of their own, because their number is no distance.

use plotters::{prelude::*, style::text_anchor::HPos};

use super::{Area, Axis, BLUE, Drawn, Heading, ORANGE, WIDTH, axes, canvas, upright, whole_numbers};
use crate::Limit;

/// Where the bars stand, so that a count of one has some height.
const FLOOR: f64 = -0.4;

fn power_of_ten(exponent: &f64) -> String {
    let (thousands, rest) = (*exponent as usize / 3, *exponent as usize % 3);
    if exponent.fract() == 0.0 {
        format!("{}{}", 10u32.pow(rest as u32), ["", "k", "M", "G"][thousands.min(3)])
    } else {
        String::new()
    }
}

/// `wins` and `cursed` are counts by plies.
pub(in crate::report) fn histogram(
    heading: &Heading,
    wins: &[(u32, u64)],
    cursed: &[(u32, u64)],
    limit: Limit,
    unit: &str,
) -> String {
    let decades = wins.iter().chain(cursed).map(|&(_, count)| (count as f64).log10().ceil()).fold(1.0, f64::max);
    let longest = |bars: &[(u32, u64)]| bars.last().map_or(1.0, |&(plies, _)| f64::from(plies));
    let boundary = (limit != Limit::None).then(|| f64::from(limit.plies()));
    let y_title = format!("{unit} (log scale)");
    let panel = |area: &Area, x: Axis, bars: &[(u32, u64)], color: RGBColor, first: bool| -> Drawn {
        let y = Axis {
            title: if first { &y_title } else { "" },
            range: FLOOR..decades,
            labels: decades as usize + 1,
            format: &power_of_ten,
        };
        let mut chart = axes(area, x, y, if first { 62 } else { 42 })?;
        let bar = |&(plies, count): &(u32, u64)| {
            Rectangle::new(
                [(f64::from(plies) - 0.42, FLOOR), (f64::from(plies) + 0.42, (count as f64).log10())],
                color.filled(),
            )
        };
        chart.draw_series(bars.iter().map(bar))?;
        match boundary.filter(|&boundary| first && boundary < chart.x_range().end) {
            Some(boundary) => upright(&mut chart, boundary + 0.6, &format!("limit: {boundary} plies"), HPos::Right),
            None => Ok(()),
        }
    };
    let mut legend = vec![("Won within the limit".to_owned(), BLUE)];
    legend.extend((!cursed.is_empty()).then(|| ("Cursed: won in theory, drawn by rule".into(), ORANGE)));
    canvas(heading, &legend, 400, |area| {
        let end = boundary.filter(|&boundary| boundary <= 200.0).unwrap_or(longest(wins)) + 1.5;
        let distance =
            Axis { title: "Distance to zeroing (plies)", range: 0.0..end, labels: 11, format: &whole_numbers };
        if cursed.is_empty() {
            return panel(area, distance, wins, BLUE, true);
        }
        // With no limit of its own a phase's cursed depths count from 1.
        let boundary = boundary.unwrap_or(0.0);
        let span = (longest(cursed) + 2.0 - boundary).max(0.45 * end);
        let (left, right) = area.split_horizontally((f64::from(WIDTH) * (end / (end + span)).max(0.4)) as u32);
        panel(&left, distance, wins, BLUE, true)?;
        panel(
            &right,
            Axis {
                title: "Cursed depth (not a distance)",
                range: boundary..boundary + span,
                labels: 7,
                format: &whole_numbers,
            },
            cursed,
            ORANGE,
            false,
        )
    })
}
