//! From squares to a place in a part, for all 64 squares of one king at once.

use std::array;
use std::sync::OnceLock;

use shakmaty::{Piece, Role, Square};

use super::Subtable;
use super::lead::{Lead, LeadIndex};
use super::scheme::{Group, Scheme};
use crate::chess::symmetry::{Symmetry, transpose};

/// The leading group's index and symmetry in each lane.
#[derive(Clone)]
#[repr(align(64))]
struct Leads {
    index: [u16; 64],
    /// XOR with this mirrors a square.
    mirror: [u8; 64],
    /// All ones where the board is then transposed.
    transposes: [u8; 64],
}

impl Leads {
    fn from_fn(locate: impl Fn(usize) -> LeadIndex) -> Leads {
        let mut leads = Leads {
            index: [0; 64],
            mirror: [0; 64],
            transposes: [0; 64],
        };
        for lane in 0..64 {
            let LeadIndex { index, symmetry } = locate(lane);
            leads.index[lane] = index;
            leads.mirror[lane] = symmetry.mirror_mask();
            leads.transposes[lane] = if symmetry.transposes() { 0xff } else { 0 };
        }
        leads
    }

    /// What one lane has, in all of them.
    #[inline(always)]
    fn spread(&self, lane: usize) -> Leads {
        Leads {
            index: [self.index[lane]; 64],
            mirror: [self.mirror[lane]; 64],
            transposes: [self.transposes[lane]; 64],
        }
    }
}

/// For a pawnless lead in which man number `moving` takes every square: its `Leads` by the other men's squares.
fn leads_by_other_men(lead: Lead, moving: usize) -> &'static [Leads] {
    static OF_TRIPLES: [OnceLock<Vec<Leads>>; 3] = [const { OnceLock::new() }; 3];
    static OF_KINGS: [OnceLock<Vec<Leads>>; 2] = [const { OnceLock::new() }; 2];
    let table = if lead == Lead::Kings {
        &OF_KINGS[moving]
    } else {
        &OF_TRIPLES[moving]
    };
    table.get_or_init(|| {
        let keys = 0..1 << (6 * (lead.men() - 1));
        keys.map(|key| leads_of_key(lead, moving, key)).collect()
    })
}

/// `key` has six bits for the square of each of the other men, the first highest.
fn leads_of_key(lead: Lead, moving: usize, key: usize) -> Leads {
    let mut squares = [Square::A1; 3];
    let others = (0..lead.men()).filter(|&man| man != moving);
    for (digit, man) in others.rev().enumerate() {
        squares[man] = Square::ALL[(key >> (6 * digit)) & 63];
    }
    Leads::from_fn(|lane| {
        let mut squares = squares;
        squares[moving] = Square::ALL[lane];
        lead.locate(&squares[..lead.men()])
    })
}

/// Computes the indices of a row of positions, in which one king takes every square. For up to five men.
pub(crate) struct Indexer<'a> {
    scheme: &'a Scheme,
    /// For each man of the part, its place in the caller's squares; `None` for the king that moves.
    sources: Vec<Option<usize>>,
    /// Turns the board over where colours are swapped and pawns care.
    turn_over: u8,
    leading: Leading,
}

enum Leading {
    /// Pawns, which stand still for the indexer's life.
    Fixed(Box<Leads>),
    /// Pieces; the moving king is among them, or the last of them stands in for it.
    Table {
        leads: &'static [Leads],
        /// The caller's men whose squares pick from `leads`.
        keyed_by: Vec<usize>,
        stand_in: Option<usize>,
    },
}

impl Subtable {
    /// An indexer for rows of `men`, whose pawns stand as in `squares`, and of the king that `men` lacks.
    pub fn indexer(&self, men: &[Piece], squares: &[Square], swap_colors: bool) -> Indexer<'_> {
        let scheme = &self.scheme;
        let mut sources = Vec::new();
        for man in &scheme.men {
            let piece = man.role.of(man.color ^ swap_colors);
            let source = (0..men.len()).find(|&at| men[at] == piece && !sources.contains(&Some(at)));
            sources.push(source);
        }

        let leaders = &sources[..scheme.lead.men()];
        let has_pawns = matches!(scheme.lead, Lead::Pawns(_));
        let turn_over = Symmetry::MIRROR_RANKS.only_if(has_pawns && swap_colors);
        let leading = if has_pawns {
            let pawns: Vec<_> = leaders
                .iter()
                .flatten()
                .map(|&at| turn_over.square(squares[at]))
                .collect();
            let index = scheme.lead.locate(&pawns);
            Leading::Fixed(Box::new(Leads::from_fn(|_| index)))
        } else {
            Leading::of_pieces(scheme.lead, leaders)
        };
        Indexer {
            scheme,
            sources,
            turn_over: turn_over.mirror_mask(),
            leading,
        }
    }
}

impl Leading {
    fn of_pieces(lead: Lead, leaders: &[Option<usize>]) -> Leading {
        let mut keyed_by: Vec<usize> = leaders.iter().flatten().copied().collect();
        let king = leaders.iter().position(Option::is_none);
        let stand_in = if king.is_none() { keyed_by.pop() } else { None };
        let leads = leads_by_other_men(lead, king.unwrap_or(leaders.len() - 1));
        Leading::Table {
            leads,
            keyed_by,
            stand_in,
        }
    }
}

impl Indexer<'_> {
    /// Of the caller's men other than pawns, the one whose step moves the index least.
    pub fn nearest_man(&self) -> Option<usize> {
        let scheme = self.scheme;
        let mut by_stride = Vec::new();
        for man in (0..scheme.lead.men()).rev() {
            by_stride.push((scheme.lead_stride, man));
        }
        for group in &scheme.groups {
            by_stride.extend(group.men.clone().map(|man| (group.stride, man)));
        }
        by_stride.retain(|&(_, man)| scheme.men[man].role != Role::Pawn && self.sources[man].is_some());
        let (_, nearest) = by_stride.into_iter().min_by_key(|&(stride, _)| stride)?;
        self.sources[nearest]
    }

    /// The index for each square of the moving king. Illegal positions get any number, in range or not.
    #[inline(always)]
    pub fn indices(&self, squares: &[Square]) -> [u32; 64] {
        let uniform;
        let leads = match &self.leading {
            Leading::Fixed(leads) => leads,
            Leading::Table {
                leads,
                keyed_by,
                stand_in,
            } => {
                let key = keyed_by.iter().fold(0, |key, &at| (key << 6) | squares[at] as usize);
                if let Some(at) = stand_in {
                    uniform = leads[key].spread(squares[*at] as usize);
                    &uniform
                } else {
                    &leads[key]
                }
            }
        };

        // By the part's men and by lane: the square in the image that is stored.
        let mut images = [[0u8; 64]; 5];
        for (image, source) in images.iter_mut().zip(&self.sources) {
            let placed = source.map_or(array::from_fn(|lane| lane as u8), |at| [squares[at] as u8; 64]);
            for lane in 0..64 {
                let mirrored = placed[lane] ^ self.turn_over ^ leads.mirror[lane];
                let change_if_transposed = mirrored ^ transpose(mirrored);
                image[lane] = mirrored ^ (change_if_transposed & leads.transposes[lane]);
            }
        }

        let mut indices = [0u32; 64];
        add_scaled(&mut indices, &leads.index, self.scheme.lead_stride);
        for group in &self.scheme.groups {
            add_scaled(&mut indices, &digits(group, &images), group.stride);
        }
        indices
    }
}

/// A group's digit in each lane. Men on the free squares a < b < c have the digit a + C(b, 2) + C(c, 3).
#[inline(always)]
fn digits(group: &Group, images: &[[u8; 64]]) -> [u16; 64] {
    let (taken, like) = images.split_at(group.men.start);
    let mut digits = [0u16; 64];
    match group.men.len() {
        1 => {
            let only = rank_among_free(&like[0], taken, group);
            for lane in 0..64 {
                digits[lane] = only[lane].into();
            }
        }
        2 => {
            let a = rank_among_free(&like[0], taken, group);
            let b = rank_among_free(&like[1], taken, group);
            for lane in 0..64 {
                digits[lane] = pairs_below(a[lane].max(b[lane])) + u16::from(a[lane].min(b[lane]));
            }
        }
        _ => digits = triple_digits(like, taken, group),
    }
    digits
}

/// In each lane, how many squares that are open to the group and not `taken` come before this man's.
#[inline(always)]
fn rank_among_free(squares: &[u8; 64], taken: &[[u8; 64]], group: &Group) -> [u8; 64] {
    let mut ranks = *squares;
    for rank in &mut ranks {
        *rank = rank.wrapping_sub(group.first_square);
    }
    for earlier in taken {
        for lane in 0..64 {
            // Signed, because AVX2 compares only signed bytes.
            let is_passed = squares[lane] as i8 > earlier[lane] as i8;
            ranks[lane] = ranks[lane].wrapping_sub(u8::from(is_passed));
        }
    }
    ranks
}

/// C(n, 2).
#[inline(always)]
fn pairs_below(n: u8) -> u16 {
    u16::from(n) * u16::from(n.wrapping_sub(1)) / 2
}

#[inline(always)]
fn add_scaled(indices: &mut [u32; 64], digit: &[u16; 64], stride: u64) {
    for lane in 0..64 {
        indices[lane] = indices[lane].wrapping_add(u32::from(digit[lane]).wrapping_mul(stride as u32));
    }
}

/// Three like men are rare, so this stays out of the loop that calls it.
#[inline(never)]
fn triple_digits(like: &[[u8; 64]], taken: &[[u8; 64]], group: &Group) -> [u16; 64] {
    let a = rank_among_free(&like[0], taken, group);
    let b = rank_among_free(&like[1], taken, group);
    let c = rank_among_free(&like[2], taken, group);
    array::from_fn(|lane| {
        let lesser = a[lane].min(b[lane]);
        let greater = a[lane].max(b[lane]);
        let bottom = c[lane].min(lesser);
        let middle = c[lane].max(lesser).min(greater);
        let top = c[lane].max(greater);
        let triples_below = u32::from(pairs_below(top)) * u32::from(top.wrapping_sub(2)) / 3;
        (triples_below as u16).wrapping_add(pairs_below(middle) + u16::from(bottom))
    })
}
