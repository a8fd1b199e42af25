//! Board diagrams: in SVG, with the pieces drawn from font outlines so that they look the same everywhere, and in text.

use std::fmt::Write;
use std::sync::LazyLock;

use halfmove::chess::material::piece_name;
use shakmaty::{Board, Color, File, Move, Piece, Rank, Role, Square};

use super::font::Outline;

pub(super) const SQUARE: u32 = 40;
pub(super) const MARGIN: u32 = 16;
pub(super) const SIZE: u32 = 8 * SQUARE + MARGIN;

pub(super) fn piece_id(piece: Piece) -> String {
    format!("{}{}", piece.color.char(), piece.role.upper_char())
}

/// The twelve pieces, for diagrams to `<use>`.
pub(super) static PIECES: LazyLock<String> = LazyLock::new(|| {
    let pieces = Color::ALL
        .into_iter()
        .flat_map(|color| Role::ALL.into_iter().rev().map(move |role| role.of(color)));
    let define = |(piece, figurine): (Piece, char)| {
        let outline = Outline::of(figurine).expect("the font has the chess pieces");
        let scale = 0.0225;
        let left = SQUARE as f32 / 2.0 - scale * outline.middle;
        // Each contour is filled white first, so that the square does not show through the piece.
        let backing: String = outline
            .contours
            .iter()
            .map(|contour| format!(r##"<path d="{contour}" fill="#fff"/>"##))
            .collect();
        format!(
            r##"<g id="{}" transform="translate({left:.2} 36.8) scale({scale} -{scale})">{backing}<path d="{}" fill="#16181d"/></g>"##,
            piece_id(piece),
            outline.contours.concat()
        )
    };
    format!("<defs>{}</defs>", pieces.zip('♔'..='♟').map(define).collect::<String>())
});

fn corner(square: Square, bottom: Color) -> (u32, u32) {
    let square = bottom.fold_wb(square, square.rotate_180());
    (
        MARGIN + SQUARE * square.file() as u32,
        SQUARE * (7 - square.rank() as u32),
    )
}

/// A board seen from `bottom`'s side, with some squares painted and lettered. It needs `PIECES` in the same document.
pub(super) fn drawing(board: &Board, bottom: Color, painted: &[(Square, String, &str)]) -> String {
    let mut svg = format!(r##"<rect x="{MARGIN}" width="320" height="320" fill="#f3efe6"/><path fill="#bfc7cf" d=""##);
    for (x, y) in Square::ALL
        .into_iter()
        .filter(|square| square.is_dark())
        .map(|square| corner(square, bottom))
    {
        let _ = write!(svg, "M{x} {y}h40v40h-40z");
    }
    svg +=
        r##""/><g font-family="DejaVu Sans, Verdana, sans-serif" text-anchor="middle" font-size="11" fill="#555b66">"##;
    for line in 0..8 {
        let (x, y) = corner(Square::from_coords(File::new(line), Rank::new(line)), bottom);
        let _ = write!(
            svg,
            r#"<text x="{}" y="333">{}</text><text x="7" y="{}">{}</text>"#,
            x + 20,
            File::new(line),
            y + 24,
            line + 1
        );
    }
    for (square, color, letter) in painted {
        let (x, y) = corner(*square, bottom);
        let _ = write!(
            svg,
            r#"<rect x="{}" y="{}" width="36" height="36" rx="4" fill="{color}"/>"#,
            x + 2,
            y + 2
        );
        if !board.occupied().contains(*square) {
            let _ = write!(
                svg,
                r##"<text x="{}" y="{}" font-size="16" fill="#16181d">{letter}</text>"##,
                x + 20,
                y + 26
            );
        }
    }
    let _ = write!(
        svg,
        r##"</g><rect x="{MARGIN}" y="0.5" width="319.5" height="319.5" fill="none" stroke="#555b66"/><g class="men">"##
    );
    for (square, piece) in board.iter() {
        let (x, y) = corner(square, bottom);
        let _ = write!(svg, r##"<use href="#{}" x="{x}" y="{y}"/>"##, piece_id(piece));
    }
    svg + "</g>"
}

pub(super) const BLUE: &str = "#0072b2";
pub(super) const ORANGE: &str = "#d55e00";
pub(super) const GREY: &str = "#555b66";

/// An arrow for a move, to lay over a drawing.
pub(super) fn arrow(mv: Move, bottom: Color, color: &str) -> String {
    let centre = |square| <[u32; 2]>::from(corner(square, bottom)).map(|edge| f64::from(edge + SQUARE / 2));
    let [x, y] = centre(mv.from().unwrap_or(mv.to()));
    let [to_x, to_y] = centre(mv.to());
    let tip = (to_x - x).hypot(to_y - y) - 5.0;
    let degrees = (to_y - y).atan2(to_x - x).to_degrees();
    format!(
        r#"<path transform="translate({x} {y}) rotate({degrees:.1})" d="M13 -3.5H{neck:.0}V-9.5L{tip:.0} 0L{neck:.0} 9.5V3.5H13z" fill="{color}" opacity=".85"/>"#,
        neck = tip - 13.0
    )
}

/// Part of a page, made of a drawing of `board`.
pub(super) fn element(board: &Board, drawing: &str) -> String {
    let men: Vec<_> = board
        .iter()
        .map(|(square, man)| format!("{} {square}", piece_name(man)))
        .collect();
    format!(
        r#"<svg class="board" viewBox="0 0 {SIZE} {SIZE}" role="img" aria-label="{}">{drawing}</svg>"#,
        men.join(", ")
    )
}

pub(super) fn inline(board: &Board, bottom: Color, painted: &[(Square, String, &str)]) -> String {
    element(board, &drawing(board, bottom, painted))
}

/// A board for the terminal, with `cell` on each square, right-aligned in `width` columns.
pub(super) fn grid(width: usize, cell: impl Fn(Square) -> String) -> Vec<String> {
    let line = |label: char, cell: &dyn Fn(File) -> String| {
        format!(
            "{label} {}",
            File::ALL.map(|file| format!("{:>width$}", cell(file))).concat()
        )
    };
    let ranks = Rank::ALL
        .into_iter()
        .rev()
        .map(|rank| line(rank.char(), &|file| cell(Square::from_coords(file, rank))));
    ranks.chain([line(' ', &|file| file.to_string())]).collect()
}

pub(super) fn letters(board: &Board) -> Vec<String> {
    grid(2, |square| board.piece_at(square).map_or('·', Piece::char).into())
}

/// Blocks of lines, side by side.
pub(super) fn abreast(blocks: &[Vec<String>]) -> String {
    let widths: Vec<_> = blocks
        .iter()
        .map(|block| block.iter().map(|line| line.chars().count()).max().unwrap_or(0))
        .collect();
    let line = |at: usize| {
        let cells = blocks
            .iter()
            .zip(&widths)
            .map(|(block, &width)| format!("{:width$}    ", block.get(at).map_or("", String::as_str)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    (0..blocks.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}
