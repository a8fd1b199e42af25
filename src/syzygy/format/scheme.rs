//! How a part numbers positions: each group of like men is one digit of a mixed-radix index.
//!
//! KRvKN has the digits of three leading men, with 31,332 placements, and of the fourth man, with 61 free squares.

use std::ops::Range;

use shakmaty::{Piece, Role};

use super::lead::{Lead, binomial};
use super::{Fault, malformed};

pub(super) struct Scheme {
    pub men: Vec<Piece>,
    /// How many indices there are.
    pub len: u64,
    pub lead: Lead,
    /// What one step of the leading group's digit adds to the index.
    pub lead_stride: u64,
    /// The men after the leading ones.
    pub groups: Vec<Group>,
}

/// Like men. Their digit counts their placements on the squares that the men before them leave free.
pub(super) struct Group {
    pub men: Range<usize>,
    pub stride: u64,
    /// Pawns never stand on the first eight squares, nor on the last eight.
    pub first_square: u8,
}

/// Which digits, from the least significant, two of the groups have. The other groups take the rest in order.
#[derive(Clone, Copy)]
pub(super) struct DigitOrder {
    pub lead: usize,
    /// The pawns of the side that does not lead, if it has any.
    pub other_pawns: usize,
}

fn count(men: &[Piece], piece: Piece) -> usize {
    men.iter().filter(|&&man| man == piece).count()
}

fn lead_of(men: &[Piece]) -> Lead {
    let lone_men = men.iter().filter(|&&man| count(men, man) == 1).count();
    if men.iter().any(|man| man.role == Role::Pawn) {
        Lead::Pawns(count(men, men[0]))
    } else if lone_men == 2 {
        Lead::Kings
    } else {
        Lead::Triple
    }
}

/// Without their strides.
fn groups_after(lead: Lead, men: &[Piece]) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut start = lead.men();
    for like in men[start..].chunk_by(|one, other| one == other) {
        let first_square = if like[0].role == Role::Pawn { 8 } else { 0 };
        groups.push(Group {
            men: start..start + like.len(),
            stride: 0,
            first_square,
        });
        start += like.len();
    }
    groups
}

impl Group {
    fn placements(&self) -> u64 {
        let free_squares = 64 - 2 * u64::from(self.first_square) - self.men.start as u64;
        binomial(free_squares, self.men.len())
    }
}

impl Scheme {
    pub fn new(men: Vec<Piece>, order: DigitOrder, from_edge: usize) -> Result<Scheme, Fault> {
        let lead = lead_of(&men);
        let mut scheme = Scheme {
            groups: groups_after(lead, &men),
            men,
            len: 1,
            lead,
            lead_stride: 0,
        };
        if !scheme.men_are_in_order() {
            return malformed("the men are in an impossible order");
        }
        scheme.set_strides(order, from_edge)?;
        Ok(scheme)
    }

    /// Pawns come first, the leading men fit their lead, and like men stand together.
    fn men_are_in_order(&self) -> bool {
        let men = &self.men;
        let leaders = &men[..self.lead.men()];
        let pawns_come_first = men.is_sorted_by_key(|man| man.role != Role::Pawn);
        let leaders_fit = match self.lead {
            Lead::Pawns(_) => leaders.iter().all(|&man| man == men[0]),
            Lead::Kings | Lead::Triple => leaders.iter().all(|&man| count(men, man) == 1),
        };
        let groups_are_whole = self
            .groups
            .iter()
            .all(|group| group.men.len() == count(men, men[group.men.start]));
        pawns_come_first && leaders_fit && groups_are_whole
    }

    fn set_strides(&mut self, order: DigitOrder, from_edge: usize) -> Result<(), Fault> {
        let has_other_pawns = self.groups.first().is_some_and(|group| group.first_square > 0);
        let mut pieces = usize::from(has_other_pawns)..self.groups.len();
        for digit in 0..=self.groups.len() {
            if digit == order.lead {
                self.lead_stride = self.len;
                self.len *= self.lead.len(from_edge);
                continue;
            }
            let number = if has_other_pawns && digit == order.other_pawns {
                Some(0)
            } else {
                pieces.next()
            };
            let Some(number) = number else {
                return malformed("the groups are in an impossible order");
            };
            let group = &mut self.groups[number];
            group.stride = self.len;
            self.len *= group.placements();
        }
        Ok(())
    }
}
