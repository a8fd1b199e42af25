//! Endgames by name, and which endgames lead to which.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use shakmaty::{Board, Color, Piece, Role};

use crate::words::capitalized;

/// The men other than kings, in the order in which names list them.
const ROLES: [Role; 5] = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn];
/// What each of them counts in pawns.
const WORTH: [u32; 5] = [9, 5, 3, 3, 1];
pub(crate) const PROMOTIONS: [Role; 4] = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight];
/// The most men in any Syzygy table.
pub(crate) const MAX_TABLE_MEN: usize = 7;

/// The men on the board, such as `KRBvKR`. The first side is White.
///
/// ```
/// let endgame: halfmove::Material = "R+B vs R".parse()?;
/// assert_eq!(endgame.to_string(), "KRBvKR");
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Material {
    /// White's counts, then Black's, in the order of `ROLES`.
    sides: [[u8; 5]; 2],
}

impl Material {
    /// The men on a board.
    pub fn of(board: &Board) -> Material {
        let side = |color| ROLES.map(|role| board.by_piece(Piece { color, role }).count() as u8);
        Material {
            sides: [side(Color::White), side(Color::Black)],
        }
    }

    /// How many men there are, kings included.
    pub fn men(self) -> usize {
        self.men_of(Color::White) + self.men_of(Color::Black)
    }

    /// The side with more material, or White on a tie.
    pub fn attacker(self) -> Color {
        let worth = |color| {
            let counts = self.side(color).iter().zip(WORTH);
            counts.map(|(&count, worth)| u32::from(count) * worth).sum::<u32>()
        };
        Color::from_white(worth(Color::White) >= worth(Color::Black))
    }

    /// Reads a name in capitals, such as `KRBVKR`, `KRBKR` or `2NVP`.
    pub(super) fn of_letters(name: &str) -> Option<Material> {
        let (white, black) = name
            .split_once(['v', 'V'])
            .or_else(|| name.strip_prefix('K')?.split_once('K'))?;
        Some(Material {
            sides: [parse_side(white)?, parse_side(black)?],
        })
    }

    pub(crate) fn from_pieces(pieces: impl IntoIterator<Item = Piece>) -> Material {
        let mut material = Material::default();
        for piece in pieces.into_iter().filter(|piece| piece.role != Role::King) {
            material = material.changed(piece, 1);
        }
        material
    }

    fn side(&self, color: Color) -> &[u8; 5] {
        &self.sides[usize::from(color.is_black())]
    }

    pub(crate) fn men_of(self, color: Color) -> usize {
        1 + self.side(color).iter().map(|&n| usize::from(n)).sum::<usize>()
    }

    /// How many men of this kind and colour there are.
    pub fn count(self, piece: Piece) -> usize {
        ROLES
            .iter()
            .position(|&role| role == piece.role)
            .map_or(1, |at| self.side(piece.color)[at].into())
    }

    pub(crate) fn pawns(self) -> usize {
        Color::ALL.iter().map(|color| self.count(color.pawn())).sum()
    }

    /// Every man, in the order of the name.
    pub fn pieces(self) -> impl Iterator<Item = Piece> {
        self.kinds()
            .flat_map(move |piece| std::iter::repeat_n(piece, self.count(piece)))
    }

    /// Each kind of man that is present, once.
    pub fn kinds(self) -> impl Iterator<Item = Piece> {
        let side = |color: Color| [Role::King].into_iter().chain(ROLES).map(move |role| role.of(color));
        side(Color::White)
            .chain(side(Color::Black))
            .filter(move |&piece| self.count(piece) > 0)
    }

    /// `Rook and bishop against rook`
    pub fn in_words(self) -> String {
        let white = self.side_in_words(Color::White);
        let black = self.side_in_words(Color::Black);
        capitalized(format_args!("{white} against {black}"))
    }

    /// `two knights and pawn`
    fn side_in_words(self, color: Color) -> String {
        let mut kinds = Vec::new();
        for man in ROLES.map(|role| role.of(color)) {
            let name = role_name(man.role);
            match self.count(man) {
                0 => {}
                1 => kinds.push(name.into()),
                count @ 2..=5 => kinds.push(format!("{} {name}s", ["two", "three", "four", "five"][count - 2])),
                count => kinds.push(format!("{count} {name}s")),
            }
        }
        if kinds.is_empty() {
            "king".into()
        } else {
            kinds.join(" and ")
        }
    }

    /// The same endgame with the colours exchanged.
    pub fn swapped(self) -> Material {
        Material {
            sides: [self.sides[1], self.sides[0]],
        }
    }

    /// The colouring under which Syzygy names this endgame: more men first, then stronger men.
    pub fn normalized(self) -> Material {
        let rank = |color| (self.men_of(color), *self.side(color));
        if rank(Color::White) >= rank(Color::Black) {
            self
        } else {
            self.swapped()
        }
    }

    fn changed(mut self, piece: Piece, by: i8) -> Material {
        let at = ROLES
            .iter()
            .position(|&role| role == piece.role)
            .expect("kings stay on the board");
        let count = &mut self.sides[usize::from(piece.color.is_black())][at];
        *count = count.saturating_add_signed(by);
        self
    }

    pub(crate) fn without(self, piece: Piece) -> Material {
        self.changed(piece, -1)
    }

    pub(crate) fn promoted(self, color: Color, role: Role) -> Material {
        self.without(color.pawn()).changed(role.of(color), 1)
    }

    /// The endgames one capture away, counting captures that promote.
    pub(crate) fn after_captures(self) -> Vec<Material> {
        let mut next = Vec::new();
        for victim in self.kinds().filter(|piece| piece.role != Role::King) {
            next.push(self.without(victim));
            if victim.role != Role::Pawn && self.count((!victim.color).pawn()) > 0 {
                next.extend(PROMOTIONS.map(|role| self.without(victim).promoted(!victim.color, role)));
            }
        }
        next
    }

    /// The endgames one quiet promotion away, with the piece that appears.
    pub(crate) fn after_promotions(self) -> impl Iterator<Item = (Piece, Material)> {
        let sides = Color::ALL.into_iter().filter(move |color| self.count(color.pawn()) > 0);
        sides.flat_map(move |color| PROMOTIONS.map(|role| (role.of(color), self.promoted(color, role))))
    }

    /// The endgames one capture or promotion away.
    pub(crate) fn successors(self) -> impl Iterator<Item = Material> {
        self.after_captures()
            .into_iter()
            .chain(self.after_promotions().map(|(_, to)| to))
    }

    /// This endgame and every one that play can reach from it.
    pub fn reachable(self) -> BTreeSet<Material> {
        closure([self], Material::successors)
    }

    /// The endgames whose verdicts decide this one's distances: one promotion, then any captures.
    pub(crate) fn deciding(self) -> BTreeSet<Material> {
        closure(
            self.after_promotions().map(|(_, to)| to).chain([self]),
            Material::after_captures,
        )
    }

    /// Every endgame of three to `men` men, under its Syzygy name.
    pub fn all(men: usize) -> BTreeSet<Material> {
        let grow = |from: Material| {
            let added = Color::ALL
                .into_iter()
                .flat_map(|color| ROLES.map(|role| role.of(color)));
            added
                .map(move |piece| from.changed(piece, 1).normalized())
                .filter(move |next| next.men() <= men)
        };
        closure(grow(Material::default()), grow)
    }
}

/// `knight`
pub fn role_name(role: Role) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][role as usize - 1]
}

/// `white knight`
pub fn piece_name(piece: Piece) -> String {
    format!("{} {}", piece.color, role_name(piece.role))
}

fn closure<I: IntoIterator<Item = Material>>(
    start: impl IntoIterator<Item = Material>,
    next: impl Fn(Material) -> I,
) -> BTreeSet<Material> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> = start.into_iter().collect();
    while let Some(material) = pending.pop() {
        if found.insert(material) {
            pending.extend(next(material));
        }
    }
    found
}

/// An endgame sorts after every endgame that it can reach.
impl Ord for Material {
    fn cmp(&self, other: &Material) -> Ordering {
        (self.men(), self.pawns(), other.sides).cmp(&(other.men(), other.pawns(), self.sides))
    }
}

impl PartialOrd for Material {
    fn partial_cmp(&self, other: &Material) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = String::new();
        for piece in self.pieces() {
            if piece == Color::Black.king() {
                name.push('v');
            }
            name.push(piece.role.upper_char());
        }
        f.pad(&name)
    }
}

impl fmt::Debug for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Material {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Any men may stand on a board, though only some are endgames that a user may name.
impl<'de> Deserialize<'de> for Material {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Material, D::Error> {
        let name = String::deserialize(deserializer)?;
        Material::of_letters(&name).ok_or_else(|| de::Error::custom(format_args!("`{name}` is not an endgame")))
    }
}

fn parse_side(letters: &str) -> Option<[u8; 5]> {
    let mut counts = [0u8; 5];
    let mut repeat = None;
    for letter in letters.replacen('K', "", 1).chars() {
        if let (None, Some(times @ 1..)) = (repeat, letter.to_digit(10)) {
            repeat = Some(times as u8);
        } else {
            let count = &mut counts[ROLES.iter().position(|role| role.upper_char() == letter)?];
            *count = count.saturating_add(repeat.take().unwrap_or(1));
        }
    }
    (repeat.is_none()).then_some(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_published_sets() {
        assert_eq!([3, 4, 5, 6].map(|men| Material::all(men).len()), [5, 35, 145, 510]);
        let reachable = "KPPvKP".parse::<Material>().unwrap().reachable();
        assert_eq!(reachable.iter().filter(|material| material.men() == 5).count(), 75);
    }
}
