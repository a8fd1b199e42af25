//! Plays out a won position until its point is seen, and says what the point is.

use std::cmp::Reverse;

use shakmaty::{Chess, Color, Move, Position, Role, Square};

use super::Step;
use super::tactics::{Motif, gives_a_piece_away, mating_move, motif, worth};
use crate::chess::fen::with_clock;
use crate::chess::material::role_name;
use crate::chess::rules::{History, Verdict, after, side_name};
use crate::judge::{Answer, Precision, Probed, Prober, RankedMove};

/// Mates of up to so many moves are looked for, and called by their length.
const SHORT_MATE: u32 = 3;
/// The winner takes so many plies longer rather than give a piece away.
const PATIENCE: u32 = 12;
pub(super) const LONGEST: usize = 240;

/// Best play in a position that is decided in theory, to mate, a promotion or the win of a man.
#[derive(Debug, Clone)]
pub struct Refutation {
    pub steps: Vec<Step>,
    /// A sentence.
    pub point: String,
}

/// The winner's move as a player would choose it: the tables' quickest may throw a piece away to reset the count.
pub(super) fn winning_move(prober: &Prober, history: &History) -> Probed<Option<Move>> {
    let position = history.last();
    let Answer { judgement, best_move } = prober.answer(position, Precision::Verdict)?;
    let Some(quickest) = best_move else { return Ok(None) };
    let mates =
        (1..SHORT_MATE).filter(|&moves| judgement.plies < 2 * moves && judgement.spare().is_none_or(|spare| spare > 3));
    if let Some(mate) = mates.into_iter().find_map(|moves| mating_move(position, moves)) {
        return Ok(Some(mate));
    } else if !gives_a_piece_away(position, quickest) {
        return Ok(Some(quickest));
    }
    let moves = prober.moves(position, Precision::Verdict)?;
    let best = &moves[0];
    let is_sound = |ranked: &&RankedMove| {
        ranked.verdict == best.verdict
            && ranked.plies() <= best.plies() + PATIENCE
            && !history.positions().contains(&after(position, ranked.step))
    };
    let plainness = |ranked: &&RankedMove| {
        let gain = ranked
            .step
            .capture()
            .into_iter()
            .chain(ranked.step.promotion())
            .map(worth)
            .sum::<u32>();
        (gives_a_piece_away(position, ranked.step), ranked.plies(), Reverse(gain))
    };
    Ok(Some(
        moves.iter().filter(is_sound).min_by_key(plainness).unwrap_or(best).step,
    ))
}

/// The loser's move as a player would choose it. Where a pawn can move next, the tables see nothing between keeping the
/// men and giving them away, nor a trap against queening. `whim` settles ties.
pub(super) fn losing_move(prober: &Prober, position: &Chess, whim: &mut dyn FnMut() -> u8) -> Probed<Option<Move>> {
    let moves = prober.moves(position, Precision::Verdict)?;
    let loser = position.turn();
    let pawns = position.board().by_piece((!loser).pawn());
    let goals: Vec<_> = pawns
        .into_iter()
        .map(|pawn| Square::from_coords(pawn.file(), loser.backrank()))
        .collect();
    let rate = |ranked: &RankedMove| {
        let next = after(position, ranked.step);
        let king = next.board().king_of(loser).expect("both kings are on the board");
        let is_feeble = !goals.is_empty() && gives_a_piece_away(position, ranked.step);
        let astray = goals.iter().map(|goal| goal.distance(king)).min();
        let is_mated = ranked.plies() <= 2 && mating_move(&next, 1).is_some();
        let mut queenings = next
            .promotion_moves()
            .into_iter()
            .filter(|mv| mv.promotion() == Some(Role::Queen));
        let is_trap = queenings.try_fold(false, |is_trap, queening| {
            let queened = after(&next, queening);
            Probed::Ok(
                is_trap || (queened.capture_moves().is_empty() && prober.fresh_verdict(&queened)? == Verdict::Draw),
            )
        })?;
        Ok((
            (
                Reverse(ranked.verdict),
                is_mated,
                is_feeble,
                Reverse(ranked.plies()),
                !is_trap,
                astray,
                whim(),
            ),
            ranked.step,
        ))
    };
    let rated = moves.iter().map(rate).collect::<Probed<Vec<_>>>()?;
    Ok(rated.into_iter().min_by_key(|&(rating, _)| rating).map(|(_, mv)| mv))
}

/// Whether the side to move, who is lost, would do better if he could pass.
fn is_zugzwang(prober: &Prober, position: &Chess) -> Probed<bool> {
    let Ok(passed) = position.clone().swap_turn() else {
        return Ok(false);
    };
    let [now, then] =
        [position, &passed].map(|position| prober.judgement(&with_clock(position, 0), Precision::Verdict));
    let now = now?;
    let then = then?;
    Ok(!then.verdict.wins_in_theory() || (then.verdict == -now.verdict && then.plies > now.plies + 2))
}

impl Refutation {
    pub(super) fn of(prober: &Prober, start: &Chess) -> Probed<Refutation> {
        Refutation::within(prober, start, LONGEST)
    }

    /// The same, cut short after so many plies.
    pub(super) fn within(prober: &Prober, start: &Chess, most: usize) -> Probed<Refutation> {
        let winner = start.turn() ^ (prober.fresh_verdict(start)? < Verdict::Draw);
        let mut history = History::new(start.clone());
        let mut steps = Vec::new();
        let mut has_zugzwang = false;
        while history.plies() < most {
            let is_winners = history.last().turn() == winner;
            let mv = match is_winners {
                true => winning_move(prober, &history)?,
                false => losing_move(prober, history.last(), &mut || 0)?,
            };
            let Some(mv) = mv else { break };
            history.play(mv);
            let is_first_zugzwang =
                is_winners && !has_zugzwang && !mv.is_capture() && is_zugzwang(prober, history.last())?;
            has_zugzwang |= is_first_zugzwang;
            steps.push(Step {
                comment: is_first_zugzwang.then(|| "Zugzwang.".into()),
                ..Step::plain(mv)
            });
            if is_winners && (mv.is_capture() || mv.is_promotion()) {
                let back = history
                    .last()
                    .capture_moves()
                    .into_iter()
                    .find(|back| back.to() == mv.to());
                back.inspect(|&back| history.play(back));
                steps.extend(back.map(Step::plain));
                // A promotion that only costs the defender a piece has its point in the taking back.
                let again = history
                    .last()
                    .capture_moves()
                    .into_iter()
                    .find(|again| again.to() == mv.to());
                if back.is_none() || again.is_none() {
                    break;
                }
            }
        }
        let unfinished = || {
            let plies = prober.judgement(history.last(), Precision::Verdict)?.plies;
            let goal = if history.last().board().pawns().any() {
                "mate, a capture or a pawn move"
            } else {
                "mate or a capture"
            };
            Probed::Ok(format!(
                "At the end of this line {} forces {goal} in {}.",
                side_name(winner),
                super::words::moves(plies)
            ))
        };
        Ok(Refutation {
            point: point(&history, winner).map_or_else(unfinished, Ok)?,
            steps,
        })
    }

    /// The winner's moves, up to the point.
    pub fn moves(&self) -> usize {
        self.steps.len().div_ceil(2)
    }
}

/// What one side has captured and promoted to.
fn gain(history: &History, side: Color) -> u32 {
    let own = history
        .positions()
        .iter()
        .zip(history.moves())
        .filter(|(position, _)| position.turn() == side);
    own.flat_map(|(_, mv)| mv.capture().into_iter().chain(mv.promotion()))
        .map(worth)
        .sum()
}

/// What the last move of a line has achieved, if anything.
pub(super) fn point(history: &History, winner: Color) -> Option<String> {
    let who = side_name(winner);
    let plies = history.plies();
    let positions = history.positions();
    let Some(&last) = history.moves().last() else {
        return Some(format!("{who} has given mate."));
    };
    let moves = plies.div_ceil(2) as u32;
    if history.last().is_checkmate() {
        let is_forced =
            positions[0].turn() == winner && moves <= SHORT_MATE && mating_move(&positions[0], moves).is_some();
        return Some(match moves {
            1 if is_forced => format!("{who} mates at once."),
            _ if is_forced => format!("{who} mates in {moves}."),
            _ => format!("{who} gives mate."),
        });
    }
    Some(match (last.promotion(), last.capture()) {
        _ if history.last().turn() == winner => {
            let before = history.moves()[..plies - 1].last()?;
            let is_exchange = last.is_capture() && (before.is_capture() || before.is_promotion());
            is_exchange.then(|| format!("{who} exchanges into a won ending."))?
        }
        (Some(Role::Queen), _) => "The pawn queens.".into(),
        (Some(_), _) => "The pawn promotes.".into(),
        (None, Some(_)) if gain(history, winner) <= gain(history, !winner) => {
            format!("{who} exchanges into a won ending.")
        }
        (None, prey) => {
            let set_up = plies
                .checked_sub(3)
                .filter(|&at| positions[at + 1].board().role_at(last.to()) == prey);
            let prey = role_name(prey?);
            match set_up.and_then(|at| motif(&positions[at + 1], history.moves()[at].to(), last.to())) {
                Some(Motif::Fork) => format!("A fork wins the {prey}."),
                Some(Motif::Skewer) => format!("A skewer wins the {prey}."),
                Some(Motif::Pin) => format!("A pin wins the {prey}."),
                None => format!("{who} wins the {prey}."),
            }
        }
    })
}
