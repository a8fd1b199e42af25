//! The moves of a decided position as a player would choose them. The tables care only for the next capture or pawn
//! move, so their choice often looks absurd.

use std::cmp::Reverse;

use shakmaty::{Chess, Move, Position, Role, Square};

use super::tactics::{gain, gives_a_piece_away, mating_move};
use crate::chess::rules::{History, Verdict, after};
use crate::judge::{Judgement, Precision, Probed, Prober, RankedMove};

/// Mates of up to so many moves are played, whatever the tables prefer.
const LONGEST_MATE_PLAYED: u32 = 2;
/// The winner takes so many plies longer rather than give a piece away.
const PATIENCE: u32 = 12;

/// The winner's move. He may take a detour to keep his pieces, but only until a position repeats. From then on each
/// move comes nearer to the goal, so no position stands a third time.
pub(super) fn winning_move(prober: &Prober, history: &History) -> Probed<Option<Move>> {
    let position = history.last();
    if has_repeated(history) {
        return quickest_win(prober, position);
    }

    let answer = prober.answer(position, Precision::Verdict)?;
    let Some(quickest) = answer.best_move else {
        return Ok(None);
    };
    if let Some(mate) = short_mate(position, &answer.judgement) {
        return Ok(Some(mate));
    }
    if !gives_a_piece_away(position, quickest) {
        return Ok(Some(quickest));
    }

    let moves = prober.moves(position, Precision::Verdict)?;
    let best = &moves[0];
    let detours = moves.iter().filter(|ranked| {
        let is_new = !history.positions().contains(&after(position, ranked.step));
        is_new && ranked.verdict == best.verdict && ranked.plies() <= best.plies() + PATIENCE
    });
    let plainest = detours.min_by_key(|ranked| {
        let mv = ranked.step;
        (gives_a_piece_away(position, mv), ranked.plies(), Reverse(gain(mv)))
    });
    Ok(Some(plainest.unwrap_or(best).step))
}

/// A move that surely comes nearer to mate, a capture or a pawn move.
pub(super) fn quickest_win(prober: &Prober, position: &Chess) -> Probed<Option<Move>> {
    Ok(prober.answer(position, Precision::Plies)?.best_move)
}

/// Whether some position has stood twice since the last capture or pawn move.
fn has_repeated(history: &History) -> bool {
    let first = history.plies().saturating_sub(history.last().halfmoves() as usize);
    (first..=history.plies()).any(|ply| history.occurrences(ply).count() > 1)
}

fn short_mate(position: &Chess, judgement: &Judgement) -> Option<Move> {
    let longest_plies = 2 * i64::from(LONGEST_MATE_PLAYED) - 1;
    if judgement.spare().is_some_and(|spare| spare <= longest_plies) {
        return None;
    }
    (1..=LONGEST_MATE_PLAYED)
        .filter(|&moves| judgement.plies < 2 * moves)
        .find_map(|moves| mating_move(position, moves))
}

/// What is wrong with a move of the loser's, gravest first. The least is chosen.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Flaws {
    verdict: Reverse<Verdict>,
    is_mated_at_once: bool,
    /// Where a pawn can move next, the tables see nothing between keeping the men and giving them away.
    gives_a_piece_away: bool,
    plies: Reverse<u32>,
    sets_no_trap: bool,
    /// How far the king stands from the nearest queening square.
    king_distance: Option<u32>,
    whim: u8,
}

/// The loser's move. `whim` settles ties.
pub(super) fn losing_move(prober: &Prober, position: &Chess, whim: &mut dyn FnMut() -> u8) -> Probed<Option<Move>> {
    let mut best: Option<(Flaws, Move)> = None;
    for ranked in prober.moves(position, Precision::Verdict)? {
        let flaws = flaws(prober, position, &ranked, whim())?;
        if best.as_ref().is_none_or(|(least, _)| flaws < *least) {
            best = Some((flaws, ranked.step));
        }
    }
    Ok(best.map(|(_, mv)| mv))
}

fn flaws(prober: &Prober, position: &Chess, ranked: &RankedMove, whim: u8) -> Probed<Flaws> {
    let loser = position.turn();
    let next = after(position, ranked.step);
    let king = next.board().king_of(loser).expect("both kings are on the board");
    let pawns = position.board().by_piece((!loser).pawn());
    let queening_square = |pawn: Square| Square::from_coords(pawn.file(), loser.backrank());
    Ok(Flaws {
        verdict: Reverse(ranked.verdict),
        is_mated_at_once: ranked.plies() <= 2 && mating_move(&next, 1).is_some(),
        gives_a_piece_away: pawns.any() && gives_a_piece_away(position, ranked.step),
        plies: Reverse(ranked.plies()),
        sets_no_trap: !queening_only_draws(prober, &next)?,
        king_distance: pawns.into_iter().map(|pawn| queening_square(pawn).distance(king)).min(),
        whim,
    })
}

/// Whether the side to move can make a queen that is not taken, and still draws by it, as in Saavedra's study.
fn queening_only_draws(prober: &Prober, position: &Chess) -> Probed<bool> {
    for mv in position.promotion_moves() {
        let promoted = after(position, mv);
        if mv.promotion() == Some(Role::Queen)
            && promoted.capture_moves().is_empty()
            && prober.fresh_verdict(&promoted)? == Verdict::Draw
        {
            return Ok(true);
        }
    }
    Ok(false)
}
