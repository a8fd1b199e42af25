//! The wins that a limit leaves, but makes longer: the shortest way is cursed in a later phase.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{ByColor, Color};

use crate::chess::material::Material;
use crate::chess::rules::{Depth, Limit, Verdict};
use crate::engine::atlas::{Archive, Entries, Known, Label, Layer, Layout, QuietMoves, Remembering, Room, Slice};
use crate::engine::plan::Source;
use crate::engine::solve::retrace;
use crate::error::Result;
use crate::system::machine::vectorized;

/// The rows of one block, with one side to move.
pub(crate) struct Delayed {
    /// Still won or lost from clock 0, at a greater distance than with no limit.
    pub later: Entries,
    /// Those of them in which no move that is best with no limit keeps a win.
    pub misleading: Entries,
}

/// Sets an endgame's slices against the same with no limit.
pub(crate) struct Delays {
    layout: Arc<Layout>,
    /// `None` if the limits change nothing.
    unlimited: Option<Box<dyn Known>>,
    room: Room,
}

/// Finds, depth by depth, the wins with no limit none of whose best moves leads into `still_lost`.
struct BestMoves<'a> {
    moves: Vec<QuietMoves<'a>>,
    /// By block and row.
    still_lost: Vec<Vec<u64>>,
    /// Layers that wait for their partner, by the depth of the wins.
    wins: BTreeMap<u32, Layer>,
    losses: BTreeMap<u32, Vec<Entries>>,
    astray: Archive<'a>,
}

impl BestMoves<'_> {
    fn add(&mut self, layer: &Layer) {
        let depth = layer.label.depth.plies + u32::from(!layer.label.wins);
        match (layer.label.wins, depth) {
            // A mate is never delayed, and a delayed win in one has no zeroing move that still wins.
            (true, 1) => return self.astray.add(layer.clone()),
            (true, _) => drop(self.wins.insert(depth, layer.clone())),
            (false, _) => {
                let kept = |(found, lost): (&Entries, &Vec<u64>)| {
                    found.iter().map(|(row, lanes)| (row, lanes & lost[row])).collect()
                };
                self.losses
                    .insert(depth, layer.blocks.par_iter().zip(&self.still_lost).map(kept).collect());
            }
        }
        if self.wins.contains_key(&depth)
            && let Some(losses) = self.losses.remove(&depth)
        {
            let wins = self.wins.remove(&depth).expect("it is there");
            let without_a_move = |(found, moves): (&Entries, &QuietMoves)| {
                if found.is_empty() {
                    return Entries::default();
                }
                let mut marks = [0; 4096];
                vectorized!(|_| moves.mark_predecessors(&losses, &mut marks));
                found.iter().map(|(row, lanes)| (row, lanes & !marks[row])).collect()
            };
            self.astray.add(Layer {
                blocks: wins.blocks.par_iter().zip(&self.moves).map(without_a_move).collect(),
                ..wins
            });
        }
    }
}

/// The positions of `limited` that `unlimited` has at a lesser depth. Both come by rising depth.
fn later_than<'a>(
    limited: impl Iterator<Item = (Depth, &'a Entries)>,
    unlimited: &[(Label, Cow<Entries>)],
    later: &mut [u64],
) {
    let mut sooner = vec![0; later.len()];
    let mut unlimited = unlimited.iter().peekable();
    for (depth, found) in limited {
        while let Some((_, earlier)) = unlimited.next_if(|(label, _)| label.depth < depth) {
            earlier.iter().for_each(|(row, lanes)| sooner[row] |= lanes);
        }
        found.iter().for_each(|(row, lanes)| later[row] |= lanes & sooner[row]);
    }
}

impl Delays {
    pub fn new(source: &Source, material: Material) -> Result<Delays> {
        let unlimited = source
            .without_limits(material)?
            .map(|known| Box::new(Remembering::new(known)) as _);
        Ok(Delays {
            layout: Arc::new(Layout::new(material)),
            unlimited,
            room: source.room.clone(),
        })
    }

    pub fn are_possible(&self) -> bool {
        self.unlimited.is_some()
    }

    /// By side to move and block. The slice must have its layers. A move keeps a win if it does so at `clock`.
    pub fn of(&self, slice: &Slice, clock: u32) -> Result<ByColor<Vec<Delayed>>> {
        let mut layers = ByColor::new_with(|_| ByColor::new_with(|_| Archive::new(&self.room)));
        let mut astray = ByColor::new_with(|_| Archive::new(&self.room));
        let blocks = || (0..slice.blocks().len()).into_par_iter();
        for (known, winner) in self
            .unlimited
            .iter()
            .flat_map(|known| Color::ALL.map(|winner| (known, winner)))
        {
            let lost = |block| {
                Ok(slice
                    .see(block, !winner)?
                    .verdicts(clock.saturating_add(1))
                    .iter()
                    .map(|row| row.of(Verdict::Loss))
                    .collect())
            };
            let mut best = BestMoves {
                moves: QuietMoves::of_slice(slice.layout, slice.number, winner),
                still_lost: blocks().map(lost).collect::<Result<_>>()?,
                wins: BTreeMap::new(),
                losses: BTreeMap::new(),
                astray: Archive::new(&self.room),
            };
            retrace(
                (&self.layout, slice.number),
                winner,
                (Limit::None, &**known),
                &self.room,
                &mut |layer| {
                    best.add(&layer);
                    layers[winner][layer.label.turn].add(layer);
                },
            )?;
            astray[winner] = best.astray;
        }
        let of_block = |turn: Color, block| {
            let seen = slice.see(block, turn)?;
            let rows = slice.layout.rows();
            let mut later = vec![0; rows];
            let mut misleading = vec![0; rows];
            for winner in Color::ALL {
                let decided = seen
                    .layers
                    .iter()
                    .filter(|(label, _)| label.wins == (turn == winner) && !label.depth.cursed);
                later_than(
                    decided.map(|(label, found)| (label.depth, &**found)),
                    &layers[winner][turn].block(block)?,
                    &mut later,
                );
            }
            for (_, found) in astray[turn].block(block)? {
                found
                    .iter()
                    .for_each(|(row, lanes)| misleading[row] |= lanes & later[row]);
            }
            let [later, misleading] = [later, misleading].map(|rows| rows.into_iter().enumerate().collect());
            Ok(Delayed { later, misleading })
        };
        let of_turn = |turn| blocks().map(|block| of_block(turn, block)).collect::<Result<_>>();
        Ok(ByColor {
            white: of_turn(Color::White)?,
            black: of_turn(Color::Black)?,
        })
    }
}
