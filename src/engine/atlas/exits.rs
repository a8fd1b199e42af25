//! What zeroing moves lead to, for the question whether one side wins.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{Bitboard, ByColor, Color, Piece, Position, Role, Square, attacks};

use super::chart::{Chart, Link, Plane, Stage, Staged};
use super::known::{Known, Wanted};
use super::layout::{Block, Layout, Squares};
use super::legal::legal;
use super::room::Room;
use super::scope::Scope;
use super::strip::{Strip, Wide};
use super::zeroing::{Counted, Legal, Push, Targets, Zeroing, is_about_to_promote, moved};
use super::{SliceId, StripAt};
use crate::chess::attacks::{ahead, bit};
use crate::chess::material::Material;
use crate::chess::rules::position;
use crate::error::Result;
use crate::system::machine::vectorized;

/// The positions of a slice that have a good promotion, and those that have two.
#[derive(Default)]
struct Promotions {
    once: Staged,
    /// Without strips unless moves are counted.
    twice: Staged,
    /// Those with a good under-promotion; likewise.
    lesser: Staged,
}

/// The good zeroing moves of an endgame: for the winner those that win, and for the other side those that escape.
pub(crate) struct Exits<'a> {
    pub zeroing: &'a Zeroing<'a>,
    pub winner: Color,
    /// By remainder; `None` for a side whose captures were not asked for.
    captured: Vec<Option<(Arc<Chart>, Link)>>,
    pub captures_have_curses: bool,
    /// By mover and slice. Each promoted endgame is as large as this one, so it is summed up here and let go.
    promotions: ByColor<BTreeMap<SliceId, Promotions>>,
    /// This endgame itself, by side to move, as far as it is filled.
    pub own: ByColor<Chart>,
}

struct Captured<'a>(&'a Exits<'a>, Stage);

impl Targets for Captured<'_> {
    #[inline(always)]
    fn row(&self, remainder: usize, squares: &Squares) -> u64 {
        let (chart, link) = self.0.captured[remainder]
            .as_ref()
            .expect("this side's captures are charted");
        link.row(chart, self.1, squares)
    }

    #[inline(always)]
    fn strip(&self, remainder: usize, squares: &Squares) -> Strip {
        let (chart, link) = self.0.captured[remainder]
            .as_ref()
            .expect("this side's captures are charted");
        link.strip(chart, self.1, squares)
    }
}

/// The same, where a pawn has taken and become less than a queen.
struct UnderPromoted<'a>(Captured<'a>);

impl UnderPromoted<'_> {
    fn has(&self, remainder: usize) -> bool {
        self.0.0.zeroing.remainders[remainder]
            .promoted
            .is_some_and(|role| role != Role::Queen)
    }
}

impl Targets for UnderPromoted<'_> {
    fn row(&self, remainder: usize, squares: &Squares) -> u64 {
        if self.has(remainder) {
            self.0.row(remainder, squares)
        } else {
            0
        }
    }

    fn strip(&self, remainder: usize, squares: &Squares) -> Strip {
        if self.has(remainder) {
            self.0.strip(remainder, squares)
        } else {
            Strip::EMPTY
        }
    }
}

impl<'a> Exits<'a> {
    /// For each of `winners`, exits that know the captures of `movers`.
    pub fn of_captures(
        layout: &Arc<Layout>,
        zeroing: &'a Zeroing,
        winners: &[Color],
        movers: &[Color],
        known: &dyn Known,
    ) -> Result<Vec<Exits<'a>>> {
        let remainders = || {
            zeroing
                .remainders
                .iter()
                .map(|left| (left.material(), left.mover.is_white()))
        };
        let mut distinct: Vec<_> = remainders()
            .filter(|&(_, white)| movers.contains(&Color::from_white(white)))
            .collect();
        distinct.sort();
        distinct.dedup();
        let load = |(material, white): (Material, bool)| {
            Ok((
                (material, white),
                known.charts(Wanted {
                    material,
                    turn: Color::from_white(!white),
                    winners,
                    scope: Scope::default(),
                })?,
            ))
        };
        let charts: BTreeMap<_, _> = distinct.into_par_iter().map(load).collect::<Result<_>>()?;
        let of_winner = |(at, &winner): (usize, &Color)| {
            let linked = remainders().zip(&zeroing.remainders).map(|(key, left)| {
                let chart = Arc::clone(&charts.get(&key)?[at]);
                let link = Link::new(&chart.layout, left.survivors.clone());
                Some((chart, link))
            });
            Exits {
                zeroing,
                winner,
                captured: linked.collect(),
                captures_have_curses: charts.values().any(|charts| charts[at].has_curses()),
                promotions: ByColor::default(),
                own: ByColor::new_with(|_| Chart::empty(Arc::clone(layout))),
            }
        };
        Ok(winners.iter().enumerate().map(of_winner).collect())
    }

    /// Makes `all` know the promotions of `movers` out of `slices`, and no others.
    /// `counts` keeps what `Counted::twice` needs.
    pub fn chart_promotions(
        all: &mut [Exits],
        (slices, movers): (&[SliceId], &[Color]),
        counts: bool,
        known: &dyn Known,
        room: &Room,
    ) -> Result<()> {
        let layout = all[0].zeroing.layout;
        all.iter_mut().for_each(|exits| exits.promotions = ByColor::default());
        for (piece, material) in layout
            .material
            .after_promotions()
            .filter(|(piece, _)| movers.contains(&piece.color))
        {
            // By the slice that it leads to: each slice with a pawn that can promote, and that pawn.
            let there = Layout::new(material);
            let mut ripe = BTreeMap::<SliceId, Vec<(SliceId, usize)>>::new();
            for &slice in slices {
                for pawn in layout
                    .ripe_pawns(slice)
                    .filter(|&pawn| layout.men[pawn].color == piece.color)
                {
                    let others = layout.pawns_of(slice).enumerate().filter(|&(other, _)| other != pawn);
                    ripe.entry(there.slice_with(others.map(|(_, other)| other)))
                        .or_default()
                        .push((slice, pawn));
                }
            }
            let targets = Vec::from_iter(ripe.keys().copied());
            let sides = if room.holds_both_sides(&there) { 2 } else { 1 };
            for targets in targets.chunks(room.slices_to_read(&there)) {
                let mut sources: Vec<_> = targets.iter().flat_map(|target| &ripe[target]).copied().collect();
                sources.sort_unstable();
                for some in all.chunks_mut(sides) {
                    let winners: Vec<_> = some.iter().map(|exits| exits.winner).collect();
                    let scope = Scope {
                        slices: Some(targets),
                        promoted: Some(piece),
                        blocks: None,
                    };
                    let charts = known.charts(Wanted {
                        material,
                        turn: !piece.color,
                        winners: &winners,
                        scope,
                    })?;
                    for (exits, chart) in some.iter_mut().zip(charts) {
                        exits.add_promotions(piece, &sources, &chart, counts);
                    }
                }
            }
        }
        Ok(())
    }

    /// `sources` are slices, in ascending order, each with a pawn that promotes into `promoted`.
    fn add_promotions(&mut self, piece: Piece, sources: &[(SliceId, usize)], promoted: &Chart, counts: bool) {
        let layout = self.zeroing.layout;
        let mover = piece.color;
        let has_curses = promoted.has_curses();
        let link = |pawn: usize| {
            let survivors = layout
                .men
                .iter()
                .enumerate()
                .map(|(man, &old)| Some(if man == pawn { piece } else { old }));
            (layout.men[pawn].color == mover).then(|| Link::new(&promoted.layout, survivors.collect()))
        };
        let links: Vec<_> = (0..layout.pawns).map(link).collect();
        let mut by_slice: Vec<_> = sources
            .chunk_by(|a, b| a.0 == b.0)
            .map(|pawns| {
                (
                    pawns[0].0,
                    pawns,
                    self.promotions[mover].remove(&pawns[0].0).unwrap_or_default(),
                )
            })
            .collect();
        by_slice.par_iter_mut().for_each(
            |&mut (
                slice,
                pawns,
                Promotions {
                    ref mut once,
                    ref mut twice,
                    ref mut lesser,
                },
            )| {
                for (planes, is_kept) in [(&mut *once, true), (&mut *twice, counts), (&mut *lesser, counts)] {
                    if is_kept && planes.rule.is_empty() {
                        planes.rule = layout.empty_plane(slice);
                    }
                    if has_curses && planes.theory.is_none() {
                        planes.theory = Some(planes.rule.clone());
                    }
                }
                for &(_, pawn) in pawns {
                    let link = links[pawn].as_ref().expect("the pawn is the mover's");
                    let add = |stage, once: &mut Plane, twice: &mut Plane| {
                        let good = |block: &Block, strip| {
                            let squares = layout.fixed(block, strip);
                            let to = ahead(block.squares[pawn], mover);
                            let is_open = (block.occupied | layout.strip_squares(strip)) & bit(to) == 0;
                            is_open.then(|| link.strip(promoted, stage, &moved(&squares, pawn, to)))
                        };
                        count_into(layout, slice, once, twice, good);
                    };
                    add(Stage::Rule, &mut once.rule, &mut twice.rule);
                    if let (Some(once), Some(twice)) = (&mut once.theory, &mut twice.theory) {
                        add(Stage::Theory, once, twice);
                    }
                    if counts && piece.role != Role::Queen {
                        add(Stage::Rule, &mut lesser.rule, &mut Plane::default());
                        lesser
                            .theory
                            .iter_mut()
                            .for_each(|lesser| add(Stage::Theory, lesser, &mut Plane::default()));
                    }
                }
            },
        );
        self.promotions[mover].extend(by_slice.into_iter().map(|(slice, _, summed)| (slice, summed)));
    }

    /// Lets go of a slice's promotions, once it has been traced and looked at.
    pub fn forget_promotions(&mut self, slice: SliceId) {
        self.promotions
            .iter_mut()
            .for_each(|slices| drop(slices.remove(&slice)));
    }

    /// Whether some zeroing move out of this slice might be good at one stage and not at the other.
    pub fn has_curses(&self, slice: SliceId) -> bool {
        let layout = self.zeroing.layout;
        self.captures_have_curses
            || self
                .promotions
                .iter()
                .any(|slices| slices.get(&slice).is_some_and(|summed| summed.once.theory.is_some()))
            || layout
                .slices_after(slice)
                .any(|(mover, next)| self.own[!mover].slices[next].theory.is_some())
    }

    /// Counts the good captures of a strip. Illegal positions may be counted too.
    pub fn captures(&self, block: &Block, strip: usize, mover: Color, stage: Stage) -> Counted {
        let mut count = Counted::NONE;
        self.zeroing
            .count_captures(block, strip, mover, &Captured(self, stage), &mut count);
        count
    }

    /// Counts all the good zeroing moves of a strip.
    pub fn moves(
        &self,
        StripAt {
            slice,
            block: number,
            strip,
        }: StripAt,
        mover: Color,
        stage: Stage,
    ) -> Counted {
        let layout = self.zeroing.layout;
        let block = &layout.blocks(slice)[number];
        let mut count = self.captures(block, strip, mover, stage);
        if layout.pawns == 0 {
            return count;
        }
        let is_ripe = (0..layout.pawns).any(|pawn| is_about_to_promote(block.squares[pawn], mover));
        let summed = is_ripe.then(|| self.promotions[mover].get(&slice)).flatten();
        vectorized!(|simd| {
            for promoting in summed.into_iter().flat_map(|summed| [&summed.once, &summed.twice]) {
                if let Some(movers) = promoting.at(stage).get(number * layout.strips + strip) {
                    count.add(Wide::load(simd, movers));
                }
            }
            for push in self.zeroing.pushes(block, strip, mover).filter(|push| !push.promotes) {
                count.add(Wide::load(simd, &self.after_push(&push, mover, stage)).clear_of(push.passed.map_or(0, bit)));
            }
        });
        count
    }

    /// The good positions after a pawn's step or leap.
    #[inline(always)]
    fn after_push(&self, push: &Push, mover: Color, stage: Stage) -> Strip {
        let layout = self.zeroing.layout;
        let mut after = self.own[!mover].strip(stage, &push.squares, layout.last_man());
        if let Some(passed) = push.passed.filter(|_| layout.pawns > 1) {
            self.allow_for_en_passant(&mut after, push, passed, stage);
        }
        after
    }

    /// The positions of a strip that have a good pawn move which neither takes, promotes nor checks.
    pub(super) fn quiet_pushes(&self, block: &Block, strip: usize, mover: Color, stage: Stage) -> Strip {
        let men = &self.zeroing.layout.men;
        let last = self.zeroing.layout.last_man();
        let mut count = Counted::NONE;
        for push in self.zeroing.pushes(block, strip, mover).filter(|push| !push.promotes) {
            let good = self.after_push(&push, mover, stage);
            let no_check = legal(&men[..last], &push.squares, men[last], mover);
            vectorized!(|simd| count
                .add((Wide::load(simd, &good) & Wide::load(simd, &no_check)).clear_of(push.passed.map_or(0, bit))));
        }
        count.once
    }

    /// Those that have a good under-promotion, if moves are counted.
    pub(super) fn under_promotions(
        &self,
        StripAt {
            slice,
            block: number,
            strip,
        }: StripAt,
        mover: Color,
        stage: Stage,
    ) -> Strip {
        let layout = self.zeroing.layout;
        let mut count = Counted::NONE;
        self.zeroing.count_captures(
            &layout.blocks(slice)[number],
            strip,
            mover,
            &UnderPromoted(Captured(self, stage)),
            &mut count,
        );
        if let Some(summed) = self.promotions[mover].get(&slice) {
            vectorized!(|simd| count.add(Wide::load(
                simd,
                &summed.lesser.at(stage)[number * layout.strips + strip]
            )));
        }
        count.once
    }

    /// Takes over the captures of `other`.
    pub fn take_captures(&mut self, other: Exits) {
        self.captured = other.captured;
        self.captures_have_curses = other.captures_have_curses;
    }

    /// Corrects the good positions after a double step for the opponent's right to take on `passed`.
    fn allow_for_en_passant(&self, good: &mut Strip, push: &Push, passed: Square, stage: Stage) {
        let layout = self.zeroing.layout;
        let last = self.zeroing.layout.last_man();
        let taker = !layout.men[push.pawn].color;
        let mut can_take = Strip::EMPTY;
        let mut takes_well = Strip::EMPTY;
        for capture in self.zeroing.captures[taker]
            .iter()
            .filter(|capture| capture.victim == push.pawn)
        {
            let beside =
                |&man: &usize| man < layout.pawns && attacks::pawn_attacks(taker, push.squares[man]).contains(passed);
            let Some(hunter) = capture.hunter.filter(beside) else {
                continue;
            };
            let squares = moved(&push.squares, hunter, passed);
            let legal = Legal(self.zeroing).strip(capture.remainder, &squares);
            let well = Captured(self, stage).strip(capture.remainder, &squares);
            for row in 0..64 {
                (can_take.0[row], takes_well.0[row]) =
                    (can_take.0[row] | legal.0[row], takes_well.0[row] | well.0[row]);
            }
        }
        if can_take == Strip::EMPTY {
            return;
        }
        let legal = legal(&layout.men[..last], &push.squares, layout.men[last], taker);
        for (row, square) in Square::ALL.into_iter().enumerate() {
            good.0[row] &= !takes_well.0[row];
            // What would be stalemate is none if the capture is there, even one that loses.
            let must_lose_by_it = legal.0[row] & can_take.0[row] & !takes_well.0[row] & !good.0[row];
            for king in Bitboard(if taker == self.winner { 0 } else { must_lose_by_it }) {
                let board = layout.board(&moved(&push.squares, last, square), king);
                if position(board, taker).is_some_and(|position| position.is_stalemate()) {
                    good.0[row] |= bit(king);
                }
            }
        }
    }
}

/// Adds the positions that `movers` gives for each strip of a slice to `once`; and to `twice`, if that has strips,
/// those that were there already.
fn count_into(
    layout: &Layout,
    slice: SliceId,
    once: &mut Plane,
    twice: &mut Plane,
    movers: impl Fn(&Block, usize) -> Option<Strip> + Sync,
) {
    let mut twice: Vec<_> = twice.chunks_mut(layout.strips).collect();
    twice.resize_with(layout.blocks(slice).len(), Default::default);
    (once.par_chunks_mut(layout.strips), twice, layout.blocks(slice))
        .into_par_iter()
        .for_each(|(once, twice, block)| {
            for strip in Bitboard(layout.strips_of(block)).into_iter().map(usize::from) {
                let Some(movers) = movers(block, strip) else { continue };
                let mut count = Counted {
                    once: once[strip],
                    twice: twice.get(strip).copied().unwrap_or(Strip::EMPTY),
                };
                vectorized!(|simd| count.add(Wide::load(simd, &movers)));
                once[strip] = count.once;
                twice.get_mut(strip).into_iter().for_each(|twice| *twice = count.twice);
            }
        });
}
