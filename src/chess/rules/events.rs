//! The first ply at which a game meets each draw rule, and when the Laws of its day ended it.

use shakmaty::Position;

use super::{History, Innovation, Laws, Limit, Limits, SEVENTY_FIVE_MOVES, is_dead};
use crate::chess::material::Material;

/// The first ply at which each draw rule is met.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Events {
    /// The same position for the third time.
    pub threefold: Option<usize>,
    /// The same position for the fifth time.
    pub fivefold: Option<usize>,
    /// The clock at 100.
    pub fifty: Option<usize>,
    /// The clock at 150.
    pub seventy_five: Option<usize>,
    /// No series of legal moves leads to mate.
    pub dead: Option<usize>,
    /// The same position for the second time: no claim by repetition comes sooner.
    pub(crate) twofold: Option<usize>,
    /// The same position on five consecutive alternate moves.
    fivefold_in_a_row: Option<usize>,
}

impl Events {
    /// Threefold and fivefold repetition, fifty and seventy-five moves, and a dead position.
    pub fn by_rule(&self) -> [Option<usize>; 5] {
        [self.threefold, self.fivefold, self.fifty, self.seventy_five, self.dead]
    }

    pub(crate) fn of(history: &History) -> Events {
        let mut events = Events::default();
        let first = |event: &mut Option<usize>, ply, met: bool| *event = event.or(met.then_some(ply));
        for (ply, position) in history
            .positions()
            .iter()
            .enumerate()
            .filter(|(_, position)| position.halfmoves() >= 4)
        {
            let (times, earliest) = history
                .earlier(position, ply)
                .take(4)
                .fold((1, ply), |(times, _), then| (times + 1, then));
            first(&mut events.twofold, ply, times >= 2);
            first(&mut events.threefold, ply, times >= 3);
            first(&mut events.fivefold, ply, times == 5);
            first(&mut events.fivefold_in_a_row, ply, times == 5 && ply - earliest == 16);
            let clock = position.halfmoves();
            if clock >= Limit::FIFTY.plies() && (ply < history.plies() || !position.legal_moves().is_empty()) {
                first(&mut events.fifty, ply, true);
            }
            first(
                &mut events.seventy_five,
                ply,
                clock >= SEVENTY_FIVE_MOVES && !position.is_checkmate(),
            );
        }
        // What is dead stays dead, so only the end of the game needs looking at.
        events.dead = (0..=history.plies())
            .rev()
            .take_while(|&ply| is_dead(&history.positions()[ply]))
            .last();
        events
    }

    /// The ply at which the game was drawn without a claim, and by which rule.
    /// With `no_claims`, threefold and the move limit end it too.
    pub(crate) fn automatic_draw(
        &self,
        history: &History,
        limits: &Limits,
        laws: Laws,
        no_claims: bool,
    ) -> Option<(usize, &'static str)> {
        let limit = |ply: usize| limits.of(Material::of(history.positions()[ply].board()));
        let seventy_five = self
            .seventy_five
            .filter(|&ply| limit(ply).ends_the_game_at(SEVENTY_FIVE_MOVES));
        let is_due = |&ply: &usize| {
            let position = &history.positions()[ply];
            position.halfmoves() >= limits.least().plies()
                && position.halfmoves() >= limit(ply).plies()
                && !position.legal_moves().is_empty()
        };
        let out_of_moves = (0..=history.plies()).take_while(|_| no_claims).find(is_due);
        let fivefold = if laws.have(Innovation::ScatteredFivefold) {
            self.fivefold
        } else {
            self.fivefold_in_a_row
        };
        [
            (
                self.dead,
                laws.have(Innovation::DeadPositions),
                "a dead position (Article 5.2.2)",
            ),
            (
                fivefold,
                laws.have(Innovation::AutomaticDraws),
                "fivefold repetition (Article 9.6.1)",
            ),
            (
                seventy_five,
                laws.have(Innovation::AutomaticDraws),
                "seventy-five moves (Article 9.6.2)",
            ),
            (self.threefold, no_claims, "threefold repetition"),
            (out_of_moves, no_claims, "the move limit"),
        ]
        .into_iter()
        .filter_map(|(ply, in_force, rule)| Some((ply.filter(|_| in_force)?, rule)))
        .min()
    }
}
