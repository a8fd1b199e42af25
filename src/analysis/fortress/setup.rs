//! The squares of some men: the defender's, and where strength is measured the attacker's pawns too.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use shakmaty::{Board, Color, Piece, Role, Square};

use crate::chess::as_text::serde_as_displayed;
use crate::chess::material::Material;
use crate::chess::symmetry::Symmetry;
use crate::error::{Error, Result, invalid};
use crate::words::excerpt;

/// The most men of a set-up, with the king.
pub(super) const MAX_SET_UP_MEN: usize = 5;

/// Refuses an endgame whose men would not fit. Any but the attacker's king may belong to a set-up.
pub(super) fn check_size(material: Material) -> Result<()> {
    if material.men() > MAX_SET_UP_MEN + 1 {
        return Err(Error::TooManyMen(material));
    }
    Ok(())
}

/// The squares of the defender's men.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetUp {
    /// Each man's letter in FEN, and 0 past the last man.
    letters: [u8; MAX_SET_UP_MEN],
    /// In the same order, and a1 past the last man.
    squares: [Square; MAX_SET_UP_MEN],
}

/// The men that `belongs` picks, in a set-up's order: the defender's king, pieces and pawns, then the attacker's.
pub(super) fn members(material: Material, attacker: Color, belongs: impl Fn(Piece) -> bool) -> Vec<Piece> {
    let mut men: Vec<_> = material.pieces().filter(|&man| belongs(man)).collect();
    men.sort_by_key(|man| (man.color == attacker, Reverse(man.role)));
    men
}

/// The image of `men` on `squares`, in the one form that is compared: like men ascending, and a1 past the last man.
#[inline]
pub(super) fn image(men: &[Piece], squares: [Square; MAX_SET_UP_MEN], symmetry: Symmetry) -> [Square; MAX_SET_UP_MEN] {
    sorted(men, squares.map(|square| symmetry.square(square)))
}

/// The same squares with like men ascending, and a1 past the last man.
#[inline]
pub(super) fn sorted(men: &[Piece], mut squares: [Square; MAX_SET_UP_MEN]) -> [Square; MAX_SET_UP_MEN] {
    let mut start = 0;
    for like_men in men.chunk_by(|a, b| a == b) {
        squares[start..start + like_men.len()].sort_unstable();
        start += like_men.len();
    }
    squares[start..].fill(Square::A1);
    squares
}

impl SetUp {
    fn in_order(men: impl IntoIterator<Item = (Square, Piece)>) -> SetUp {
        let mut setup = SetUp {
            letters: [0; MAX_SET_UP_MEN],
            squares: [Square::A1; MAX_SET_UP_MEN],
        };
        for (at, (square, man)) in men.into_iter().enumerate() {
            setup.letters[at] = man.char() as u8;
            setup.squares[at] = square;
        }
        setup
    }

    /// Men of one side, as they stand. They must be few enough, as `check_size` makes sure.
    pub(super) fn of(men: impl IntoIterator<Item = (Square, Piece)>) -> SetUp {
        let mut men = Vec::from_iter(men);
        men.sort_by_key(|&(square, man)| (Reverse(man.role), square));
        SetUp::in_order(men)
    }

    /// The men of `side` on a board, unless they are too many for a set-up.
    pub(super) fn on(board: &Board, side: Color) -> Option<SetUp> {
        if board.by_color(side).count() > MAX_SET_UP_MEN {
            return None;
        }
        Some(SetUp::of(board.iter().filter(|(_, man)| man.color == side)))
    }

    /// The least image of `members` on `squares`, under the symmetries of their endgame.
    pub(super) fn least(material: Material, members: &[Piece], squares: [Square; MAX_SET_UP_MEN]) -> SetUp {
        let images = Symmetry::all(material.pawns() > 0).map(|symmetry| image(members, squares, symmetry));
        let least = images.min().expect("the identity is a symmetry");
        SetUp::in_order(least.into_iter().zip(members.iter().copied()))
    }

    /// The side whose king this has.
    pub(super) fn defender(&self) -> Color {
        Color::from_white(self.letters[0].is_ascii_uppercase())
    }

    /// Each man and his square.
    pub fn men(&self) -> impl Iterator<Item = (Piece, Square)> + use<> {
        let men = self.letters.into_iter().zip(self.squares);
        men.filter_map(|(letter, square)| Some((Piece::from_char(letter.into())?, square)))
    }

    /// `Kg7 Rf6 g7`
    pub fn in_notation(&self) -> String {
        let mut names = Vec::new();
        for (man, square) in self.men() {
            names.push(match man.role {
                Role::Pawn => square.to_string(),
                role => format!("{}{square}", role.upper_char()),
            });
        }
        names.join(" ")
    }

    /// The men on an otherwise empty board.
    pub fn board(&self) -> Board {
        self.men().map(|(man, square)| (square, man)).collect()
    }
}

/// `kb1 bb2 nd4`
pub(super) fn in_letters(men: impl IntoIterator<Item = (Piece, Square)>) -> String {
    let names = men.into_iter().map(|(man, square)| format!("{}{square}", man.char()));
    names.collect::<Vec<_>>().join(" ")
}

/// `kb1 bb2 nd4`
impl fmt::Display for SetUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&in_letters(self.men()))
    }
}

impl fmt::Debug for SetUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads what `Display` writes, with the men in any order.
impl FromStr for SetUp {
    type Err = Error;

    fn from_str(text: &str) -> Result<SetUp> {
        let mut board = Board::empty();
        for name in text.split_whitespace() {
            let mut letters = name.chars();
            let man = letters.next().and_then(Piece::from_char);
            match (man, letters.as_str().parse()) {
                (Some(man), Ok(square)) if !board.occupied().contains(square) => board.set_piece_at(square, man),
                _ => invalid!("`{}` is not a man on a square of his own, such as kg8", excerpt(name)),
            }
        }
        if board.kings().count() != 1 || board.occupied().count() > MAX_SET_UP_MEN {
            invalid!("a set-up has one king, and at most {MAX_SET_UP_MEN} men");
        }

        let defender = Color::from_white(board.king_of(Color::White).is_some());
        let mut men = Vec::from_iter(board);
        men.sort_by_key(|&(square, man)| (man.color != defender, Reverse(man.role), square));
        Ok(SetUp::in_order(men))
    }
}

serde_as_displayed!(SetUp);
