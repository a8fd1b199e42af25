//! Audits games against the tables and every draw rule.

mod annotate;
mod auditor;
mod ending;
mod finding;
mod players;
mod review;
mod set_up;
mod split;
mod stats;
mod termination;

use shakmaty::{Color, KnownOutcome};

use crate::chess::material::Material;
use crate::chess::rules::{Events, History, Laws, Verdict};
use crate::judge::Judgement;

pub use auditor::{AuditOptions, Auditor, Item};
pub use finding::{Finding, FindingKind};

pub use set_up::Given;

pub use stats::Collection;
pub use stats::Conversion;

/// A position of a game that the tables cover.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct JudgedPly {
    /// How many moves of the game have been played.
    pub ply: usize,
    /// The side to move.
    pub turn: Color,
    /// The men on the board.
    pub material: Material,
    /// What the position is worth to the side to move.
    pub judgement: Judgement,
    /// How many moves are legal, and how many of them keep the verdict; if that was asked for and is known.
    pub choices: Option<(u8, u8)>,
}

impl JudgedPly {
    /// The side that wins in theory.
    pub fn winner(&self) -> Option<Color> {
        let verdict = self.judgement.verdict;
        (verdict != Verdict::Draw).then(|| self.turn ^ verdict.loses_in_theory())
    }
}

/// One game, audited.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Audit {
    /// Its number in the file, from 1.
    pub number: u64,
    /// The `White` tag.
    pub white: String,
    /// The `Black` tag.
    pub black: String,
    /// The `Date` tag.
    pub date: String,
    /// The `Round` tag.
    pub round: String,
    /// The `Termination` tag.
    pub termination: String,
    /// The side to move in the last position and its verdict, if the tables or the rules give one.
    pub last: Option<(Color, Verdict)>,
    /// Whether the result is an adjudication that could not be judged.
    pub unjudged_adjudication: bool,
    /// `None` for an unfinished game.
    pub result: Option<KnownOutcome>,
    /// How many moves were read.
    pub plies: usize,
    /// Where each draw rule is first met.
    pub events: Events,
    /// The positions that the tables cover.
    pub judged: Vec<JudgedPly>,
    /// The endgames of up to seven men that it reaches and the tables do not cover.
    pub uncovered: Vec<Material>,
    /// In order of plies.
    pub findings: Vec<Finding>,
    /// Why the game could not be read to its end, with file, line and move. The rest describes it up to there.
    pub error: Option<String>,
    /// The game as PGN with the findings as comments, if there are any and it was asked for.
    pub annotated: Option<String>,
    pub laws: Laws,
    pub time_control: Option<String>,
    /// If it begins from a FEN.
    pub set_up: Option<Box<set_up::FirstPosition>>,
    /// Kept as `AuditOptions::detail` says.
    pub history: Option<History>,
}

impl Audit {
    /// The judged positions, endgame by endgame.
    pub fn phases(&self) -> impl Iterator<Item = &[JudgedPly]> {
        self.judged.chunk_by(|a, b| a.material == b.material)
    }

    /// Each position that is drawn by rule where the one before was not.
    pub fn first_cursed(&self) -> impl Iterator<Item = &JudgedPly> {
        self.judged
            .windows(2)
            .filter(|pair| pair[0].judgement.cause.is_none() && pair[1].judgement.cause.is_some())
            .map(|pair| &pair[1])
    }

    pub fn name(&self, color: Color) -> &str {
        color.fold_wb(&self.white, &self.black)
    }

    pub(crate) fn is_played_by(&self, color: Color, player: &str) -> bool {
        players::WantedPlayer::new(player).matches(self.name(color))
    }

    /// `Nikolic – Arsovic 1989`, from what the tags give.
    pub fn title(&self) -> String {
        let surname = |color| match self.name(color).split(',').next() {
            None | Some("" | "?") => crate::chess::rules::side_name(color).into(),
            Some(name) => crate::words::excerpt(name),
        };
        let year = self.date.get(..4).filter(|year| year.parse::<u16>().is_ok());
        format!(
            "{} – {}{}",
            surname(Color::White),
            surname(Color::Black),
            year.map_or(String::new(), |year| format!(" {year}"))
        )
    }

    /// Findings about the rules outrank plain mistakes.
    pub fn notability(&self) -> u32 {
        let weight = |kind| match kind {
            FindingKind::WonDespiteRule
            | FindingKind::PastAutomaticDraw
            | FindingKind::OutOfClock
            | FindingKind::ClockReset => 8,
            FindingKind::WrongResult => 4,
            FindingKind::WinThrown
            | FindingKind::RepetitionAllowed
            | FindingKind::DrawnWhileWinning
            | FindingKind::NeedlessLoss => 3,
            FindingKind::DrawThrown | FindingKind::MissedClaim => 2,
        };
        self.findings.iter().map(|finding| weight(finding.kind)).sum()
    }
}
