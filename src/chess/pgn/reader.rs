//! Reads the games in a piece of PGN. Every token is a move, a known mark or an error: none is dropped.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use memchr::{memchr, memmem};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, KnownOutcome, Outcome, Position};

use super::letters::{FOREIGN, Letters, is_foreign};
use super::notation::{plain, read_move, read_plain_move, without_number};
use super::syntax::{space, tag_start};
use crate::chess::fen::parse_position;
use crate::chess::rules::History;
use crate::words::excerpt;

/// More than the longest game that the 75-move rule allows.
const MAX_PLIES: usize = 18_000;

pub(crate) struct Game<'a> {
    pub text: Cow<'a, [u8]>,
    /// Where `text` begins in the piece.
    pub start: usize,
    tags: Vec<(&'a [u8], &'a [u8])>,
    pub history: History,
    /// Where each move stands in `text`.
    pub spans: Vec<Range<usize>>,
    /// Where the tags end in `text`.
    pub tags_end: usize,
    /// The result that ends the moves.
    pub ending: Option<Outcome>,
    /// Where in the piece reading went wrong, and how.
    pub error: Option<(usize, String)>,
    /// Whether the moves are passed over: the game is another variant, or was not asked for.
    pub skipped: bool,
    /// What the text adds to the positions' move numbers.
    number_offset: u32,
    /// The move at which reading stopped, if that is why it did.
    bad_move: Option<String>,
}

impl Game<'_> {
    pub fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        let value = String::from_utf8_lossy(
            self.tags
                .iter()
                .find(|(tag, _)| tag.eq_ignore_ascii_case(name.as_bytes()))?
                .1
                .trim_ascii(),
        );
        Some(if value.contains('\\') {
            value.replace("\\\"", "\"").replace("\\\\", "\\").into()
        } else {
            value
        })
    }

    /// The text from the first comment after the last move, if there is one.
    pub fn closing_comment(&self) -> Option<Cow<'_, str>> {
        let rest = &self.text[self.spans.last().map_or(self.tags_end, |span| span.end)..];
        Some(String::from_utf8_lossy(&rest[memchr(b'{', rest)?..]))
    }

    /// The first comment, if it comes before any move.
    pub fn opening_comment(&self) -> Option<Cow<'_, str>> {
        let head = &self.text[self.tags_end..self.spans.first().map_or(self.text.len(), |span| span.start)];
        let comment = &head[memchr(b'{', head)? + 1..];
        Some(String::from_utf8_lossy(&comment[..memchr(b'}', comment)?]))
    }

    pub fn is_untagged(&self) -> bool {
        self.tags.is_empty()
    }

    /// The name of the variant, unless it is chess or Chess960.
    pub fn other_variant(&self) -> Option<Cow<'_, str>> {
        self.tag("Variant").filter(|variant| {
            let name = variant.to_lowercase().replace([' ', '-', '_'], "");
            let known = [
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
            // Some programs put the kind of event or its pace here.
            let starts = [
                "standard", "normal", "classic", "orthodox", "fischer", "thematic", "bullet", "blitz", "rapid",
            ];
            !(known.contains(&name.as_str()) || starts.iter().any(|start| name.starts_with(start)))
        })
    }

    pub fn tagged_result(&self) -> Option<KnownOutcome> {
        result(&plain(&self.tag("Result")?).replace(' ', ""))?.known()
    }

    /// Reads the game again under each language's piece letters, and keeps the reading if there is just one.
    fn try_other_letters(&mut self) {
        let text = String::from_utf8_lossy(&self.text).into_owned();
        let read = |letters: &'static Letters| {
            Some((
                letters.0,
                Reader {
                    letters: Some(letters),
                    ..Reader::new(text.as_bytes())
                }
                .read_game(&|_| true)?,
            ))
        };
        // A slip in English can be legal in French, where R is the king. It takes another letter, or no rook, to tell.
        let is_telling = |game: &Game| {
            game.history.positions()[0].board().rooks().is_empty()
                || game
                    .spans
                    .iter()
                    .any(|span| is_foreign(&String::from_utf8_lossy(&game.text[span.clone()])))
        };
        let mut readings: Vec<_> = FOREIGN.iter().filter_map(read).collect();
        readings.retain(|(_, game)| game.history.plies() > self.history.plies() && is_telling(game));
        readings.sort_by_key(|(_, game)| (game.error.is_some(), Reverse(game.history.plies())));
        let (Some((_, message)), Some(bad_move)) = (&mut self.error, &self.bad_move) else {
            return;
        };
        let Some((language, best)) = readings.first() else {
            if is_foreign(bad_move) && bad_move.contains(|c: char| c.is_ascii_digit()) {
                *message +=
                    "; the piece letters may be the cause, as the game is legal under no set that halfmove knows";
            }
            return;
        };
        let rival = readings
            .iter()
            .find(|(_, game)| game.error.is_none() && game.history.moves() != best.history.moves());
        match (&best.error, rival) {
            (Some((_, fault)), _) => *message += &format!("; the piece letters may be {language}, but then {fault}"),
            (None, Some((other, _))) => *message += &format!("; the piece letters could be {language}, or {other}"),
            (None, None) => {
                let Game {
                    history,
                    spans,
                    tags_end,
                    ending,
                    ..
                } = readings.swap_remove(0).1;
                self.history = history;
                self.spans = spans;
                self.tags_end = tags_end;
                self.ending = ending;
                self.text = text.into_bytes().into();
                self.error = None;
            }
        }
    }

    /// Whether the moves seem to stop before the game did. `is_last` says that the file ends here.
    pub fn is_cut_short(&self, is_last: bool) -> bool {
        let is_unended = self.ending.is_none() && !self.skipped && self.error.is_none();
        is_unended
            && match self.tag("PlyCount").and_then(|plies| plies.parse::<usize>().ok()) {
                Some(plies) => self.history.plies() < plies,
                None => is_last && self.tagged_result().is_some() && !self.history.last().is_game_over(),
            }
    }

    fn fail(&mut self, at: usize, message: String) {
        if !self.skipped {
            self.error.get_or_insert((at, message));
        }
    }

    fn next_number(&self) -> u32 {
        self.history.last().fullmoves().get().wrapping_add(self.number_offset)
    }

    fn move_number(&self) -> String {
        format!(
            "{}{}",
            self.next_number(),
            self.history.last().turn().fold_wb(".", "...")
        )
    }
}

fn result(token: &str) -> Option<Outcome> {
    let won = |winner| Outcome::Known(KnownOutcome::Decisive { winner });
    match token {
        "1-0" | "1:0" => Some(won(Color::White)),
        "0-1" | "0:1" => Some(won(Color::Black)),
        "1/2-1/2" | "1/2" | "1/2:1/2" | "0.5-0.5" => Some(Outcome::Known(KnownOutcome::Draw)),
        "*" => Some(Outcome::Unknown),
        _ => None,
    }
}

static ENDS_TOKEN: [bool; 256] = {
    let mut ends = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        ends[byte] = matches!(
            byte as u8,
            0..=b' ' | b'{' | b'}' | b'(' | b')' | b';' | b'[' | b'$' | b','
        );
        byte += 1;
    }
    ends
};

pub(crate) struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    /// Remembered, so that a very long line is searched for its end only once.
    line_end: usize,
    /// The piece letters, unless they are English.
    letters: Option<&'static Letters>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8]) -> Reader<'a> {
        Reader {
            text,
            at: 0,
            line_end: 0,
            letters: None,
        }
    }

    fn rest_of_line(&mut self) -> &'a [u8] {
        if self.line_end <= self.at {
            self.line_end = memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |end| self.at + end);
        }
        &self.text[self.at..self.line_end]
    }

    /// The next byte that is not space or on an escaped line.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match (*self.text.get(self.at)?, space(&self.text[self.at..])) {
                (b';', _) => self.at += self.rest_of_line().len(),
                (b'%', _) if self.at == 0 || self.text[self.at - 1] == b'\n' => self.at += self.rest_of_line().len(),
                (byte, 0) => return Some(byte),
                (_, space) => self.at += space,
            }
        }
    }

    /// The tag that begins here, if one does. A value ends at a quote and a bracket, so that unescaped quotes
    /// and backslashes in it do no harm; one in other quotes or none ends at the bracket.
    fn tag(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let line = self.rest_of_line();
        let (name, rest) = tag_start(line)?;
        let quoted = rest.strip_prefix(b"\"").unwrap_or_default();
        let closes = |&at: &usize| quoted[at + 1..].trim_ascii_start().starts_with(b"]");
        let unescaped = |&at: &usize| quoted[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
        let quotes = || memchr::memchr_iter(b'"', quoted).filter(closes);
        let end = quotes().find(unescaped).or_else(|| quotes().next_back());
        let after_value = end.map_or(0, |end| end + 2);
        let bracket = memchr(b']', &rest[after_value..]).map_or(rest.len(), |at| after_value + at);
        self.at += line.len() - rest.len() + (bracket + 1).min(rest.len());
        let mut loose = rest[..bracket].trim_ascii();
        for quote in ["\"", "'", "“", "”", "„"].map(str::as_bytes) {
            loose = loose.strip_prefix(quote).unwrap_or(loose);
            loose = loose.strip_suffix(quote).unwrap_or(loose);
        }
        Some((name, end.map_or(loose, |end| &quoted[..end])))
    }

    /// Passes a comment, and says whether it is closed. One that holds another ends at the outer brace. If there
    /// is none, and the next move's number or the next game stands before the inner comment, it was left open.
    fn comment(&mut self, next_number: u32) -> bool {
        let rest = &self.text[self.at..];
        let first_end = memchr(b'}', rest);
        let mut end = first_end.unwrap_or(rest.len());
        let mut closed = first_end.is_some();
        for inner in memchr::memchr_iter(b'{', &rest[1..end]) {
            match rest
                .get(end + 1..)
                .and_then(|after| Some((memchr::memchr2(b'{', b'}', after)?, after)))
            {
                Some((next, after)) if after[next] == b'}' => end += 1 + next,
                _ => {
                    let holds = |text: String| memmem::find(&rest[..inner + 1], text.as_bytes()).is_some();
                    closed &= !holds("[Event ".into())
                        && !(0..2).any(|ahead| holds(format!("{}.", next_number.saturating_add(ahead))));
                    break;
                }
            }
        }
        self.at += if closed {
            end + 1
        } else {
            memmem::find(rest, b"[Event ").unwrap_or(rest.len())
        };
        closed
    }

    /// The next game. Its moves are replayed only if it is chess and `wanted`.
    pub fn next_game(&mut self, wanted: impl Fn(&Game) -> bool) -> Option<Game<'a>> {
        let mut game = self.read_game(&wanted)?;
        if game.bad_move.is_some() {
            game.try_other_letters();
        }
        Some(game)
    }

    /// Whether nothing but space is left.
    pub fn is_at_the_end(&mut self) -> bool {
        self.peek().is_none()
    }

    fn read_game(&mut self, wanted: &dyn Fn(&Game) -> bool) -> Option<Game<'a>> {
        self.peek()?;
        let start = self.at;
        let history = History::new(Chess::default());
        let tags = Vec::with_capacity(16);
        let spans = Vec::with_capacity(160);
        let mut game = Game {
            text: Cow::default(),
            start,
            tags,
            history,
            spans,
            tags_end: 0,
            ending: None,
            error: None,
            skipped: false,
            number_offset: 0,
            bad_move: None,
        };
        while self.peek() == Some(b'[') {
            if self.text[self.at..].starts_with(b"[Event ") && game.tag("Event").is_some() {
                break;
            }
            let Some(tag) = self.tag() else { break };
            game.tags.push(tag);
            game.tags_end = self.at - start;
        }
        game.skipped = game.other_variant().is_some() || !wanted(&game);
        match game
            .tag("FEN")
            .filter(|fen| !fen.is_empty())
            .map(|fen| parse_position(&fen))
        {
            Some(Ok(position)) => game.history = History::new(position),
            Some(Err(error)) => game.fail(start, format!("the FEN tag: {error}")),
            None => {}
        }
        self.moves(&mut game);
        while game.ending.is_some() && self.peek() == Some(b'{') {
            let at = self.at;
            if !self.comment(1) {
                game.fail(at, "the comment after the result is not closed".into());
            }
        }
        game.text = self.text[start..self.at].into();
        Some(game)
    }

    fn moves(&mut self, game: &mut Game) {
        let mut depth = 0usize;
        let mut opened_at = 0;
        while game.ending.is_none()
            && let Some(byte) = self.peek()
        {
            let at = self.at;
            match byte {
                b'[' if tag_start(self.rest_of_line()).is_some() => break,
                // A command or a diagram mark that has lost its braces.
                b'[' => match memchr(b']', self.rest_of_line())
                    .filter(|_| matches!(self.text[at + 1..], [b'%' | b'#', ..] | [b'D' | b'd', b'i', b'a', ..]))
                {
                    Some(end) => self.at += end + 1,
                    None => {
                        self.at += 1;
                        game.fail(at, format!("a stray `[` at move {}", game.move_number()));
                    }
                },
                b'{' if self.comment(game.next_number()) => {}
                b'{' => game.fail(at, format!("the comment at move {} is not closed", game.move_number())),
                b'(' => {
                    opened_at = if depth == 0 { at } else { opened_at };
                    depth = depth + 1;
                    self.at = at + 1;
                }
                b')' if depth > 0 => (depth, self.at) = (depth - 1, at + 1),
                b')' | b'}' => {
                    self.at += 1;
                    game.fail(at, format!("a stray `{}` at move {}", byte as char, game.move_number()));
                }
                _ => {
                    self.at += 1;
                    while self.text.get(self.at).is_some_and(|&next| {
                        !ENDS_TOKEN[usize::from(next)] && (next < 0xc2 || space(&self.text[self.at..]) == 0)
                    }) {
                        self.at += 1;
                    }
                    if depth == 0 && byte != b'$' {
                        self.token(game, at..self.at);
                    }
                }
            }
        }
        if depth > 0 {
            game.fail(
                opened_at,
                format!("the variation at move {} is not closed", game.move_number()),
            );
        }
    }

    #[inline]
    fn token(&mut self, game: &mut Game, mut span: Range<usize>) {
        let token = &self.text[span.clone()];
        let digits = token.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let dots = token[digits..].iter().take_while(|&&byte| byte == b'.').count();
        let number = token[..digits].iter().fold(0u32, |number, digit| {
            number.saturating_mul(10).saturating_add(u32::from(digit - b'0'))
        });
        let has_dots = dots > 0 && token != b"0.5-0.5";
        if digits > 0 && number > 0 && (has_dots || digits == token.len()) {
            // After a set-up the moves may be numbered from anywhere.
            let fullmoves = game.history.last().fullmoves().get();
            if game.history.plies() == 0 && game.tag("FEN").is_some() {
                game.number_offset = number.wrapping_sub(fullmoves);
            }
            if number != game.next_number() {
                let message = format!(
                    "move number {number} stands where {} should, so moves are missing or doubled",
                    game.next_number()
                );
                game.fail(span.start, message);
            }
            span.start += digits + dots;
        } else if has_dots {
            span.start += digits + dots;
        }
        let token = &self.text[span.clone()];
        let replaying = !game.skipped && game.error.is_none();
        if token.is_empty() || (!replaying && token[0].is_ascii_alphabetic()) {
            return;
        }
        let position = game.history.last();
        let standard = || SanPlus::from_ascii(token).ok()?.san.to_move(position).ok();
        let english = self
            .letters
            .is_none()
            .then(|| read_plain_move(position, token).or_else(standard));
        let mv = match english.flatten() {
            Some(mv) => Ok(mv),
            None => {
                let written = String::from_utf8_lossy(token);
                let text = plain(&written);
                game.ending = result(&text);
                let text = without_number(&text);
                let is_mark = matches!(text, "e.p." | "ep" | "N" | "TN" | "D")
                    || (text != "--" && text != "@@@@" && !text.contains(char::is_alphanumeric));
                if game.ending.is_some() || is_mark || !replaying {
                    return;
                }
                // A figurine is the same in every language.
                let letters = self.letters.filter(|_| written.contains(char::is_uppercase));
                let text = letters.map_or(Some(text.into()), |letters| letters.translate(text));
                text.map_or(Err("is not a move"), |text| read_move(game.history.last(), &text))
                    .map_err(|why| {
                        game.bad_move = Some(written.to_string());
                        let number = if game.is_untagged() && game.spans.is_empty() {
                            String::new()
                        } else {
                            game.move_number()
                        };
                        format!("{number}{} {why}", excerpt(&written))
                    })
            }
        };
        match mv {
            Ok(_) if game.spans.len() == MAX_PLIES => game.fail(
                span.start,
                format!("the game is longer than the limit of {MAX_PLIES} plies"),
            ),
            Ok(mv) => {
                game.history.play(mv);
                game.spans.push(span.start - game.start..span.end - game.start);
            }
            Err(message) => game.fail(span.start, message),
        }
    }
}
