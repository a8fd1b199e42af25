//! A game's own PGN again, in standard notation and with the findings as comments.

use super::finding::Finding;
use crate::chess::pgn::Game;

pub(super) fn annotate(game: &Game, findings: &[Finding]) -> String {
    let mut text = game.text[..game.tags_end].to_vec();
    add_comments(&mut text, findings, 0);

    // All between the moves is copied as it stands: numbers, comments and variations.
    let mut copied_to = game.tags_end;
    for (ply, span) in (1..).zip(&game.spans) {
        text.extend_from_slice(&game.text[copied_to..span.start]);
        game.history.san_before(ply).append_ascii_to(&mut text);
        text.extend_from_slice(annotators_marks(&game.text[span.clone()]));
        add_comments(&mut text, findings, ply);
        copied_to = span.end;
    }
    text.extend_from_slice(game.text[copied_to..].trim_ascii_end());

    if game.ending.is_none() {
        let result = game.tagged_result().map_or("*", |result| result.as_str());
        text.extend_from_slice(format!("\n{result}").as_bytes());
    }
    text.retain(|&byte| byte >= b' ' || byte.is_ascii_whitespace());
    format!("{}\n\n", String::from_utf8_lossy(&text).trim_start())
}

/// The `!` and `?` that a written move ends in.
fn annotators_marks(written: &[u8]) -> &[u8] {
    let marks = written.iter().rev().take_while(|byte| b"!?".contains(byte)).count();
    &written[written.len() - marks..]
}

fn add_comments(text: &mut Vec<u8>, findings: &[Finding], ply: usize) {
    let gap = if ply == 0 { "\n\n" } else { " " };
    for finding in findings.iter().filter(|finding| finding.ply == ply) {
        let comment = format!("{gap}{{ {}: {} }}", finding.kind, finding.in_full());
        text.extend_from_slice(comment.as_bytes());
    }
}
