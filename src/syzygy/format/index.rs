//! From squares to a place in a part, for all 64 squares of one king at once.

use std::array;
use std::ops::Range;
use std::sync::OnceLock;

use shakmaty::{Piece, Role, Square};

use super::lead::{Lead, binomial};
use super::{Fault, Subtable, malformed};
use crate::chess::symmetry::{Symmetry, transpose};

/// How a part numbers positions: each group of like men is one digit of a mixed-radix index.
pub(super) struct Scheme {
    pub men: Vec<Piece>,
    pub len: u64,
    lead: Lead,
    lead_stride: u64,
    groups: Vec<Group>,
}

struct Group {
    men: Range<usize>,
    stride: u64,
    /// Pawns never stand on the first eight squares.
    first_square: u8,
}

impl Scheme {
    /// `order` gives the digits, from the least significant, of the leading group and of the other side's pawns.
    pub fn new(men: Vec<Piece>, order: [usize; 2], from_edge: usize) -> Result<Scheme, Fault> {
        let alike = |piece: &Piece| men.iter().filter(|man| *man == piece).count();
        let pawns = men.iter().filter(|man| man.role == Role::Pawn).count();
        let lead = match men.iter().filter(|man| alike(man) == 1).count() {
            _ if pawns > 0 => Lead::Pawns(alike(&men[0])),
            2 => Lead::Kings,
            _ => Lead::Triple,
        };
        let mut groups: Vec<Group> = Vec::new();
        for like in men[lead.men()..].chunk_by(|a, b| a == b) {
            let start = groups.last().map_or(lead.men(), |group| group.men.end);
            let first_square = if like[0].role == Role::Pawn { 8 } else { 0 };
            groups.push(Group {
                men: start..start + like.len(),
                stride: 0,
                first_square,
            });
        }
        let well_led = match lead {
            Lead::Pawns(count) => {
                men[..pawns].iter().all(|man| man.role == Role::Pawn) && men[..count].iter().all(|man| *man == men[0])
            }
            _ => men[..lead.men()].iter().all(|man| alike(man) == 1),
        };
        if !well_led
            || groups
                .iter()
                .any(|group| group.men.len() != alike(&men[group.men.start]))
        {
            return malformed("the men are in an impossible order");
        }

        let other_pawns = groups.first().is_some_and(|group| group.first_square > 0);
        let mut unplaced = usize::from(other_pawns)..groups.len();
        let mut len = 1;
        let mut lead_stride = 0;
        for digit in 0..=groups.len() {
            if digit == order[0] {
                lead_stride = len;
                len *= lead.len(from_edge);
                continue;
            }
            let Some(next) = (if other_pawns && digit == order[1] {
                Some(0)
            } else {
                unplaced.next()
            }) else {
                return malformed("the groups are in an impossible order");
            };
            let group = &mut groups[next];
            group.stride = len;
            len *= binomial(
                64 - 2 * u64::from(group.first_square) - group.men.start as u64,
                group.men.len(),
            );
        }
        Ok(Scheme {
            men,
            len,
            lead,
            lead_stride,
            groups,
        })
    }
}

/// The leading group's index and symmetry in each lane.
#[derive(Clone)]
#[repr(align(64))]
struct Leads {
    index: [u16; 64],
    mirror: [u8; 64],
    transposes: [u8; 64],
}

impl Leads {
    #[inline(always)]
    fn from_fn(locate: impl Fn(usize) -> (u16, Symmetry)) -> Leads {
        let mut leads = Leads {
            index: [0; 64],
            mirror: [0; 64],
            transposes: [0; 64],
        };
        for lane in 0..64 {
            let (index, symmetry) = locate(lane);
            leads.index[lane] = index;
            leads.mirror[lane] = symmetry.mirror_mask();
            leads.transposes[lane] = if symmetry.transposes() { 0xff } else { 0 };
        }
        leads
    }
}

/// For a pawnless lead in which man number `moving` takes every square: its `Leads` by the other men's squares.
fn leads_by_other_men(lead: Lead, moving: usize) -> &'static [Leads] {
    static TABLES: [OnceLock<Vec<Leads>>; 5] = [const { OnceLock::new() }; 5];
    TABLES[if lead == Lead::Kings { 3 + moving } else { moving }].get_or_init(|| {
        let others = (0..lead.men()).rev().filter(|&man| man != moving);
        let table = (0..1 << (6 * (lead.men() - 1))).map(|key: usize| {
            let mut squares = [Square::A1; 3];
            for (digit, man) in others.clone().enumerate() {
                squares[man] = Square::ALL[key >> (6 * digit) & 63];
            }
            Leads::from_fn(|lane| {
                let mut squares = squares;
                squares[moving] = Square::ALL[lane];
                lead.locate(&squares[..lead.men()])
            })
        });
        table.collect()
    })
}

/// Computes the indices of a row of positions, in which one king takes every square. For up to five men.
pub struct Indexer<'a> {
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
            sources.push((0..men.len()).find(|&at| men[at] == piece && !sources.contains(&Some(at))));
        }
        let leaders = &sources[..scheme.lead.men()];
        let mut keyed_by: Vec<usize> = leaders.iter().flatten().copied().collect();
        let (turn_over, leading) = if let Lead::Pawns(_) = scheme.lead {
            let over = Symmetry::new(false, swap_colors, false);
            let located = scheme
                .lead
                .locate(&keyed_by.iter().map(|&at| over.square(squares[at])).collect::<Vec<_>>());
            (
                over.mirror_mask(),
                Leading::Fixed(Box::new(Leads::from_fn(|_| located))),
            )
        } else {
            let moving = leaders.iter().position(Option::is_none);
            let stand_in = if moving.is_none() { keyed_by.pop() } else { None };
            let leads = leads_by_other_men(scheme.lead, moving.unwrap_or(leaders.len() - 1));
            (
                0,
                Leading::Table {
                    leads,
                    keyed_by,
                    stand_in,
                },
            )
        };
        Indexer {
            scheme,
            sources,
            turn_over,
            leading,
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
                let leads = &leads[keyed_by.iter().fold(0, |key, &at| key << 6 | squares[at] as usize)];
                if let Some(at) = stand_in {
                    let lane = squares[*at] as usize;
                    let mirror = [leads.mirror[lane]; 64];
                    let transposes = [leads.transposes[lane]; 64];
                    uniform = Leads {
                        index: [leads.index[lane]; 64],
                        mirror,
                        transposes,
                    };
                    &uniform
                } else {
                    leads
                }
            }
        };

        let mut images = [[0u8; 64]; 5];
        for (image, source) in images.iter_mut().zip(&self.sources) {
            let placed = source.map_or(array::from_fn(|lane| lane as u8), |at| [squares[at] as u8; 64]);
            for lane in 0..64 {
                let mirrored = placed[lane] ^ self.turn_over ^ leads.mirror[lane];
                image[lane] = mirrored ^ ((mirrored ^ transpose(mirrored)) & leads.transposes[lane]);
            }
        }

        let mut indices = [0u32; 64];
        add_scaled(&mut indices, &leads.index, self.scheme.lead_stride);
        for group in &self.scheme.groups {
            let first = group.men.start;
            let (taken, like) = images.split_at(first);
            let mut digit = [0u16; 64];
            match group.men.len() {
                1 => {
                    let only = rank_among_free(&like[0], taken, group);
                    for lane in 0..64 {
                        digit[lane] = only[lane].into();
                    }
                }
                2 => {
                    let a = rank_among_free(&like[0], taken, group);
                    let b = rank_among_free(&like[1], taken, group);
                    for lane in 0..64 {
                        digit[lane] = pairs_below(a[lane].max(b[lane])) + u16::from(a[lane].min(b[lane]));
                    }
                }
                _ => digit = triple_digits([0, 1, 2].map(|man| rank_among_free(&like[man], taken, group))),
            }
            add_scaled(&mut indices, &digit, group.stride);
        }
        indices
    }
}

#[inline(always)]
fn rank_among_free(squares: &[u8; 64], taken: &[[u8; 64]], group: &Group) -> [u8; 64] {
    let mut ranks = *squares;
    for rank in &mut ranks {
        *rank = rank.wrapping_sub(group.first_square);
    }
    for earlier in taken {
        for lane in 0..64 {
            ranks[lane] = ranks[lane].wrapping_sub(u8::from(squares[lane] as i8 > earlier[lane] as i8));
        }
    }
    ranks
}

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

#[inline(never)]
fn triple_digits([a, b, c]: [[u8; 64]; 3]) -> [u16; 64] {
    array::from_fn(|lane| {
        let low = a[lane].min(b[lane]);
        let high = a[lane].max(b[lane]);
        let middle = c[lane].max(low).min(high);
        let top = c[lane].max(high);
        let triples = u32::from(pairs_below(top)) * u32::from(top.wrapping_sub(2)) / 3;
        (triples as u16).wrapping_add(pairs_below(middle) + u16::from(c[lane].min(low)))
    })
}
