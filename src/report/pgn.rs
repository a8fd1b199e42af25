//! Writes PGN.

use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::numbered;
use halfmove::teach::lessons::Step;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position};

use super::text::printable;

const LINE: usize = 79;

/// The moves of a line in running text, with its remarks in brackets.
pub(super) fn line_in_words(start: &Chess, steps: &[Step]) -> String {
    let mut text = Movetext::default();
    let mut position = start.clone();
    for played in steps {
        text.play(&position, played.mv);
        position.play_unchecked(played.mv);
        text.suffix(if played.only && !position.is_checkmate() {
            "!"
        } else {
            ""
        });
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
    pub fn play(&mut self, position: &Chess, mv: Move) -> &mut Self {
        let plain = self.follows_white && position.turn() == Color::Black;
        self.words.push(if plain {
            SanPlus::from_move(position.clone(), mv).to_string()
        } else {
            numbered(position, mv)
        });
        self.follows_white = true;
        self
    }

    pub fn suffix(&mut self, mark: &str) {
        self.words.last_mut().into_iter().for_each(|word| *word += mark);
    }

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
        let roster = [
            ("Event", "?"),
            ("Site", "?"),
            ("Date", "????.??.??"),
            ("Round", "?"),
            ("White", "?"),
            ("Black", "?"),
            ("Result", result),
        ];
        let mut all: Vec<_> = roster.map(|(name, value)| (name, value.to_owned())).into();
        for (name, value) in tags
            .iter()
            .cloned()
            .chain([("SetUp", "1".into()), ("FEN", fen_of(start))])
        {
            match all.iter_mut().find(|tag| tag.0 == name) {
                Some(tag) => tag.1 = value,
                None => all.push((name, value)),
            }
        }
        let mut text: String = all
            .iter()
            .map(|(name, value)| {
                format!(
                    "[{name} \"{}\"]\n",
                    printable(value).replace('\\', "\\\\").replace('"', "\\\"")
                )
            })
            .collect();
        let mut column = LINE;
        for word in &self.word(result).words {
            let fits = column + 1 + word.len() <= LINE;
            text.push(if fits { ' ' } else { '\n' });
            text += word;
            column = word.len() + if fits { column + 1 } else { 0 };
        }
        text + "\n\n"
    }
}
