//! A survey in sentences and small tables, for the terminal and the page.

use shakmaty::{Color, Piece};

use super::{bite, by_endgame, compares_limits};
use crate::{
    Counts, Limit, Survey, Verdict,
    fen::fen_of,
    material::piece_name,
    report::{
        TextTable,
        board::{abreast, grid},
        counted, grouped,
        text::{aside, capitalized, headline, percent, share, sources, spelled},
    },
    rules::side_name,
    survey::interval,
};

/// Endgames that get their details; more are only ranked.
pub(super) const DETAILED: usize = 2;
const RANKED: usize = 18;

/// A share, with its interval if it is an estimate.
pub(super) fn estimate(survey: &Survey, part: u64, whole: u64) -> String {
    match interval(part, whole).filter(|_| survey.is_sample) {
        Some((low, high)) => format!("{} ({} to {})", percent(share(part, whole)), percent(low), percent(high)),
        None => percent(share(part, whole)),
    }
}

/// How many of `winner`'s theoretical wins are drawn by rule at `clock`.
pub(super) fn drawn_at(survey: &Survey, winner: Color, clock: u32) -> u64 {
    let (tally, _) = survey.counts_for(winner);
    tally.count_at(clock, if tally.turn == winner { Verdict::CursedWin } else { Verdict::BlessedLoss })
}

pub(super) fn finding(survey: &Survey) -> String {
    let (material, winner, limit) = (survey.material, survey.winner(), survey.limit());
    let (tally, counts) = survey.counts_for(winner);
    let (side, wins, cursed) = (side_name(winner), counts.theoretical_wins(), counts[Verdict::CursedWin]);
    let setting = format!("In {material} with {} to move", side_name(tally.turn));
    let halfway = limit.plies() / 2;
    match () {
        () if survey.sides.iter().all(|tally| tally.counts.total() == 0) => {
            format!("The filter keeps no position of {material}.")
        }
        () if wins == 0 => format!(
            "{setting}, {side} has no wins{} for a rule to take away.",
            if survey.is_sample { " in the sample" } else { "" }
        ),
        () if survey.is_sample && limit == Limit::None && cursed == 0 => format!(
            "{setting} and no move limit, {side} wins an estimated {} of the positions.",
            estimate(survey, wins, counts.total())
        ),
        () if survey.is_sample => format!(
            "{setting}, {} takes away an estimated {} of {side}'s theoretical wins.",
            limit.rule_name(),
            estimate(survey, cursed, wins)
        ),
        () if limit == Limit::None && cursed == 0 => format!(
            "{setting} and no move limit, {side} wins {} of {}.",
            grouped(wins),
            counted(counts.total(), "position")
        ),
        () if limit == Limit::None => format!(
            "{setting}, the limits of later phases take away {} ({}) of {side}'s {} theoretical wins.",
            grouped(cursed),
            percent(share(cursed, wins)),
            grouped(wins)
        ),
        () => {
            let taken = |count| {
                if count == 0 { "none".into() } else { format!("{} ({})", grouped(count), percent(share(count, wins))) }
            };
            let later = taken(drawn_at(survey, winner, halfway));
            format!(
                "{setting}, {} takes away {} of {side}'s {} theoretical wins. At clock {halfway} it takes {later}.",
                limit.rule_name(),
                taken(cursed),
                grouped(wins)
            )
        }
    }
}

pub(super) fn overall(surveys: &[Survey]) -> String {
    let firsts: Vec<_> = by_endgame(surveys).map(|limits| &limits[0]).collect();
    let worst = firsts.iter().rev().max_by(|a, b| bite(a).total_cmp(&bite(b))).expect("there is a survey");
    let (bitten, rule) =
        (firsts.iter().filter(|survey| bite(survey) > 0.0).count(), capitalized(worst.limit().rule_name()));
    let about = if worst.is_sample { "an estimated " } else { "" };
    match (firsts.len(), bitten) {
        (1, _) => finding(worst),
        (all, 0) => format!("{rule} takes no win away in any of these {all} endgames, from clock 0."),
        (all, _) => format!(
            "{rule} takes wins away in {bitten} of these {all} endgames; most in {}, where it draws {about}{} of the decided positions.",
            worst.material,
            percent(bite(worst))
        ),
    }
}

pub(super) fn method(survey: &Survey) -> String {
    let mut parts = vec![format!("From {}", sources([survey.method])), format!("limit {}", survey.limits)];
    parts.extend(Some(survey.filter.to_string()).filter(|filter| !filter.is_empty()));
    if survey.is_sample {
        parts.push(format!("estimated from {} random positions a side", grouped(survey.sides[0].counts.total())));
    }
    parts.join("; ")
}

pub(super) fn method_of_all(surveys: &[Survey]) -> String {
    let mut text = format!("From {}", sources(surveys.iter().map(|survey| survey.method)));
    text.extend(
        Some(surveys[0].limits.exceptions())
            .filter(|list| !list.is_empty())
            .map(|list| format!("; own limits for {list}")),
    );
    text.extend(
        Some(surveys[0].filter.to_string()).filter(|filter| !filter.is_empty()).map(|filter| format!("; {filter}")),
    );
    if surveys.iter().any(|survey| survey.is_sample) {
        text += "; figures marked ~ are estimates from a random sample, with 95% intervals";
    }
    text
}

pub(super) fn label(survey: &Survey) -> String {
    format!("{}{}", survey.material, if survey.is_sample { " ~" } else { "" })
}

pub(super) fn verdicts(survey: &Survey) -> TextTable {
    let of = if survey.is_sample { ">estimate (95% interval)" } else { ">share" };
    let names = survey.sides.iter().flat_map(|tally| [format!(">{} to move", side_name(tally.turn)), of.into()]);
    let row = |verdict| {
        let cells = survey.sides.iter().flat_map(move |tally| {
            [grouped(tally.counts[verdict]), estimate(survey, tally.counts[verdict], tally.counts.total())]
        });
        [spelled(verdict)].into_iter().chain(cells)
    };
    TextTable::new([String::new()].into_iter().chain(names)).with_rows(Verdict::ALL.map(row))
}

/// Each side's longest win and longest cursed win: a title, its length in words, and the position.
pub(super) fn records(survey: &Survey) -> impl Iterator<Item = (String, String, &shakmaty::Chess)> {
    let sides = [survey.winner(), !survey.winner()].into_iter();
    sides.flat_map(|side| [(side, Verdict::Win), (side, Verdict::CursedWin)]).filter_map(|(side, verdict)| {
        let (plies, position) = survey.longest(side, verdict)?;
        let length = if verdict == Verdict::Win { counted((*plies).into(), "ply") } else { format!("depth {plies}") };
        let sampled = if survey.is_sample { " sampled" } else { "" };
        Some((format!("{}'s longest{sampled} {}", side_name(side), spelled(verdict)), length, position))
    })
}

pub(super) fn ranking(surveys: &[Survey], most: usize) -> TextTable {
    let row = |survey: &Survey| {
        let sum = |count: fn(&Counts) -> u64| survey.sides.iter().map(|tally| count(&tally.counts)).sum();
        let longest = |verdict| {
            Color::ALL
                .into_iter()
                .filter_map(|side| survey.longest(side, verdict))
                .map(|(plies, _)| *plies)
                .max()
                .map_or(String::new(), |plies| plies.to_string())
        };
        let (decided, drawn) = (sum(Counts::decided), sum(Counts::drawn_by_rule));
        [
            label(survey),
            grouped(decided),
            grouped(drawn),
            estimate(survey, drawn, decided),
            longest(Verdict::Win),
            longest(Verdict::CursedWin),
        ]
    };
    let table =
        TextTable::new(["endgame", ">decided in theory", ">drawn by rule", ">share", ">longest win", ">cursed depth"]);
    table.with_rows(by_endgame(surveys).take(most).map(|limits| row(&limits[0]))).compact()
}

pub(super) fn limits(surveys: &[Survey]) -> TextTable {
    let mut table = TextTable::new(["endgame", ">limit", "wins of", ">won", ">cursed", ">given back", "source"]);
    for limits in by_endgame(surveys) {
        let winner = limits[0].winner();
        let won = |survey: &Survey| survey.counts_for(winner).1[Verdict::Win];
        table = table.with_rows(limits.iter().map(|survey| {
            let (tally, counts) = survey.counts_for(winner);
            let whose = format!("{}, {} to move", side_name(winner), side_name(tally.turn));
            let back = grouped(won(survey).saturating_sub(won(&limits[0])));
            [
                label(survey),
                survey.limit().to_string(),
                whose,
                grouped(won(survey)),
                grouped(counts[Verdict::CursedWin]),
                back,
                survey.method.name().into(),
            ]
        }));
    }
    table
}

/// By square of `piece`: the winner's share in theory and under the rule.
pub(super) fn shares_by_square(survey: &Survey, piece: Piece) -> Option<[[Option<f64>; 64]; 2]> {
    let (tally, _) = survey.counts_for(survey.winner());
    let squares = tally.by_square(piece)?.map(|counts| counts.seen_by(tally.turn == survey.winner()));
    let shares = |won: fn(&Counts) -> u64| {
        squares.map(|counts| (counts.total() > 0).then(|| share(won(&counts), counts.total())))
    };
    Some([shares(Counts::theoretical_wins), shares(|counts| counts[Verdict::Win])])
}

fn breakdown(survey: &Survey, piece: Piece) -> Option<String> {
    let boards =
        shares_by_square(survey, piece)?.into_iter().zip(["in theory", "under the rule"]).map(|(shares, title)| {
            let board =
                grid(4, |square| shares[square as usize].map_or("·".into(), |share| format!("{:.0}", 100.0 * share)));
            [format!("   {title}")].into_iter().chain(board).collect()
        });
    let title =
        format!("{}'s wins in percent, by the square of the {}:", side_name(survey.winner()), piece_name(piece));
    Some(format!("{title}\n{}", abreast(&boards.collect::<Vec<_>>())))
}

pub(super) fn terminal(surveys: &[Survey], by: &[Piece]) -> String {
    let (endgames, mut parts) = (by_endgame(surveys).count(), Vec::new());
    if compares_limits(surveys) || endgames > DETAILED {
        parts.push(headline(&overall(surveys)));
        parts.push(if compares_limits(surveys) { limits(surveys) } else { ranking(surveys, RANKED) }.to_string());
        let rest = if endgames > RANKED && !compares_limits(surveys) {
            format!("{} more are in --format csv. ", endgames - RANKED)
        } else {
            String::new()
        };
        parts.push(aside(&format!("{rest}{}.", method_of_all(surveys))));
    } else {
        for survey in surveys {
            let records = TextTable::new(["", ">", ""])
                .with_rows(records(survey).map(|(title, length, position)| [title, length, fen_of(position)]));
            parts.extend([
                headline(&finding(survey)),
                verdicts(survey).to_string(),
                format!("{records}{}", aside(&format!("{}.", method(survey)))),
            ]);
        }
    }
    parts.extend(surveys.iter().flat_map(|survey| by.iter().filter_map(|&piece| breakdown(survey, piece))));
    parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
}
