//! How many placements of the attacker's men each set-up survives.

use std::array;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shakmaty::{Color, Piece, Role, Square};

use super::basis::Basis;
use super::setup::{MAX_SET_UP_MEN, SetUp, members};
use crate::chess::attacks::bit;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{LANE_SIDE, add_lanes, king_reach};
use crate::engine::plan::{Source, View};
use crate::engine::solve::Seen;
use crate::error::{Result, invalid};
use crate::system::machine::vectorized;

/// Endgames with more set-ups than this are not ranked. Those of five men have at most a few hundred thousand.
const MOST_SETUPS: u64 = 10_000_000;

/// Some placements of the attacker's other men, with the attacker to move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Placements {
    legal: u64,
    lost_in_theory: u64,
    lost_under_the_rule: u64,
}

impl Placements {
    fn add(&mut self, other: Placements) {
        self.legal += other.legal;
        self.lost_in_theory += other.lost_in_theory;
        self.lost_under_the_rule += other.lost_under_the_rule;
    }
}

/// The share of `all` that is not `lost`.
fn share_held(all: u64, lost: u64) -> Option<f64> {
    (all > 0).then(|| (all - lost) as f64 / all as f64)
}

/// How a set-up fares against the placements of the attacker's other men, with the attacker to move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strength {
    all: Placements,
    /// The calm ones with the attacker's king two squares from the defender's.
    under_siege: Placements,
}

/// The six counts of a `Strength`, in the order of its fields.
type Counts<T> = [T; 6];

impl Strength {
    fn from_counts(counts: Counts<u64>) -> Strength {
        let placements = |counts: &[u64]| Placements {
            legal: counts[0],
            lost_in_theory: counts[1],
            lost_under_the_rule: counts[2],
        };
        Strength {
            all: placements(&counts[..3]),
            under_siege: placements(&counts[3..]),
        }
    }

    /// The share that the defender does not lose with no limit.
    pub fn in_theory(&self) -> f64 {
        share_held(self.all.legal, self.all.lost_in_theory).unwrap_or(0.0)
    }

    /// The share that he does not lose under the limit, from clock 0.
    pub fn with_rule(&self) -> f64 {
        share_held(self.all.legal, self.all.lost_under_the_rule).unwrap_or(0.0)
    }

    /// The difference between the two.
    pub fn rule_adds(&self) -> f64 {
        self.with_rule() - self.in_theory()
    }

    /// Of the placements that he loses in theory, the share that the rule draws.
    pub fn saved(&self) -> Option<f64> {
        share_held(self.all.lost_in_theory, self.all.lost_under_the_rule)
    }

    /// The share that he does not lose under the limit, of the calm placements with the kings two squares apart.
    pub fn under_siege(&self) -> Option<f64> {
        share_held(self.under_siege.legal, self.under_siege.lost_under_the_rule)
    }

    /// As [`saved`](Strength::saved), of those placements.
    pub fn saved_under_siege(&self) -> Option<f64> {
        share_held(self.under_siege.lost_in_theory, self.under_siege.lost_under_the_rule)
    }

    pub(super) fn add(&mut self, other: Strength) {
        self.all.add(other.all);
        self.under_siege.add(other.under_siege);
    }
}

/// What set-ups are ranked by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ranking {
    /// [`Strength::in_theory`]
    Theory,
    /// [`Strength::with_rule`]
    #[default]
    Strength,
    /// [`Strength::rule_adds`]
    Rule,
    /// [`Strength::under_siege`]
    Siege,
}

impl Ranking {
    /// The share to rank by, and one that breaks ties.
    fn key(self, strength: &Strength) -> [f64; 2] {
        match self {
            Ranking::Theory => [strength.in_theory(), strength.with_rule()],
            Ranking::Strength => [strength.with_rule(), strength.in_theory()],
            Ranking::Rule => [strength.rule_adds(), strength.with_rule()],
            Ranking::Siege => [strength.under_siege().unwrap_or(-1.0), strength.with_rule()],
        }
    }
}

/// A set-up and its strength.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct RankedSetUp {
    /// The defender's men and the attacker's pawns, in one fixed mirror image.
    pub setup: SetUp,
    /// How it fares.
    pub strength: Strength,
}

/// All set-ups of an endgame, ranked.
///
/// ```
/// use halfmove::analysis::fortress::{Basis, Ranking, Strengths, tables};
/// use halfmove::{Filter, Source, Tables, shakmaty::Color};
///
/// let source = Source::new(Tables::embedded());
/// let basis = Basis::of_endgame(&source, "KPvK".parse()?, Color::White, Filter::default())?;
/// let ranked = Strengths::of(&source, &basis, Ranking::Theory)?;
/// assert_eq!(ranked.setups[0].strength.in_theory(), 1.0);
/// assert_eq!(tables::setups(&ranked.setups, &basis).height(), ranked.setups.len());
/// # Ok::<(), halfmove::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Strengths {
    /// The best first.
    pub setups: Vec<RankedSetUp>,
}

/// The men of a ranked set-up: the defender's, and the attacker's pawns.
pub(super) fn ranked_men(material: Material, attacker: Color) -> Vec<Piece> {
    members(material, attacker, |man| {
        man.color != attacker || man.role == Role::Pawn
    })
}

impl Strengths {
    /// Refuses, without any long work, an endgame with too many set-ups.
    pub fn check(basis: &Basis) -> Result<()> {
        let material = basis.material;
        let men = ranked_men(material, basis.attacker);
        let mut placements = 1.0;
        for (at, man) in men.iter().enumerate() {
            let squares = if man.role == Role::Pawn { 48.0 } else { 64.0 };
            let like_men_so_far = men[..=at].iter().filter(|other| *other == man).count();
            placements *= squares / like_men_so_far as f64;
        }
        let images = Symmetry::all(material.pawns() > 0).len();
        if placements / images as f64 > MOST_SETUPS as f64 {
            invalid!("{material} has more than {MOST_SETUPS} set-ups, too many for the tables `setups` and `breaks`");
        }
        Ok(())
    }

    /// Counts the whole endgame, which is solved first if need be.
    pub fn of(source: &Source, basis: &Basis, ranking: Ranking) -> Result<Strengths> {
        Strengths::check(basis)?;
        let counted = count(source, basis, &ranked_men(basis.material, basis.attacker))?;
        let mut setups: Vec<_> = counted
            .into_iter()
            .map(|(setup, strength)| RankedSetUp { setup, strength })
            .collect();
        setups.sort_by(|a, b| {
            let by_strength = ranking.key(&b.strength).partial_cmp(&ranking.key(&a.strength));
            by_strength.expect("shares are numbers").then(a.setup.cmp(&b.setup))
        });
        Ok(Strengths { setups })
    }
}

/// The strength of each placement of `members`, in its least mirror image.
pub(super) fn count(source: &Source, basis: &Basis, members: &[Piece]) -> Result<FxHashMap<SetUp, Strength>> {
    let mut totals = FxHashMap::<SetUp, Strength>::default();
    source.view(basis.material, View::Verdicts, &mut |slice| {
        let count_one = |seen: Seen| {
            source.cancel().check()?;
            Ok(vectorized!(|_| count_block(&seen, &basis.filter, members)))
        };
        slice.each_block(basis.attacker, count_one, |counted| {
            for RankedSetUp { setup, strength } in counted {
                totals.entry(setup).or_default().add(strength);
            }
            Ok(())
        })
    })?;
    Ok(totals)
}

/// The rows of a block, summed over the men who are no members. Each sum is keyed by its first row.
#[derive(Default)]
struct RowSums {
    /// Where the lanes are the attacker's king, who is no member.
    over_lanes: FxHashMap<usize, Counts<u64>>,
    /// Where they are the defender's, who is.
    by_lane: FxHashMap<usize, Counts<[u32; 64]>>,
}

#[inline(always)]
fn sum_rows(seen: &Seen, filter: &Filter, members: &[Piece]) -> RowSums {
    let attacker = seen.turn;
    let layout = seen.slice.layout;
    let calm = seen.slice.zeroing.calm(attacker, seen.block);
    let kept = filter.rows(seen.slice.zeroing, seen.block, attacker);

    // A row's number has six bits for the square of each man who is no anchor.
    let mut member_bits = 0;
    for man in &layout.men[layout.anchors..] {
        member_bits = member_bits << 6 | if members.contains(man) { 63 } else { 0 };
    }

    let mut sums = RowSums::default();
    for (row, verdicts) in seen.verdicts(0).into_iter().enumerate() {
        if verdicts.legal() == 0 {
            continue;
        }
        let all = verdicts.only(kept[row]);
        let other_king = layout.squares(seen.block, row)[layout.row_king()];
        let under_siege = all.only(king_reach(king_reach(bit(other_king))) & calm[row]);
        let lanes: Counts<u64> = [
            all.legal(),
            all.wins,
            all.of(Verdict::Win),
            under_siege.legal(),
            under_siege.wins,
            under_siege.of(Verdict::Win),
        ];

        if attacker == LANE_SIDE {
            let counts = sums.over_lanes.entry(row & member_bits).or_default();
            for (count, lanes) in counts.iter_mut().zip(lanes) {
                *count += u64::from(lanes.count_ones());
            }
        } else {
            let counts = sums.by_lane.entry(row & member_bits).or_insert_with(|| [[0; 64]; 6]);
            for (counters, lanes) in counts.iter_mut().zip(lanes) {
                add_lanes(counters, lanes, 1);
            }
        }
    }
    sums
}

/// A set-up may come up more than once, in several mirror images.
#[inline(always)]
fn count_block(seen: &Seen, filter: &Filter, members: &[Piece]) -> Vec<RankedSetUp> {
    let layout = seen.slice.layout;
    let sums = sum_rows(seen, filter, members);

    // Each member's number in the layout, which has none for the king of the lanes.
    let mut numbers: Vec<Option<usize>> = Vec::new();
    for member in members {
        let is_his = |&number: &usize| layout.men[number] == *member && !numbers.contains(&Some(number));
        let number = (0..layout.men.len()).find(is_his);
        numbers.push(number);
    }

    let mut counted = Vec::new();
    let mut record = |row: usize, lane: Square, counts: Counts<u64>| {
        let strength = Strength::from_counts(counts.map(|count| count * layout.placements(seen.block)));
        if strength.all.legal == 0 {
            return;
        }
        let in_the_layout = layout.squares(seen.block, row);
        let mut squares = [lane; MAX_SET_UP_MEN];
        for (square, number) in squares.iter_mut().zip(&numbers) {
            if let Some(number) = *number {
                *square = in_the_layout[number];
            }
        }
        let setup = SetUp::least(layout.material, members, squares);
        counted.push(RankedSetUp { setup, strength });
    };
    for (&row, &counts) in &sums.over_lanes {
        record(row, Square::A1, counts);
    }
    for (&row, counters) in &sums.by_lane {
        for lane in Square::ALL {
            record(row, lane, array::from_fn(|count| counters[count][lane as usize].into()));
        }
    }
    counted
}
