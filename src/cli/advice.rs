//! The library's errors name no option. This says which one helps.

use halfmove::error::{Error, Remedy};

/// An error's message, with the option or command that would settle it.
pub(super) fn explained(error: &Error) -> String {
    match error.remedy().and_then(advice) {
        Some(advice) => format!("{error}; {advice}"),
        None => error.to_string(),
    }
}

pub(super) fn advice(remedy: Remedy) -> Option<String> {
    Some(match remedy {
        Remedy::GiveClock => "or give --clock".into(),
        Remedy::ChooseColumn => "choose one with --column".into(),
        Remedy::ChooseLaws => "add --laws 2023 for a ruling under today's".into(),
        Remedy::GiveTimeControl => "say which with --time-control".into(),
        Remedy::AllowSolving => "add --solve to solve it".into(),
        Remedy::Solve(endgame) => format!("`halfmove store build {endgame}` solves it"),
        Remedy::FindNeeds(endgame) => format!("`halfmove survey {endgame} --needs` finds them"),
        Remedy::CompareLimits => "compare limits such as --limit 50,60,75".into(),
        Remedy::TakeFewer => "narrow the search, or ask for fewer with --top".into(),
        Remedy::ChooseThemes => "choose with --theme".into(),
        Remedy::AuditGames => "`halfmove games` reads that".into(),
        _ => return None,
    })
}
