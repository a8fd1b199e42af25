//! A set of set-ups, in letters and in words.

use std::cmp::Reverse;
use std::fmt;

use shakmaty::{Bitboard, Board, Piece, Role, Square, attacks};

use super::SetUp;
use crate::chess::material::role_name;
use crate::words::joined;

/// More squares than this are not listed one by one, if lines will do.
const LISTED: usize = 7;

/// A set of set-ups.
#[derive(Debug, Clone, PartialEq)]
pub struct Zone(Vec<SetUp>);

/// Where one man stands within a zone, or like men who share their squares.
pub struct Beat {
    pub man: Piece,
    pub men: usize,
    pub squares: Bitboard,
}

impl Zone {
    pub(super) fn new(mut setups: Vec<SetUp>) -> Zone {
        setups.sort_unstable();
        Zone(setups)
    }

    /// Each of them.
    pub fn setups(&self) -> &[SetUp] {
        &self.0
    }

    /// How many there are.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Whether the defender's men on a board stand in one of the set-ups.
    pub fn has(&self, board: &Board) -> bool {
        let defender = self.0[0].men().next().expect("a set-up has its king").0.color;
        let men = || board.iter().filter(move |(_, man)| man.color == defender);
        men().count() == self.0[0].men().count() && self.0.contains(&SetUp::of(men()))
    }

    /// The men who never move, then the king, then the others.
    pub fn beats(&self) -> Vec<Beat> {
        let boards = self.0.iter().map(SetUp::board).collect::<Vec<Board>>();
        let mut beats = Vec::new();
        let mut kinds: Vec<_> = self.0[0].men().map(|(man, _)| man).collect();
        kinds.dedup();
        for man in kinds {
            let squares = || boards.iter().map(|board| board.by_piece(man));
            let fixed = squares().fold(Bitboard::FULL, |a, b| a & b);
            let used = squares().fold(Bitboard::EMPTY, |a, b| a | b);
            beats.extend(fixed.into_iter().map(|square| Beat {
                man,
                men: 1,
                squares: square.into(),
            }));
            let sorts = match man.role {
                Role::Bishop => vec![Bitboard::LIGHT_SQUARES, Bitboard::DARK_SQUARES],
                _ => vec![Bitboard::FULL],
            };
            let moving = |sort| Beat {
                man,
                men: (boards[0].by_piece(man) & sort & !fixed).count(),
                squares: used & sort & !fixed,
            };
            beats.extend(sorts.into_iter().map(moving).filter(|beat| beat.men > 0));
        }
        beats.sort_by_key(|beat| (beat.squares.more_than_one(), Reverse(beat.man.role == Role::King)));
        beats
    }

    /// Whether each man may take any of his squares, wherever the others stand.
    pub fn is_free(&self) -> bool {
        let combinations = self.beats().iter().fold(vec![Bitboard::EMPTY], |mut taken, beat| {
            for _ in 0..beat.men {
                let more = |&taken: &Bitboard| {
                    (beat.squares & !taken)
                        .into_iter()
                        .map(move |square| taken.with(square))
                };
                taken = taken.iter().flat_map(more).collect();
            }
            taken
        });
        let orders: usize = self
            .beats()
            .iter()
            .map(|beat| (1..=beat.men).product::<usize>())
            .product();
        combinations.len() / orders == self.size()
    }

    /// `knight on e5, king on g8 or h7, bishop on g7 or h8`
    pub fn in_words(&self) -> String {
        let beats = self.beats();
        let phrase = |(at, beat): (usize, &Beat)| {
            let like = |beats: &[Beat]| beats.iter().filter(|other| other.man == beat.man).count();
            let name = role_name(beat.man.role);
            let who = match (beat.men, like(&beats), like(&beats[..at])) {
                (2.., ..) => format!("{name}s"),
                (_, 2, 0) if beat.man.role != Role::Pawn => format!("one {name}"),
                (_, 2, _) if beat.man.role != Role::Pawn => format!("the other {name}"),
                _ => name.into(),
            };
            format!("{who} on {}", squares_in_words(beat.squares))
        };
        let phrases: Vec<_> = beats.iter().enumerate().map(phrase).collect();
        phrases.join(if phrases.iter().any(|phrase| phrase.contains(',')) {
            "; "
        } else {
            ", "
        })
    }
}

fn squares_in_words(squares: Bitboard) -> String {
    let mut names: Vec<_> = squares.into_iter().map(|square| square.to_string()).collect();
    names.sort();
    if names.len() <= LISTED {
        return joined(&names, "or");
    }
    let mut lines: Vec<_> = squares
        .into_iter()
        .flat_map(|a| squares.into_iter().map(move |b| attacks::ray(a, b)))
        .collect();
    lines.sort_by_key(|&line| (Reverse((line & squares).count()), line.0));
    lines.dedup();
    let name = |line: Bitboard| {
        let ends: [Square; 2] = [line.first(), line.last()].map(|end| end.expect("a line has squares"));
        let [a, b] = if ends[0].file() <= ends[1].file() {
            ends
        } else {
            [ends[1], ends[0]]
        };
        match (a.file() == b.file(), a.rank() == b.rank()) {
            (true, _) => format!("the {}-file", a.file()),
            (_, true) => format!("rank {}", a.rank()),
            _ => format!("the {a}–{b} diagonal"),
        }
    };
    let rest = squares & !lines[0];
    match lines.iter().find(|line| rest.is_subset(**line)) {
        _ if rest.is_empty() => name(lines[0]),
        Some(&second) => format!("{} or {}", name(lines[0]), name(second)),
        None if names.len() <= 2 * LISTED => joined(&names, "or"),
        None => format!("one of {} squares", names.len()),
    }
}

/// `kg8 bg7 ne5;kh7 bg7 ne5`
impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(SetUp::to_string).collect::<Vec<_>>().join(";"))
    }
}
