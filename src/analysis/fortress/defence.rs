//! How one position is held: inside a fortress, on the way to one, by the rule, by active play, or not at all.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use shakmaty::{Bitboard, Chess, Color, Move, Piece, Position, Role, Square};

use super::attack::{ATTACKER, Attack, AttackClass, DEFENDER};
use super::graph::{DefenderSquares, Node, SetUpGraph};
use super::proof::Proof;
use super::proved::Fortress;
use super::refuge::Refuge;
use super::search::{Complexity, Core, Effort, SMALL, is_small, smallest};
use super::setup::check_size;
use super::viewpoint::Viewpoint;
use super::way::way_into;
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::{Verdict, after};
use crate::engine::atlas::{Layout, SliceId};
use crate::engine::plan::Source;
use crate::error::{Remedy, Result};
use crate::judge::{Judge, Judgement, Precision};

/// Searches that run side by side, each with its own seed.
const SEARCHES: u64 = 2;
/// For each of them.
const EFFORT: Effort = Effort {
    work: 500_000_000,
    widest: 3 * SMALL,
    patience: 300,
};
/// For making the core of a zone smaller.
const CORE_EFFORT: Effort = Effort {
    work: EFFORT.work / 4,
    ..EFFORT
};

/// How the defender stands.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Standing {
    /// The zone holds the position.
    Inside(Box<Fortress>),
    /// These moves keep the draw and end in a position that the zone holds.
    OnTheWay(Box<Fortress>, #[serde(with = "as_text")] Vec<Move>),
    /// The draw comes soon, by a capture, a promotion, stalemate or perpetual check.
    Brief,
    /// Drawn, and no small zone was found.
    Active,
    /// Drawn, in an endgame that cannot be read whole, or that has six men and is not in the store.
    NotSearched,
    /// Lost in theory, and drawn by rule: with so many moves to spare, where that is known.
    Sheltered(Option<u32>),
    /// Lost, under the rule too.
    Lost,
    /// The defender wins, at least in theory.
    Winning,
}

/// How one position is held.
///
/// ```
/// use halfmove::{Defence, Judge, Source, Tables, parse_position, shakmaty::Color};
///
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let wrong_bishop = parse_position("7k/8/6KP/8/4B3/8/8/8 w")?;
/// let defence = Defence::of(&judge, &wrong_bishop, Color::White)?;
/// assert!(defence.fortress().is_some_and(|fortress| fortress.holds(&wrong_bishop)));
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Defence {
    /// The position.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// The side that tries to win.
    #[serde(with = "as_text")]
    pub attacker: Color,
    /// Its verdict, for the side to move.
    pub judgement: Judgement,
    /// What that rests on.
    pub standing: Standing,
    /// What would let a zone be looked for, where the standing is [`Standing::NotSearched`] and anything would.
    pub remedy: Option<Remedy>,
}

impl Defence {
    /// Judges the position, and if it is drawn looks for a small zone that holds it.
    ///
    /// This never solves an endgame of six men; it uses one that the store has. A position that cannot be judged, such
    /// as one with more men than any table, is an error at once.
    pub fn of(judge: &Judge, position: &Chess, attacker: Color) -> Result<Defence> {
        let source = judge.source();
        let material = Material::of(position.board());

        // This comes first, since it refuses a board so full that even listing its later endgames would never end.
        let judgement = judge.one(|prober| prober.judgement(position, Precision::Plies))?;

        let mut remedy = None;
        let standing = match verdict_for(attacker, position.turn(), &judgement) {
            Verdict::Win => Standing::Lost,
            Verdict::CursedWin => Standing::Sheltered(moves_to_spare(judge, position, &judgement)),
            Verdict::Loss | Verdict::BlessedLoss => Standing::Winning,
            Verdict::Draw if position.is_game_over() => Standing::Brief,
            Verdict::Draw if check_size(material).is_err() => Standing::NotSearched,
            Verdict::Draw if would_solve_six_men(source, material) => {
                remedy = Some(Remedy::Solve(material.normalized()));
                Standing::NotSearched
            }
            Verdict::Draw if source.check_whole(material).is_err() => Standing::NotSearched,
            Verdict::Draw => match search(source, position, attacker)? {
                Standing::Active if position.turn() != attacker => search_after_pawn_moves(judge, position)?,
                standing => standing,
            },
        };
        Ok(Defence {
            position: position.clone(),
            attacker,
            judgement,
            standing,
            remedy,
        })
    }

    /// The fortress that the defender is in, or on his way to.
    pub fn fortress(&self) -> Option<&Fortress> {
        match &self.standing {
            Standing::Inside(fortress) | Standing::OnTheWay(fortress, _) => Some(fortress),
            _ => None,
        }
    }
}

/// The verdict for `side`, of a position in which it is the move of `turn`.
pub(super) fn verdict_for(side: Color, turn: Color, judgement: &Judgement) -> Verdict {
    if side == turn {
        judgement.verdict
    } else {
        -judgement.verdict
    }
}

/// A search reads the whole endgame, and those that are one capture or promotion away.
fn would_solve_six_men(source: &Source, material: Material) -> bool {
    let mut read = material.successors().chain([material]).map(Material::normalized);
    read.any(|endgame| source.check_unasked(endgame).is_err() && source.stored(endgame).is_none())
}

/// By how many moves a cursed win is too slow.
fn moves_to_spare(judge: &Judge, position: &Chess, judgement: &Judgement) -> Option<u32> {
    if let Some(late) = judgement.spare() {
        return Some((late.unsigned_abs() as u32).div_ceil(2));
    }
    // The win is too long from any clock, so only the limit that it needs can say. That is often out of reach.
    let Some(Ok(Some(needed))) = judge.needs(std::slice::from_ref(position)).pop() else {
        return None;
    };
    let allowed = judgement.limit.plies() / 2;
    (needed > allowed).then(|| needed - allowed)
}

/// A zone leaves the defender's pawns where they are, but his first move may put one where it belongs.
fn search_after_pawn_moves(judge: &Judge, position: &Chess) -> Result<Standing> {
    let attacker = !position.turn();
    for mv in position.legal_moves() {
        if mv.role() != Role::Pawn || mv.is_capture() || mv.is_promotion() {
            continue;
        }
        let pushed = after(position, mv);
        if pushed.legal_ep_square().is_some() || judge.one(|prober| prober.fresh_verdict(&pushed))? != Verdict::Draw {
            continue;
        }
        match search(judge.source(), &pushed, attacker)? {
            Standing::Inside(fortress) => return Ok(Standing::OnTheWay(fortress, vec![mv])),
            Standing::OnTheWay(fortress, mut way) => {
                way.insert(0, mv);
                return Ok(Standing::OnTheWay(fortress, way));
            }
            _ => {}
        }
    }
    Ok(Standing::Active)
}

/// The slices that play can be in while the defender's pawns stand still and the attacker's keep their files.
fn slices_near(position: &Chess) -> Vec<SliceId> {
    let board = position.board();
    let mut placements: Vec<Vec<(Piece, Square)>> = vec![Vec::new()];
    for (own_square, pawn) in board.iter().filter(|(_, man)| man.role == Role::Pawn) {
        let squares = if pawn.color == ATTACKER {
            Bitboard::from(own_square.file()) & !Bitboard::BACKRANKS
        } else {
            Bitboard::from(own_square)
        };
        for others in std::mem::take(&mut placements) {
            let taken: Bitboard = others.iter().map(|&(_, square)| square).collect();
            for square in squares & !taken {
                placements.push([&others[..], &[(pawn, square)]].concat());
            }
        }
    }

    let layout = Layout::new(Material::of(board));
    let slice_with = |pawns: Vec<_>| layout.slice_with(pawns.into_iter());
    let mut slices: Vec<_> = placements.into_iter().map(slice_with).collect();
    slices.sort_unstable();
    slices.dedup();
    slices
}

fn best_zone(
    refuge: &Refuge,
    attack: &Attack,
    start: Node,
    known: Option<&[DefenderSquares]>,
    effort: Effort,
) -> Option<Vec<DefenderSquares>> {
    let search = |seed| smallest(&SetUpGraph::new(refuge, attack), start, known, effort, seed);
    let zones: Vec<_> = (0..SEARCHES).into_par_iter().filter_map(search).collect();
    zones.into_iter().min_by_key(|zone| Complexity::of(zone))
}

/// How a drawn position is held without a pawn move.
fn search(source: &Source, position: &Chess, attacker: Color) -> Result<Standing> {
    source.cancel().check()?;
    let viewpoint = Viewpoint::of(position.board(), attacker);
    let searched = viewpoint.position_for_search(position);
    let Some(attack) = Attack::new(AttackClass::of(searched.board(), ATTACKER)).map(Arc::new) else {
        return Ok(Standing::NotSearched);
    };
    let refuge = Refuge::new(source, Material::of(searched.board()), &slices_near(&searched))?;
    let graph = SetUpGraph::new(&refuge, &attack);
    let start = graph.node(&searched).expect("the class is the position's");
    if start.turn == DEFENDER && !start.attackers.is_in(graph.waiting(&graph.entry(&start.setup))) {
        return Ok(Standing::Brief);
    }

    let zone = best_zone(&refuge, &attack, start, None, EFFORT);
    source.cancel().check()?;
    let Some(zone) = zone else {
        return Ok(Standing::Active);
    };
    let Some(mut fortress) = Fortress::prove(&graph, &attack, &zone, start, viewpoint) else {
        return Ok(Standing::Brief);
    };

    if let Some(goal) = smaller_goal(&refuge, &graph, &fortress, start) {
        let mut both = zone.clone();
        both.extend(goal.setups.iter().filter(|setup| !zone.contains(setup)));
        if let Some(way) = way_into(&goal, &Proof::new(&graph, &both), position) {
            return Ok(Standing::OnTheWay(Box::new(goal), way));
        }
    }
    if !is_small(&zone) {
        return Ok(Standing::Active);
    }

    fortress.position = if position.turn() == attacker {
        position.clone()
    } else {
        let replies = fortress.replies(position);
        after(position, *replies.first().expect("a held position has a reply"))
    };
    Ok(Standing::Inside(Box::new(fortress)))
}

/// A fortress that the defender is not in yet, and that is simpler than the `whole` zone that holds `start`.
fn smaller_goal(refuge: &Refuge, graph: &SetUpGraph, whole: &Fortress, start: Node) -> Option<Fortress> {
    let core = Core::of(graph, &whole.setups, start)?;
    if core.zone.len() >= whole.setups.len() {
        return None;
    }
    let zone = best_zone(refuge, &whole.attack, core.home, Some(&core.zone), CORE_EFFORT)?;

    // A zone that is hardly smaller is no reason to go anywhere.
    let is_much_smaller = 5 * zone.len() <= 4 * whole.setups.len() || !is_small(&whole.setups);
    if !is_small(&zone) || !is_much_smaller || zone.contains(&start.setup) {
        return None;
    }
    Fortress::prove(graph, &whole.attack, &zone, core.home, whole.viewpoint)
}
