//! Moves that zero the clock, and so leave the slice: captures, pawn moves and promotions.

use fearless_simd::Simd;
use shakmaty::{Bitboard, ByColor, Color, Piece, Rank, Role, Square};

use super::SliceId;
use super::layout::{Block, LANE_SIDE, Layout, Squares};
use super::legal::{GEOMETRY, legal};
use super::strip::{Strip, Wide};
use crate::chess::attacks::{ahead, attacked_from, bit};
use crate::chess::material::{Material, PROMOTIONS};
use crate::system::machine::vectorized;

#[inline(always)]
pub(super) fn is_about_to_promote(pawn: Square, color: Color) -> bool {
    pawn.rank() == color.relative_rank(Rank::Seventh)
}

#[inline(always)]
pub(super) fn moved(squares: &Squares, man: usize, to: Square) -> Squares {
    let square = |at: usize| if at == man { to } else { squares[at] };
    [square(0), square(1), square(2), square(3), square(4)]
}

impl Layout {
    /// The slices that a pawn's step or leap leads to, each with the side that makes it.
    pub fn slices_after(&self, slice: SliceId) -> impl Iterator<Item = (Color, SliceId)> {
        let squares = self.blocks(slice)[0].squares;
        (0..self.pawns).flat_map(move |pawn| {
            let mover = self.men[pawn].color;
            let step = ahead(squares[pawn], self.men[pawn].color);
            let may_leap = squares[pawn].rank() == mover.relative_rank(Rank::Second);
            let targets = [step, ahead(step, mover)].into_iter().take(1 + usize::from(may_leap));
            let is_open = move |to: &Square| !Bitboard::BACKRANKS.contains(*to) && !squares[..self.pawns].contains(to);
            targets.take_while(is_open).map(move |to| {
                (
                    mover,
                    self.slice_with(self.men.iter().copied().zip(moved(&squares, pawn, to)).take(self.pawns)),
                )
            })
        })
    }

    /// The numbers of a slice's pawns that are about to promote.
    pub fn ripe_pawns(&self, slice: SliceId) -> impl Iterator<Item = usize> {
        let pawns = self.pawns_of(slice).enumerate();
        pawns
            .filter(|&(_, (pawn, square))| is_about_to_promote(square, pawn.color))
            .map(|(number, _)| number)
    }
}

/// The men after some move, each under the number that he had.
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

    /// The legal positions after the move, as the man of this number takes every square.
    fn legal(&self, squares: &Squares, man: usize) -> Strip {
        let mut men = [LANE_SIDE.king(); 5];
        let mut places = *squares;
        let mut count = 0;
        for (other, survivor) in self.survivors.iter().enumerate().filter(|&(other, _)| other != man) {
            if let Some(survivor) = survivor {
                (men[count], places[count], count) = (*survivor, squares[other], count + 1);
            }
        }
        legal(
            &men[..count],
            &places,
            self.survivors[man].expect("he is on the board"),
            !self.mover,
        )
    }
}

pub(super) struct Capture {
    /// `None` for the black king.
    pub hunter: Option<usize>,
    pub victim: usize,
    /// The number of what remains.
    pub remainder: usize,
    promotes: bool,
}

/// Some set of the positions that each remainder has.
pub(super) trait Targets {
    fn row(&self, remainder: usize, squares: &Squares) -> u64;
    /// As the last man takes every square.
    fn strip(&self, remainder: usize, squares: &Squares) -> Strip;
}

pub(super) struct Push {
    pub pawn: usize,
    pub squares: Squares,
    /// The square that a double step passes.
    pub passed: Option<Square>,
    pub promotes: bool,
}

/// The positions that have one move of some kind or more, and those that have two or more.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    pub once: Strip,
    pub twice: Strip,
}

impl Counted {
    pub(super) const NONE: Counted = Counted {
        once: Strip::EMPTY,
        twice: Strip::EMPTY,
    };

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, movers: Wide<S>) {
        let once = Wide::load(movers.simd(), &self.once);
        (Wide::load(movers.simd(), &self.twice) | (once & movers)).store(&mut self.twice);
        (once | movers).store(&mut self.once);
    }
}

/// Every kind of zeroing move in an endgame.
pub(crate) struct Zeroing<'a> {
    pub layout: &'a Layout,
    pub(super) remainders: Vec<Remainder>,
    pub(super) captures: ByColor<Vec<Capture>>,
}

impl<'a> Zeroing<'a> {
    pub fn new(layout: &'a Layout) -> Zeroing<'a> {
        let mut zeroing = Zeroing {
            layout,
            remainders: Vec::new(),
            captures: ByColor::default(),
        };
        for (victim, prey) in layout
            .men
            .iter()
            .enumerate()
            .filter(|(_, prey)| prey.role != Role::King)
        {
            let mover = !prey.color;
            let mut survivors = layout.men.iter().copied().map(Some).collect::<Vec<_>>();
            survivors[victim] = None;
            let plain = zeroing.remainders.len();
            zeroing.remainders.push(Remainder {
                mover,
                survivors: survivors.clone(),
                promoted: None,
            });
            let men = (0..layout.men.len()).filter(|&man| layout.men[man].color == mover);
            for hunter in men.map(Some).chain((mover == LANE_SIDE).then_some(None)) {
                zeroing.captures[mover].push(Capture {
                    hunter,
                    victim,
                    remainder: plain,
                    promotes: false,
                });
                let Some(pawn) = hunter.filter(|&man| man < layout.pawns && prey.role != Role::Pawn) else {
                    continue;
                };
                for role in PROMOTIONS {
                    let mut survivors = survivors.clone();
                    let remainder = zeroing.remainders.len();
                    survivors[pawn] = Some(role.of(mover));
                    zeroing.remainders.push(Remainder {
                        mover,
                        survivors,
                        promoted: Some(role),
                    });
                    zeroing.captures[mover].push(Capture {
                        hunter,
                        victim,
                        remainder,
                        promotes: true,
                    });
                }
            }
        }
        zeroing
    }

    /// Counts the captures that lead into `targets`. Illegal positions may be counted too.
    pub(super) fn count_captures(
        &self,
        block: &Block,
        strip: usize,
        mover: Color,
        targets: &impl Targets,
        count: &mut Counted,
    ) {
        let layout = self.layout;
        let geometry = &*GEOMETRY;
        let squares = layout.fixed(block, strip);
        let last = layout.last_man();
        let occupied = block.occupied | layout.strip_squares(strip);
        vectorized!(|simd| for &Capture {
            hunter,
            victim,
            remainder,
            promotes,
        } in &self.captures[mover]
        {
            let to = squares[victim];
            let king_moves = geometry.attacks(Role::King);
            let Some(hunter) = hunter else {
                // The black king lands in the victim's own lane.
                count.add(if victim == last {
                    Wide::load(simd, king_moves).only_rows(targets.row(remainder, &squares))
                } else {
                    let landed = Wide::load(simd, &targets.strip(remainder, &squares)) & Wide::splat(simd, bit(to));
                    Wide::splat(simd, king_moves.0[to as usize]).only_rows(landed.rows())
                });
                continue;
            };
            let from = squares[hunter];
            let man = layout.men[hunter];
            if promotes != (man.role == Role::Pawn && is_about_to_promote(from, mover)) {
                continue;
            } else if hunter == last {
                let after = Wide::splat(simd, targets.row(remainder, &moved(&squares, hunter, to)));
                count.add(
                    (after & !Wide::load(simd, &geometry.between[to as usize]))
                        .only_rows(attacked_from(to, man, occupied)),
                );
            } else if victim == last {
                let mut after = Strip::EMPTY;
                for to in Bitboard(attacked_from(from, man, occupied) & !occupied) {
                    after.0[to as usize] = targets.row(remainder, &moved(&squares, hunter, to));
                }
                count.add(Wide::load(simd, &after) & !Wide::load(simd, &geometry.between[from as usize]));
            } else if attacked_from(from, man, occupied) & bit(to) != 0 {
                let after = targets.strip(remainder, &moved(&squares, hunter, to));
                count.add(Wide::load(simd, &after).clear_of(geometry.between(from, to)));
            }
        });
    }

    /// The pawn moves that none of a strip's fixed men is in the way of.
    #[inline(always)]
    pub(super) fn pushes(&self, block: &Block, strip: usize, mover: Color) -> impl Iterator<Item = Push> {
        let layout = self.layout;
        let squares = layout.fixed(block, strip);
        let occupied = block.occupied | layout.strip_squares(strip);
        (0..layout.pawns)
            .filter(move |&pawn| layout.men[pawn].color == mover)
            .flat_map(move |pawn| {
                let from = squares[pawn];
                let step = ahead(squares[pawn], mover);
                let push = |to: Square, passed: Option<Square>| {
                    let is_open = occupied & (bit(to) | bit(step)) == 0;
                    is_open.then(|| Push {
                        pawn,
                        squares: moved(&squares, pawn, to),
                        passed,
                        promotes: is_about_to_promote(from, mover),
                    })
                };
                let may_leap = from.rank() == mover.relative_rank(Rank::Second);
                [
                    push(step, None),
                    push(ahead(step, mover), Some(step)).filter(|_| may_leap),
                ]
                .into_iter()
                .flatten()
            })
    }

    /// The endgames that captures lead to, each with the side to move there.
    pub fn after_captures(&self) -> impl Iterator<Item = (Material, Color)> {
        self.remainders.iter().map(|left| (left.material(), !left.mover))
    }

    /// For each row of a block, the lanes in which `turn` is not in check and has no capture; and some illegal ones.
    pub fn calm(&self, turn: Color, block: &Block) -> Vec<u64> {
        // A placement is legal with the other side to move just where this side is not in check.
        let mut calm = self.layout.legal_rows(block, !turn);
        for strip in Bitboard(self.layout.strips_of(block)).into_iter().map(usize::from) {
            let captures = self.legal_captures(block, strip, turn).once;
            vectorized!(|_| calm[64 * strip..]
                .iter_mut()
                .zip(captures.0)
                .for_each(|(calm, captures)| *calm &= !captures));
        }
        calm
    }

    /// Counts the legal captures of a strip's legal positions.
    pub fn legal_captures(&self, block: &Block, strip: usize, mover: Color) -> Counted {
        let mut count = Counted::NONE;
        self.count_captures(block, strip, mover, &Legal(self), &mut count);
        count
    }

    /// Counts all their legal zeroing moves.
    pub fn legal_moves(&self, block: &Block, strip: usize, mover: Color) -> Counted {
        let mut count = self.legal_captures(block, strip, mover);
        let men = &self.layout.men;
        let last = self.layout.last_man();
        for push in self.pushes(block, strip, mover) {
            // What a pawn becomes does not bear on its own king's safety.
            let after = legal(&men[..last], &push.squares, men[last], !mover);
            vectorized!(|simd| for _ in 0..if push.promotes { 2 } else { 1 } {
                count.add(Wide::load(simd, &after).clear_of(push.passed.map_or(0, bit)));
            });
        }
        count
    }
}

/// Every legal position after a capture.
pub(super) struct Legal<'a>(pub &'a Zeroing<'a>);

impl Targets for Legal<'_> {
    fn row(&self, remainder: usize, squares: &Squares) -> u64 {
        // Any piece will do to make a strip of; the king only among pawns.
        let remainder = &self.0.remainders[remainder];
        let rank = |&man: &usize| remainder.survivors[man].map(|man| (man.role != Role::Pawn, man.role != Role::King));
        let man = (0..remainder.survivors.len())
            .max_by_key(rank)
            .expect("the king is left");
        remainder.legal(squares, man).0[squares[man] as usize]
    }

    fn strip(&self, remainder: usize, squares: &Squares) -> Strip {
        self.0.remainders[remainder].legal(squares, self.0.layout.last_man())
    }
}
