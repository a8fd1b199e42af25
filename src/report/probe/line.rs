//! Best play as a game of PGN.

use halfmove::chess::material::Material;
use halfmove::chess::rules::{Verdict, side_name};
use halfmove::judge::Line;
use halfmove::words::list;
use shakmaty::{Chess, Position};

use super::single::{sentence, winner};
use crate::report::counted;
use crate::report::pgn::Movetext;

pub(super) fn pgn(line: &Line, id: Option<&str>) -> String {
    let mut text = Movetext::default();
    let mut position = line.start.clone();
    add_remarks(&mut text, line, 0, &position);
    for (ply, &mv) in (1..).zip(&line.moves) {
        text.play(&position, mv);
        position.play_unchecked(mv);
        add_remarks(&mut text, line, ply, &position);
    }

    let event = match id {
        Some(id) => id.into(),
        None => format!("Best play in {}", Material::of(line.start.board())),
    };
    let mut tags = vec![
        ("Event", event),
        ("Verdict", line.judgement.verdict.to_string()),
        ("Source", line.judgement.method.name().into()),
        ("Phases", list(&line.phases)),
    ];
    if let Some(ply) = line.claim_ply {
        tags.push(("ClaimPly", ply.to_string()));
    }
    let result = position.outcome().known().map_or("1/2-1/2", |outcome| outcome.as_str());
    text.game(&line.start, &tags, result)
}

/// Comments on the `position` after so many plies, if there is something to say.
fn add_remarks(text: &mut Movetext, line: &Line, ply: usize, position: &Chess) {
    let mut remarks = Vec::new();
    if ply == 0 {
        remarks.push(sentence(&line.start, &line.judgement));
    }

    let mut end_of_phase = 0;
    for (number, &plies) in (1..).zip(&line.phases) {
        end_of_phase += plies;
        if end_of_phase == ply {
            remarks.push(format!("Phase {number} took {}.", counted(plies as u64, "ply")));
        }
    }

    if line.claim_ply == Some(ply) {
        remarks.push(claim_remark(line, ply, position));
    }
    let is_cut_short = ply == line.moves.len() && line.judgement.verdict != Verdict::Draw && !position.is_game_over();
    if is_cut_short {
        remarks.push("The game is drawn by the 75-move rule.".into());
    }
    if !remarks.is_empty() {
        text.comment(&[], &remarks.join(" "));
    }
}

fn claim_remark(line: &Line, ply: usize, position: &Chess) -> String {
    if line.judgement.verdict == Verdict::Draw {
        return format!("Either side can claim a draw here, at ply {ply}.");
    }
    let defender = !winner(&line.start, &line.judgement);
    if ply == 0 && position.turn() != defender {
        return "The count is complete, but only the player on move may claim.".into();
    }
    let has_just_moved = ply > 0 && position.turn() != defender;
    let how = if has_just_moved {
        "by declaring this move"
    } else {
        "here"
    };
    format!("{} can claim a draw {how}, at ply {ply}.", side_name(defender))
}
