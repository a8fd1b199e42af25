//! A row as a line of EPD.

use halfmove::chess::rules::Verdict;
use shakmaty::fen::Epd;
use shakmaty::san::SanPlus;
use shakmaty::{EnPassantMode, Position};

use super::Answered;
use crate::report::text::printable;

/// An operand that python-chess can read: a number, moves where the opcode takes them, or else a string.
fn operand(code: &str, text: &str) -> String {
    let text = printable(text.trim_matches('"'));
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite) && code != "id" && code != "verdict";
    let are_moves = ["am", "bm", "pm", "pv", "sm"].contains(&code) && !text.starts_with('#');
    if is_number || are_moves {
        text
    } else {
        format!("\"{}\"", text.replace('"', "'").replace('\\', "/"))
    }
}

impl Answered {
    pub(super) fn epd(&self) -> Option<String> {
        let position = self.record.position.as_ref().ok()?;
        let notes = &self.record.notes;
        let mut ours: Vec<(&str, String)> = Vec::new();
        // Where every move loses, none is best.
        if let Some(moves) = self.keeping.as_ref().filter(|_| {
            self.judgement()
                .is_some_and(|judgement| judgement.verdict != Verdict::Loss)
        }) {
            let mut names: Vec<_> = moves
                .iter()
                .map(|&mv| SanPlus::from_move(position.clone(), mv).to_string())
                .collect();
            names.sort();
            ours.extend((!names.is_empty()).then(|| ("bm", names.join(" "))));
        }
        ours.extend([
            ("hmvc", position.halfmoves().to_string()),
            ("fmvn", position.fullmoves().to_string()),
        ]);
        ours.extend(notes.id.clone().map(|id| ("id", id)));
        if let Some(judgement) = self.judgement() {
            ours.extend([
                ("verdict", judgement.verdict.to_string()),
                ("wdl", judgement.at_clock_zero().wdl().to_string()),
            ]);
            ours.extend(judgement.known_dtz().map(|dtz| ("dtz", dtz.to_string())));
            ours.push(("limit", judgement.limit.to_string()));
            ours.extend(self.exceptions.clone().map(|exceptions| ("exceptions", exceptions)));
        }
        ours.extend(self.needs.map(|moves| ("needs", moves.to_string())));
        ours.extend(self.zugzwang().map(|kind| ("zugzwang", kind.into())));
        let mut line = Epd::from_position(position, EnPassantMode::Legal).to_string();
        line.extend(
            ours.iter()
                .map(|(code, text)| format!(" {code} {};", operand(code, text))),
        );
        for (code, text) in &notes.operations {
            let is_opcode = code.starts_with(|c: char| c.is_ascii_alphabetic())
                && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let own = ours.iter().find(|(name, _)| name.eq_ignore_ascii_case(code));
            let is_replaced = own.is_some() || (code == "bm" && (self.keeping.is_some() || text.starts_with('#')));
            let code = if is_replaced {
                format!("input_{code}")
            } else {
                code.clone()
            };
            match text.as_str() {
                _ if !is_opcode || own.is_some_and(|(_, own)| own == text.trim_matches('"')) => {}
                "" => line += &format!(" {code};"),
                _ => line += &format!(" {code} {};", operand(&code, text)),
            }
        }
        Some(line + "\n")
    }
}
