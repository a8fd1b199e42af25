//! Which positions of an endgame a question is about.

mod apply;

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Color, Piece, Role};

use crate::chess::as_text;
use crate::chess::material::{Material, piece_name, role_name};
use crate::error::{Result, invalid};

/// The colours of two bishops' squares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bishops {
    /// One light, one dark.
    Opposite,
    /// Both on one colour.
    Like,
}

/// Conditions that a position must all meet. The default keeps everything.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Filter {
    /// The side to move.
    #[serde(with = "as_text")]
    pub turn: Option<Color>,
    /// Each of these pieces is on one of its squares, in some one mirror image of the position.
    #[serde(with = "as_text")]
    pub on: Vec<(Piece, Bitboard)>,
    /// How the endgame's two bishops stand.
    pub bishops: Option<Bishops>,
    /// Whether a bishop is on the colour of the square where a pawn of his own side would queen.
    pub right_bishop: Option<bool>,
    /// The side to move is not in check and has no capture.
    pub calm: bool,
    /// An enemy man of one of these roles stands in front of a pawn. Empty for no such condition.
    #[serde(with = "as_text")]
    pub blockaders: Vec<Role>,
}

impl Filter {
    /// Refuses conditions on men that `material` does not have.
    pub fn check(&self, material: Material) -> Result<()> {
        for &(piece, _) in &self.on {
            if material.count(piece) == 0 {
                invalid!(
                    "{material} has no {}; capitals are White's men and small letters Black's",
                    piece_name(piece)
                );
            }
        }

        let bishops = material.pieces().filter(|piece| piece.role == Role::Bishop).count();
        if self.bishops.is_some() && bishops != 2 {
            invalid!("{material} does not have two bishops to compare");
        }

        let has_bishop_and_pawn = |color: Color| material.count(color.bishop()) > 0 && material.count(color.pawn()) > 0;
        if self.right_bishop.is_some() && !Color::ALL.into_iter().any(has_bishop_and_pawn) {
            invalid!("{material} has no side with both a bishop and a pawn");
        }

        let can_blockade = |man: Piece| self.blockaders.contains(&man.role) && material.count((!man.color).pawn()) > 0;
        if !self.blockaders.is_empty() && !material.kinds().any(can_blockade) {
            invalid!("{material} has no pawn that such a piece could blockade");
        }
        Ok(())
    }

    /// Leaves out two bishops of one side on one colour, unless bishops were asked about.
    pub fn with_natural_bishops(mut self, material: Material) -> Filter {
        let white = material.count(Color::White.bishop());
        let black = material.count(Color::Black.bishop());
        let one_side_has_the_pair = white + black == 2 && white != black;
        if one_side_has_the_pair && self.bishops.is_none() {
            self.bishops = Some(Bishops::Opposite);
        }
        self
    }

    /// The sides to move that it keeps, White first.
    pub(crate) fn turns(&self) -> impl Iterator<Item = Color> + use<> {
        let only = self.turn;
        [Color::White, Color::Black]
            .into_iter()
            .filter(move |&turn| only.is_none_or(|only| only == turn))
    }

    /// Whether the side to move is all that it asks about.
    pub(crate) fn keeps_every_placement(&self) -> bool {
        !self.calm && !self.goes_by_squares()
    }

    pub(crate) fn goes_by_squares(&self) -> bool {
        !self.on.is_empty() || self.bishops.is_some() || self.right_bishop.is_some() || !self.blockaders.is_empty()
    }

    /// The same conditions for the endgame with its colours swapped.
    pub(crate) fn swapped(&self) -> Filter {
        let on = self
            .on
            .iter()
            .map(|&(man, area)| (man.role.of(!man.color), area.flip_vertical()))
            .collect();
        Filter {
            turn: self.turn.map(|turn| !turn),
            on,
            ..self.clone()
        }
    }
}

/// The conditions in words, or nothing if there are none.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if let Some(turn) = self.turn {
            parts.push(format!("{turn} to move"));
        }
        for &(piece, area) in &self.on {
            let squares: Vec<_> = area.into_iter().map(|square| square.to_string()).collect();
            parts.push(format!("{} on {}", piece_name(piece), squares.join(" ")));
        }
        match self.bishops {
            Some(Bishops::Like) => parts.push("like bishops".into()),
            Some(Bishops::Opposite) => parts.push("opposite bishops".into()),
            None => {}
        }
        if let Some(is_right) = self.right_bishop {
            let bishop = if is_right { "right" } else { "wrong" };
            parts.push(format!("{bishop} bishop"));
        }
        if self.calm {
            parts.push("calm".into());
        }
        match self.blockaders[..] {
            [] => {}
            [role] => parts.push(format!("pawn blockaded by a {}", role_name(role))),
            _ => parts.push("pawn blockaded by a piece".into()),
        }
        f.write_str(&parts.join("; "))
    }
}
