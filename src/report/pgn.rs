//! Writes PGN.

use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::numbered;
use halfmove::teach::lessons::LineMove;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position};

use super::text::printable;

const LINE_WIDTH: usize = 79;

/// Moves in running text: `12.Kf2 Rd7+ 13.Ke3`.
pub(super) fn moves_in_words(start: &Chess, moves: &[Move]) -> String {
    let line: Vec<_> = moves.iter().map(|&mv| LineMove::plain(mv)).collect();
    line_in_words(start, &line)
}

/// The moves of a line in running text, with its remarks in brackets.
pub(super) fn line_in_words(start: &Chess, line: &[LineMove]) -> String {
    let mut text = Movetext::default();
    let mut position = start.clone();
    for played in line {
        text.play(&position, played.mv);
        position.play_unchecked(played.mv);
        if played.only && !position.is_checkmate() {
            text.suffix("!");
        }
        if let Some(comment) = &played.comment {
            text.word(&format!("({})", comment.trim_end_matches('.').to_lowercase()));
        }
    }
    text.joined()
}

/// A game's moves, comments and variations, broken into lines.
#[derive(Default)]
pub(super) struct Movetext {
    words: Vec<String>,
    /// Whether a move of Black's may go without its number.
    follows_white: bool,
}

impl Movetext {
    /// Adds a move, with its number where it needs one.
    pub fn play(&mut self, position: &Chess, mv: Move) -> &mut Self {
        let written = if self.follows_white && position.turn() == Color::Black {
            SanPlus::from_move(position.clone(), mv).to_string()
        } else {
            numbered(position, mv)
        };
        self.words.push(written);
        self.follows_white = true;
        self
    }

    /// Puts a mark such as `!` on the last word.
    pub fn suffix(&mut self, mark: &str) {
        if let Some(word) = self.words.last_mut() {
            *word += mark;
        }
    }

    /// Adds anything but a move or a comment: a glyph, a bracket or a result.
    pub fn word(&mut self, word: &str) -> &mut Self {
        self.words.push(word.into());
        self.follows_white = false;
        self
    }

    /// `commands` are such as `[%csl Ge4]`; `text` may be a user's, and cannot close the comment or add one.
    pub fn comment(&mut self, commands: &[String], text: &str) -> &mut Self {
        let text = printable(text)
            .replace(['{', '['], "(")
            .replace(['}', ']'], ")")
            .replace('%', " percent");
        let words: Vec<_> = commands
            .iter()
            .map(String::as_str)
            .chain(text.split_whitespace())
            .collect();
        // Lichess keeps a line break inside a comment, so a comment is never broken.
        self.word(&format!("{{ {} }}", words.join(" ")))
    }

    /// All on one line.
    pub fn joined(&self) -> String {
        self.words.join(" ")
    }

    /// The whole game, from `start`. `tags` replace or follow the seven that every game has.
    pub fn game(mut self, start: &Chess, tags: &[(&str, String)], result: &str) -> String {
        let mut text = tag_section(start, tags, result);
        self.word(result);

        // The moves begin on a new line, as if the one before were full.
        let mut column = LINE_WIDTH;
        for word in &self.words {
            if column + 1 + word.len() <= LINE_WIDTH {
                text.push(' ');
                column += 1;
            } else {
                text.push('\n');
                column = 0;
            }
            text += word;
            column += word.len();
        }
        text + "\n\n"
    }
}

fn tag_section(start: &Chess, given: &[(&str, String)], result: &str) -> String {
    let mut tags = vec![
        ("Event", "?"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "?"),
        ("White", "?"),
        ("Black", "?"),
        ("Result", result),
    ];
    let set_up = [("SetUp", "1".into()), ("FEN", fen_of(start))];
    for (name, value) in given.iter().chain(&set_up) {
        match tags.iter_mut().find(|(known, _)| known == name) {
            Some((_, old_value)) => *old_value = value,
            None => tags.push((name, value)),
        }
    }

    let mut text = String::new();
    for (name, value) in tags {
        let escaped = printable(value).replace('\\', "\\\\").replace('"', "\\\"");
        text += &format!("[{name} \"{escaped}\"]\n");
    }
    text
}
