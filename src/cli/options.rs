//! Options that several commands share, so that each means the same everywhere.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use halfmove::chess::filter::{Bishops, Filter};
use halfmove::chess::material::Material;
use halfmove::chess::rules::{Date, Limit, Limits};
use halfmove::error::Result;
use shakmaty::{Bitboard, Color, Piece, Role};

use super::squares::{parse_on, parse_piece};
use crate::cli::invalid;
use crate::report::Format;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Common {
    /// Use only the Syzygy files at or under PATH; repeatable, or a list as in SyzygyPath
    #[arg(long, global = true, value_name = "PATH")]
    pub tables: Vec<PathBuf>,
    /// The move limit: a number, `none`, or ENDGAME=N for one endgame alone; for `survey` also 50,75 or 50-82 [default: 50]
    #[arg(long, global = true, value_name = "N", value_delimiter = ',', value_parser = parse_limit)]
    pub limit: Vec<LimitArg>,
    /// Use the solver and its store even where there are table files
    #[arg(long, global = true)]
    pub solve: bool,
    /// Where solved endgames are kept [default: HALFMOVE_STORE, or your cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub store: Option<PathBuf>,
    /// Neither read the store nor keep anything in it
    #[arg(long, global = true, conflicts_with = "store")]
    pub no_store: bool,
    /// The most memory to solve with, such as 800M or 4G [default: what is available]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// How to print the main table
    #[arg(long, global = true, value_enum, default_value = "text", ignore_case = true)]
    pub format: Format,
    /// Print this table instead of the main one
    #[arg(long, global = true, value_name = "TABLE")]
    pub print: Option<String>,
    /// Write every table, every plot and a report to this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Let --out replace files that this command did not write; never an input
    #[arg(long, global = true, requires = "out")]
    pub force: bool,
    /// Threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Common {
    /// Each general limit that was given, the lowest first, with the exceptions for single endgames.
    pub fn limits(&self) -> Vec<Limits> {
        let mut generals = BTreeSet::new();
        let mut exceptions = Vec::new();
        for given in &self.limit {
            match given {
                LimitArg::General(limits) => generals.extend(limits),
                LimitArg::Exception(material, limit) => exceptions.push((*material, *limit)),
            }
        }
        if generals.is_empty() {
            generals.insert(Limit::FIFTY);
        }
        let with_exceptions = |general: Limit| {
            let mut limits = Limits::from(general);
            for &(material, limit) in &exceptions {
                limits = limits.except(material, limit);
            }
            limits
        };
        generals.into_iter().map(with_exceptions).collect()
    }
}

/// A bare number is megabytes, as cluster schedulers have it.
fn parse_size(text: &str) -> Result<u64> {
    let text = text.trim();
    let unit = if text.ends_with(|c: char| c.is_ascii_digit()) {
        "M"
    } else {
        ""
    };
    match format!("{text}{unit}").parse::<ByteSize>() {
        Ok(ByteSize(bytes @ 1..)) => Ok(bytes),
        _ => invalid!("write a size such as 800M or 4G"),
    }
}

#[derive(Clone)]
pub(super) enum LimitArg {
    General(Vec<Limit>),
    Exception(Material, Limit),
}

fn parse_limit(text: &str) -> Result<LimitArg> {
    if let Some((material, limit)) = text.split_once('=') {
        return Ok(LimitArg::Exception(material.parse()?, limit.parse()?));
    }
    let Some((lowest, highest)) = text.split_once("..").or_else(|| text.split_once(['-', '–'])) else {
        return Ok(LimitArg::General(vec![text.parse()?]));
    };
    match (lowest.parse(), highest.parse()) {
        (Ok(Limit::Moves(lowest)), Ok(Limit::Moves(highest))) if lowest <= highest => Ok(LimitArg::General(
            (lowest.get()..=highest.get()).map(Limit::moves).collect(),
        )),
        _ => invalid!("write a range of limits as 50-82: moves from 1 to 1000, the lowest first"),
    }
}

#[derive(Args)]
pub(super) struct LawsArgs {
    /// Go by the Laws of this year or date, such as 2023, whatever a game's Date tag says
    #[arg(long, value_name = "DATE")]
    pub laws: Option<Date>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Side {
    #[value(alias = "w")]
    White,
    #[value(alias = "b")]
    Black,
}

impl From<Side> for Color {
    fn from(side: Side) -> Color {
        Color::from_white(matches!(side, Side::White))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum BishopColors {
    Opposite,
    #[value(alias = "same")]
    Like,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BishopForPawn {
    Right,
    Wrong,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct FilterArgs {
    /// Only this side to move
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    turn: Option<Side>,
    /// A piece on some squares, in any mirror image: K=a1,b2 or p=d (a file) or k=a1-d4. Capitals are White's
    #[arg(long, value_name = "PIECE=SQUARES", value_parser = parse_on)]
    on: Vec<(Piece, Bitboard)>,
    /// The colours of the two bishops' squares
    #[arg(long, value_name = "COLOURS", ignore_case = true)]
    bishops: Option<BishopColors>,
    /// A bishop that does, or does not, control his own pawn's queening square
    #[arg(long, value_name = "WHICH", ignore_case = true)]
    bishop: Option<BishopForPawn>,
    /// The side to move is not in check and has no capture
    #[arg(long)]
    calm: bool,
    /// An enemy piece stands in front of a pawn; --blockaded=K for a king
    #[arg(long, value_name = "PIECE", num_args = 0..=1, require_equals = true, value_parser = parse_piece)]
    blockaded: Option<Vec<Piece>>,
}

impl FilterArgs {
    pub fn filter(&self) -> Filter {
        let mut filter = Filter::default();
        filter.turn = self.turn.map(Color::from);
        filter.on = self.on.clone();
        filter.bishops = self.bishops.map(|colors| match colors {
            BishopColors::Like => Bishops::Like,
            BishopColors::Opposite => Bishops::Opposite,
        });
        filter.right_bishop = self.bishop.map(|bishop| bishop == BishopForPawn::Right);
        filter.calm = self.calm;
        filter.blockaders = match self.blockaded.as_deref() {
            None => Vec::new(),
            Some([]) => vec![Role::Knight, Role::Bishop, Role::Rook, Role::Queen],
            Some(pieces) => pieces.iter().map(|piece| piece.role).collect(),
        };
        filter
    }
}
