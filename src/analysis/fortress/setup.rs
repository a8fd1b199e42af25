//! The squares of some men: the defender's, and where strength is measured the attacker's pawns too.

use std::cmp::Reverse;
use std::fmt;

use shakmaty::{Board, Color, Piece, Role, Square};

use crate::chess::material::Material;
use crate::chess::symmetry::Symmetry;

/// The squares of the defender's men.
// Each man's letter and square; 0 past the last man.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetUp([(u8, Square); 5]);

/// The men that `belongs` picks, in a set-up's order: the defender's king, pieces and pawns, then the attacker's.
pub(super) fn members(material: Material, attacker: Color, belongs: impl Fn(Piece) -> bool) -> Vec<Piece> {
    let mut men: Vec<_> = material.pieces().filter(|&man| belongs(man)).collect();
    men.sort_by_key(|man| (man.color == attacker, Reverse(man.role)));
    men
}

impl SetUp {
    /// Men of one side, as they stand.
    pub(super) fn of(men: impl Iterator<Item = (Square, Piece)>) -> SetUp {
        let mut men: Vec<_> = men.collect();
        men.sort_by_key(|&(square, man)| (Reverse(man.role), square));
        SetUp(std::array::from_fn(|at| {
            men.get(at)
                .map_or((0, Square::A1), |&(square, man)| (man.char() as u8, square))
        }))
    }

    /// The least image of `members` on `squares`.
    pub(super) fn least(members: &[Piece], squares: [Square; 5]) -> SetUp {
        let image = |symmetry: Symmetry| {
            let mut image = squares.map(|square| symmetry.square(square));
            let mut start = 0;
            for like in members.chunk_by(|a, b| a == b) {
                image[start..start + like.len()].sort_unstable();
                start += like.len();
            }
            image[start..].fill(Square::A1);
            image
        };
        let least = Symmetry::all(members.iter().any(|man| man.role == Role::Pawn))
            .map(image)
            .min()
            .expect("the identity is a symmetry");
        SetUp(std::array::from_fn(|at| {
            (members.get(at).map_or(0, |man| man.char() as u8), least[at])
        }))
    }

    /// Each man and his square.
    pub fn men(&self) -> impl Iterator<Item = (Piece, Square)> + use<> {
        self.0
            .into_iter()
            .filter_map(|(letter, square)| Some((Piece::from_char(letter.into())?, square)))
    }

    /// `Kg7 Rf6 g7`
    pub fn in_notation(&self) -> String {
        let name = |(man, square): (Piece, Square)| match man.role {
            Role::Pawn => square.to_string(),
            role => format!("{}{square}", role.upper_char()),
        };
        self.men().map(name).collect::<Vec<_>>().join(" ")
    }

    /// The men on an otherwise empty board.
    pub fn board(&self) -> Board {
        self.men().map(|(man, square)| (square, man)).collect()
    }
}

/// `kb1 bb2 nd4`
impl fmt::Display for SetUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            &self
                .men()
                .map(|(man, square)| format!("{}{square}", man.char()))
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}
