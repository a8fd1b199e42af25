//! A zone together with its proof: every position that it holds.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use shakmaty::{Board, Chess, Color, Move, Position, Role};

use super::attack::{ATTACKER, Attack, AttackClass};
use super::graph::{DefenderSquares, Node, SetUpGraph, defenders};
use super::proof::{PositionSet, Proof};
use super::setup::SetUp;
use super::viewpoint::Viewpoint;
use super::zone::Zone;
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::after;
use crate::chess::symmetry::EDGE;

/// The position that shows a fortress is the best of so many.
const CANDIDATES: usize = 50_000;

/// A zone, with every position that it is proved to hold.
#[derive(Clone, Serialize)]
pub struct Fortress {
    /// The set-ups that the defender keeps to.
    pub zone: Zone,
    /// One that it holds, with the attacker to move.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// How many it holds, with the attacker to move.
    pub positions: u64,
    /// The same shape elsewhere on the board.
    pub copies: Vec<Fortress>,
    #[serde(skip)]
    pub(super) viewpoint: Viewpoint,
    #[serde(skip)]
    pub(super) attack: Arc<Attack>,
    /// The zone as the search has it.
    #[serde(skip)]
    pub(super) setups: Vec<DefenderSquares>,
    #[serde(skip)]
    held: PositionSet,
    /// Those in which the attacker, to move, can manoeuvre for ever.
    #[serde(skip)]
    lasting: Vec<u64>,
}

/// Less for a position that shows a fortress better: under pressure, with nothing hanging, and with play still to come.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Awkwardness {
    /// The attacker, who is to move, is in check or has a man to lose.
    attacker_hangs: bool,
    penalty: u32,
}

impl Awkwardness {
    fn of(position: &Chess) -> Awkwardness {
        let board = position.board();
        let attacker = position.turn();
        let target = board.king_of(!attacker).expect("both kings are on the board");

        let mut penalty = 2 * position.capture_moves().len() as u32;
        for (square, man) in board.iter().filter(|(_, man)| man.color == attacker) {
            // The king belongs close, a pawn on the sixth rank, and a piece three squares away.
            penalty += match man.role {
                Role::King => 3 * square.distance(target),
                Role::Pawn => 2 * (attacker.relative_rank(square.rank()) as u32).abs_diff(5),
                _ => square.distance(target).abs_diff(3),
            };
            if man.role != Role::Pawn && EDGE.contains(square) {
                penalty += 4;
            }
        }

        let attacker_hangs = match position.clone().swap_turn() {
            Ok(defender_to_move) => !defender_to_move.capture_moves().is_empty(),
            Err(_) => true,
        };
        Awkwardness {
            attacker_hangs,
            penalty,
        }
    }
}

impl Fortress {
    /// Proves that `setups` hold `start`, and that they are a fortress for it.
    pub(super) fn prove(
        graph: &SetUpGraph,
        attack: &Arc<Attack>,
        setups: &[DefenderSquares],
        start: Node,
        viewpoint: Viewpoint,
    ) -> Option<Fortress> {
        let proof = Proof::new(graph, setups);
        if !proof.holds(start) {
            return None;
        }

        // It is shown in the set-up that has the most lasting positions.
        let lasting = proof.lasting_from(start);
        let lasting_in = |setup: usize| proof.part(&lasting, setup);
        let home = proof
            .numbers()
            .max_by_key(|&setup| (attack.count(lasting_in(setup)), Reverse(setups[setup])))?;
        let shown = Node::all_in(setups[home], lasting_in(home))
            .filter_map(|node| graph.position(node))
            .take(CANDIDATES)
            .min_by_key(Awkwardness::of)?;

        let for_user = |setup: &DefenderSquares| {
            let men = setup.iter().zip(&graph.defenders);
            SetUp::of(men.map(|(&square, &man)| viewpoint.man_for_user(square, man)))
        };
        let mut zone = Zone::new(setups.iter().map(for_user).collect());
        zone.is_forgiving = proof.is_forgiving();

        Some(Fortress {
            zone,
            position: viewpoint.position_for_user(&shown),
            positions: attack.count(&proof.held[ATTACKER]),
            copies: Vec::new(),
            viewpoint,
            attack: Arc::clone(attack),
            setups: setups.into(),
            lasting: proof.lasting(),
            held: proof.held,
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
        SetUp::on(self.position.board(), !self.attacker()).expect("the position is one of the zone's")
    }

    /// The class of attack in words.
    pub fn attack(&self) -> String {
        AttackClass::of(self.position.board(), self.attacker()).to_string()
    }

    /// Whether the zone has the position's set-up and holds it. With the defender to move, play must go on.
    pub fn holds(&self, position: &Chess) -> bool {
        if Material::of(position.board()) != self.material() {
            return false;
        }
        let board = self.viewpoint.board_for_search(position.board());
        self.holds_in_search(&board, self.viewpoint.side(position.turn()))
    }

    /// The same, for a board of this endgame as the search has it.
    pub(super) fn holds_in_search(&self, board: &Board, turn: Color) -> bool {
        let Some(node) = Node::of(board, turn, &self.attack) else {
            return false;
        };
        let mut parts = self.parts(&self.held[turn]);
        parts.any(|(setup, held)| setup == node.setup && node.attackers.is_in(held))
    }

    /// Each set-up with its part of a set.
    fn parts<'s>(&self, set: &'s [u64]) -> impl Iterator<Item = (DefenderSquares, &'s [u64])> {
        self.setups.iter().copied().zip(set.chunks(self.attack.rows.len()))
    }

    /// The defender's moves that stay within the zone, and hold.
    pub fn replies(&self, position: &Chess) -> Vec<Move> {
        let moves = position.legal_moves().into_iter();
        moves.filter(|&mv| self.holds(&after(position, mv))).collect()
    }

    fn lasting_nodes(&self) -> impl Iterator<Item = Node> {
        let parts = self.parts(&self.lasting);
        parts.flat_map(|(setup, lasting)| Node::all_in(setup, lasting))
    }

    /// About `most` of the positions, attacker to move, in which he can play on for ever; those that show it best first.
    pub(crate) fn lasting_positions(&self, most: usize) -> Vec<Chess> {
        let defenders = defenders(Material::of(&self.viewpoint.board_for_search(self.position.board())));
        let stride = self.lasting_nodes().count() / (20 * most) + 1;
        let mut positions: Vec<_> = self
            .lasting_nodes()
            .step_by(stride)
            .filter_map(|node| node.position(&defenders, &self.attack))
            .map(|position| self.viewpoint.position_for_user(&position))
            .collect();
        positions.sort_by_cached_key(Awkwardness::of);

        // A quarter are awkward ones, which have their own traps, such as a piece that only seems to hang.
        let awkward = positions.split_off(positions.len().min(3 * most / 4));
        let stride = awkward.len().div_ceil(most.div_ceil(4)).max(1);
        positions.extend(awkward.into_iter().step_by(stride));
        positions
    }
}

/// Leaves out the proof, which is large.
impl fmt::Debug for Fortress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fortress")
            .field("zone", &self.zone)
            .field("position", &self.position)
            .field("positions", &self.positions)
            .field("copies", &self.copies)
            .finish_non_exhaustive()
    }
}
