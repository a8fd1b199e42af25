//! Proves a zone again, with shakmaty's moves and plain probes.

use std::collections::{BTreeSet, HashMap};

use halfmove::shakmaty::{Board, Chess, Color, Position};
use halfmove::{Judge, Source, Store, Tables, Verdict, parse_position};
use serde_json::Value;
use shakmaty_syzygy::Tablebase;

use super::rule::allowed_by;
use crate::command::{Desk, TABLES, cells};

/// Each man as in the column `zone`, such as `kg8`.
pub type Men = BTreeSet<String>;

pub fn men_of(board: &Board, side: Color) -> Men {
    let men = board.iter().filter(|(_, man)| man.color == side);
    men.map(|(square, man)| format!("{}{square}", man.char())).collect()
}

pub fn parse_zone(zone: &str) -> BTreeSet<Men> {
    zone.split(';')
        .map(|men| men.split(' ').map(Into::into).collect())
        .collect()
}

pub struct Prover {
    files: Tablebase<Chess>,
    /// For the five-man endgames after a promotion, of which the repository has no files.
    judge: Judge,
}

/// How play goes on from one position.
enum Outlook {
    Held,
    Broken,
    /// The positions after the moves that count. The defender needs one to hold, and the attacker one to break.
    Open(Vec<Chess>),
}

impl Prover {
    pub fn new(desk: &Desk) -> Prover {
        let mut files = Tablebase::new();
        files.add_directory(TABLES).unwrap();
        let store = Store::at(desk.path("prover"));
        let judge = Judge::new(Source::new(Tables::embedded()).solving().with_store(store));
        Prover { files, judge }
    }

    /// Whether the defender does not lose in theory, just after a capture or promotion.
    fn survives(&self, position: &Chess, defender: Color) -> bool {
        let for_the_mover = match self.files.probe_wdl_after_zeroing(position) {
            Ok(wdl) => wdl.signum().cmp(&0),
            Err(_) => self
                .judge
                .judge(position)
                .unwrap()
                .judgement
                .verdict
                .cmp(&Verdict::Draw),
        };
        if position.turn() == defender {
            for_the_mover.is_ge()
        } else {
            for_the_mover.is_le()
        }
    }

    fn outlook(&self, position: &Chess, zone: &BTreeSet<Men>, defender: Color) -> Outlook {
        let defends = position.turn() == defender;
        let mut quiet = Vec::new();
        for mv in position.legal_moves() {
            let mut next = position.clone();
            next.play_unchecked(mv);
            if mv.is_capture() || mv.is_promotion() {
                let survives = self.survives(&next, defender);
                if defends && survives {
                    return Outlook::Held;
                }
                if !defends && !survives {
                    return Outlook::Broken;
                }
            } else if !defends || zone.contains(&men_of(next.board(), defender)) {
                quiet.push(next);
            }
        }
        if defends && quiet.is_empty() && !position.is_stalemate() {
            return Outlook::Broken;
        }
        Outlook::Open(quiet)
    }

    /// Whether the defender can draw for ever from `fen`, attacker to move, with each move ending in the zone.
    pub fn holds(&self, zone: &str, fen: &str) -> bool {
        let start = parse_position(fen).unwrap();
        let defender = !start.turn();
        let zone = parse_zone(zone);

        let mut positions = vec![start.clone()];
        let mut numbers = HashMap::from([(start, 0)]);
        // For each position: those that lead to it, and how many more of its moves must fail before it does.
        let mut parents = vec![Vec::new()];
        let mut lives = Vec::new();
        let mut failed = Vec::new();
        while let Some(position) = positions.get(lives.len()).cloned() {
            let number = lives.len();
            match self.outlook(&position, &zone, defender) {
                Outlook::Held => lives.push(1),
                Outlook::Broken => {
                    lives.push(0);
                    failed.push(number);
                }
                Outlook::Open(children) => {
                    lives.push(if position.turn() == defender { children.len() } else { 1 });
                    for child in children {
                        let child = *numbers.entry(child.clone()).or_insert_with(|| {
                            positions.push(child);
                            parents.push(Vec::new());
                            positions.len() - 1
                        });
                        parents[child].push(number);
                    }
                }
            }
        }

        while let Some(child) = failed.pop() {
            for &parent in &parents[child] {
                if lives[parent] == 1 {
                    failed.push(parent);
                }
                lives[parent] = lives[parent].saturating_sub(1);
            }
        }
        lives[0] > 0
    }

    /// Checks a row of the table `fortresses`: its size, its rule, and that its zone holds its position.
    pub fn confirm(&self, row: &Value) {
        let zone = cells(row, "zone");
        let fen = cells(row, "fen");
        let position = parse_position(&fen).unwrap();
        assert_eq!(zone.split(';').count().to_string(), cells(row, "size"));
        assert_eq!(
            allowed_by(&cells(row, "rule"), position.board(), !position.turn()),
            parse_zone(&zone),
            "{row}"
        );
        assert!(self.holds(&zone, &fen), "{row}");
    }
}
