//! Board diagrams: in SVG, with the pieces drawn from font outlines so that they look the same everywhere, and in text.

use std::sync::LazyLock;

use halfmove::chess::material::piece_name;
use halfmove::words::list;
use shakmaty::{Board, Color, File, Move, Piece, Rank, Role, Square};

use super::font::{self, Outline};

/// In pixels: the side of a square, the room for the coordinates, and the side of a whole diagram.
pub(super) const SQUARE: u32 = 40;
pub(super) const MARGIN: u32 = 16;
pub(super) const SIZE: u32 = 8 * SQUARE + MARGIN;

/// The colours of arrows.
pub(super) const BLUE: &str = "#0072b2";
pub(super) const ORANGE: &str = "#d55e00";
pub(super) const GREY: &str = "#555b66";

/// From the font's units to pixels.
const PIECE_SCALE: f32 = 0.0225;

/// Such as `wK`.
pub(super) fn piece_id(piece: Piece) -> String {
    format!("{}{}", piece.color.char(), piece.role.upper_char())
}

/// The twelve pieces, for diagrams to `<use>`, with the credit for their outlines.
pub(super) static PIECES: LazyLock<String> = LazyLock::new(|| {
    // Unicode has White's men and then Black's, from the king down.
    let mut figurines = '♔'..='♟';
    let mut definitions = String::new();
    for color in Color::ALL {
        for (role, figurine) in Role::ALL.into_iter().rev().zip(&mut figurines) {
            definitions += &piece_definition(role.of(color), figurine);
        }
    }
    format!("<defs>{}{definitions}</defs>", font::credit())
});

fn piece_definition(piece: Piece, figurine: char) -> String {
    let outline = Outline::of(figurine).expect("the font has the chess pieces");
    let left = SQUARE as f32 / 2.0 - PIECE_SCALE * outline.middle;
    let mut svg = format!(
        r#"<g id="{}" transform="translate({left:.2} 36.8) scale({PIECE_SCALE} -{PIECE_SCALE})">"#,
        piece_id(piece)
    );
    // Each contour is filled white first, so that the square does not show through the piece.
    for contour in &outline.contours {
        svg += &format!(r##"<path d="{contour}" fill="#fff"/>"##);
    }
    svg + &format!(r##"<path d="{}" fill="#16181d"/></g>"##, outline.contours.concat())
}

/// A square's top left corner, in pixels.
fn corner(square: Square, bottom: Color) -> (u32, u32) {
    let square = bottom.fold_wb(square, square.rotate_180());
    let x = MARGIN + SQUARE * square.file() as u32;
    let y = SQUARE * (7 - square.rank() as u32);
    (x, y)
}

/// A mark on one square.
pub(super) struct Paint<'a> {
    pub square: Square,
    /// As SVG writes it, or `none`.
    pub color: &'a str,
    /// Shown if the square is empty.
    pub label: &'a str,
}

/// A board seen from `bottom`'s side, with some squares painted. It needs `PIECES` in the same document.
pub(super) fn drawing(board: &Board, bottom: Color, painted: &[Paint]) -> String {
    let mut svg = squares(bottom);

    svg += r##"<g font-family="DejaVu Sans, Verdana, sans-serif" text-anchor="middle" font-size="11" fill="#555b66">"##;
    svg += &coordinates(bottom);
    for &Paint { square, color, label } in painted {
        let (x, y) = corner(square, bottom);
        svg += &format!(
            r#"<rect x="{}" y="{}" width="36" height="36" rx="4" fill="{color}"/>"#,
            x + 2,
            y + 2
        );
        if !board.occupied().contains(square) {
            svg += &format!(
                r##"<text x="{}" y="{}" font-size="16" fill="#16181d">{label}</text>"##,
                x + 20,
                y + 26
            );
        }
    }
    svg += "</g>";
    svg += &format!(r##"<rect x="{MARGIN}" y="0.5" width="319.5" height="319.5" fill="none" stroke="#555b66"/>"##);

    svg += r#"<g class="men">"#;
    for (square, piece) in board.iter() {
        let (x, y) = corner(square, bottom);
        svg += &format!(r##"<use href="#{}" x="{x}" y="{y}"/>"##, piece_id(piece));
    }
    svg + "</g>"
}

fn squares(bottom: Color) -> String {
    let mut dark = String::new();
    for square in Square::ALL.into_iter().filter(|square| square.is_dark()) {
        let (x, y) = corner(square, bottom);
        dark += &format!("M{x} {y}h40v40h-40z");
    }
    format!(r##"<rect x="{MARGIN}" width="320" height="320" fill="#f3efe6"/><path fill="#bfc7cf" d="{dark}"/>"##)
}

fn coordinates(bottom: Color) -> String {
    let mut svg = String::new();
    for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
        let (x, y) = corner(Square::from_coords(file, rank), bottom);
        svg += &format!(r#"<text x="{}" y="333">{file}</text>"#, x + 20);
        svg += &format!(r#"<text x="7" y="{}">{rank}</text>"#, y + 24);
    }
    svg
}

/// An arrow for a move, to lay over a drawing.
pub(super) fn arrow(mv: Move, bottom: Color, color: &str) -> String {
    let centre = |square| {
        let (x, y) = corner(square, bottom);
        (f64::from(x + SQUARE / 2), f64::from(y + SQUARE / 2))
    };
    let (x, y) = centre(mv.from().unwrap_or(mv.to()));
    let (to_x, to_y) = centre(mv.to());

    // It is drawn pointing right, and then turned.
    let tip = (to_x - x).hypot(to_y - y) - 5.0;
    let neck = tip - 13.0;
    let degrees = (to_y - y).atan2(to_x - x).to_degrees();
    let shape = format!("M13 -3.5H{neck:.0}V-9.5L{tip:.0} 0L{neck:.0} 9.5V3.5H13z");
    format!(r#"<path transform="translate({x} {y}) rotate({degrees:.1})" d="{shape}" fill="{color}" opacity=".85"/>"#)
}

/// Part of a page, made of a drawing of `board`.
pub(super) fn element(board: &Board, drawing: &str) -> String {
    let men = board
        .iter()
        .map(|(square, man)| format!("{} {square}", piece_name(man)));
    let label = list(men);
    format!(r#"<svg class="board" viewBox="0 0 {SIZE} {SIZE}" role="img" aria-label="{label}">{drawing}</svg>"#)
}

/// The `element` of a `drawing`.
pub(super) fn inline(board: &Board, bottom: Color, painted: &[Paint]) -> String {
    element(board, &drawing(board, bottom, painted))
}

/// The lines of a board for the terminal, with `cell` on each square, right-aligned in `width` columns.
pub(super) fn grid(width: usize, cell: impl Fn(Square) -> String) -> Vec<String> {
    let line = |label: char, cells: [String; 8]| {
        let cells = cells.map(|cell| format!("{cell:>width$}"));
        format!("{label} {}", cells.concat())
    };
    let mut lines = Vec::new();
    for rank in Rank::ALL.into_iter().rev() {
        lines.push(line(
            rank.char(),
            File::ALL.map(|file| cell(Square::from_coords(file, rank))),
        ));
    }
    lines.push(line(' ', File::ALL.map(|file| file.to_string())));
    lines
}

/// The `grid` of the men's letters.
pub(super) fn letters(board: &Board) -> Vec<String> {
    grid(2, |square| board.piece_at(square).map_or('·', Piece::char).into())
}

/// Blocks of lines, side by side.
pub(super) fn abreast(blocks: &[Vec<String>]) -> String {
    let height = blocks.iter().map(Vec::len).max().unwrap_or(0);
    let mut lines = vec![String::new(); height];
    for block in blocks {
        let width = block.iter().map(|part| part.chars().count()).max().unwrap_or(0);
        for (at, line) in lines.iter_mut().enumerate() {
            let part = block.get(at).map_or("", String::as_str);
            *line += &format!("{part:width$}    ");
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
