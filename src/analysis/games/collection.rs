//! What a collection of games adds up to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::audit::{Audit, Item, JudgedMove, JudgedPly};
use super::finding::FindingKind;
use crate::chess::material::Material;
use crate::chess::rules::{DrawRule, Limits, Verdict};
use crate::engine::plan::Method;

/// The games that reach one endgame.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Conversion {
    /// The endgame, under its Syzygy name.
    pub material: Material,
    /// How many games reach it.
    pub games: u64,
    /// Those that were won in theory at some point of it. The next four add up to this.
    pub won_in_theory: u64,
    /// That side won the game.
    pub converted: u64,
    /// It did not, though its last win was in time.
    pub thrown_away: u64,
    /// It did not, and its last win was cursed.
    pub drawn_by_rule: u64,
    /// The game has no result, or is broken.
    pub unfinished: u64,
    /// By clock: the moves that turned a draw into a loss, in theory or under the rule.
    pub defender_errors: BTreeMap<u32, u64>,
    /// Those of them that are findings.
    pub errors_found: u64,
    /// The findings [`FindingKind::WinThrown`].
    pub wins_thrown: u64,
    /// The findings [`FindingKind::DrawThrown`].
    pub draws_thrown: u64,
}

impl Conversion {
    /// The defenders' errors at all clocks.
    pub fn errors(&self) -> u64 {
        self.defender_errors.values().sum()
    }

    /// The clock by which half of them were made.
    pub fn median_error_clock(&self) -> Option<u32> {
        let half = self.errors().div_ceil(2);
        let mut passed = 0;
        for (&clock, &errors) in &self.defender_errors {
            passed += errors;
            if passed >= half {
                return Some(clock);
            }
        }
        None
    }

    /// Counts a game, of which `phase` is the part in this endgame.
    fn add_game(&mut self, audit: &Audit, phase: &[JudgedPly]) {
        self.games += 1;
        let Some(side) = phase.iter().find_map(JudgedPly::winner) else {
            return;
        };
        self.won_in_theory += 1;

        let last_win = audit.judged.iter().rfind(|judged| judged.winner() == Some(side));
        let ended_cursed = last_win.is_some_and(|judged| judged.judgement.verdict.is_drawn_by_rule());
        let result = if audit.error.is_none() { audit.result } else { None };
        match result {
            None => self.unfinished += 1,
            Some(result) if result.winner() == Some(side) => self.converted += 1,
            Some(_) if ended_cursed => self.drawn_by_rule += 1,
            Some(_) => self.thrown_away += 1,
        }
    }

    /// Counts a move that made the mover's verdict worse.
    fn add_slip(&mut self, audit: &Audit, slip: JudgedMove) {
        let mut findings = audit.findings.iter();
        let finding = findings.find(|finding| finding.ply == slip.after.ply && finding.kind.is_mistake());
        match finding.map(|finding| finding.kind) {
            Some(FindingKind::WinThrown) => self.wins_thrown += 1,
            Some(FindingKind::DrawThrown) => self.draws_thrown += 1,
            _ => {}
        }

        let was_defending = slip.had() <= Verdict::Draw;
        if was_defending {
            *self.defender_errors.entry(slip.before.judgement.clock).or_default() += 1;
            self.errors_found += u64::from(finding.is_some());
        }
    }
}

/// An endgame that games reach and the tables lack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingEndgame {
    /// Under its Syzygy name.
    pub material: Material,
    /// How many games reach it.
    pub games: u64,
}

/// The totals of any number of audits. [`Auditor::new_collection`](super::Auditor::new_collection) begins one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Collection {
    /// The limits under which the games were judged.
    pub limits: Limits,
    /// How they were chosen and judged, in words.
    pub filter: String,
    /// The games that were audited.
    pub games: u64,
    /// Those that could not be read to the end.
    pub broken: u64,
    /// The games that were skipped, by variant.
    pub other_variants: BTreeMap<String, u64>,
    /// How many findings there are of each kind.
    pub findings: BTreeMap<FindingKind, u64>,
    /// Games with at least one finding.
    pub with_findings: u64,
    /// Games with at least one position in the tables.
    pub covered: u64,
    /// Games that reach seven men or fewer in an endgame that the tables lack.
    pub not_covered: u64,
    /// The same by endgame.
    pub missing: BTreeMap<Material, u64>,
    /// The endgames that the tables cover.
    pub endgames: BTreeMap<Material, Conversion>,
    /// Where the verdicts came from.
    pub methods: BTreeSet<Method>,
    rules: BTreeMap<DrawRule, u64>,
}

impl Collection {
    pub(super) fn new(limits: Limits, filter: String) -> Collection {
        Collection {
            limits,
            filter,
            ..Collection::default()
        }
    }

    /// Counts a game, or a skipped game of another variant.
    pub fn add(&mut self, item: &Item) {
        match item {
            Item::Game(audit) => self.add_game(audit),
            Item::OtherVariant(variant) => *self.other_variants.entry(variant.clone()).or_default() += 1,
            Item::OtherPlayers | Item::Stray(_) => {}
        }
    }

    fn add_game(&mut self, audit: &Audit) {
        self.games += 1;
        self.broken += u64::from(audit.error.is_some());
        self.with_findings += u64::from(!audit.findings.is_empty());
        self.covered += u64::from(!audit.judged.is_empty());
        self.not_covered += u64::from(!audit.uncovered.is_empty());

        for rule in DrawRule::ALL {
            if audit.events.ply_of(rule).is_some() {
                *self.rules.entry(rule).or_default() += 1;
            }
        }
        for finding in &audit.findings {
            *self.findings.entry(finding.kind).or_default() += 1;
        }
        for &material in &audit.uncovered {
            *self.missing.entry(material).or_default() += 1;
        }

        for phase in audit.phases().filter(|phase| phase[0].material.men() > 2) {
            self.methods.insert(phase[0].judgement.method);
            self.endgame(phase[0].material).add_game(audit, phase);
        }
        for slip in JudgedMove::all(&audit.judged).filter(|mv| mv.has() < mv.had()) {
            self.endgame(slip.before.material).add_slip(audit, slip);
        }
    }

    fn endgame(&mut self, material: Material) -> &mut Conversion {
        let material = material.normalized();
        self.endgames.entry(material).or_insert_with(|| Conversion {
            material,
            ..Conversion::default()
        })
    }

    /// How many games meet `rule`, whether or not anyone claimed.
    pub fn meeting(&self, rule: DrawRule) -> u64 {
        self.rules.get(&rule).copied().unwrap_or(0)
    }

    /// The endgames whose tables would cover the most games, first.
    pub fn most_missed(&self) -> Vec<MissingEndgame> {
        let mut missing: Vec<_> = self
            .missing
            .iter()
            .map(|(&material, &games)| MissingEndgame { material, games })
            .collect();
        missing.sort_by_key(|endgame| Reverse(endgame.games));
        missing
    }

    /// The endgames that the most games reach, first.
    pub fn most_played(&self) -> Vec<&Conversion> {
        let mut endgames: Vec<_> = self.endgames.values().collect();
        endgames.sort_by_key(|endgame| Reverse(endgame.games));
        endgames
    }
}

/// The few games of a collection that are most worth a look. Findings about the rules outrank plain mistakes.
#[derive(Debug, Clone, Serialize)]
pub struct NotableGames {
    games: Vec<Audit>,
    most: usize,
}

impl NotableGames {
    /// Keeps at most this many games.
    pub fn new(most: usize) -> NotableGames {
        let games = Vec::new();
        NotableGames { games, most }
    }

    /// Takes in these games, and drops all that are not among the most notable so far.
    pub fn consider(&mut self, audits: impl IntoIterator<Item = Audit>) {
        let with_findings = audits.into_iter().filter(|audit| !audit.findings.is_empty());
        self.games.extend(with_findings);
        self.games.sort_by_cached_key(|audit| Reverse(audit.notability()));
        self.games.truncate(self.most);
    }

    /// The most notable first, and otherwise in the order in which they came.
    pub fn games(&self) -> &[Audit] {
        &self.games
    }
}
