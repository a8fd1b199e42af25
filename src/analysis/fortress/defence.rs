//! How one position is held: inside a fortress, on the way to one, by the rule, by active play, or not at all.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use shakmaty::{Chess, Color, Move, Position, Role};

use super::Fortress;
use super::attack::{Attack, Class};
use super::hold::{ATTACKER, Hold};
use super::search::{Effort, SMALL, burden, core, is_small, smallest};
use super::siege::{Siege, Spot, Stand};
use super::viewpoint::Viewpoint;
use crate::chess::material::Material;
use crate::chess::rules::{Verdict, after};
use crate::engine::atlas::{Layout, Refuge, SliceId};
use crate::engine::plan::Source;
use crate::error::Result;
use crate::judge::{Judge, Judgement, Precision};

/// For each of two searches that run side by side.
const EFFORT: Effort = Effort {
    work: 500_000_000,
    widest: 3 * SMALL,
    patience: 300,
};
/// The longest way into a fortress that is looked for, in moves.
const LONGEST_WAY: usize = 15;

/// How the defender stands.
pub enum Standing {
    /// The zone holds the position.
    Inside(Box<Fortress>),
    /// These moves keep the draw and end in a position that the zone holds.
    OnTheWay(Box<Fortress>, Vec<Move>),
    /// The draw comes soon, by a capture, a promotion, stalemate or perpetual check.
    Brief,
    /// Drawn, and no small zone was found.
    Active,
    /// Drawn, in an endgame that cannot be read whole.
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
#[non_exhaustive]
pub struct Defence {
    /// The position.
    pub position: Chess,
    /// The side that tries to win.
    pub attacker: Color,
    /// Its verdict, for the side to move.
    pub judgement: Judgement,
    /// What that rests on.
    pub standing: Standing,
}

impl Defence {
    /// Judges the position, and if it is drawn looks for a small zone that holds it.
    pub fn of(judge: &Judge, position: &Chess, attacker: Color) -> Result<Defence> {
        let material = Material::of(position.board());
        judge.source().prepare(material)?;
        let judgement = judge.one(|prober| prober.judgement(position, Precision::Plies))?;
        let standing = match if position.turn() == attacker {
            judgement.verdict
        } else {
            -judgement.verdict
        } {
            Verdict::Draw if position.is_game_over() => Standing::Brief,
            Verdict::Draw if judge.source().check_whole(material).is_err() => Standing::NotSearched,
            Verdict::Draw => match search(judge.source(), position, attacker)? {
                Standing::Active => by_a_pawn_move(judge, position, attacker)?.unwrap_or(Standing::Active),
                standing => standing,
            },
            Verdict::CursedWin => Standing::Sheltered(match judgement.spare() {
                Some(late) => Some((late.unsigned_abs() as u32).div_ceil(2)),
                None => {
                    let needs = judge.needs(std::slice::from_ref(position)).remove(0).ok().flatten();
                    needs
                        .and_then(|needs| needs.checked_sub(judgement.limit.plies() / 2))
                        .filter(|&spare| spare > 0)
                }
            }),
            Verdict::Win => Standing::Lost,
            Verdict::Loss | Verdict::BlessedLoss => Standing::Winning,
        };
        Ok(Defence {
            position: position.clone(),
            attacker,
            judgement,
            standing,
        })
    }

    /// The fortress that the defender is in, or on his way to.
    pub fn fortress(&self) -> Option<&Fortress> {
        if let Standing::Inside(fortress) | Standing::OnTheWay(fortress, _) = &self.standing {
            Some(fortress)
        } else {
            None
        }
    }
}

/// A zone leaves the defender's pawns where they are, but his first move may put one where it belongs.
fn by_a_pawn_move(judge: &Judge, position: &Chess, attacker: Color) -> Result<Option<Standing>> {
    let is_push = |mv: &Move| mv.role() == Role::Pawn && !mv.is_capture() && !mv.is_promotion();
    for push in position
        .legal_moves()
        .into_iter()
        .filter(|mv| position.turn() != attacker && is_push(mv))
    {
        let pushed = after(position, push);
        if pushed.legal_ep_square().is_none() && judge.one(|prober| prober.fresh_verdict(&pushed))? == Verdict::Draw {
            match search(judge.source(), &pushed, attacker)? {
                Standing::Inside(fortress) => return Ok(Some(Standing::OnTheWay(fortress, vec![push]))),
                Standing::OnTheWay(fortress, way) => {
                    return Ok(Some(Standing::OnTheWay(fortress, [vec![push], way].concat())));
                }
                _ => {}
            }
        }
    }
    Ok(None)
}

/// The slices that play can be in while the defender's pawns stand still and the attacker's keep their files.
fn slices_near(position: &Chess) -> Vec<SliceId> {
    let board = position.board();
    let layout = Layout::new(Material::of(position.board()));
    let mut placements = vec![Vec::new()];
    for (square, pawn) in board.iter().filter(|(_, man)| man.role == Role::Pawn) {
        let ranks = if pawn.color == ATTACKER {
            1..7
        } else {
            square.rank() as u32..square.rank() as u32 + 1
        };
        let squares = ranks.map(|rank| shakmaty::Square::new(8 * rank + square.file() as u32));
        let with = |square| {
            placements
                .iter()
                .filter(move |pawns: &&Vec<_>| pawns.iter().all(|&(_, other)| other != square))
                .map(move |pawns| [&pawns[..], &[(pawn, square)]].concat())
        };
        placements = squares.flat_map(with).collect();
    }
    let mut slices: Vec<_> = placements
        .into_iter()
        .map(|pawns| layout.slice_with(pawns.into_iter()))
        .collect();
    slices.sort_unstable();
    slices.dedup();
    slices
}

fn best_zone(
    refuge: &Refuge,
    attack: &Attack,
    start: Spot,
    known: Option<&[Stand]>,
    effort: Effort,
) -> Option<Vec<Stand>> {
    let search = |seed| smallest(&Siege::new(refuge, attack), start, known.map(Into::into), effort, seed);
    (0..2)
        .into_par_iter()
        .filter_map(search)
        .collect::<Vec<_>>()
        .into_iter()
        .min_by_key(|zone| burden(zone))
}

fn search(source: &Source, position: &Chess, attacker: Color) -> Result<Standing> {
    let viewpoint = Viewpoint::of(position.board(), attacker);
    let inner = viewpoint.inward_position(position);
    let Some(attack) = Attack::new(Class::of(inner.board(), ATTACKER)).map(Arc::new) else {
        return Ok(Standing::NotSearched);
    };
    let refuge = source.refuge(Material::of(inner.board()), &slices_near(&inner))?;
    let siege = Siege::new(&refuge, &attack);
    let start = siege.spot(&inner).expect("the class is the position's");
    if start.turn != ATTACKER && siege.waiting(&siege.post(&start.stand))[start.row] & start.lane == 0 {
        return Ok(Standing::Brief);
    }
    let Some(zone) = best_zone(&refuge, &attack, start, None, EFFORT) else {
        return Ok(Standing::Active);
    };
    let Some(mut whole) = Fortress::prove(&siege, &attack, &zone, start, viewpoint) else {
        return Ok(Standing::Brief);
    };
    let inner_core = core(&siege, &zone, start)
        .filter(|(core, _)| core.len() < zone.len())
        .and_then(|(core, home)| {
            let core = best_zone(
                &refuge,
                &attack,
                home,
                Some(&core),
                Effort {
                    work: EFFORT.work / 4,
                    ..EFFORT
                },
            )?;
            Fortress::prove(&siege, &attack, &core, home, viewpoint)
        });
    // A zone that is hardly smaller is no reason to go anywhere.
    let worth_going =
        |core: &Fortress| is_small(&core.stands) && (5 * core.zone.size() <= 4 * zone.len() || !is_small(&zone));
    if let Some(core) = inner_core
        .filter(worth_going)
        .filter(|core| !core.stands.contains(&start.stand))
    {
        let wider: Vec<_> = zone
            .iter()
            .chain(core.stands.iter().filter(|stand| !zone.contains(stand)))
            .copied()
            .collect();
        if let Some(way) = way_into(&core, &Hold::new(&siege, &wider), position) {
            return Ok(Standing::OnTheWay(Box::new(core), way));
        }
    }
    if !is_small(&zone) {
        return Ok(Standing::Active);
    }
    let shown = if position.turn() == attacker {
        Some(position.clone())
    } else {
        whole.replies(position).first().map(|&reply| after(position, reply))
    };
    whole.position = shown.expect("a held position has a reply");
    Ok(Standing::Inside(Box::new(whole)))
}

/// A line in which the attacker comes nearer, and the defender takes the shortest safe way into `goal`.
fn way_into(goal: &Fortress, wider: &Hold, start: &Chess) -> Option<Vec<Move>> {
    let siege = wider.siege;
    let attacker = goal.attacker();
    let mut steps: Vec<_> = wider
        .posts
        .iter()
        .map(|post| goal.stands.contains(&post.stand).then_some(0))
        .collect();
    let mut queue: VecDeque<_> = (0..steps.len()).filter(|&post| steps[post].is_some()).collect();
    while let Some(post) = queue.pop_front() {
        for other in siege
            .moves(&wider.posts[post])
            .iter()
            .filter_map(|(stand, _)| wider.number_of(stand))
        {
            if steps[other].is_none() {
                steps[other] = steps[post].map(|steps: u32| steps + 1);
                queue.push_back(other);
            }
        }
    }
    let mut position = start.clone();
    let mut way = Vec::new();
    let mut seen = Vec::new();
    while way.len() < 2 * LONGEST_WAY && !(position.turn() == attacker && goal.holds(&position)) {
        let rate = |mv: Move| {
            let next = Some(after(&position, mv))
                .filter(|next| !mv.is_capture() && !mv.is_promotion() && !seen.contains(next))?;
            let spot = siege
                .spot(&goal.viewpoint.inward_position(&next))
                .filter(|&spot| wider.holds(spot))?;
            let kings = next.board().kings();
            let left = steps[wider.number_of(&spot.stand)?]?;
            let cost = match position.turn() == attacker {
                true => (next.is_check(), kings.first()?.distance(kings.last()?)),
                false => (!goal.holds(&next), left),
            };
            Some((cost, mv))
        };
        let (_, mv) = position
            .legal_moves()
            .into_iter()
            .filter_map(rate)
            .min_by_key(|&(cost, _)| cost)?;
        position.play_unchecked(mv);
        seen.push(position.clone());
        way.push(mv);
    }
    goal.holds(&position).then_some(way)
}
