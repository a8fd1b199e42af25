//! What a coach needs to teach a fortress: the attacker's tries, the natural move that loses, and a losing twin.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;
use shakmaty::{Chess, Move, Position, Role};

use super::refutation::Refutation;
use super::tactics::{changes_material, gives_a_piece_away, offers_stalemate, stalemating_capture};
use super::twin::Twin;
use crate::analysis::fortress::Fortress;
use crate::chess::as_text;
use crate::chess::rules::{Verdict, after, numbered};
use crate::error::Result;
use crate::judge::{Judge, Probed, Prober};

/// How many positions of a defence under attack are looked through for tries.
pub(super) const POSITIONS_FOR_TRIES: usize = 240;
/// How many are looked through for twins.
pub(super) const POSITIONS_FOR_TWINS: usize = 24;
const TRIES_SHOWN: usize = 3;

/// What a coach needs to teach one fortress.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Guide {
    /// The attacker's most dangerous tries.
    pub tries: Vec<Try>,
    /// The defender's most natural mistake.
    pub mistake: Option<Mistake>,
    /// A position that is almost the same, and lost.
    pub twin: Option<Twin>,
}

impl Guide {
    /// The guide to a fortress, whose endgame `judge` covers.
    pub fn of(judge: &Judge, fortress: &Fortress) -> Result<Guide> {
        let positions = fortress.lasting_positions(POSITIONS_FOR_TRIES);
        let mut tries = Try::hardest(judge, &positions, Some(fortress))?;
        tries.truncate(2 * TRIES_SHOWN);
        let mistake = judge.one(|prober| Mistake::most_natural(prober, &tries))?;
        tries.truncate(TRIES_SHOWN);

        let mut originals = vec![fortress.position.clone()];
        originals.extend(fortress.lasting_positions(POSITIONS_FOR_TWINS));
        let twin = judge.one(|prober| Twin::find(prober, &originals, 1))?.pop();
        Ok(Guide { tries, mistake, twin })
    }
}

/// A move of the attacker that sets the defender a problem.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Try {
    /// The position before it.
    #[serde(with = "as_text")]
    pub position: Chess,
    /// The move.
    #[serde(with = "as_text")]
    pub attack: Move,
    /// The replies that keep the fortress. There is at least one.
    #[serde(with = "as_text")]
    pub replies: Vec<Move>,
    /// All replies that keep the draw.
    #[serde(with = "as_text")]
    pub saving: Vec<Move>,
    /// The replies that lose without giving anything away. There is at least one.
    #[serde(with = "as_text")]
    pub traps: Vec<Move>,
}

impl Try {
    /// The position that the defender faces.
    pub fn posed(&self) -> Chess {
        after(&self.position, self.attack)
    }

    /// Why the first reply holds, where there is more to it than keeping the set-up.
    pub fn trick(&self) -> Option<String> {
        let held = after(&self.posed(), self.replies[0]);
        let capture = stalemating_capture(&held)?;
        Some(format!("{} would be stalemate.", numbered(&held, capture)))
    }

    /// The tries from drawn `positions`: the most dangerous first, and each reply in each set-up once before any
    /// comes again.
    pub(super) fn hardest(judge: &Judge, positions: &[Chess], fortress: Option<&Fortress>) -> Result<Vec<Try>> {
        let mut tries = Vec::new();
        for found in judge.each(positions, |prober, position| Try::all(prober, position, fortress)) {
            tries.extend(found?);
        }
        tries.sort_by_cached_key(Try::ease);

        let mut times_seen = FxHashMap::default();
        let mut in_rounds = Vec::new();
        for attempt in tries {
            let set_up = attempt.position.them();
            let round = times_seen.entry((set_up, attempt.replies[0])).or_insert(0);
            *round += 1;
            in_rounds.push((*round, attempt));
        }
        in_rounds.sort_by_key(|&(round, _)| round);
        Ok(in_rounds.into_iter().map(|(_, attempt)| attempt).collect())
    }

    /// The attacker's quiet moves after which the defender can go wrong, and cannot end the game by a capture.
    fn all(prober: &Prober, position: &Chess, fortress: Option<&Fortress>) -> Probed<Vec<Try>> {
        let mut tries = Vec::new();
        for attack in position.legal_moves() {
            let posed = after(position, attack);
            if changes_material(attack) || fortress.is_some_and(|fortress| !fortress.holds(&posed)) {
                continue;
            }

            let saving = prober.saving_moves(&posed)?;
            let mut traps = posed.legal_moves().to_vec();
            traps.retain(|&mv| !saving.contains(&mv) && !gives_a_piece_away(&posed, mv));
            if traps.is_empty() || saving.iter().copied().any(changes_material) {
                continue;
            }

            let replies = match fortress {
                Some(fortress) => fortress.replies(&posed),
                None if prober.fresh_verdict(&posed)? == Verdict::Draw => saving.clone(),
                None => continue,
            };
            tries.push(Try {
                position: position.clone(),
                attack,
                replies,
                saving,
                traps,
            });
        }
        Ok(tries)
    }

    /// Less for a try that takes a trick to meet, and that leaves few saving replies and many traps.
    fn ease(&self) -> impl Ord + use<> {
        let needs_a_trick = offers_stalemate(&self.posed(), self.replies[0]);
        let saving = self.saving.len();
        let traps = self.traps.len();
        let eighths_that_save = 8 * saving / (saving + traps);
        (!needs_a_trick, saving.min(4), eighths_that_save, Reverse(traps.min(3)))
    }
}

/// A reply to a try that looks safe, and loses.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The try.
    pub test: Try,
    /// The reply.
    #[serde(with = "as_text")]
    pub mv: Move,
    /// How it loses.
    pub refutation: Refutation,
}

impl Mistake {
    fn most_natural(prober: &Prober, tries: &[Try]) -> Probed<Option<Mistake>> {
        let mut mistakes = Vec::new();
        for attempt in tries {
            for &mv in attempt.traps.iter().take(4) {
                mistakes.push(Mistake {
                    test: attempt.clone(),
                    mv,
                    refutation: Refutation::of(prober, &after(&attempt.posed(), mv))?,
                });
            }
        }
        Ok(mistakes.into_iter().min_by_key(Mistake::oddness))
    }

    /// Least for a move that looks like the right one, and is refuted in about four moves.
    fn oddness(&self) -> usize {
        let role = self.mv.role();
        let looks_right = role == self.test.replies[0].role() || role == Role::King;
        let for_its_looks = if looks_right { 0 } else { 3 };
        self.refutation.length().abs_diff(4) + for_its_looks
    }
}
