//! A row as a line of EPD.

use halfmove::analysis::positions::{Answered, OptionalColumns};
use halfmove::chess::fen::Operation;
use halfmove::chess::rules::Verdict;
use shakmaty::fen::Epd;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::report::text::printable;

/// The opcodes whose operands are moves.
const TAKE_MOVES: [&str; 5] = ["am", "bm", "pm", "pv", "sm"];

/// Our own operations, and then those of the input. `None` for a row without a position.
pub(super) fn line(row: &Answered, columns: &OptionalColumns) -> Option<String> {
    let position = row.position()?;
    let ours = our_operations(row, position, columns);
    let mut line = Epd::from_position(position, EnPassantMode::Legal).to_string();
    for operation in &ours {
        append(&mut line, &operation.code, &operation.operand);
    }

    for given in &row.record.notes.operations {
        let own = ours.iter().find(|own| own.code.eq_ignore_ascii_case(&given.code));
        let says_the_same = own.is_some_and(|own| own.text() == given.text());
        if says_the_same || !is_opcode(&given.code) {
            continue;
        }

        // Other programs would take our silence on `bm`, or a mate's `bm #4`, amiss.
        let is_overruled_bm = given.code == "bm" && (row.keeping.is_some() || given.operand.starts_with('#'));
        if own.is_some() || is_overruled_bm {
            append(&mut line, &format!("input_{}", given.code), &given.operand);
        } else {
            append(&mut line, &given.code, &given.operand);
        }
    }
    line.push('\n');
    Some(line)
}

fn our_operations(row: &Answered, position: &Chess, columns: &OptionalColumns) -> Vec<Operation> {
    let mut operations = Vec::new();
    let mut add = |code: &str, operand: String| {
        let code = code.into();
        operations.push(Operation { code, operand });
    };

    let best_moves = best_moves(row, position);
    if !best_moves.is_empty() {
        add("bm", best_moves.join(" "));
    }
    add("hmvc", position.halfmoves().to_string());
    add("fmvn", position.fullmoves().to_string());
    if let Some(id) = row.id() {
        add("id", format!("\"{id}\""));
    }

    if let Some(judgement) = row.judgement() {
        add("verdict", judgement.verdict.to_string());
        add("wdl", judgement.at_clock_zero().wdl().to_string());
        if let Some(dtz) = judgement.known_dtz() {
            add("dtz", dtz.to_string());
        }
        add("limit", judgement.limit.to_string());
        if let Some(exceptions) = &columns.exceptions {
            add("exceptions", exceptions.clone());
        }
    }

    if let Some(moves) = row.needs {
        add("needs", moves.to_string());
    }
    if let Some(zugzwang) = row.zugzwang {
        add("zugzwang", zugzwang.name().into());
    }
    operations
}

/// The moves that keep the verdict, in the order of the alphabet. Where every move loses, none is best.
fn best_moves(row: &Answered, position: &Chess) -> Vec<String> {
    if row
        .judgement()
        .is_none_or(|judgement| judgement.verdict == Verdict::Loss)
    {
        return Vec::new();
    }
    let moves = row.keeping.iter().flatten();
    let mut names: Vec<String> = moves
        .map(|&mv| SanPlus::from_move(position.clone(), mv).to_string())
        .collect();
    names.sort();
    names
}

fn is_opcode(code: &str) -> bool {
    code.starts_with(|c: char| c.is_ascii_alphabetic())
        && code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Writes an operation so that python-chess can read it: with a number, moves where the opcode takes them, or a string.
fn append(line: &mut String, code: &str, operand: &str) {
    let text = printable(operand.trim_matches('"'));
    let is_number = !operand.starts_with('"') && text.parse::<f64>().is_ok_and(f64::is_finite);
    let are_moves = TAKE_MOVES.contains(&code) && !text.starts_with('#');

    line.push(' ');
    line.push_str(code);
    if is_number || (are_moves && !text.is_empty()) {
        *line += &format!(" {text}");
    } else if !operand.is_empty() {
        *line += &format!(" \"{}\"", text.replace('"', "'").replace('\\', "/"));
    }
    line.push(';');
}
