//! Which positions of an endgame a question is about.

use std::fmt;

use shakmaty::{Bitboard, ByColor, Chess, Color, File, Piece, Position, Rank, Role, Square};

use crate::{
    Material, Result,
    atlas::{Block, LANE_SIDE, Slice, ahead, bit},
    error::invalid,
    material::{piece_name, role_name},
    symmetry::Symmetry,
};

/// The colours of two bishops' squares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bishops {
    /// One light, one dark.
    Opposite,
    /// Both on one colour.
    Like,
}

/// Conditions that a position must all meet. The default keeps everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// The side to move.
    pub turn: Option<Color>,
    /// Each of these pieces is on one of its squares, in some one mirror image of the position.
    pub on: Vec<(Piece, Bitboard)>,
    /// How the endgame's two bishops stand.
    pub bishops: Option<Bishops>,
    /// Whether a bishop is on the colour of the square where a pawn of his own side would queen.
    pub right_bishop: Option<bool>,
    /// The side to move is not in check and has no capture.
    pub calm: bool,
    /// An enemy man of one of these roles stands in front of a pawn. Empty for no such condition.
    pub blockaders: Vec<Role>,
}

impl Filter {
    /// Reads `K=a1,b2`, `p=d` (a file), `P=7` (a rank) or `k=a1-d4` (a rectangle).
    pub(crate) fn parse_on(text: &str) -> Result<(Piece, Bitboard)> {
        let Some((piece, squares)) = text.split_once(['=', ':', '@']) else {
            invalid!("write a piece and its squares, such as K=a1,b2 for White's king or p=d4 for Black's pawn")
        };
        let area = |name: &str| {
            let corners = name.split_once('-').unwrap_or((name, name));
            match (corners.0.parse::<Square>(), corners.1.parse::<Square>(), &name.chars().collect::<Vec<_>>()[..]) {
                (Ok(a), Ok(b), _) => {
                    let inside = |square: &Square| {
                        (a.file().min(b.file())..=a.file().max(b.file())).contains(&square.file())
                            && (a.rank().min(b.rank())..=a.rank().max(b.rank())).contains(&square.rank())
                    };
                    Some(Square::ALL.into_iter().filter(inside).collect())
                }
                (_, _, &[line]) => {
                    File::from_char(line).map(Bitboard::from).or(Rank::from_char(line).map(Bitboard::from))
                }
                _ => None,
            }
        };
        let mut all = Bitboard::EMPTY;
        for name in squares.to_lowercase().split([',', ' ']).filter(|name| !name.is_empty()) {
            let Some(area) = area(name) else {
                invalid!("`{name}` is not a square, a file, a rank or a rectangle such as a1-d4")
            };
            all |= area;
        }
        Ok((parse_piece(piece)?, all))
    }

    /// Refuses conditions on men that `material` does not have.
    pub(crate) fn check(&self, material: Material) -> Result<()> {
        if let Some((piece, _)) = self.on.iter().find(|&&(piece, _)| material.count(piece) == 0) {
            invalid!("{material} has no {}; capitals are White's men and small letters Black's", piece_name(*piece));
        }
        if self.bishops.is_some() && material.pieces().filter(|piece| piece.role == Role::Bishop).count() != 2 {
            invalid!("{material} does not have two bishops to compare");
        }
        let has_both = |color: Color| material.count(color.bishop()) > 0 && material.count(color.pawn()) > 0;
        if self.right_bishop.is_some() && !Color::ALL.into_iter().any(has_both) {
            invalid!("{material} has no side with both a bishop and a pawn");
        }
        let can_blockade = |man: Piece| self.blockaders.contains(&man.role) && material.count((!man.color).pawn()) > 0;
        if !self.blockaders.is_empty() && !material.kinds().any(can_blockade) {
            invalid!("{material} has no pawn that such a piece could blockade");
        }
        Ok(())
    }

    /// Leaves out two bishops of one side on one colour, unless bishops were asked about.
    pub(crate) fn with_natural_bishops(mut self, material: Material) -> Filter {
        if matches!(
            ByColor::new_with(|color| material.count(color.bishop())),
            ByColor { white: 2, black: 0 } | ByColor { white: 0, black: 2 }
        ) {
            self.bishops.get_or_insert(Bishops::Opposite);
        }
        self
    }

    pub(crate) fn turns(&self) -> impl Iterator<Item = Color> + use<> {
        let only = self.turn;
        [Color::White, Color::Black].into_iter().filter(move |&turn| only.is_none_or(|only| only == turn))
    }

    /// Whether the side to move is all that it asks about.
    pub(crate) fn keeps_every_placement(&self) -> bool {
        !self.calm && !self.goes_by_squares()
    }

    fn goes_by_squares(&self) -> bool {
        !self.on.is_empty() || self.bishops.is_some() || self.right_bishop.is_some() || !self.blockaders.is_empty()
    }

    /// The same conditions for the endgame with its colours swapped.
    pub(crate) fn swapped(&self) -> Filter {
        let on = self.on.iter().map(|&(man, area)| (man.role.of(!man.color), area.flip_vertical())).collect();
        Filter { turn: self.turn.map(|turn| !turn), on, ..self.clone() }
    }

    /// The squares of the king that `men` lacks for which the placement is kept.
    #[inline(always)]
    pub(crate) fn placement_lanes(&self, men: &[Piece], squares: &[Square], king: Piece) -> u64 {
        let placed = || men.iter().copied().zip(squares.iter().copied());
        if let Some(bishops) = self.bishops {
            let on_light = placed().filter(|(man, square)| man.role == Role::Bishop && square.is_light()).count();
            if (on_light == 1) != (bishops == Bishops::Opposite) {
                return 0;
            }
        }
        if let Some(wanted) = self.right_bishop {
            let is_controlled = |(pawn, square): (Piece, Square)| {
                let queening = Square::from_coords(square.file(), (!pawn.color).backrank());
                placed().any(|(man, at)| man == pawn.color.bishop() && at.is_light() == queening.is_light())
            };
            if placed().filter(|(man, _)| man.role == Role::Pawn).any(is_controlled) != wanted {
                return 0;
            }
        }
        // The lanes in which a man of the kind is on one of the squares.
        let stands = |piece: Piece, area: u64| match () {
            () if piece == king => area,
            () => u64::from(placed().any(|(man, square)| man == piece && area & bit(square) != 0)).wrapping_neg(),
        };
        let mut lanes = !0;
        if !self.blockaders.is_empty() {
            let pawns = placed().filter(|(man, _)| man.role == Role::Pawn);
            let fronts = pawns.flat_map(|(pawn, square)| {
                self.blockaders.iter().map(move |role| (role.of(!pawn.color), ahead(square, pawn.color)))
            });
            lanes = fronts.fold(0, |lanes, (blockader, front)| lanes | stands(blockader, bit(front)));
        }
        if !self.on.is_empty() {
            let image = |symmetry: Symmetry| {
                self.on.iter().fold(!0, |lanes, &(piece, area)| lanes & stands(piece, symmetry.squares(area.0)))
            };
            lanes &= Symmetry::all(men.iter().any(|man| man.role == Role::Pawn))
                .fold(0, |lanes, symmetry| lanes | image(symmetry));
        }
        lanes
    }

    /// The lanes that are kept in each row of a block, legal or not.
    pub(crate) fn rows(&self, slice: &Slice, block: &Block, turn: Color) -> Vec<u64> {
        let layout = slice.layout;
        let mut rows = if self.calm { slice.calm(turn, block) } else { vec![!0; layout.rows()] };
        if self.goes_by_squares() {
            for (row, lanes) in rows.iter_mut().enumerate().filter(|&(row, _)| layout.lists(block, row)) {
                *lanes &= self.placement_lanes(&layout.men, &layout.squares(block, row), LANE_SIDE.king());
            }
        }
        rows
    }

    pub(crate) fn keeps(&self, position: &Chess) -> bool {
        let king = Color::Black.king();
        let (squares, men): (Vec<_>, Vec<_>) = position.board().iter().filter(|&(_, piece)| piece != king).unzip();
        self.placement_lanes(&men, &squares, king) & position.board().by_piece(king).0 != 0
            && self.turn.is_none_or(|turn| turn == position.turn())
            && (!self.calm || (!position.is_check() && position.capture_moves().is_empty()))
    }
}

/// Reads `K` or `wK` for White's king, `k` or `bK` for Black's.
pub(crate) fn parse_piece(text: &str) -> Result<Piece> {
    let piece = match text.trim().chars().collect::<Vec<_>>()[..] {
        [letter] => Piece::from_char(letter),
        [color, role] => {
            Color::from_char(color.to_ascii_lowercase()).zip(Role::from_char(role)).map(|(color, role)| role.of(color))
        }
        _ => None,
    };
    let Some(piece) = piece else {
        invalid!("`{text}` is not a piece; write KQRBNP for White's men and kqrbnp for Black's")
    };
    Ok(piece)
}

/// The conditions in words, or nothing if there are none.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.turn.iter().map(|turn| format!("{turn} to move")).collect();
        for &(piece, area) in &self.on {
            parts.push(format!(
                "{} on {}",
                piece_name(piece),
                area.into_iter().map(|square| square.to_string()).collect::<Vec<_>>().join(" ")
            ));
        }
        parts.extend(
            self.bishops
                .map(|bishops| if bishops == Bishops::Like { "like bishops" } else { "opposite bishops" }.into()),
        );
        parts.extend(self.right_bishop.map(|is_right| if is_right { "right bishop" } else { "wrong bishop" }.into()));
        parts.extend(self.calm.then(|| "calm".into()));
        match self.blockaders[..] {
            [] => {}
            [role] => parts.push(format!("pawn blockaded by a {}", role_name(role))),
            _ => parts.push("pawn blockaded by a piece".into()),
        }
        f.write_str(&parts.join("; "))
    }
}
