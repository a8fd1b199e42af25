//! A zone together with its proof: every position that it holds.

use std::cmp::Reverse;
use std::sync::Arc;

use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Role};

use super::attack::{Attack, Class};
use super::hold::{ATTACKER, Hold, Sets};
use super::siege::{Siege, Spot, Stand, stand_of};
use super::viewpoint::Viewpoint;
use super::{SetUp, Zone};
use crate::chess::material::Material;
use crate::chess::rules::after;
use crate::chess::symmetry::EDGE;

/// A zone, with every position that it is proved to hold.
#[derive(Clone)]
pub struct Fortress {
    /// The set-ups that the defender keeps to.
    pub zone: Zone,
    /// One that it holds, with the attacker to move.
    pub position: Chess,
    /// How many it holds, with the attacker to move.
    pub positions: u64,
    /// The same shape elsewhere on the board.
    pub copies: Vec<Fortress>,
    pub(super) viewpoint: Viewpoint,
    pub(super) attack: Arc<Attack>,
    pub(super) stands: Vec<Stand>,
    held: Sets,
    /// Those in which the attacker, to move, can manoeuvre for ever.
    lasting: Vec<u64>,
}

/// Lower for a position that shows a fortress better: under pressure, with nothing hanging, and with play still to come.
fn awkwardness(position: &Chess) -> (bool, u32) {
    let board = position.board();
    let attacker = position.turn();
    let target = board.king_of(!attacker).expect("both kings are on the board");
    let hangs = position
        .clone()
        .swap_turn()
        .map_or(true, |swapped| !swapped.capture_moves().is_empty());
    let of_man = |(square, man): (shakmaty::Square, shakmaty::Piece)| match man.role {
        Role::King => 3 * square.distance(target),
        Role::Pawn => 2 * (attacker.relative_rank(square.rank()) as u32).abs_diff(5),
        _ => square.distance(target).abs_diff(3),
    };
    let off_centre = |square: shakmaty::Square| 4 * u32::from(EDGE.contains(square));
    let men = board.iter().filter(|(_, man)| man.color == attacker);
    (
        hangs,
        men.map(|man| of_man(man) + if man.1.role == Role::Pawn { 0 } else { off_centre(man.0) })
            .sum::<u32>()
            + 2 * position.capture_moves().len() as u32,
    )
}

impl Fortress {
    /// Proves that `stands` hold `start`, and that they are a fortress for it.
    pub(super) fn prove(
        siege: &Siege,
        attack: &Arc<Attack>,
        stands: &[Stand],
        start: Spot,
        viewpoint: Viewpoint,
    ) -> Option<Fortress> {
        let hold = Some(Hold::new(siege, stands)).filter(|hold| hold.holds(start))?;
        let lasting = hold.lasting_from(start);
        let count = |set: &[u64]| {
            let distinct = set
                .iter()
                .enumerate()
                .filter(|&(at, _)| attack.is_distinct(at % hold.rows()));
            distinct.map(|(_, lanes)| u64::from(lanes.count_ones())).sum::<u64>()
        };
        let home = (0..stands.len()).max_by_key(|&post| (count(hold.part(&lasting, post)), Reverse(stands[post])))?;
        let spots = spots(stands[home], hold.part(&lasting, home));
        let shown = spots
            .filter_map(|spot| siege.position(spot))
            .take(50_000)
            .min_by_key(awkwardness)?;
        let set_up = |stand: &Stand| {
            SetUp::of(
                stand
                    .iter()
                    .copied()
                    .zip(siege.defenders.iter().copied())
                    .map(|man| viewpoint.outward_man(man)),
            )
        };
        Some(Fortress {
            zone: Zone::new(stands.iter().map(set_up).collect()),
            position: viewpoint.outward_position(&shown),
            positions: count(&hold.held[ATTACKER]),
            copies: Vec::new(),
            viewpoint,
            attack: Arc::clone(attack),
            stands: stands.into(),
            lasting: hold.lasting(),
            held: hold.held,
        })
    }

    /// The side that it holds against.
    pub fn attacker(&self) -> Color {
        self.viewpoint.attacker
    }

    /// Its endgame.
    pub fn material(&self) -> Material {
        Material::of(self.position.board())
    }

    /// The set-up of `position`.
    pub fn home(&self) -> SetUp {
        SetUp::of(
            self.position
                .board()
                .iter()
                .filter(|(_, man)| man.color != self.attacker()),
        )
    }

    /// The class of attack in words.
    pub fn attack(&self) -> String {
        Class::of(self.position.board(), self.attacker()).to_string()
    }

    /// Whether the zone has the position's set-up and holds it. With the defender to move, play must go on.
    pub fn holds(&self, position: &Chess) -> bool {
        Material::of(position.board()) == self.material()
            && self.holds_inwardly(
                &self.viewpoint.inward(position.board()),
                self.viewpoint.side(position.turn()),
            )
    }

    pub(super) fn holds_inwardly(&self, board: &Board, turn: Color) -> bool {
        let post = self.stands.iter().position(|stand| *stand == stand_of(board));
        let place = post.zip(self.attack.place(board));
        place.is_some_and(|(post, (row, lane))| self.held[turn][post * self.attack.rows.len() + row] & lane != 0)
    }

    /// The defender's moves that stay within the zone, and hold.
    pub fn replies(&self, position: &Chess) -> Vec<Move> {
        position
            .legal_moves()
            .into_iter()
            .filter(|&mv| self.holds(&after(position, mv)))
            .collect()
    }

    /// About `most` of the positions, attacker to move, in which the siege goes on; those that show it best first.
    pub(crate) fn siege_positions(&self, most: usize) -> Vec<Chess> {
        let all = || {
            self.stands
                .iter()
                .zip(self.lasting.chunks(self.attack.rows.len()))
                .flat_map(|(&stand, set)| spots(stand, set))
        };
        let defenders = super::siege::defenders(Material::of(&self.viewpoint.inward(self.position.board())));
        let stride = all().count() / (20 * most) + 1;
        let inner = all()
            .step_by(stride)
            .filter_map(|spot| spot.position(&defenders, &self.attack));
        let mut positions: Vec<_> = inner.map(|inner| self.viewpoint.outward_position(&inner)).collect();
        positions.sort_by_cached_key(awkwardness);
        // The odd ones have their own traps, such as a piece that only seems to hang.
        let odd = positions.split_off(positions.len().min(3 * most / 4));
        let stride = odd.len().div_ceil(most.div_ceil(4)).max(1);
        positions.extend(odd.into_iter().step_by(stride));
        positions
    }
}

/// The positions of one set-up's part of a set, with the attacker to move.
pub(super) fn spots(stand: Stand, set: &[u64]) -> impl Iterator<Item = Spot> {
    let of_row = move |(row, &lanes): (usize, &u64)| {
        Bitboard(lanes).into_iter().map(move |king| Spot {
            stand,
            row,
            lane: 1 << king as u32,
            turn: ATTACKER,
        })
    };
    set.iter().enumerate().flat_map(of_row)
}
