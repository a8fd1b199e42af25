//! The wins that a limit leaves, but makes longer: the shortest way is cursed in a later phase.

use std::collections::BTreeMap;
use std::sync::Arc;

use shakmaty::{ByColor, Color};

use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::atlas::{Entries, Known, Layer, Layout, MAX_ROWS, QuietMoves, Remembering};
use crate::engine::memory::{Archive, BlockLayer, Room};
use crate::engine::parallel;
use crate::engine::plan::Source;
use crate::engine::solve::{Retrace, Seen, Slice};
use crate::error::Result;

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

/// One side's winning in a slice, with no limit.
struct Unlimited<'a> {
    /// By side to move.
    layers: ByColor<Archive<'a>>,
    /// The wins none of whose best moves keeps a win under the limit.
    astray: Archive<'a>,
}

/// Finds, depth by depth, the wins with no limit none of whose best moves leads into `still_lost`.
struct BestMoves<'a> {
    moves: Vec<QuietMoves<'a>>,
    /// By block and row: the losses under the limit.
    still_lost: Vec<Vec<u64>>,
    /// Wins in n and losses in n - 1 come in either order, and wait here for each other under n.
    wins: BTreeMap<u32, Layer>,
    losses: BTreeMap<u32, Vec<Entries>>,
    astray: Archive<'a>,
}

impl BestMoves<'_> {
    fn add(&mut self, layer: &Layer) -> Result<()> {
        let plies = layer.label.depth.plies;
        if !layer.label.wins {
            let still_lost = parallel::map(layer.blocks.len(), &|block| {
                let rows = layer.blocks[block].iter();
                rows.map(|(row, lanes)| (row, lanes & self.still_lost[block][row]))
                    .collect()
            });
            self.losses.insert(plies + 1, still_lost);
            self.pair_up(plies + 1)
        } else if plies > 1 {
            self.wins.insert(plies, layer.clone());
            self.pair_up(plies)
        } else {
            // A mate is never delayed, and a delayed win in one has no zeroing move that still wins.
            self.astray.add(layer.clone())
        }
    }

    /// Goes through the wins in so many plies, if they and the losses that they lead to have both come.
    fn pair_up(&mut self, plies: u32) -> Result<()> {
        if !self.wins.contains_key(&plies) || !self.losses.contains_key(&plies) {
            return Ok(());
        }
        let wins = self.wins.remove(&plies).expect("they have come");
        let losses = self.losses.remove(&plies).expect("they have come");

        let blocks = parallel::map(wins.blocks.len(), &|block| {
            let found = &wins.blocks[block];
            if found.is_empty() {
                return Entries::default();
            }
            let mut has_a_move = [0; MAX_ROWS];
            self.moves[block].mark_predecessors(&losses, &mut has_a_move);
            found
                .iter()
                .map(|(row, lanes)| (row, lanes & !has_a_move[row]))
                .collect()
        });
        self.astray.add(Layer { blocks, ..wins })
    }
}

/// Adds to `later` the positions of `limited` that `unlimited` has at a lesser depth. Both come by rising depth.
fn add_later<'a>(limited: impl Iterator<Item = &'a BlockLayer<'a>>, unlimited: &[BlockLayer], later: &mut [u64]) {
    let mut sooner = vec![0; later.len()];
    let mut unlimited = unlimited.iter().peekable();
    for (label, found) in limited {
        while let Some((_, earlier)) = unlimited.next_if(|(other, _)| other.depth < label.depth) {
            for (row, lanes) in earlier.iter() {
                sooner[row] |= lanes;
            }
        }
        for (row, lanes) in found.iter() {
            later[row] |= lanes & sooner[row];
        }
    }
}

/// Compares a block under the limit with each winner's winning under none.
fn compare(seen: &Seen, unlimited: &ByColor<Unlimited>) -> Result<Delayed> {
    let rows = seen.slice.layout.rows();
    let mut later = vec![0; rows];
    for winner in Color::ALL {
        let wins = seen.turn == winner;
        let decided = seen
            .layers
            .iter()
            .filter(|(label, _)| label.wins == wins && !label.depth.cursed);
        add_later(
            decided,
            &unlimited[winner].layers[seen.turn].block(seen.number)?,
            &mut later,
        );
    }

    let mut misleading = vec![0; rows];
    for (_, found) in unlimited[seen.turn].astray.block(seen.number)? {
        for (row, lanes) in found.iter() {
            misleading[row] |= lanes & later[row];
        }
    }
    Ok(Delayed {
        later: later.into_iter().enumerate().collect(),
        misleading: misleading.into_iter().enumerate().collect(),
    })
}

impl Delays {
    pub fn new(source: &Source, material: Material) -> Result<Delays> {
        let unlimited = source.without_limits(material)?;
        Ok(Delays {
            layout: Arc::new(Layout::new(material)),
            unlimited: unlimited.map(|known| Box::new(Remembering::new(known)) as Box<dyn Known>),
            room: source.room.clone(),
        })
    }

    pub fn are_possible(&self) -> bool {
        self.unlimited.is_some()
    }

    /// By side to move and block. The slice must have its layers. A move keeps a win if it does so at `clock`.
    pub fn of(&self, slice: &Slice, clock: u32) -> Result<ByColor<Vec<Delayed>>> {
        let unlimited = ByColor {
            white: self.trace_unlimited(slice, Color::White, clock)?,
            black: self.trace_unlimited(slice, Color::Black, clock)?,
        };
        let of_turn = |turn| {
            parallel::try_map(slice.blocks().len(), &|block| {
                compare(&slice.see(block, turn)?, &unlimited)
            })
        };
        Ok(ByColor {
            white: of_turn(Color::White)?,
            black: of_turn(Color::Black)?,
        })
    }

    /// It has no layers if the limits change nothing.
    fn trace_unlimited<'a>(&'a self, slice: &Slice<'a>, winner: Color, clock: u32) -> Result<Unlimited<'a>> {
        let room = &self.room;
        let mut layers = ByColor::new_with(|_| Archive::new(room));
        let Some(known) = self.unlimited.as_deref() else {
            return Ok(Unlimited {
                layers,
                astray: Archive::new(room),
            });
        };

        let still_lost = parallel::try_map(slice.blocks().len(), &|block| {
            let verdicts = slice.see(block, !winner)?.verdicts(clock.saturating_add(1));
            Ok(verdicts.iter().map(|row| row.of(Verdict::Loss)).collect())
        })?;
        let mut best_moves = BestMoves {
            moves: QuietMoves::of_slice(slice.layout, slice.number, winner),
            still_lost,
            wins: BTreeMap::new(),
            losses: BTreeMap::new(),
            astray: Archive::new(room),
        };
        let retrace = Retrace {
            layout: &self.layout,
            slice: slice.number,
            winner,
            limit: Limit::None,
            known,
            room,
        };
        retrace.run(&mut |layer| {
            best_moves.add(&layer)?;
            layers[layer.label.turn].add(layer)
        })?;
        Ok(Unlimited {
            layers,
            astray: best_moves.astray,
        })
    }
}
