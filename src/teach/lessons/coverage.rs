//! Which given positions can be taught: those that can be judged without long work, in games that are not over.

use shakmaty::{Chess, Color, Position};

use crate::analysis::fortress::{Defence, Standing};
use crate::chess::material::{MAX_TABLE_MEN, Material};
use crate::chess::rules::{Claims, Events, History, Laws, Limit, Limits};
use crate::engine::plan::{Method, Source, UNASKED_MEN};
use crate::error::{Error, Remedy, Result};
use crate::judge::Judge;

/// Refuses at once a position that cannot be judged. One position is no reason to solve a whole endgame of six men.
pub(super) fn check_covered(source: &Source, position: &Chess) -> Result<()> {
    let men = position.board().occupied().count();
    if men > MAX_TABLE_MEN {
        let message = format!("this is no endgame: it has {men} men, and tables end at {MAX_TABLE_MEN}");
        return Err(Error::Uncovered(message));
    }
    match source.check(Material::of(position.board())) {
        Err(error @ Error::NotSolved { endgame, .. }) => Err(Error::Unsettled {
            message: error.to_string(),
            remedy: Remedy::Solve(endgame),
        }),
        checked => checked,
    }
}

/// How a covered position is held. The search for a fortress reads the whole endgame, so with six men it is made only
/// where the store has that.
pub(super) fn standing(judge: &Judge, position: &Chess, attacker: Color) -> Result<Standing> {
    let material = Material::of(position.board());
    let is_at_hand = material.men() <= UNASKED_MEN || judge.source().method(material) == Method::Solver;
    if !is_at_hand {
        return Ok(Standing::NotSearched);
    }
    Ok(Defence::of(judge, position, attacker)?.standing)
}

/// The rule by which a game is drawn without a claim, in words that follow "drawn by".
pub(super) fn automatic_draw(game: &History, limits: &Limits) -> Option<&'static str> {
    if game.last().is_stalemate() {
        return Some("stalemate");
    }
    let rule = Events::of(game)
        .drawn_without_claim(game, limits, Laws::TODAY, Claims::Needed)?
        .rule;
    Some(rule)
}

/// Why no move can be played in this position, if that is so.
pub(super) fn why_over(position: &Chess, limits: &Limits) -> Option<&'static str> {
    if position.is_checkmate() {
        Some("checkmate")
    } else if position.is_insufficient_material() {
        Some("neither side can mate")
    } else {
        automatic_draw(&History::new(position.clone()), limits)
    }
}

/// Whether a line must stop here. A position is dead as soon as every way leads to stalemate or to bare kings.
pub(super) fn is_over(position: &Chess, limit: Limit) -> bool {
    why_over(position, &limit.into()).is_some()
}
