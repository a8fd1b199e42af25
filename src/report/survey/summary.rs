//! A survey in sentences and small tables, for the terminal and the page.

use halfmove::analysis::survey::{Counts, DelayCounts, Survey, interval};
use halfmove::chess::fen::fen_of;
use halfmove::chess::material::piece_name;
use halfmove::chess::rules::{Limit, Verdict, side_name};
use shakmaty::{Color, Piece};

use super::{by_endgame, compares_limits, limits, needs};
use crate::report::board::{abreast, grid};
use crate::report::text::{aside, capitalized, headline, percent, share, sources, spelled, wrapped};
use crate::report::{TextTable, counted, grouped};

/// Endgames that get their details; more are only ranked.
pub(super) const DETAILED: usize = 2;
pub(super) const RANKED: usize = 18;

/// A share, with its interval if it is an estimate.
pub(super) fn estimate(survey: &Survey, part: u64, whole: u64) -> String {
    match interval(part, whole).filter(|_| survey.is_sample) {
        Some((low, high)) => format!(
            "{} ({} to {})",
            percent(share(part, whole)),
            percent(low),
            percent(high)
        ),
        None => percent(share(part, whole)),
    }
}

fn to_move(survey: &Survey) -> String {
    survey.filter.turn.map_or("with either side to move".into(), |turn| {
        format!("with {} to move", side_name(turn))
    })
}

/// The lead: what the rule draws of the decided positions.
pub(super) fn finding(survey: &Survey) -> String {
    let material = survey.material;
    let limit = survey.limit();
    let decided = survey.decided();
    let drawn = survey.drawn_at(0);
    let all = survey.sum(|tally| tally.counts.total());
    let turn = to_move(survey);
    let rule = if limit == Limit::None {
        "the limits of later phases draw".into()
    } else {
        format!("{} draws", limit.rule_name())
    };
    match () {
        () if all == 0 => format!("The filter keeps no position of {material}."),
        () if decided == 0 => format!(
            "In {material} {turn}, neither side has a win{} for a rule to take away.",
            if survey.is_sample { " in the sample" } else { "" }
        ),
        () if limit == Limit::None && drawn == 0 && survey.is_sample => {
            format!(
                "In {material} with no move limit, an estimated {} of the positions are decided, {turn}.",
                estimate(survey, decided, all)
            )
        }
        () if limit == Limit::None && drawn == 0 => {
            format!(
                "In {material} with no move limit, {} of {} are decided, {turn}.",
                grouped(decided),
                counted(all, "position")
            )
        }
        () if survey.is_sample => format!(
            "In {material} {rule} an estimated {} of the decided positions, {turn}.",
            estimate(survey, drawn, decided)
        ),
        () => {
            let now = match drawn {
                0 => format!("none of the {} decided positions", grouped(decided)),
                _ => format!(
                    "{} of the decided positions: {} of {}",
                    percent(share(drawn, decided)),
                    grouped(drawn),
                    grouped(decided)
                ),
            };
            let halfway = limit.in_moves();
            let later = halfway.map(|clock| match survey.drawn_at(clock) {
                0 => format!(" At clock {clock} it still draws none."),
                later => format!(" At clock {clock} it draws {}.", percent(share(later, decided))),
            });
            format!("In {material} {rule} {now}, {turn}.{}", later.unwrap_or_default())
        }
    }
}

/// The same for the stronger side's wins alone, as the literature often has it.
pub(super) fn of_the_winner(survey: &Survey) -> Option<String> {
    let winner = side_name(survey.winner());
    let (tally, counts) = survey.counts_for(survey.winner());
    let wins = counts.theoretical_wins();
    let cursed = counts[Verdict::CursedWin];
    let turn = side_name(tally.turn);
    (cursed > 0 && !survey.is_sample).then(|| {
        format!(
            "With {turn} to move it takes away {} of {winner}'s {} theoretical wins, which is {} of those.",
            grouped(cursed),
            grouped(wins),
            percent(share(cursed, wins))
        )
    })
}

pub(super) fn overall(surveys: &[Survey]) -> String {
    let firsts: Vec<_> = by_endgame(surveys).map(|limits| &limits[0]).collect();
    let worst = firsts
        .iter()
        .rev()
        .max_by(|a, b| a.bite().total_cmp(&b.bite()))
        .expect("there is a survey");
    let bitten = firsts.iter().filter(|survey| survey.bite() > 0.0).count();
    let rule = if worst.limits.has_exceptions() {
        "The rule, with its exceptions,".into()
    } else {
        capitalized(worst.limit().rule_name())
    };
    let about = if worst.is_sample { "an estimated " } else { "" };
    match (firsts.len(), bitten) {
        (1, _) => finding(worst),
        (all, 0) if worst.limits == Limit::None.into() => {
            format!(
                "With no move limit, {} positions of these {all} endgames are decided.",
                grouped(firsts.iter().map(|survey| survey.decided()).sum())
            )
        }
        (all, 0) => format!("{rule} takes no win away in any of these {all} endgames, from clock 0."),
        (all, _) => format!(
            "{rule} takes wins away in {} of these {all} endgames; most in {}, where it draws {about}{} of the decided positions.",
            if bitten == all {
                "each".into()
            } else {
                bitten.to_string()
            },
            worst.material,
            percent(worst.bite())
        ),
    }
}

pub(super) fn method(survey: &Survey) -> String {
    let mut parts = vec![
        format!("From {}", sources([survey.method])),
        format!("limit {}", survey.limits),
    ];
    parts.extend(Some(survey.filter.to_string()).filter(|filter| !filter.is_empty()));
    if survey.is_sample {
        parts.push(format!(
            "estimated from {} random positions a side",
            grouped(survey.sides[0].counts.total())
        ));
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
        Some(surveys[0].filter.to_string())
            .filter(|filter| !filter.is_empty())
            .map(|filter| format!("; {filter}")),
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
    let of = if survey.is_sample {
        ">of all (95% interval)"
    } else {
        ">of all"
    };
    let names = survey
        .sides
        .iter()
        .flat_map(|tally| [format!(">{} to move", side_name(tally.turn)), of.into()]);
    let row = |verdict| {
        let cells = survey.sides.iter().flat_map(move |tally| {
            [
                grouped(tally.counts[verdict]),
                estimate(survey, tally.counts[verdict], tally.counts.total()),
            ]
        });
        [spelled(verdict)].into_iter().chain(cells)
    };
    TextTable::new([String::new()].into_iter().chain(names)).with_rows(Verdict::ALL.map(row))
}

/// Each side's longest win and longest cursed win: a title, its length in words, and the position.
pub(super) fn records(survey: &Survey) -> impl Iterator<Item = (String, String, &shakmaty::Chess)> {
    let sides = [survey.winner(), !survey.winner()].into_iter();
    sides
        .flat_map(|side| [(side, Verdict::Win), (side, Verdict::CursedWin)])
        .filter_map(|(side, verdict)| {
            let (plies, position) = survey.longest(side, verdict)?;
            let length = if verdict == Verdict::Win {
                counted((*plies).into(), "ply")
            } else {
                format!("depth {plies}")
            };
            let sampled = if survey.is_sample { " sampled" } else { "" };
            Some((
                format!("{}'s longest{sampled} {}", side_name(side), spelled(verdict)),
                length,
                position,
            ))
        })
}

pub(super) fn ranking(surveys: &[Survey], most: usize) -> TextTable {
    let row = |survey: &Survey| {
        let longest = |verdict| {
            Color::ALL
                .into_iter()
                .filter_map(|side| survey.longest(side, verdict))
                .map(|(plies, _)| *plies)
                .max()
                .map_or(String::new(), |plies| plies.to_string())
        };
        let decided = survey.decided();
        let drawn = survey.drawn_at(0);
        [
            label(survey),
            grouped(decided),
            grouped(drawn),
            estimate(survey, drawn, decided),
            longest(Verdict::Win),
            longest(Verdict::CursedWin),
        ]
    };
    let table = TextTable::new([
        "endgame",
        ">decided in theory",
        ">drawn by rule",
        ">of decided",
        ">longest win (plies)",
        ">cursed depth",
    ]);
    table
        .with_rows(by_endgame(surveys).take(most).map(|limits| row(&limits[0])))
        .compact()
}

/// Of the surveys that counted them.
pub(super) fn delays(surveys: &[Survey]) -> Option<TextTable> {
    let row = |survey: &Survey| {
        let sum = |count: fn(DelayCounts) -> u64| survey.sum(|tally| tally.delays.map_or(0, count));
        let counts = [
            survey.decided(),
            survey.drawn_at(0),
            sum(|delays| delays.wins + delays.losses),
            sum(|delays| delays.misleading),
        ];
        [label(survey), survey.limit().to_string()]
            .into_iter()
            .chain(counts.map(grouped))
    };
    let table = TextTable::new([
        "endgame",
        ">limit",
        ">decided in theory",
        ">taken away",
        ">only delayed",
        ">misleading",
    ]);
    surveys[0].sides[0]
        .delays
        .map(|_| table.with_rows(surveys.iter().map(row)))
}

pub(super) const DELAYS: &str = "A delayed position is still won or lost under the limit, but takes longer than with none. In a misleading one, every move that is best with no limit throws the win away.";

/// By square of `piece`: the winner's share in theory and under the rule.
pub(super) fn shares_by_square(survey: &Survey, piece: Piece) -> Option<[[Option<f64>; 64]; 2]> {
    let (tally, _) = survey.counts_for(survey.winner());
    let squares = tally
        .by_square(piece)?
        .map(|counts| counts.seen_by(tally.turn == survey.winner()));
    let shares = |won: fn(&Counts) -> u64| {
        squares.map(|counts| (counts.total() > 0).then(|| share(won(&counts), counts.total())))
    };
    Some([shares(Counts::theoretical_wins), shares(|counts| counts[Verdict::Win])])
}

fn breakdown(survey: &Survey, piece: Piece) -> Option<String> {
    let boards = shares_by_square(survey, piece)?
        .into_iter()
        .zip(["in theory", "under the rule"])
        .map(|(shares, title)| {
            let board = grid(4, |square| {
                shares[square as usize].map_or("·".into(), |share| format!("{:.0}", 100.0 * share))
            });
            [format!("   {title}")].into_iter().chain(board).collect()
        });
    let title = format!(
        "{}'s wins in percent, by the square of the {}:",
        side_name(survey.winner()),
        piece_name(piece)
    );
    Some(format!("{title}\n{}", abreast(&boards.collect::<Vec<_>>())))
}

pub(super) fn terminal(surveys: &[Survey], by: &[Piece]) -> String {
    let endgames = by_endgame(surveys).count();
    let mut parts = Vec::new();
    if compares_limits(surveys) {
        parts.extend([
            headline(&overall(surveys)),
            limits::table(surveys).to_string(),
            wrapped(&limits::total(surveys)),
        ]);
        parts.push(aside(&format!("{}.", method_of_all(surveys))));
    } else if endgames > DETAILED {
        let rest = if endgames > RANKED {
            format!("{} more are in --format csv. ", endgames - RANKED)
        } else {
            String::new()
        };
        parts.extend([
            headline(&overall(surveys)),
            ranking(surveys, RANKED).to_string(),
            aside(&format!("{rest}{}.", method_of_all(surveys))),
        ]);
    } else {
        for survey in surveys {
            let records = TextTable::new(["", ">", ""])
                .with_rows(records(survey).map(|(title, length, position)| [title, length, fen_of(position)]));
            let second = of_the_winner(survey).map_or(String::new(), |text| format!("\n{}", wrapped(&text)));
            parts.extend([
                headline(&finding(survey)) + &second,
                verdicts(survey).to_string(),
                format!("{records}{}", aside(&format!("{}.", method(survey)))),
            ]);
        }
    }
    parts.extend(needs::terminal(surveys));
    parts.extend(delays(surveys).map(|table| format!("{table}{}", aside(DELAYS))));
    parts.extend(
        surveys
            .iter()
            .flat_map(|survey| by.iter().filter_map(|&piece| breakdown(survey, piece))),
    );
    parts
        .iter()
        .map(|part| part.trim_end())
        .collect::<Vec<_>>()
        .join("\n\n")
}
