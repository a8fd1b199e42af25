//! The placements of the attacker's men that break a set-up.

use serde::{Deserialize, Serialize};
use shakmaty::{Board, Chess, Piece, Position, Role, Square};

use super::basis::Basis;
use super::setup::{SetUp, members};
use super::strength::ranked_men;
use crate::chess::as_text;
use crate::chess::rules::{Verdict, position};
use crate::error::{Result, invalid};
use crate::judge::Judge;

/// How many breaking placements of a set-up are kept, and how many placements are tried.
const KEPT: usize = 100;
const TRIED: usize = 300_000;
/// How many are judged between looks at whether there are enough.
const BATCH: usize = 10 * KEPT;

/// A position that the attacker, to move, wins against a set-up.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Break {
    /// The defender's men and the attacker's pawns.
    pub setup: SetUp,
    /// With the attacker's other men.
    #[serde(with = "as_text")]
    pub position: Chess,
}

/// Up to 100 wins against a set-up, the most instructive first: with the attacker's king near, and quiet.
///
/// ```
/// use halfmove::analysis::fortress::{Basis, breaks};
/// use halfmove::{Filter, Judge, Source, Tables, shakmaty::Color};
///
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let basis = Basis::of_endgame(judge.source(), "KRvKB".parse()?, Color::White, Filter::default())?;
/// assert_eq!(breaks(&judge, &basis, &"kh8 bh6".parse()?)?.len(), 100);
/// # Ok::<(), halfmove::Error>(())
/// ```
pub fn breaks(judge: &Judge, basis: &Basis, setup: &SetUp) -> Result<Vec<Break>> {
    let fixed_men = ranked_men(basis.material, basis.attacker);
    if !setup.men().map(|(man, _)| man).eq(fixed_men) {
        invalid!(
            "`{setup}` does not have the defender's men and the attacker's pawns of {}",
            basis.material
        );
    }
    let board = setup.board();
    let target = board.king_of(!basis.attacker).expect("a set-up has its king");
    let mut kings = Vec::from_iter(!board.occupied());
    kings.sort_by_key(|king| king.distance(target));

    let mut placer = Placer {
        basis,
        board,
        tried: 0,
        positions: Vec::new(),
    };
    let mut breaks = Vec::new();
    for equally_near in kings.chunk_by(|a, b| a.distance(target) == b.distance(target)) {
        let mut positions = placer.positions_with_king_on(equally_near);
        positions.sort_by_cached_key(|position| (!position.capture_moves().is_empty(), position.is_check()));

        for batch in positions.chunks(BATCH) {
            judge.source().cancel().check()?;
            let verdicts = judge.each(batch, |prober, position| prober.fresh_verdict(position));
            for (position, verdict) in batch.iter().zip(verdicts) {
                if verdict? == Verdict::Win {
                    breaks.push(Break {
                        setup: *setup,
                        position: position.clone(),
                    });
                }
                if breaks.len() == KEPT {
                    return Ok(breaks);
                }
            }
        }
    }
    Ok(breaks)
}

/// Puts the attacker's king and pieces on a board in every way, until `TRIED` have been tried.
struct Placer<'a> {
    basis: &'a Basis,
    board: Board,
    tried: usize,
    /// The legal ones that the filter keeps.
    positions: Vec<Chess>,
}

impl Placer<'_> {
    fn positions_with_king_on(&mut self, squares: &[Square]) -> Vec<Chess> {
        let attacker = self.basis.attacker;
        let is_piece = |man: Piece| man.color == attacker && !matches!(man.role, Role::Pawn | Role::King);
        let pieces = members(self.basis.material, attacker, is_piece);
        for &square in squares {
            self.board.set_piece_at(square, attacker.king());
            self.place(&pieces);
            self.board.discard_piece_at(square);
        }
        std::mem::take(&mut self.positions)
    }

    fn place(&mut self, pieces: &[Piece]) {
        let Some((&piece, rest)) = pieces.split_first() else {
            self.tried += 1;
            if let Some(position) = position(self.board.clone(), self.basis.attacker)
                && self.basis.filter.keeps(&position)
            {
                self.positions.push(position);
            }
            return;
        };
        // Like pieces stand in ascending order.
        let twin = self.board.by_piece(piece).last();
        for square in !self.board.occupied() {
            if twin.is_some_and(|twin| square < twin) {
                continue;
            }
            self.board.set_piece_at(square, piece);
            self.place(rest);
            self.board.discard_piece_at(square);
            if self.tried >= TRIED {
                return;
            }
        }
    }
}
