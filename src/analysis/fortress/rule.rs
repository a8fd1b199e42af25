//! Rule fortresses: lost in theory, and drawn only by the limit.

use std::collections::BTreeMap;

use shakmaty::{Bitboard, Board, Color, Role, Square};

use super::Strength;
use super::setup::members;
use super::strength::count;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::plan::Source;
use crate::error::Result;
use crate::syzygy::published::Published;

/// The limit is said to shelter a king where it saves this share of the placements that are lost in theory.
const SHELTERING: f64 = 0.5;
/// And those must be this share of all placements, or he hardly needs it.
const IN_NEED: f64 = 0.1;

/// What the limit does for the defender with the pawns on some squares.
pub struct Shelter {
    pub pawns: Board,
    /// Over all the squares of the defender's king.
    pub all: Strength,
    pub by_king: BTreeMap<Square, Strength>,
}

impl Shelter {
    /// The king's squares from which the limit saves him more often than not.
    pub fn king_squares(&self) -> Bitboard {
        let is_sheltered =
            |strength: &Strength| strength.saved() >= Some(SHELTERING) && 1.0 - strength.in_theory() >= IN_NEED;
        self.by_king
            .iter()
            .filter(|(_, strength)| is_sheltered(strength))
            .map(|(&square, _)| square)
            .collect()
    }

    /// The corners, safest first, each with the share that the limit saves in its four squares, under siege.
    pub fn corners(&self) -> Vec<(Square, f64)> {
        let of_corner = |corner: Square| {
            let mut sum = Strength::default();
            self.by_king
                .iter()
                .filter(|(square, _)| square.distance(corner) <= 1)
                .for_each(|(_, &more)| sum.add(more));
            Some((corner, sum.saved_under_siege()?))
        };
        let mut corners: Vec<_> = Bitboard::CORNERS.into_iter().filter_map(of_corner).collect();
        corners.sort_by(|a, b| b.1.total_cmp(&a.1));
        corners
    }
}

/// For each placement of the pawns, mirror images once, that has a sheltered square. The limit does most for the first.
pub fn shelters(source: &Source, material: Material, attacker: Color, filter: &Filter) -> Result<Vec<Shelter>> {
    let has_curses = |known: Published| known.counts[attacker][-Verdict::CursedWin as usize] > 0;
    if source.limits().are_fifty_from(material) && !Published::of(material).is_some_and(has_curses) {
        return Ok(Vec::new());
    }
    // With more pawns their placements are too many to tell apart.
    let men = members(material, attacker, |man| {
        man == (!attacker).king() || (man.role == Role::Pawn && material.pawns() <= 2)
    });
    let mut shelters = BTreeMap::<String, Shelter>::new();
    for (setup, strength) in count(source, material, attacker, filter, &men)? {
        let image = |symmetry: Symmetry| {
            let mut pawns: Board = setup
                .men()
                .map(|(man, square)| (symmetry.square(square), man))
                .collect();
            let king = pawns.king_of(!attacker).expect("a set-up has its king");
            pawns.discard_piece_at(king);
            (
                pawns.occupied().into_iter().map(Square::file).min(),
                pawns.to_string(),
                pawns,
                king,
            )
        };
        let mut images: Vec<_> = Symmetry::all(men.len() > 1 || material.pawns() > 0)
            .map(image)
            .collect();
        images.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        let (_, name, pawns, _) = images[0].clone();
        let shelter = shelters.entry(name).or_insert(Shelter {
            pawns,
            all: Strength::default(),
            by_king: BTreeMap::new(),
        });
        shelter.all.add(strength);
        shelter.by_king.extend(
            images
                .iter()
                .filter(|image| image.1 == images[0].1)
                .map(|image| (image.3, strength)),
        );
    }
    let mut shelters: Vec<_> = shelters
        .into_values()
        .filter(|shelter| shelter.king_squares().any())
        .collect();
    shelters.sort_by(|a, b| b.all.rule_adds().total_cmp(&a.all.rule_adds()));
    Ok(shelters)
}
