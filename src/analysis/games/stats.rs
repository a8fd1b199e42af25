//! What a collection of games adds up to.

use std::collections::{BTreeMap, BTreeSet};

use super::{Audit, FindingKind, JudgedPly};
use crate::chess::material::Material;
use crate::chess::rules::Verdict;
use crate::engine::plan::Method;

/// The games that reach one endgame.
#[derive(Debug, Default, Clone)]
pub struct Conversion {
    pub games: u64,
    /// Won in theory at some point of this endgame. The next four add up to it.
    pub won_in_theory: u64,
    pub converted: u64,
    pub thrown_away: u64,
    pub drawn_by_rule: u64,
    pub unfinished: u64,
    /// By clock: the moves that turned a draw into a loss, in theory or under the rule.
    pub defender_errors: BTreeMap<u32, u64>,
    /// Those of them that are findings.
    pub errors_found: u64,
    /// The findings `WinThrown` and `DrawThrown`.
    pub wins_thrown: u64,
    pub draws_thrown: u64,
}

impl Conversion {
    pub fn errors(&self) -> u64 {
        self.defender_errors.values().sum()
    }

    pub fn median_error_clock(&self) -> Option<u32> {
        let mut passed = 0;
        let half = self.errors().div_ceil(2);
        let reaches_half = |(_, count): &(&u32, &u64)| {
            passed += **count;
            passed >= half
        };
        self.defender_errors.iter().find(reaches_half).map(|(&clock, _)| clock)
    }
}

#[derive(Debug, Default)]
pub struct Collection {
    pub games: u64,
    pub broken: u64,
    pub other_variants: BTreeMap<String, u64>,
    /// Games that meet each rule, in the order of `RULES`.
    pub rules: [u64; 5],
    pub findings: BTreeMap<FindingKind, u64>,
    pub with_findings: u64,
    /// Games with at least one position in the tables.
    pub covered: u64,
    /// Games that reach seven men or fewer in an endgame that the tables lack.
    pub not_covered: u64,
    pub missing: BTreeMap<Material, u64>,
    pub endgames: BTreeMap<Material, Conversion>,
    pub methods: BTreeSet<Method>,
}

impl Collection {
    pub const RULES: [&str; 5] = [
        "threefold",
        "fivefold",
        "fifty-moves",
        "seventy-five-moves",
        "dead-position",
    ];

    pub fn add(&mut self, audit: &Audit) {
        self.games += 1;
        self.broken += u64::from(audit.error.is_some());
        for (count, ply) in self.rules.iter_mut().zip(audit.events.by_rule()) {
            *count += u64::from(ply.is_some());
        }
        audit
            .findings
            .iter()
            .for_each(|finding| *self.findings.entry(finding.kind).or_default() += 1);
        self.with_findings += u64::from(!audit.findings.is_empty());
        self.covered += u64::from(!audit.judged.is_empty());
        self.not_covered += u64::from(!audit.uncovered.is_empty());
        audit
            .uncovered
            .iter()
            .for_each(|&material| *self.missing.entry(material).or_default() += 1);

        for phase in audit.phases().filter(|phase| phase[0].material.men() > 2) {
            self.methods.insert(phase[0].judgement.method);
            let endgame = self.endgames.entry(phase[0].material.normalized()).or_default();
            endgame.games += 1;
            let Some(side) = phase.iter().find_map(JudgedPly::winner) else {
                continue;
            };
            endgame.won_in_theory += 1;
            let last_won = audit
                .judged
                .iter()
                .rfind(|judged| judged.winner() == Some(side))
                .expect("he was winning");
            *match audit.result.filter(|_| audit.error.is_none()) {
                None => &mut endgame.unfinished,
                Some(result) if result.winner() == Some(side) => &mut endgame.converted,
                Some(_) if last_won.judgement.verdict.is_drawn_by_rule() => &mut endgame.drawn_by_rule,
                Some(_) => &mut endgame.thrown_away,
            } += 1;
        }
        for (before, after) in audit
            .judged
            .iter()
            .zip(audit.judged.iter().skip(1))
            .filter(|(before, after)| before.ply + 1 == after.ply)
        {
            let had = before.judgement.verdict;
            let has = -after.judgement.verdict;
            let Some(endgame) = self
                .endgames
                .get_mut(&before.material.normalized())
                .filter(|_| has < had)
            else {
                continue;
            };
            let found = audit
                .findings
                .iter()
                .find(|finding| finding.ply == after.ply && finding.kind.is_mistake());
            let kind = found.map(|finding| finding.kind);
            endgame.wins_thrown += u64::from(kind == Some(FindingKind::WinThrown));
            endgame.draws_thrown += u64::from(kind == Some(FindingKind::DrawThrown));
            if had <= Verdict::Draw {
                *endgame.defender_errors.entry(before.judgement.clock).or_default() += 1;
                endgame.errors_found += u64::from(kind.is_some());
            }
        }
    }

    /// The endgames whose tables would cover the most games, first.
    pub fn most_missed(&self) -> Vec<(Material, u64)> {
        let mut missing: Vec<_> = self
            .missing
            .iter()
            .map(|(&material, &games)| (material, games))
            .collect();
        missing.sort_by_key(|&(_, games)| std::cmp::Reverse(games));
        missing
    }

    /// The endgames that the most games reach, first.
    pub fn most_played(&self) -> Vec<(Material, &Conversion)> {
        let mut endgames: Vec<_> = self
            .endgames
            .iter()
            .map(|(&material, conversion)| (material, conversion))
            .collect();
        endgames.sort_by_key(|(_, conversion)| std::cmp::Reverse(conversion.games));
        endgames
    }
}
