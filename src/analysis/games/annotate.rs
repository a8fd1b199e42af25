//! A game's own PGN again, in standard notation and with the findings as comments.

use shakmaty::san::SanPlus;

use super::Finding;
use crate::chess::pgn::Game;

pub(super) fn annotate(game: &Game, findings: &[Finding]) -> String {
    let mut text = Vec::with_capacity(game.text.len() + 200);
    let mut copied = game.tags_end;
    text.extend_from_slice(&game.text[..copied]);
    for ply in 0..=game.spans.len() {
        if let Some(before) = ply.checked_sub(1) {
            let span = &game.spans[before];
            let marks = game.text[span.clone()]
                .iter()
                .rev()
                .take_while(|byte| b"!?".contains(byte))
                .count();
            text.extend_from_slice(&game.text[copied..span.start]);
            SanPlus::from_move(game.history.positions()[before].clone(), game.history.moves()[before])
                .append_ascii_to(&mut text);
            text.extend_from_slice(&game.text[span.end - marks..span.end]);
            copied = span.end;
        }
        for finding in findings.iter().filter(|finding| finding.ply == ply) {
            let gap = if ply == 0 { "\n\n" } else { " " };
            text.extend_from_slice(format!("{gap}{{ {}: {} }}", finding.kind, finding.in_full()).as_bytes());
        }
    }
    text.extend_from_slice(game.text[copied..].trim_ascii_end());
    if game.ending.is_none() {
        text.extend_from_slice(format!("\n{}", game.tagged_result().map_or("*", |result| result.as_str())).as_bytes());
    }
    text.retain(|&byte| byte >= b' ' || byte.is_ascii_whitespace());
    format!("{}\n\n", String::from_utf8_lossy(&text).trim_start())
}
