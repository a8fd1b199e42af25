//! Moves that zero the clock, and so leave the slice: captures, pawn moves and promotions.

use shakmaty::{Bitboard, ByColor, Color, Rank, Role, Square};

use super::address::SliceId;
use super::bits::set_bits;
use super::captures::{Capture, Remainder, Which};
use super::layout::{Block, LANE_SIDE, Layout, Squares, moved};
use super::strip::Counted;
use crate::chess::attacks::{ahead, bit};
use crate::chess::material::{Material, PROMOTIONS};

#[inline(always)]
pub(super) fn is_about_to_promote(pawn: Square, color: Color) -> bool {
    pawn.rank() == color.relative_rank(Rank::Seventh)
}

/// A pawn's move straight ahead.
pub(super) struct Push {
    pub pawn: usize,
    /// Of all the men, after it.
    pub squares: Squares,
    /// The square that a double step passes.
    pub passed: Option<Square>,
}

impl Push {
    pub fn promotes(&self) -> bool {
        Bitboard::BACKRANKS.contains(self.squares[self.pawn])
    }

    /// The squares that must be empty, besides the one that the pawn reaches.
    pub fn crossed(&self) -> u64 {
        self.passed.map_or(0, bit)
    }
}

/// A slice that a pawn's push leads to.
pub(crate) struct NextSlice {
    pub mover: Color,
    pub slice: SliceId,
}

impl Layout {
    /// Calls `visit` with each push of `mover` that no man on `occupied` is in the way of.
    fn each_push(&self, squares: &Squares, occupied: u64, mover: Color, visit: &mut dyn FnMut(&Push)) {
        for pawn in 0..self.pawns {
            if self.men[pawn].color != mover {
                continue;
            }
            let one_ahead = ahead(squares[pawn], mover);
            if occupied & bit(one_ahead) != 0 {
                continue;
            }
            visit(&Push {
                pawn,
                squares: moved(squares, pawn, one_ahead),
                passed: None,
            });

            if squares[pawn].rank() == mover.relative_rank(Rank::Second) {
                let two_ahead = ahead(one_ahead, mover);
                if occupied & bit(two_ahead) == 0 {
                    visit(&Push {
                        pawn,
                        squares: moved(squares, pawn, two_ahead),
                        passed: Some(one_ahead),
                    });
                }
            }
        }
    }

    /// Calls `visit` with each push that none of a strip's fixed men is in the way of.
    pub(super) fn each_push_of_strip(&self, block: &Block, strip: usize, mover: Color, visit: &mut dyn FnMut(&Push)) {
        let occupied = block.occupied | self.strip_squares(strip);
        self.each_push(&self.fixed(block, strip), occupied, mover, visit);
    }

    /// The slices of this endgame that one push leads to.
    pub fn slices_after(&self, slice: SliceId) -> Vec<NextSlice> {
        let squares = self.blocks(slice)[0].squares;
        let pawns = self.pawns_of(slice).fold(0, |pawns, (_, square)| pawns | bit(square));
        let mut next = Vec::new();
        for mover in Color::ALL {
            self.each_push(&squares, pawns, mover, &mut |push| {
                if !push.promotes() {
                    let slice = self.slice_with(self.men[..self.pawns].iter().copied().zip(push.squares));
                    next.push(NextSlice { mover, slice });
                }
            });
        }
        next
    }

    /// The numbers of a slice's pawns that are about to promote.
    pub fn ripe_pawns(&self, slice: SliceId) -> impl Iterator<Item = usize> {
        let squares = self.blocks(slice)[0].squares;
        (0..self.pawns).filter(move |&pawn| is_about_to_promote(squares[pawn], self.men[pawn].color))
    }

    pub fn has_ripe_pawn(&self, slice: SliceId) -> bool {
        self.ripe_pawns(slice).next().is_some()
    }
}

/// Every kind of zeroing move in an endgame.
pub(crate) struct Zeroing<'a> {
    pub layout: &'a Layout,
    pub(super) remainders: Vec<Remainder>,
    /// By the side that takes.
    pub(super) captures: ByColor<Vec<Capture>>,
}

impl<'a> Zeroing<'a> {
    pub fn new(layout: &'a Layout) -> Zeroing<'a> {
        let mut zeroing = Zeroing {
            layout,
            remainders: Vec::new(),
            captures: ByColor::default(),
        };
        for (victim, man) in layout.men.iter().enumerate() {
            if man.role != Role::King {
                zeroing.add_captures_of(victim);
            }
        }
        zeroing
    }

    fn add_captures_of(&mut self, victim: usize) {
        let layout = self.layout;
        let mover = !layout.men[victim].color;
        let mut survivors: Vec<_> = layout.men.iter().copied().map(Some).collect();
        survivors[victim] = None;

        let plain = self.remainders.len();
        self.remainders.push(Remainder {
            mover,
            survivors: survivors.clone(),
            promoted: None,
        });
        if mover == LANE_SIDE {
            self.captures[mover].push(Capture {
                capturer: None,
                victim,
                remainder: plain,
            });
        }
        for man in (0..layout.men.len()).filter(|&man| layout.men[man].color == mover) {
            let capturer = Some(man);
            self.captures[mover].push(Capture {
                capturer,
                victim,
                remainder: plain,
            });

            // No pawn stands on the last rank to be taken there.
            let may_promote = man < layout.pawns && victim >= layout.pawns;
            if !may_promote {
                continue;
            }
            for role in PROMOTIONS {
                let mut survivors = survivors.clone();
                survivors[man] = Some(role.of(mover));
                let remainder = self.remainders.len();
                self.remainders.push(Remainder {
                    mover,
                    survivors,
                    promoted: Some(role),
                });
                self.captures[mover].push(Capture {
                    capturer,
                    victim,
                    remainder,
                });
            }
        }
    }

    /// The endgames that captures lead to, each with the side to move there.
    pub fn after_captures(&self) -> impl Iterator<Item = (Material, Color)> {
        self.remainders.iter().map(|left| (left.material(), !left.mover))
    }

    /// For each row of a block, the lanes in which `turn` is not in check and has no capture; and some illegal ones.
    pub fn calm(&self, turn: Color, block: &Block) -> Vec<u64> {
        // A placement is legal with the other side to move just where this side is not in check.
        let mut calm = self.layout.legal_strips(block, !turn);
        for strip in set_bits(self.layout.strips_of(block)) {
            calm[strip].remove(&self.legal_captures(block, strip, turn).once);
        }
        bytemuck::cast_slice(&calm).to_vec()
    }

    /// Counts the legal captures of a strip's legal positions.
    fn legal_captures(&self, block: &Block, strip: usize, mover: Color) -> Counted {
        let mut count = Counted::NONE;

        self.count_captures(block, strip, mover, Which::Legal, &mut count);
        count
    }

    /// Counts all their legal zeroing moves.
    pub fn legal_moves(&self, block: &Block, strip: usize, mover: Color) -> Counted {
        let mut count = self.legal_captures(block, strip, mover);
        self.layout.each_push_of_strip(block, strip, mover, &mut |push| {
            // What a pawn becomes does not bear on its own king's safety.
            let after = self.layout.legal_with(&push.squares, !mover);
            count.add_crossing(&after, push.crossed());
            if push.promotes() {
                // There are four of them, and counting stops at two.
                count.add_crossing(&after, push.crossed());
            }
        });
        count
    }
}
