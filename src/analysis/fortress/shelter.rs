//! Rule fortresses: lost in theory, and drawn only by the limit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Board, File, Piece, Role, Square};

use super::basis::Basis;
use super::discover::ever_has;
use super::setup::{SetUp, members};
use super::strength::{Strength, count};
use crate::chess::as_text;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::plan::Source;
use crate::error::Result;

/// The limit is said to shelter a king where it saves this share of the placements that are lost in theory.
const SHELTERING: f64 = 0.5;
/// And those must be this share of all placements, or he hardly needs it.
const IN_NEED: f64 = 0.1;
/// With more pawns their placements are too many to tell apart.
const MOST_PAWNS: usize = 2;

/// What the limit does for the defender with the pawns on some squares.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shelter {
    /// The pawns of both sides. It is empty where there are more than two, which are not told apart.
    #[serde(with = "as_text")]
    pub pawns: Vec<(Piece, Square)>,
    /// Over all the squares of the defender's king.
    pub all: Strength,
    /// For each of them.
    pub by_king: Vec<KingSquare>,
}

/// How the defender fares with his king on one square.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct KingSquare {
    /// The square.
    #[serde(with = "as_text")]
    pub square: Square,
    /// Over all placements of the other pieces.
    pub strength: Strength,
}

/// A corner that the defender's king can run to.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Corner {
    /// The corner square.
    #[serde(with = "as_text")]
    pub square: Square,
    /// The share of the lost placements that the limit saves in its four squares, under siege.
    pub saved: f64,
}

impl Shelter {
    /// The king's squares from which the limit saves him more often than not.
    pub fn king_squares(&self) -> Bitboard {
        let is_sheltered = |king: &&KingSquare| {
            let is_in_need = 1.0 - king.strength.in_theory() >= IN_NEED;
            is_in_need && king.strength.saved() >= Some(SHELTERING)
        };
        self.by_king
            .iter()
            .filter(is_sheltered)
            .map(|king| king.square)
            .collect()
    }

    /// The corners, safest first. There are none unless pawns tell them apart.
    pub fn corners(&self) -> Vec<Corner> {
        if self.pawns.is_empty() {
            return Vec::new();
        }
        let mut corners = Vec::new();
        for square in Bitboard::CORNERS {
            let mut nearby = Strength::default();
            for king in self.by_king.iter().filter(|king| king.square.distance(square) <= 1) {
                nearby.add(king.strength);
            }
            if let Some(saved) = nearby.saved_under_siege() {
                corners.push(Corner { square, saved });
            }
        }
        corners.sort_by(|a, b| b.saved.total_cmp(&a.saved));
        corners
    }
}

/// One mirror image of the defender's king and the pawns.
struct Image {
    king: Square,
    pawns: Board,
    /// The pawns in FEN.
    name: String,
}

impl Image {
    fn of(setup: &SetUp, symmetry: Symmetry) -> Image {
        let mut pawns = symmetry.board(&setup.board());
        let king = pawns.kings().first().expect("a set-up has its king");
        pawns.discard_piece_at(king);
        let name = pawns.to_string();
        Image { king, pawns, name }
    }

    /// The image that is shown has the pawns on the queen's side.
    fn order(&self) -> (Option<File>, &str) {
        let leftmost = self.pawns.occupied().into_iter().map(Square::file).min();
        (leftmost, &self.name)
    }
}

/// For each placement of the pawns, mirror images once, that has a sheltered square. The limit does most for the first.
///
/// ```
/// use halfmove::analysis::fortress::{Basis, shelters};
/// use halfmove::{Filter, Limit, Source, Tables, shakmaty::Color};
///
/// let source = Source::new(Tables::embedded()).with_limits("5".parse::<Limit>()?);
/// let basis = Basis::of_endgame(&source, "KRvK".parse()?, Color::White, Filter::default())?;
/// assert!(shelters(&source, &basis)?[0].king_squares().contains(halfmove::shakmaty::Square::E4));
/// # Ok::<(), halfmove::Error>(())
/// ```
pub fn shelters(source: &Source, basis: &Basis) -> Result<Vec<Shelter>> {
    let Basis { material, attacker, .. } = *basis;
    if source.limits().are_fifty_from(material) && !ever_has(material, attacker, Verdict::CursedWin) {
        return Ok(Vec::new());
    }
    let tells_pawns_apart = material.pawns() <= MOST_PAWNS;
    let is_fixed = |man: Piece| man == (!attacker).king() || (man.role == Role::Pawn && tells_pawns_apart);
    let men = members(material, attacker, is_fixed);

    let mut by_pawns = BTreeMap::<String, Shelter>::new();
    for (setup, strength) in count(source, basis, &men)? {
        let symmetries = Symmetry::all(material.pawns() > 0);
        let images: Vec<_> = symmetries.map(|symmetry| Image::of(&setup, symmetry)).collect();
        let shown = images.iter().min_by_key(|image| image.order());
        let shown = shown.expect("the identity is a symmetry");

        let shelter = by_pawns.entry(shown.name.clone()).or_insert_with(|| Shelter {
            pawns: shown.pawns.iter().map(|(square, pawn)| (pawn, square)).collect(),
            all: Strength::default(),
            by_king: Vec::new(),
        });
        shelter.all.add(strength);
        let alike = images.iter().filter(|image| image.name == shown.name);
        for square in Bitboard::from_iter(alike.map(|image| image.king)) {
            shelter.by_king.push(KingSquare { square, strength });
        }
    }

    let mut shelters = Vec::from_iter(by_pawns.into_values());
    shelters.retain(|shelter| shelter.king_squares().any());
    for shelter in &mut shelters {
        shelter.by_king.sort_by_key(|king| king.square);
    }
    shelters.sort_by(|a, b| b.all.rule_adds().total_cmp(&a.all.rule_adds()));
    Ok(shelters)
}
