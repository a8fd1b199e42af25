//! What is known of one game once it is audited.

use serde::{Deserialize, Serialize, Serializer};
use shakmaty::{Color, KnownOutcome};

use super::finding::{Finding, FindingKind};
use super::players::WantedPlayer;
use super::set_up::FirstPosition;
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::{Events, History, Laws, Verdict, side_name};
use crate::judge::Judgement;
use crate::words::excerpt;

/// What a collection holds.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Item {
    /// A game of chess or Chess960, broken or not.
    Game(Box<Audit>),
    /// A game of this other variant.
    OtherVariant(String),
    /// A game without the player who was asked for.
    OtherPlayers,
    /// Text that is no part of a game, with file and line.
    Stray(String),
}

/// A position of a game that the tables cover.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JudgedPly {
    /// How many moves of the game have been played.
    pub ply: usize,
    /// The side to move.
    #[serde(with = "as_text")]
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
        self.judgement.winner(self.turn)
    }

    /// The side that wins within the limit.
    pub(super) fn winner_in_time(&self) -> Option<Color> {
        if self.judgement.verdict.is_drawn_by_rule() {
            None
        } else {
            self.winner()
        }
    }
}

/// A move from one judged position to the next.
#[derive(Clone, Copy)]
pub(super) struct JudgedMove<'a> {
    pub before: &'a JudgedPly,
    pub after: &'a JudgedPly,
}

impl JudgedMove<'_> {
    /// The moves between those of `judged` that follow one another.
    pub fn all(judged: &[JudgedPly]) -> impl Iterator<Item = JudgedMove<'_>> {
        judged
            .array_windows()
            .map(|[before, after]| JudgedMove { before, after })
            .filter(|mv| mv.before.ply + 1 == mv.after.ply)
    }

    /// The mover's verdict before his move.
    pub fn had(self) -> Verdict {
        self.before.judgement.verdict
    }

    /// The mover's verdict after it.
    pub fn has(self) -> Verdict {
        -self.after.judgement.verdict
    }
}

/// One game, audited.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The file that it is in, as that was named.
    pub file: String,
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
    #[serde(serialize_with = "write_last")]
    pub last: Option<(Color, Verdict)>,
    /// Whether the result is an adjudication that could not be judged.
    pub unjudged_adjudication: bool,
    /// Where games are judged as for engines: the finding that its ending might be, if the last position were covered.
    pub unjudged_ending: Option<FindingKind>,
    /// `None` for an unfinished game.
    #[serde(serialize_with = "write_result")]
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
    /// The Laws that the game was held to.
    pub laws: Laws,
    /// Its first position, if it begins from a FEN and the options keep any positions.
    pub set_up: Option<Box<FirstPosition>>,
    /// Its positions and moves, if the options keep those of this game.
    pub history: Option<History>,
}

fn write_last<S: Serializer>(last: &Option<(Color, Verdict)>, serializer: S) -> Result<S::Ok, S::Error> {
    last.map(|(turn, verdict)| (turn.to_string(), verdict))
        .serialize(serializer)
}

fn write_result<S: Serializer>(result: &Option<KnownOutcome>, serializer: S) -> Result<S::Ok, S::Error> {
    result.map(|result| result.as_str()).serialize(serializer)
}

impl Audit {
    /// The judged positions, endgame by endgame.
    pub fn phases(&self) -> impl Iterator<Item = &[JudgedPly]> {
        self.judged.chunk_by(|a, b| a.material == b.material)
    }

    /// Each position that is drawn by rule where the one before was not.
    pub fn first_cursed(&self) -> impl Iterator<Item = &JudgedPly> {
        self.judged
            .array_windows()
            .filter(|[before, after]| before.judgement.cause.is_none() && after.judgement.cause.is_some())
            .map(|[_, after]| after)
    }

    /// The name of the player of this side.
    pub fn name(&self, color: Color) -> &str {
        color.fold_wb(&self.white, &self.black)
    }

    pub(crate) fn is_played_by(&self, color: Color, player: &str) -> bool {
        WantedPlayer::new(player).matches(self.name(color))
    }

    /// The result as PGN writes it: `1-0`, `0-1`, `1/2-1/2` or `*`.
    pub fn result_text(&self) -> &'static str {
        self.result.map_or("*", |result| result.as_str())
    }

    /// `Nikolic – Arsovic 1989`, from what the tags give.
    pub fn title(&self) -> String {
        let players = format!("{} – {}", self.surname(Color::White), self.surname(Color::Black));
        match self.date.get(..4) {
            Some(year) if year.parse::<u16>().is_ok() => format!("{players} {year}"),
            _ => players,
        }
    }

    fn surname(&self, color: Color) -> String {
        match self.name(color).split(',').next() {
            None | Some("" | "?") => side_name(color).into(),
            Some(name) => excerpt(name),
        }
    }

    /// How much there is to see in this game.
    pub(super) fn notability(&self) -> u32 {
        self.findings.iter().map(|finding| finding.kind.weight()).sum()
    }
}
