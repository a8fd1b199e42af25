//! How many placements of the attacker's men each set-up survives.

use rustc_hash::FxHashMap;
use shakmaty::{Color, Piece, Role, Square};

use super::SetUp;
use super::setup::members;
use crate::chess::attacks::bit;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::chess::symmetry::Symmetry;
use crate::engine::atlas::{LANE_SIDE, Seen, Squares, add_lanes, king_reach};
use crate::engine::plan::{Source, View};
use crate::error::{Result, invalid};
use crate::system::machine::vectorized;

/// Endgames with more set-ups than this are not ranked. Those of five men have at most a few hundred thousand.
const MOST_SETUPS: u64 = 10_000_000;

/// Placements of the attacker's other men, attacker to move.
#[derive(Debug, Clone, Copy, Default)]
pub struct Strength {
    /// All of them, those lost in theory and those lost under the rule; then the same under siege.
    counts: [u64; 6],
}

impl Strength {
    fn held(&self, all: usize, lost: usize) -> Option<f64> {
        (self.counts[all] > 0).then(|| (self.counts[all] - self.counts[lost]) as f64 / self.counts[all] as f64)
    }

    pub fn in_theory(&self) -> f64 {
        self.held(0, 1).unwrap_or(0.0)
    }

    pub fn with_rule(&self) -> f64 {
        self.held(0, 2).unwrap_or(0.0)
    }

    pub fn rule_adds(&self) -> f64 {
        self.with_rule() - self.in_theory()
    }

    /// Of the placements that win in theory, the share that the rule draws.
    pub fn saved(&self) -> Option<f64> {
        self.held(1, 2)
    }

    /// The same under siege.
    pub fn saved_under_siege(&self) -> Option<f64> {
        self.held(4, 5)
    }

    /// Held under the rule, of the calm placements with the attacker's king two squares from the defender's.
    pub fn under_siege(&self) -> Option<f64> {
        self.held(3, 5)
    }

    pub(super) fn add(&mut self, other: Strength) {
        self.counts
            .iter_mut()
            .zip(other.counts)
            .for_each(|(sum, count)| *sum += count);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    Theory,
    Strength,
    Rule,
    Siege,
}

/// The set-ups of an endgame, with the attacker's pawns fixed too. The best come first.
pub struct Strengths(pub Vec<(SetUp, Strength)>);

impl Strengths {
    fn members(material: Material, attacker: Color) -> Vec<Piece> {
        members(material, attacker, |man| {
            man.color != attacker || man.role == Role::Pawn
        })
    }

    /// Refuses an endgame with too many set-ups.
    pub fn check(material: Material, attacker: Color) -> Result<()> {
        let men = Strengths::members(material, attacker);
        let squares = |(at, man): (usize, &Piece)| {
            (if man.role == Role::Pawn { 48.0 } else { 64.0 })
                / men[..=at].iter().filter(|like| *like == man).count() as f64
        };
        let setups =
            men.iter().enumerate().map(squares).product::<f64>() / Symmetry::all(material.pawns() > 0).len() as f64;
        if setups > MOST_SETUPS as f64 {
            invalid!("{material} has more than {MOST_SETUPS} set-ups, too many for the tables `setups` and `breaks`");
        }
        Ok(())
    }

    pub fn of(
        source: &Source,
        material: Material,
        attacker: Color,
        filter: &Filter,
        ranking: Ranking,
    ) -> Result<Strengths> {
        Strengths::check(material, attacker)?;
        let mut setups = Vec::from_iter(count(
            source,
            material,
            attacker,
            filter,
            &Strengths::members(material, attacker),
        )?);
        let key = |strength: &Strength| match ranking {
            Ranking::Theory => [strength.in_theory(), strength.with_rule()],
            Ranking::Strength => [strength.with_rule(), strength.in_theory()],
            Ranking::Rule => [strength.rule_adds(), strength.with_rule()],
            Ranking::Siege => [strength.under_siege().unwrap_or(-1.0), strength.with_rule()],
        };
        setups.sort_by(|a, b| {
            key(&b.1)
                .partial_cmp(&key(&a.1))
                .expect("shares are numbers")
                .then(a.0.cmp(&b.0))
        });
        Ok(Strengths(setups))
    }
}

type Totals = FxHashMap<SetUp, Strength>;

/// The strength of each placement of `members`, in its least mirror image.
pub(super) fn count(
    source: &Source,
    material: Material,
    attacker: Color,
    filter: &Filter,
    members: &[Piece],
) -> Result<Totals> {
    let mut totals = Totals::default();
    source.view(material, View::Verdicts, &mut |slice| {
        let look = |seen: Seen| Ok(vectorized!(|_| count_block(&seen, filter, members)));
        slice.each_block(attacker, look, |part| {
            part.into_iter()
                .for_each(|(setup, strength)| totals.entry(setup).or_default().add(strength));
            Ok(())
        })
    })?;
    Ok(totals)
}

#[inline(always)]
fn count_block(seen: &Seen, filter: &Filter, members: &[Piece]) -> Vec<(SetUp, Strength)> {
    let &Seen {
        slice,
        block,
        turn: attacker,
        ..
    } = seen;
    let layout = slice.layout;
    let mut found = Vec::new();
    let calm = slice.zeroing.calm(attacker, block);
    let kept = filter.rows(slice.zeroing, block, attacker);
    let mut sources: Vec<Option<usize>> = Vec::new();
    for member in members {
        sources.push((0..layout.men.len()).find(|&man| layout.men[man] == *member && !sources.contains(&Some(man))));
    }
    let mut record = |squares: &Squares, lane: Square, counts: [u64; 6]| {
        if counts[0] > 0 {
            let placed = std::array::from_fn(|at| sources.get(at).copied().flatten().map_or(lane, |man| squares[man]));
            let counts = counts.map(|count| count * layout.placements(block));
            found.push((SetUp::least(members, placed), Strength { counts }));
        }
    };
    // Rows that differ only in the attacker's men are summed first, and by lane if the lanes are the defender's.
    let inside = (layout.anchors..layout.men.len()).fold(0, |mask, man| {
        mask << 6 | if members.contains(&layout.men[man]) { 63 } else { 0 }
    });
    let mut sums: FxHashMap<usize, [u64; 6]> = FxHashMap::default();
    let mut by_lane: FxHashMap<usize, [[u32; 64]; 6]> = FxHashMap::default();
    for (row, verdicts) in seen
        .verdicts(0)
        .into_iter()
        .enumerate()
        .filter(|(_, verdicts)| verdicts.legal() != 0)
    {
        let verdicts = verdicts.only(kept[row]);
        let near = king_reach(king_reach(bit(layout.squares(block, row)[layout.row_king()])));
        let sieged = verdicts.only(near & calm[row]);
        let planes = [
            verdicts.legal(),
            verdicts.wins,
            verdicts.of(Verdict::Win),
            sieged.legal(),
            sieged.wins,
            sieged.of(Verdict::Win),
        ];
        if attacker == LANE_SIDE {
            sums.entry(row & inside)
                .or_default()
                .iter_mut()
                .zip(planes)
                .for_each(|(sum, lanes)| *sum += u64::from(lanes.count_ones()));
        } else {
            for (counters, lanes) in by_lane
                .entry(row & inside)
                .or_insert_with(|| [[0; 64]; 6])
                .iter_mut()
                .zip(planes)
            {
                add_lanes(counters, lanes, 1);
            }
        }
    }
    for (row, counts) in sums {
        record(&layout.squares(block, row), Square::A1, counts);
    }
    for (row, counters) in &by_lane {
        for lane in Square::ALL {
            record(
                &layout.squares(block, *row),
                lane,
                std::array::from_fn(|plane| counters[plane][lane as usize].into()),
            );
        }
    }
    found
}
