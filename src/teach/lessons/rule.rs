//! Whether a lesson may teach a fortress by its squares.
//!
//! A zone always has a move that holds, but not every move within it need do so. A student who is given the squares
//! will trust them, so he gets them only if they lead him astray in none of the lesson's exercises.

use shakmaty::Position;

use super::exercise::{Challenge, Exercise};
use crate::analysis::fortress::Zone;
use crate::chess::rules::{after, side_name};
use crate::words::capitalized;

/// Whether a wrong answer to this exercise ends within the zone.
fn misleads(zone: &Zone, exercise: &Exercise) -> bool {
    let Challenge::FindTheMove(tree) = &exercise.task else {
        return false;
    };
    let turn = tree.first_turn();
    let mut wrong = turn.choices.iter().filter(|choice| !choice.right);
    wrong.any(|choice| zone.has(after(&turn.position, choice.mv).board()))
}

/// Adds its rule to each exercise that introduces a zone, or else takes the zone off its diagram.
pub(super) fn state_the_rules(exercises: &mut [Exercise]) {
    for number in 0..exercises.len() {
        let Some(zone) = exercises[number].setting.zone.take() else {
            continue;
        };
        let is_misleading = exercises.iter().any(|exercise| misleads(&zone, exercise));
        let setting = &mut exercises[number].setting;
        let rule = if is_misleading {
            let attacker = side_name(!setting.posed().turn());
            format!("Do not learn it by its squares: the right one depends on where {attacker}'s men stand.")
        } else {
            format!("{}.", capitalized(zone.in_words()))
        };
        setting.background = Some(match setting.background.take() {
            Some(idea) => format!("{idea} {rule}"),
            None => rule,
        });
        setting.zone = (!is_misleading).then_some(zone);
    }
}
