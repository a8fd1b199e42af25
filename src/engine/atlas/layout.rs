//! Where each position of an endgame lives. Stored files depend on this numbering.
//!
//! The black king's 64 squares are the *lanes* of a *row*; the other men's squares name the row. The last man's 64
//! squares make a *strip* of rows, and the last two men's a *block*. The men before those, the *anchors*, pick the
//! block and its mirror image. The blocks that share a placement of the pawns form a *slice*.
//!
//! In KRvK the white king is the anchor, on one of ten squares. `8/8/8/8/8/1k6/7R/K7` is lane b3 of row h2 of block a1.

use std::ops::Range;
use std::sync::LazyLock;

use shakmaty::{Bitboard, Board, Chess, Color, Piece, Role, Square};

use super::address::{Place, SliceId, StripAt};
use super::bits::has_bit;
use super::order::{anchor_count, men_in_order, permutations};
use crate::chess::attacks::bit;
use crate::chess::material::Material;
use crate::chess::rules::position;
use crate::chess::symmetry::Symmetry;

/// Under its Syzygy name an endgame's second side has no more men than the first, and so the fewest moves out of a row.
pub(crate) const LANE_SIDE: Color = Color::Black;
/// The most rows in a block.
pub(crate) const MAX_ROWS: usize = 64 * 64;

/// The squares of a row's men, in the order of `Layout::men`. Entries past the last man mean nothing.
pub(crate) type Squares = [Square; 5];

/// The squares after the man of this number has gone `to` another.
#[inline(always)]
pub(super) fn moved(squares: &Squares, man: usize, to: Square) -> Squares {
    let square = |at: usize| if at == man { to } else { squares[at] };
    [square(0), square(1), square(2), square(3), square(4)]
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    /// Only the anchors' squares mean anything.
    pub squares: Squares,
    /// The same as a bitboard.
    pub occupied: u64,
    /// How many placements of the anchors, on the whole board and in any order, are stored here.
    pub(super) images: u32,
}

/// Where a placement of the anchors is stored, and the symmetry that takes it there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Home {
    pub slice: SliceId,
    pub block: u16,
    pub symmetry: Symmetry,
}

/// By symmetry and row: the number of that row's mirror image.
type RowImages = [[u16; MAX_ROWS]; 8];

static ROW_IMAGES: LazyLock<RowImages> = LazyLock::new(|| row_images(|first, last| 64 * first + last));
/// Twins are listed in ascending order.
static TWIN_ROW_IMAGES: LazyLock<RowImages> =
    LazyLock::new(|| row_images(|first, last| 64 * first.min(last) + first.max(last)));

fn row_images(row_of_squares: fn(u16, u16) -> u16) -> RowImages {
    let mut images = [[0; MAX_ROWS]; 8];
    for symmetry in Symmetry::all(false) {
        for (row, image) in images[symmetry.number()].iter_mut().enumerate() {
            let first = symmetry.square(Square::ALL[row / 64]);
            let last = symmetry.square(Square::ALL[row % 64]);
            *image = row_of_squares(first as u16, last as u16);
        }
    }
    images
}

#[derive(Clone)]
pub(crate) struct Layout {
    pub material: Material,
    /// Every man but the black king, pawns first.
    pub men: Vec<Piece>,
    pub pawns: usize,
    pub anchors: usize,
    /// Strips to a block: 64, or 1 where a single man follows the anchors.
    pub strips: usize,
    /// Whether the last two men are alike. Planes hold both orders; layers and files only the ascending one.
    pub twins: bool,
    row_images: &'static RowImages,
    /// By the anchors' packed squares.
    homes: Vec<Home>,
    blocks: Vec<Block>,
    /// Each slice's range of `blocks`.
    slices: Vec<Range<usize>>,
}

pub(crate) struct Size {
    pub rows: u64,
    pub rows_of_a_slice: u64,
}

impl Layout {
    pub fn new(material: Material) -> Layout {
        Layout::of_men(material, men_in_order(material))
    }

    /// The layout in which the white king's squares make a strip.
    pub(super) fn with_king_last(material: Material) -> Layout {
        let mut men = men_in_order(material);
        men.sort_by_key(|man| man.role == Role::King);
        Layout::of_men(material, men)
    }

    /// About how large the endgame is, without laying it out.
    pub fn size(material: Material) -> Size {
        let men = men_in_order(material);
        let anchors = anchor_count(material);
        let pawns = material.pawns();
        let placements = |men: &[Piece], squares: u64| squares.pow(men.len() as u32) / permutations(men) as u64;
        let of_slice = placements(&men[pawns..anchors], 64) << (6 * (men.len() - anchors));
        // Without pawns a position has eight mirror images, and with them two.
        if pawns == 0 {
            Size {
                rows: of_slice / 8,
                rows_of_a_slice: of_slice / 8,
            }
        } else {
            Size {
                rows: placements(&men[..pawns], 48) / 2 * of_slice,
                rows_of_a_slice: of_slice,
            }
        }
    }

    /// About how many of its rows are listed.
    pub fn listed_size(material: Material) -> u64 {
        let rows = Layout::size(material).rows;
        let men = men_in_order(material);
        rows / permutations(&men[anchor_count(material)..]) as u64
    }

    fn of_men(material: Material, men: Vec<Piece>) -> Layout {
        let anchors = anchor_count(material);
        let twins = matches!(men[anchors..], [a, b] if a == b);
        let mut layout = Layout {
            material,
            pawns: material.pawns(),
            anchors,
            strips: if men.len() - anchors == 2 { 64 } else { 1 },
            twins,
            row_images: if twins { &TWIN_ROW_IMAGES } else { &ROW_IMAGES },
            men,
            homes: vec![Home::default(); 1 << (6 * anchors)],
            blocks: Vec::new(),
            slices: Vec::new(),
        };
        layout.number_blocks();
        layout
    }

    /// The least of a placement's images is the one stored, so counting up meets it first.
    fn number_blocks(&mut self) {
        for key in 0..self.homes.len() {
            let Some(block) = self.block_of_key(key) else { continue };
            let image_key =
                |symmetry| pack_squares(&self.image(&block.squares, symmetry, self.anchors)[..self.anchors]);
            let symmetry = self.symmetries().min_by_key(|&symmetry| image_key(symmetry));
            let symmetry = symmetry.expect("the identity is a symmetry");
            let least = image_key(symmetry);
            if least == key {
                self.homes[key] = self.add_block(block);
            }

            let home = Home {
                symmetry,
                ..self.homes[least]
            };
            self.homes[key] = home;
            let number = self.block_number(home.slice, home.block.into());
            self.blocks[number].images += 1;
        }
    }

    /// The block whose anchors stand on these packed squares, if they can stand so.
    fn block_of_key(&self, key: usize) -> Option<Block> {
        let mut block = Block {
            squares: [Square::A1; 5],
            occupied: 0,
            images: 0,
        };
        for anchor in 0..self.anchors {
            let square = Square::ALL[(key >> (6 * (self.anchors - 1 - anchor))) & 63];
            let is_taken = block.occupied & bit(square) != 0;
            if is_taken || (anchor < self.pawns && Bitboard::BACKRANKS.contains(square)) {
                return None;
            }
            block.squares[anchor] = square;
            block.occupied |= bit(square);
        }
        Some(block)
    }

    /// Adds a block to the last slice, or to a new one if its pawns stand otherwise.
    fn add_block(&mut self, block: Block) -> Home {
        let pawns = &block.squares[..self.pawns];
        if self
            .blocks
            .last()
            .is_none_or(|last| last.squares[..self.pawns] != *pawns)
        {
            self.slices.push(self.blocks.len()..self.blocks.len());
        }
        let slice = SliceId(self.slices.len() as u32 - 1);
        let number = self.slices[slice].len() as u16;
        self.slices[slice].end += 1;
        self.blocks.push(block);
        Home {
            slice,
            block: number,
            symmetry: Symmetry::IDENTITY,
        }
    }

    /// The image of the first `men` squares, with like men in ascending order.
    #[inline(always)]
    pub(super) fn image(&self, squares: &Squares, symmetry: Symmetry, men: usize) -> Squares {
        let mut image = squares.map(|square| symmetry.square(square));
        for first in 0..men {
            for second in first + 1..men {
                if self.men[first] == self.men[second] && image[first] > image[second] {
                    image.swap(first, second);
                }
            }
        }
        image
    }

    pub fn symmetries(&self) -> impl ExactSizeIterator<Item = Symmetry> + Clone + use<> {
        Symmetry::all(self.pawns > 0)
    }

    pub fn slices(&self) -> impl ExactSizeIterator<Item = SliceId> + use<> {
        (0..self.slices.len() as u32).map(SliceId)
    }

    pub fn blocks(&self, slice: SliceId) -> &[Block] {
        &self.blocks[self.slices[slice].clone()]
    }

    #[inline(always)]
    pub fn block_at(&self, at: StripAt) -> &Block {
        &self.blocks(at.slice)[at.block]
    }

    /// A block's number among those of all slices.
    pub fn block_number(&self, slice: SliceId, block: usize) -> usize {
        self.slices[slice].start + block
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Rows to a block.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        64 * self.strips
    }

    pub fn rows_of(&self, slice: SliceId) -> usize {
        self.slices[slice].len() * self.rows()
    }

    /// The pawns of a slice, White's first.
    pub fn pawns_of(&self, slice: SliceId) -> impl Iterator<Item = (Piece, Square)> {
        self.men
            .iter()
            .copied()
            .zip(self.blocks(slice)[0].squares)
            .take(self.pawns)
    }

    /// The slice that has these pawns, or their mirror image.
    pub fn slice_with(&self, pawns: impl Iterator<Item = (Piece, Square)>) -> SliceId {
        let mut pawns: Vec<_> = pawns.collect();
        pawns.sort_by_key(|(pawn, _)| pawn.color == LANE_SIDE);
        // Any free squares will do for the other anchors.
        let squares = std::array::from_fn(|man| pawns.get(man).map_or(Square::ALL[man], |&(_, square)| square));
        self.home(&squares).slice
    }

    /// The number of the man whose squares make a strip.
    #[inline(always)]
    pub fn last_man(&self) -> usize {
        self.men.len() - 1
    }

    /// The white king's number among the men.
    #[inline(always)]
    pub fn row_king(&self) -> usize {
        self.pawns
    }

    #[inline(always)]
    pub(super) fn home(&self, squares: &Squares) -> Home {
        self.homes[pack_squares(&squares[..self.anchors])]
    }

    /// The number of a row in its home.
    #[inline(always)]
    pub(super) fn row_at(&self, home: Home, squares: &Squares) -> usize {
        let row = pack_squares(&squares[self.anchors..self.men.len()]);
        self.row_image(row, home.symmetry)
    }

    /// Where a board of this material is stored; or, with `swapped`, one of the other colouring.
    #[inline]
    pub fn place(&self, board: &Board, swapped: bool) -> Place {
        let mut squares = [Square::A1; 5];
        let mut unplaced = board.occupied();
        let seen = |square: Square| if swapped { square.flip_vertical() } else { square };
        for (square, man) in squares.iter_mut().zip(&self.men) {
            let found = (board.by_piece(man.role.of(man.color ^ swapped)) & unplaced).first();
            let found = found.expect("the board has this material");
            unplaced.discard(found);
            *square = seen(found);
        }
        let home = self.home(&squares);
        let row = self.row_at(home, &squares);
        let lane = home.symmetry.square(seen(unplaced.first().expect("a king is left")));
        Place {
            slice: home.slice,
            block: home.block.into(),
            row,
            lane,
        }
    }

    /// The listed row that is the mirror image of this one. Masks keep both numbers in range without a check.
    #[inline(always)]
    pub fn row_image(&self, row: usize, symmetry: Symmetry) -> usize {
        usize::from(self.row_images[symmetry.number()][row % MAX_ROWS]) & (self.rows() - 1)
    }

    /// The squares that the men inside a block take in this row.
    #[inline(always)]
    pub fn row_squares(&self, row: usize) -> u64 {
        self.strip_squares(row / 64) | (1 << (row % 64))
    }

    /// The square of the man who picks a strip within its block, if there is such a man.
    #[inline(always)]
    pub fn strip_squares(&self, strip: usize) -> u64 {
        u64::from(self.strips > 1) << (strip % 64)
    }

    /// A bit for each strip of a block in which no two men share a square.
    #[inline(always)]
    pub fn strips_of(&self, block: &Block) -> u64 {
        if self.strips > 1 { !block.occupied } else { 1 }
    }

    /// A bit for each row of a strip that layers and files hold: all, or those with twins in ascending order.
    #[inline(always)]
    pub fn listed_rows(&self, strip: usize) -> u64 {
        let above_the_strips_man = !1 << (strip % 64);
        if self.twins { above_the_strips_man } else { !0 }
    }

    /// Whether the row is listed, and its men stand on different squares.
    #[inline(always)]
    pub fn lists(&self, block: &Block, row: usize) -> bool {
        let strip = row / 64;
        let taken = block.occupied | self.strip_squares(strip);
        has_bit(self.strips_of(block), strip) & has_bit(self.listed_rows(strip) & !taken, row % 64)
    }

    #[inline(always)]
    pub fn squares(&self, block: &Block, row: usize) -> Squares {
        // Written as selects: stores at variable places would stall the loads that follow.
        let square = |man: usize| {
            // The last man has the row's lower six bits, and the man before him the upper six.
            let from_last = self.last_man().wrapping_sub(man) & 1;
            let inside = Square::new(((row >> (6 * from_last)) & 63) as u32);
            if man < self.anchors { block.squares[man] } else { inside }
        };
        [square(0), square(1), square(2), square(3), square(4)]
    }

    pub fn board(&self, squares: &Squares, lane: Square) -> Board {
        self.men
            .iter()
            .zip(squares)
            .map(|(&man, &square)| (square, man))
            .chain([(lane, LANE_SIDE.king())])
            .collect()
    }

    /// The position in a legal lane, at clock 0.
    pub fn position(&self, block: &Block, row: usize, lane: Square, turn: Color) -> Chess {
        position(self.board(&self.squares(block, row), lane), turn).expect("the lane is legal")
    }
}

/// Some squares as one number, six bits for each and the first highest.
#[inline(always)]
fn pack_squares(squares: &[Square]) -> usize {
    squares.iter().fold(0, |key, &square| (key << 6) | square as usize)
}
