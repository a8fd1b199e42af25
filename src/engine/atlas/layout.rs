//! Where each position of an endgame lives. Stored files depend on this numbering.
//!
//! The black king's 64 squares are the *lanes* of a *row*; the other men's squares name the row. The last man's 64
//! squares make a *strip* of rows, and the last two men's a *block*. The men before those, the *anchors*, pick the
//! block and its mirror image. The blocks that share a placement of the pawns form a *slice*.
//!
//! In KRvK the white king is the anchor, on one of ten squares. `8/8/8/8/8/1k6/7R/K7` is lane b3 of row h2 of block a1.

use std::ops::Range;
use std::sync::LazyLock;

use shakmaty::{Board, Color, Piece, Role, Square};

use super::layer::Entries;
use super::{Place, SliceId};
use crate::chess::attacks::bit;
use crate::chess::material::Material;
use crate::chess::symmetry::{LONG_DIAGONAL, Symmetry};
use crate::system::machine::vectorized;

/// Under its Syzygy name an endgame's second side has no more men than the first, and so the fewest moves out of a row.
pub(crate) const LANE_SIDE: Color = Color::Black;
const MAX_ROWS: usize = 64 * 64;

/// The squares of a row's men, in the order of `Layout::men`. Entries past the last man mean nothing.
pub(crate) type Squares = [Square; 5];

#[derive(Clone, Copy)]
pub struct Block {
    pub squares: Squares,
    /// The anchors' squares.
    pub occupied: u64,
    /// How many placements of the anchors, on the whole board and in any order, are stored here.
    images: u32,
}

/// Where a placement of the anchors is stored, and the symmetry that takes it there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Home {
    pub slice: SliceId,
    pub block: u16,
    pub symmetry: Symmetry,
}

/// Each row's number in each mirror image: for two unlike men, and for twins, who stand in ascending order.
static ROW_IMAGES: LazyLock<[[[u16; MAX_ROWS]; 8]; 2]> = LazyLock::new(|| {
    let mut images = [[[0; MAX_ROWS]; 8]; 2];
    for (symmetry, row) in Symmetry::all(false).flat_map(|symmetry| (0..MAX_ROWS).map(move |row| (symmetry, row))) {
        let [first, last] = [row / 64, row % 64].map(|square| symmetry.square(Square::ALL[square]) as u16);
        images[0][symmetry.number()][row] = 64 * first + last;
        images[1][symmetry.number()][row] = 64 * first.min(last) + first.max(last);
    }
    images
});

#[derive(Clone)]
pub struct Layout {
    pub material: Material,
    /// Every man but the black king, pawns first.
    pub men: Vec<Piece>,
    pub pawns: usize,
    pub anchors: usize,
    /// Strips to a block: 64, or 1 where a single man follows the anchors.
    pub strips: usize,
    /// Whether the last two men are alike. Planes hold both orders; layers and files only the ascending one.
    pub twins: bool,
    row_images: &'static [[u16; MAX_ROWS]; 8],
    homes: Vec<Home>,
    blocks: Vec<Block>,
    slices: Vec<Range<usize>>,
}

/// How many orders of like men a list stands for.
fn orders(men: &[Piece]) -> usize {
    (0..men.len())
        .map(|at| men[..=at].iter().filter(|man| **man == men[at]).count())
        .product()
}

fn anchors_of(material: Material) -> usize {
    let men = material.men() - 1;
    material.pawns().max(men.saturating_sub(2)).max(1).min(men - 1)
}

/// Pawns, the white king, then the pieces. The last two keep like pieces together, and then are Black's if they can be.
fn men_in_order(material: Material) -> Vec<Piece> {
    let mut men: Vec<_> = material.pieces().filter(|&piece| piece != LANE_SIDE.king()).collect();
    men.sort_by_key(|man| {
        (
            man.role != Role::Pawn,
            man.role != Role::King,
            man.color == LANE_SIDE,
            man.role,
        )
    });
    let pieces = material.pawns() + 1..men.len();
    let with_last = |(first, second): (usize, usize)| {
        let mut men = men.clone();
        let last = [men.remove(second), men.remove(first)];
        men.extend(last.into_iter().rev());
        men
    };
    let merit = |men: &Vec<Piece>| {
        let (anchors, last) = men.split_at(men.len() - 2);
        (
            orders(anchors) * orders(last),
            last.iter().filter(|man| man.color == LANE_SIDE).count(),
        )
    };
    let pairs = pieces
        .clone()
        .flat_map(|second| (pieces.start..second).map(move |first| (first, second)));
    pairs.map(with_last).max_by_key(merit).unwrap_or(men)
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

    /// About how many rows the endgame has, and how many of them one slice, without laying it out.
    pub fn size(material: Material) -> (u64, u64) {
        let men = men_in_order(material);
        let anchors = anchors_of(material);
        let pawns = material.pawns();
        let placements = |men: &[Piece], squares: u64| squares.pow(men.len() as u32) / orders(men) as u64;
        let of_slice = placements(&men[pawns..anchors], 64) << (6 * (men.len() - anchors));
        if pawns == 0 {
            (of_slice / 8, of_slice / 8)
        } else {
            (placements(&men[..pawns], 48) / 2 * of_slice, of_slice)
        }
    }

    /// About how many of its rows are listed.
    pub fn listed_size(material: Material) -> u64 {
        Layout::size(material).0 / orders(&men_in_order(material)[anchors_of(material)..]) as u64
    }

    fn of_men(material: Material, men: Vec<Piece>) -> Layout {
        let anchors = anchors_of(material);
        let twins = matches!(men[anchors..], [a, b] if a == b);
        let mut layout = Layout {
            material,
            pawns: material.pawns(),
            anchors,
            strips: if men.len() - anchors == 2 { 64 } else { 1 },
            twins,
            row_images: &ROW_IMAGES[usize::from(twins)],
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
        let anchors = self.anchors;
        let pawns = self.pawns;
        for key in 0..self.homes.len() {
            let digit = |man: usize| {
                if man < anchors {
                    key >> (6 * (anchors - 1 - man)) & 63
                } else {
                    0
                }
            };
            let squares: Squares = std::array::from_fn(|man| Square::ALL[digit(man)]);
            let occupied = squares[..anchors].iter().fold(0, |taken, &square| taken | bit(square));
            if occupied.count_ones() as usize != anchors
                || squares[..pawns].iter().any(|&pawn| !(8..56).contains(&(pawn as u8)))
            {
                continue;
            }
            let images = self.symmetries().map(|symmetry| {
                (
                    pack_squares(&self.image(&squares, symmetry, anchors)[..anchors]),
                    symmetry,
                )
            });
            let (least, symmetry) = images.min_by_key(|&(key, _)| key).expect("the identity is a symmetry");
            if least == key {
                if self
                    .blocks
                    .last()
                    .is_none_or(|last| last.squares[..pawns] != squares[..pawns])
                {
                    self.slices.push(self.blocks.len()..self.blocks.len());
                }
                let slice = SliceId(self.slices.len() as u32 - 1);
                self.homes[key] = Home {
                    slice,
                    block: self.slices[slice].len() as u16,
                    symmetry,
                };
                self.slices[slice].end += 1;
                self.blocks.push(Block {
                    squares,
                    occupied,
                    images: 0,
                });
            }
            let home = Home {
                symmetry,
                ..self.homes[least]
            };
            self.homes[key] = home;
            self.blocks[self.slices[home.slice].start + usize::from(home.block)].images += 1;
        }
    }

    /// The image of the first `men` squares, with like men in ascending order.
    #[inline(always)]
    fn image(&self, squares: &Squares, symmetry: Symmetry, men: usize) -> Squares {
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

    /// The home of a row, and its number there.
    #[inline(always)]
    pub(super) fn locate(&self, squares: &Squares) -> (Home, usize) {
        let home = self.home(squares);
        (
            home,
            self.row_image(pack_squares(&squares[self.anchors..self.men.len()]), home.symmetry),
        )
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
        let (home, row) = self.locate(&squares);
        let lane = home.symmetry.square(seen(unplaced.first().expect("a king is left")));
        Place {
            slice: home.slice,
            block: home.block.into(),
            row,
            lane,
        }
    }

    #[inline(always)]
    pub fn row_image(&self, row: usize, symmetry: Symmetry) -> usize {
        usize::from(self.row_images[symmetry.number()][row % MAX_ROWS]) & (self.rows() - 1)
    }

    /// The squares that the men inside a block take in this row.
    #[inline(always)]
    pub fn row_squares(&self, row: usize) -> u64 {
        self.strip_squares(row / 64) | 1 << (row % 64)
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
        if self.twins { !1 << (strip % 64) } else { !0 }
    }

    /// Whether the row is listed, and its men stand on different squares.
    #[inline(always)]
    pub fn lists(&self, block: &Block, row: usize) -> bool {
        let taken = block.occupied | self.strip_squares(row / 64);
        self.strips_of(block) >> (row / 64) & (self.listed_rows(row / 64) & !taken) >> (row % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn squares(&self, block: &Block, row: usize) -> Squares {
        // Written as selects: stores at variable places would stall the loads that follow.
        let square = |man: usize| {
            let inside = Square::new((row >> (6 * (self.last_man().wrapping_sub(man) & 1)) & 63) as u32);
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

    /// How many placements on the whole board, like men in each order, a listed position of the block stands for.
    #[inline(always)]
    pub fn placements(&self, block: &Block) -> u64 {
        u64::from(block.images) << u32::from(self.twins)
    }

    /// What some lanes of some rows add to a published count, times the number of symmetries.
    /// By Burnside's lemma a position that is its own mirror image weighs double.
    #[inline(always)]
    pub fn weigh(&self, block: &Block, rows: impl Iterator<Item = usize>, lanes: &[u64]) -> u64 {
        let mut count = 0;
        for lanes in lanes {
            count += u64::from(lanes.count_ones());
        }
        if self.pawns == 0 && block.occupied & !LONG_DIAGONAL == 0 {
            for (row, lanes) in rows.zip(lanes) {
                if self.row_squares(row) & !LONG_DIAGONAL == 0 {
                    count += u64::from((lanes & LONG_DIAGONAL).count_ones());
                }
            }
        }
        self.placements(block) * count
    }

    /// The same for some positions in each block of a slice.
    pub fn weigh_all(&self, slice: SliceId, blocks: &[Entries]) -> u64 {
        let weigh = |(found, block): (&Entries, _)| vectorized!(|_| self.weigh(block, found.rows(), found.lanes()));
        blocks.iter().zip(self.blocks(slice)).map(weigh).sum()
    }

    /// The lanes of a row that represent their position: no other stored image, like men sorted, is less.
    #[inline(always)]
    pub fn distinct(&self, block: &Block, squares: &Squares) -> u64 {
        let men = self.men.len();
        let (anchors, inside) = self.men.split_at(self.anchors);
        let splits_a_kind = inside.iter().any(|man| anchors.contains(man));
        if !splits_a_kind && block.images as usize == orders(anchors) * self.symmetries().len() {
            return !0;
        }
        let mut lanes = !0;
        for symmetry in self.symmetries() {
            match self.image(squares, symmetry, men)[..men].cmp(&squares[..men]) {
                std::cmp::Ordering::Less => return 0,
                std::cmp::Ordering::Equal if symmetry != Symmetry::IDENTITY => {
                    let greater = Square::ALL.into_iter().filter(|&lane| symmetry.square(lane) < lane);
                    lanes = greater.fold(lanes, |lanes, lane| lanes & !bit(lane));
                }
                _ => {}
            }
        }
        lanes
    }
}

#[inline(always)]
fn pack_squares(squares: &[Square]) -> usize {
    squares.iter().fold(0, |key, &square| key << 6 | square as usize)
}
