//! One game of PGN, as far as it could be read.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;
use shakmaty::{Chess, Color, KnownOutcome, Outcome, Position};

use super::notation::plain;
use super::syntax::Tag;
use crate::chess::rules::History;

/// Values of the `Variant` tag that mean chess or Chess960, in lower case and without separators.
const NAMES_OF_CHESS: [&str; 9] = [
    "",
    "?",
    "chess",
    "fromposition",
    "chess960",
    "960",
    "frc",
    "dfrc",
    "freestyle",
];

/// How other such values begin. Some programs put the kind of event or its pace in that tag.
const PREFIXES_OF_CHESS: [&str; 9] = [
    "standard", "normal", "classic", "orthodox", "fischer", "thematic", "bullet", "blitz", "rapid",
];

/// Where reading went wrong, and how.
pub(crate) struct Fault {
    /// A place in the text that the reader was given.
    pub at: usize,
    pub message: String,
}

pub(crate) struct Game<'a> {
    pub text: Cow<'a, [u8]>,
    /// Where `text` begins in the text that the reader was given.
    pub start: usize,
    pub(super) tags: Vec<Tag<'a>>,
    /// Where the tags end in `text`.
    pub tags_end: usize,
    pub history: History,
    /// Where each move stands in `text`.
    pub spans: Vec<Range<usize>>,
    /// The result that ends the moves.
    pub ending: Option<Outcome>,
    /// The first thing that could not be read. No move after it is played.
    pub fault: Option<Fault>,
    /// Whether the moves are passed over: the game is another variant, or was not asked for.
    pub skipped: bool,
    /// What the text adds to the positions' move numbers.
    pub(super) number_offset: u32,
    /// The move at which reading stopped, if that is why it did.
    pub(super) bad_move: Option<String>,
}

impl<'a> Game<'a> {
    /// A game of which nothing is read yet.
    pub(super) fn beginning_at(start: usize) -> Game<'a> {
        const USUAL_TAGS: usize = 16;
        Game {
            text: Cow::default(),
            start,
            tags: Vec::with_capacity(USUAL_TAGS),
            tags_end: 0,
            history: History::new(Chess::default()),
            spans: Vec::with_capacity(History::USUAL_PLIES),
            ending: None,
            fault: None,
            skipped: false,
            number_offset: 0,
            bad_move: None,
        }
    }

    /// The value of the tag of this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        let is_named = |tag: &&Tag| tag.name.eq_ignore_ascii_case(name.as_bytes());
        let tag = self.tags.iter().find(is_named)?;
        let value = String::from_utf8_lossy(tag.value.trim_ascii());
        if value.contains('\\') {
            Some(value.replace("\\\"", "\"").replace("\\\\", "\\").into())
        } else {
            Some(value)
        }
    }

    pub fn is_untagged(&self) -> bool {
        self.tags.is_empty()
    }

    /// The first comment, if it comes before any move.
    pub fn opening_comment(&self) -> Option<Cow<'_, str>> {
        let first_move = self.spans.first().map_or(self.text.len(), |span| span.start);
        let head = &self.text[self.tags_end..first_move];
        let comment = &head[memchr(b'{', head)? + 1..];
        Some(String::from_utf8_lossy(&comment[..memchr(b'}', comment)?]))
    }

    /// The text from the first comment after the last move, if there is one.
    pub fn closing_comment(&self) -> Option<Cow<'_, str>> {
        let moves_end = self.spans.last().map_or(self.tags_end, |span| span.end);
        let tail = &self.text[moves_end..];
        Some(String::from_utf8_lossy(&tail[memchr(b'{', tail)?..]))
    }

    /// The name of the variant, unless it is chess or Chess960.
    pub fn other_variant(&self) -> Option<Cow<'_, str>> {
        let variant = self.tag("Variant")?;
        let name = variant.to_lowercase().replace([' ', '-', '_'], "");
        let is_chess =
            NAMES_OF_CHESS.contains(&name.as_str()) || PREFIXES_OF_CHESS.iter().any(|prefix| name.starts_with(prefix));
        if is_chess { None } else { Some(variant) }
    }

    /// The result by the `Result` tag.
    pub fn tagged_result(&self) -> Option<KnownOutcome> {
        let text = plain(&self.tag("Result")?).replace(' ', "");
        read_result(&text)?.known()
    }

    /// The result by the end of the moves.
    pub fn written_result(&self) -> Option<KnownOutcome> {
        self.ending?.known()
    }

    /// The result by the tag, or else by the end of the moves. `None` for a game that is unfinished.
    pub fn result(&self) -> Option<KnownOutcome> {
        self.tagged_result().or(self.written_result())
    }

    /// Whether the moves stop without a result, and before the `PlyCount` tag says that they should.
    pub fn stops_short_of_its_ply_count(&self) -> bool {
        self.is_unended() && self.ply_count().is_some_and(|plies| self.history.plies() < plies)
    }

    /// Whether the moves stop without the result that the tag promises, and nothing shows that they are all there.
    pub fn lacks_its_promised_result(&self) -> bool {
        self.is_unended()
            && self.ply_count().is_none()
            && self.tagged_result().is_some()
            && !self.history.last().is_game_over()
    }

    fn is_unended(&self) -> bool {
        self.ending.is_none() && self.is_being_replayed()
    }

    fn ply_count(&self) -> Option<usize> {
        self.tag("PlyCount")?.parse().ok()
    }

    #[inline]
    pub(super) fn is_being_replayed(&self) -> bool {
        !self.skipped && self.fault.is_none()
    }

    /// Records a fault, unless there is an earlier one or the game is skipped.
    pub(super) fn fail(&mut self, at: usize, message: String) {
        if self.is_being_replayed() {
            self.fault = Some(Fault { at, message });
        }
    }

    /// The number that the next move should have in the text.
    #[inline]
    pub(super) fn next_number(&self) -> u32 {
        self.history.last().fullmoves().get().wrapping_add(self.number_offset)
    }

    /// The same with its dots: `12.` or `12...`.
    pub(super) fn next_number_with_dots(&self) -> String {
        let dots = self.history.last().turn().fold_wb(".", "...");
        format!("{}{dots}", self.next_number())
    }
}

/// The result that a word in plain letters stands for.
pub(super) fn read_result(word: &str) -> Option<Outcome> {
    let won = |winner| Outcome::Known(KnownOutcome::Decisive { winner });
    match word {
        "1-0" | "1:0" => Some(won(Color::White)),
        "0-1" | "0:1" => Some(won(Color::Black)),
        "1/2-1/2" | "1/2" | "1/2:1/2" | "0.5-0.5" => Some(Outcome::Known(KnownOutcome::Draw)),
        "*" => Some(Outcome::Unknown),
        _ => None,
    }
}
