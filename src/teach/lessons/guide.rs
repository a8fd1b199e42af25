//! What a coach needs to teach a fortress: the attacker's tries, the natural move that loses, and a losing twin.

use std::cmp::Reverse;

use shakmaty::{Chess, Move, Position, Role};

use super::Refutation;
use super::problem::changes_material;
use super::tactics::{gives_a_piece_away, stalemating_capture};
use super::twin::Twin;
use crate::analysis::fortress::Fortress;
use crate::chess::rules::{Verdict, after, numbered};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};

/// The positions of a siege that are looked through for tries, and for twins.
pub(super) const POSITIONS: usize = 240;
pub(super) const ORIGINALS: usize = 24;
const TRIES: usize = 3;

/// A move of the attacker that sets the defender a problem.
#[derive(Debug, Clone)]
pub struct Try {
    pub position: Chess,
    pub attack: Move,
    /// Those within the zone.
    pub replies: Vec<Move>,
    /// All that keep the draw.
    pub saving: Vec<Move>,
    /// The replies that lose without giving anything away.
    pub traps: Vec<Move>,
}

#[derive(Debug, Clone)]
pub struct Mistake {
    pub test: Try,
    pub mv: Move,
    pub refutation: Refutation,
}

pub struct Guide {
    pub tries: Vec<Try>,
    pub mistake: Option<Mistake>,
    pub twin: Option<Twin>,
}

impl Try {
    /// The position that the defender faces.
    pub fn posed(&self) -> Chess {
        after(&self.position, self.attack)
    }

    /// Why the first reply holds, where there is more to it than keeping the set-up.
    pub fn trick(&self) -> Option<String> {
        let held = after(&self.posed(), self.replies[0]);
        stalemating_capture(&held).map(|capture| format!("{} would be stalemate.", numbered(&held, capture)))
    }

    fn all(prober: &Prober, fortress: Option<&Fortress>, position: &Chess) -> Probed<Vec<Try>> {
        let mut tries = Vec::new();
        for attack in position
            .legal_moves()
            .into_iter()
            .filter(|&attack| !changes_material(attack))
        {
            let posed = after(position, attack);
            if fortress.is_some_and(|fortress| !fortress.holds(&posed)) {
                continue;
            }
            let saving = prober.saving_moves(&posed)?;
            let is_trap = |mv: &Move| !saving.contains(mv) && !gives_a_piece_away(&posed, *mv);
            let traps: Vec<_> = posed.legal_moves().into_iter().filter(is_trap).collect();
            let is_open = !traps.is_empty() && !saving.iter().any(|&mv| changes_material(mv));
            if is_open && (fortress.is_some() || prober.fresh_verdict(&posed)? == Verdict::Draw) {
                let replies = fortress.map_or_else(|| saving.clone(), |fortress| fortress.replies(&posed));
                tries.push(Try {
                    position: position.clone(),
                    attack,
                    replies,
                    saving,
                    traps,
                });
            }
        }
        Ok(tries)
    }

    /// The tries from drawn `positions`: the most dangerous first, and each reply in each set-up once before any
    /// comes again.
    pub(super) fn hardest(judge: &Judge, positions: &[Chess], fortress: Option<&Fortress>) -> Result<Vec<Try>> {
        let all = judge.each(positions, |prober, position| Try::all(prober, fortress, position));
        let mut tries: Vec<_> = all
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        tries.sort_by_cached_key(|test| {
            let choices = test.saving.len() + test.traps.len();
            (
                test.trick().is_none(),
                test.saving.len().min(4),
                8 * test.saving.len() / choices,
                Reverse(test.traps.len().min(3)),
            )
        });
        let mut seen = Vec::new();
        let mut rounds: Vec<_> = tries
            .into_iter()
            .map(|test| {
                let kind = (test.position.them(), test.replies[0]);
                seen.push(kind);
                (seen.iter().filter(|&&other| other == kind).count(), test)
            })
            .collect();
        rounds.sort_by_key(|&(round, _)| round);
        Ok(rounds.into_iter().map(|(_, test)| test).collect())
    }
}

impl Mistake {
    /// Of the traps of these tries, one that looks like the right move and is refuted neither at once nor very late.
    fn most_natural(prober: &Prober, tries: &[Try]) -> Probed<Option<Mistake>> {
        let mut best: Option<(_, Mistake)> = None;
        for (test, &mv) in tries
            .iter()
            .flat_map(|test| test.traps.iter().take(4).map(move |trap| (test, trap)))
        {
            let refutation = Refutation::of(prober, &after(&test.posed(), mv))?;
            let is_alike = mv.role() == test.replies[0].role() || mv.role() == Role::King;
            let oddness = refutation.moves().abs_diff(4) + if is_alike { 0 } else { 3 };
            if best.as_ref().is_none_or(|(least, _)| oddness < *least) {
                best = Some((
                    oddness,
                    Mistake {
                        test: test.clone(),
                        mv,
                        refutation,
                    },
                ));
            }
        }
        Ok(best.map(|(_, mistake)| mistake))
    }
}

impl Guide {
    pub fn of(judge: &Judge, fortress: &Fortress) -> Result<Guide> {
        let mut tries = Try::hardest(judge, &fortress.siege_positions(POSITIONS), Some(fortress))?;
        let originals = [vec![fortress.position.clone()], fortress.siege_positions(ORIGINALS)].concat();
        let mistake = judge.one(|prober| Mistake::most_natural(prober, &tries[..tries.len().min(2 * TRIES)]))?;
        tries.truncate(TRIES);
        Ok(Guide {
            tries,
            mistake,
            twin: judge.one(|prober| Twin::of(prober, &originals, 1))?.pop(),
        })
    }
}
