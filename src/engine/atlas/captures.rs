//! Counts the captures of a strip that lead into some set of positions.

use std::sync::Arc;

use shakmaty::{Bitboard, Color, Piece, Role};

use super::chart::Chart;
use super::layout::{Block, LANE_SIDE, Squares, moved};
use super::legal::{GEOMETRY, legal};
use super::link::Link;
use super::plane::Stage;
use super::strip::{Counted, Strip, Wide};
use super::zeroing::{Zeroing, is_about_to_promote};
use crate::chess::attacks::{attacked_from, bit};
use crate::chess::material::Material;
use crate::system::machine::vectorized;

/// The men after some capture, each under the number that he had.
pub(super) struct Remainder {
    pub mover: Color,
    pub survivors: Vec<Option<Piece>>,
    /// What the pawn that took has become.
    pub promoted: Option<Role>,
}

impl Remainder {
    pub fn material(&self) -> Material {
        Material::from_pieces(self.survivors.iter().flatten().copied())
    }

    pub fn is_under_promotion(&self) -> bool {
        self.promoted.is_some_and(|role| role != Role::Queen)
    }

    /// The legal positions after the capture, as the man of this number takes every square.
    fn legal_strip(&self, squares: &Squares, man: usize) -> Strip {
        let mut others = [LANE_SIDE.king(); 5];
        let mut their_squares = *squares;
        let mut count = 0;
        for (other, &survivor) in self.survivors.iter().enumerate() {
            if other != man
                && let Some(survivor) = survivor
            {
                others[count] = survivor;
                their_squares[count] = squares[other];
                count += 1;
            }
        }
        let last = self.survivors[man].expect("he is on the board");
        legal(&others[..count], &their_squares, last, !self.mover)
    }

    fn legal_row(&self, squares: &Squares) -> u64 {
        // Any piece will do to make a strip of; the king only among pawns.
        let fitness = |&man: &usize| self.survivors[man].map(|man| (man.role != Role::Pawn, man.role != Role::King));
        let man = (0..self.survivors.len()).max_by_key(fitness).expect("the king is left");
        self.legal_strip(squares, man).rows[squares[man] as usize]
    }
}

/// One man's capture of another, wherever they stand. Men go by their numbers in the layout.
pub(super) struct Capture {
    /// `None` for the black king.
    pub capturer: Option<usize>,
    pub victim: usize,
    /// The number of what remains.
    pub remainder: usize,
}

/// A remainder's chart, and the way to its men.
pub(super) struct LinkedChart {
    pub chart: Arc<Chart>,
    pub link: Link,
}

/// Which captures are counted. The charts are by remainder, and have the positions that are good to move into.
#[derive(Clone, Copy)]
pub(super) enum Which<'a> {
    Legal,
    Good(&'a [Option<LinkedChart>], Stage),
    GoodUnderPromotions(&'a [Option<LinkedChart>], Stage),
}

/// The positions that a capture must lead to if it is to count.
#[derive(Clone, Copy)]
pub(super) enum Targets<'a> {
    Legal(&'a Remainder),
    Charted(&'a LinkedChart, Stage),
}

impl Targets<'_> {
    #[inline(always)]
    fn row(self, squares: &Squares) -> u64 {
        match self {
            Targets::Legal(remainder) => remainder.legal_row(squares),
            Targets::Charted(LinkedChart { chart, link }, stage) => link.row(chart, stage, squares),
        }
    }

    /// As the last man takes every square.
    #[inline(always)]
    pub fn strip(self, squares: &Squares) -> Strip {
        match self {
            Targets::Legal(remainder) => remainder.legal_strip(squares, remainder.survivors.len() - 1),
            Targets::Charted(LinkedChart { chart, link }, stage) => link.strip(chart, stage, squares),
        }
    }
}

impl Zeroing<'_> {
    /// `None` if this capture never counts.
    #[inline(always)]
    pub(super) fn targets<'t>(&'t self, capture: &Capture, which: Which<'t>) -> Option<Targets<'t>> {
        let remainder = &self.remainders[capture.remainder];
        match which {
            Which::Legal => Some(Targets::Legal(remainder)),
            Which::GoodUnderPromotions(..) if !remainder.is_under_promotion() => None,
            Which::Good(charts, stage) | Which::GoodUnderPromotions(charts, stage) => {
                let chart = charts[capture.remainder]
                    .as_ref()
                    .expect("this side's captures are charted");
                Some(Targets::Charted(chart, stage))
            }
        }
    }

    /// Illegal positions may be counted too.
    pub(super) fn count_captures(&self, block: &Block, strip: usize, mover: Color, which: Which, count: &mut Counted) {
        let layout = self.layout;
        let geometry = &*GEOMETRY;
        let king_moves = geometry.attacks(Role::King);
        let squares = layout.fixed(block, strip);
        let last = layout.last_man();
        let occupied = block.occupied | layout.strip_squares(strip);

        vectorized!(|simd| {
            for capture in &self.captures[mover] {
                let to = squares[capture.victim];
                if let Some(capturer) = capture.capturer {
                    let promotes = capturer < layout.pawns && is_about_to_promote(squares[capturer], mover);
                    if promotes != self.remainders[capture.remainder].promoted.is_some() {
                        continue;
                    }
                }
                let Some(targets) = self.targets(capture, which) else {
                    continue;
                };

                // The last man's square is the row, and the black king's is the lane. So it matters which of them takes part.
                match capture.capturer {
                    None if capture.victim == last => {
                        // The king lands on the victim's square, so the lanes after the capture are the rows before it.
                        count.add(Wide::load(simd, king_moves).only_rows(targets.row(&squares)));
                    }
                    None => {
                        let landed = Wide::load(simd, &targets.strip(&squares)) & Wide::splat(simd, bit(to));
                        count.add(Wide::splat(simd, king_moves.rows[to as usize]).only_rows(landed.filled_rows()));
                    }
                    Some(capturer) if capturer == last => {
                        // From whichever square he comes, he lands in one row.
                        let after = Wide::splat(simd, targets.row(&moved(&squares, capturer, to)));
                        let unblocked = after & !Wide::load(simd, &geometry.between[to as usize]);
                        count.add(unblocked.only_rows(attacked_from(to, layout.men[capturer], occupied)));
                    }
                    Some(capturer) if capture.victim == last => {
                        let from = squares[capturer];
                        let mut after = Strip::EMPTY;
                        for to in Bitboard(attacked_from(from, layout.men[capturer], occupied) & !occupied) {
                            after.rows[to as usize] = targets.row(&moved(&squares, capturer, to));
                        }
                        count.add(Wide::load(simd, &after) & !Wide::load(simd, &geometry.between[from as usize]));
                    }
                    Some(capturer) => {
                        let from = squares[capturer];
                        if attacked_from(from, layout.men[capturer], occupied) & bit(to) != 0 {
                            let after = targets.strip(&moved(&squares, capturer, to));
                            count.add_crossing(&after, geometry.between(from, to));
                        }
                    }
                }
            }
        });
    }
}
