//! Streams a collection through the reader and the review, a batch at a time.

use std::collections::BTreeSet;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use shakmaty::{KnownOutcome, Outcome, Position};

use super::annotate::annotate;
use super::ending::last_ply_played;
use super::players::WantedPlayer;
use super::review::Review;
use super::split::{MAX_GAME_BYTES, Piece, Splitter};
use super::termination::Termination;
use super::{Audit, Finding, FindingKind, JudgedPly};
use crate::chess::material::{MAX_MEN, Material};
use crate::chess::pgn::{Game, Reader};
use crate::chess::rules::{Date, Events, Laws, Limits};
use crate::engine::plan::Source;
use crate::error::{Error, Result};
use crate::judge::{Judge, Precision, Probed, Prober, Stop};
use crate::system::input::Lines;
use crate::words::excerpt;

/// How to audit.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Keep only the games in which a player's name holds this text, whatever its letter case and accents.
    pub player: Option<String>,
    /// Treat threefold repetition and fifty moves as ending the game without a claim.
    pub automatic: bool,
    /// Write out games that have findings as annotated PGN.
    pub annotate: bool,
    /// Count the moves that keep each judged position's verdict.
    pub count_moves: bool,
    /// The date whose Laws hold, in place of each game's own.
    pub laws: Option<Date>,
    /// Which games keep their positions.
    pub detail: Option<fn(&Audit) -> bool>,
    /// Whether distances may be left out where no verdict hangs on them.
    pub brief: bool,
    /// Whether to go by the rules alone.
    pub without_tables: bool,
}

/// What a collection holds.
#[derive(Debug, Clone)]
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

/// Audits collections of games.
///
/// ```
/// use halfmove::{AuditOptions, Auditor, FindingKind, Item, Source, Tables};
///
/// let pgn = r#"[FEN "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 0 1"] 1. Rf2 Rd7+ 1/2-1/2"#;
/// let mut auditor = Auditor::new(Source::new(Tables::embedded()), AuditOptions::default());
/// let mut findings = Vec::new();
/// auditor.read("example", pgn.as_bytes(), |item| {
///     if let Item::Game(game) = item {
///         findings.extend(game.findings);
///     }
///     Ok(())
/// })?;
/// assert_eq!((findings[0].kind, findings[0].better_san.as_deref()), (FindingKind::WinThrown, Some("Rf8+")));
/// # Ok::<(), halfmove::Error>(())
/// ```
pub struct Auditor {
    judge: Judge,
    rules: Rules,
}

struct Rules {
    options: AuditOptions,
    player: Option<WantedPlayer>,
    limits: Limits,
    covered: FxHashSet<Material>,
}

impl Auditor {
    /// An auditor that draws on `source`.
    pub fn new(source: Source, options: AuditOptions) -> Auditor {
        let covered = if options.without_tables {
            FxHashSet::default()
        } else {
            source.covered().collect()
        };
        let player = options.player.as_deref().map(WantedPlayer::new);
        Auditor {
            rules: Rules {
                options,
                player,
                limits: source.limits().clone(),
                covered,
            },
            judge: Judge::new(source),
        }
    }

    /// Says which files are to come. Should anything need solving, they are looked through first for all that does.
    pub fn expect(&self, files: &[PathBuf]) {
        let options = AuditOptions {
            without_tables: true,
            annotate: false,
            detail: None,
            ..self.rules.options.clone()
        };
        let source = self.judge.source().clone();
        let files = files.to_vec();
        self.judge.expect(move || {
            let mut scout = Auditor::new(source, options);
            let mut reached = BTreeSet::new();
            // A pipe cannot be read twice. Faults are left to the audit itself.
            for path in files.iter().filter(|path| path.is_file()) {
                let _ = scout.open(path, |item| {
                    if let Item::Game(game) = item {
                        reached.extend(game.uncovered);
                    }
                    Ok(())
                });
            }
            reached
        });
    }

    /// What to say, with the nearest names, if a player was asked for and no game so far was his.
    pub fn player_not_found(&self) -> Option<String> {
        self.rules.player.as_ref()?.not_found()
    }

    /// Audits a PGN file, plain or packed, or standard input for `-`. `take` gets each item in order.
    pub fn open(&mut self, path: impl AsRef<Path>, mut take: impl FnMut(Item) -> Result<()> + Send) -> Result<()> {
        self.open_until(path.as_ref(), |item| take(item).map(ControlFlow::Continue))
    }

    /// The same, until `take` has had enough.
    pub fn open_until(&self, path: &Path, take: impl FnMut(Item) -> Result<ControlFlow<()>> + Send) -> Result<()> {
        self.stream(Lines::open(path)?, take)
    }

    /// The same for any reader; `name` is for messages.
    pub fn read(
        &mut self,
        name: &str,
        pgn: impl Read + Send + 'static,
        mut take: impl FnMut(Item) -> Result<()> + Send,
    ) -> Result<()> {
        self.stream(Lines::new(name, pgn)?, |item| take(item).map(ControlFlow::Continue))
    }

    fn stream(&self, lines: Lines, mut take: impl FnMut(Item) -> Result<ControlFlow<()>> + Send) -> Result<()> {
        let name = lines.name.clone();
        let mut splitter = Splitter::new(lines);
        let mut games = 0;
        let mut hand_over = |audited: Vec<Result<Vec<Item>>>| {
            for items in audited {
                for mut item in items? {
                    games += u64::from(!matches!(item, Item::Stray(_)));
                    if let Item::Game(audit) = &mut item {
                        audit.number = games;
                    }
                    if take(item)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            Ok::<_, Error>(ControlFlow::Continue(()))
        };
        // Inside the pool, so that no thread need be woken between batches.
        rayon::scope(|_| {
            let mut next = splitter.next_batch();
            let mut audited = Vec::new();
            let mut failure = None;
            while let Some(batch) = next {
                // While one batch is audited, the one before is handed over and the one after is read.
                let audit = || {
                    self.judge.each(&batch.pieces, |prober, piece| {
                        self.rules
                            .audit_piece(prober, &name, &batch.text[piece.bytes.clone()], piece)
                    })
                };
                let (read, done) = rayon::join(
                    || hand_over(audited).map(|flow| flow.map_continue(|()| splitter.next_batch())),
                    audit,
                );
                let ControlFlow::Continue(read) = read? else {
                    return Ok(());
                };
                next = read;
                audited = done;
                failure = batch.failure;
            }
            let has_ended = hand_over(audited)?.is_break();
            failure.filter(|_| !has_ended).map_or(Ok(()), Err)
        })?;
        if games == 0 {
            Err(Error::io(name, "no games found"))
        } else {
            Ok(())
        }
    }
}

impl Rules {
    fn audit_piece(&self, prober: &Prober, name: &str, text: &[u8], piece: &Piece) -> Probed<Vec<Item>> {
        let is_player = |game: &Game, player: &WantedPlayer| {
            ["White", "Black"]
                .iter()
                .any(|tag| game.tag(tag).is_some_and(|name| player.matches(&name)))
        };
        let mut reader = Reader::new(text);
        let mut items = Vec::new();
        let mut counted_to = 0;
        let mut line = piece.first_line;
        let mut locate = |(at, message): &(usize, String)| {
            line += memchr::memchr_iter(b'\n', &text[counted_to..*at]).count() as u64;
            counted_to = *at;
            format!("{name}:{line}: {message}")
        };
        let oversized = || format!("the game is longer than the limit of {} MB", MAX_GAME_BYTES >> 20);
        while let Some(mut game) =
            reader.next_game(|game| self.player.as_ref().is_none_or(|player| is_player(game, player)))
        {
            if piece.oversized {
                game.error = Some((game.start, oversized()));
            } else if game.is_cut_short(piece.is_last && reader.is_at_the_end()) {
                let why = "the moves stop without a result, so the game may be cut short; if it is whole, end it with its result";
                game.error = Some((game.start + game.text.trim_ascii_end().len(), why.into()));
            }
            let error = game.error.as_ref().map(&mut locate);
            items.extend(match game.other_variant() {
                _ if game.is_untagged() && game.history.plies() == 0 => error.map(Item::Stray),
                Some(variant) => Some(Item::OtherVariant(excerpt(&variant))),
                None if game.skipped => Some(Item::OtherPlayers),
                None => Some(Item::Game(Box::new(self.audit(prober, game, error)?))),
            });
        }
        if piece.oversized && items.is_empty() {
            items.push(Item::Stray(locate(&(text.len(), oversized()))));
        }
        Ok(items)
    }

    fn audit(&self, prober: &Prober, game: Game, error: Option<String>) -> Probed<Audit> {
        let tag = |name| game.tag(name).unwrap_or_default().into_owned();
        let tagged = game.tagged_result();
        let ending = game.ending.and_then(Outcome::known);
        let dated = |name| Some((game.tag(name)?.parse().ok()?, name));
        let date = ["Date", "UTCDate", "EventDate"].into_iter().find_map(dated);
        let undated = if self.options.automatic {
            Laws::TODAY
        } else {
            Laws::Undated
        };
        let mut audit = Audit {
            white: tag("White"),
            black: tag("Black"),
            date: tag(date.map_or("Date", |(_, name)| name)),
            round: tag("Round"),
            termination: tag("Termination"),
            laws: self
                .options
                .laws
                .or(date.map(|(date, _)| date))
                .map_or(undated, Laws::Of),
            result: tagged.or(ending),
            plies: game.history.plies(),
            events: Events::of(&game.history),
            set_up: self
                .options
                .detail
                .filter(|_| error.is_none())
                .and_then(|_| game.set_up()),
            error,
            ..Audit::default()
        };
        match self.review(prober, &game, &mut audit) {
            Err(Stop::Failed(error)) => drop(audit.error.get_or_insert(error.to_string())),
            other => other?,
        }
        if let Some((tagged, ending)) = tagged
            .zip(ending)
            .filter(|(tagged, ending): &(KnownOutcome, _)| tagged != ending)
        {
            let detail = format!("The Result tag says {tagged}, but the moves end in {ending}.");
            audit.findings.push(Finding {
                ply: audit.plies,
                kind: FindingKind::WrongResult,
                player: None,
                better: None,
                better_san: None,
                better_line: Vec::new(),
                detail,
            });
        }
        audit.findings.sort_by_key(|finding| finding.ply);
        if self.options.annotate && !audit.findings.is_empty() && game.error.is_none() {
            audit.annotated = Some(annotate(&game, &audit.findings));
        }
        if self.options.detail.is_some_and(|keeps| keeps(&audit)) {
            audit.time_control = game.tag("TimeControl").map(Into::into);
            audit.history = Some(game.history);
        }
        Ok(audit)
    }

    fn review(&self, prober: &Prober, game: &Game, audit: &mut Audit) -> Probed<()> {
        let history = &game.history;
        let first = history
            .positions()
            .partition_point(|position| position.board().occupied().count() > MAX_MEN);
        for (ply, position) in history
            .positions()
            .iter()
            .enumerate()
            .skip(first)
            .filter(|(_, position)| !position.castles().any())
        {
            let material = Material::of(position.board());
            if !self.covered.contains(&material.normalized()) {
                if audit.uncovered.last() != Some(&material.normalized()) {
                    audit.uncovered.push(material.normalized());
                }
                continue;
            }
            let judgement = if self.options.brief {
                prober.brief_judgement(position)
            } else {
                prober.judgement(position, Precision::Verdict)
            };
            match judgement {
                Err(Stop::Failed(error)) if error.is_unknown() => {}
                judgement => {
                    let judgement = judgement?;
                    let keeping = self
                        .options
                        .count_moves
                        .then(|| prober.keeping(position, judgement.verdict))
                        .transpose()?;
                    let choices = keeping
                        .flatten()
                        .map(|keeping| (position.legal_moves().len() as u8, keeping.len() as u8));
                    audit.judged.push(JudgedPly {
                        ply,
                        turn: position.turn(),
                        material,
                        judgement,
                        choices,
                    });
                }
            }
        }
        let result = audit.result.filter(|_| game.error.is_none());
        let termination = match game.closing_comment().filter(|_| audit.termination.is_empty()) {
            Some(comment) => Termination::of_closing_comment(&comment),
            None => Termination::of_tag(&audit.termination),
        };
        let on_a_board = !self.options.automatic && termination != Termination::Adjudication;
        let end = result.filter(|_| on_a_board).map_or(history.plies(), |result| {
            last_ply_played(history, &audit.judged, result)
        });
        audit.judged.retain(|judged| judged.ply <= end);
        let shortened = (end < history.plies()).then(|| history.between(0, end));
        let events = shortened.as_ref().map_or(audit.events, Events::of);
        let history = shortened.as_ref().unwrap_or(history);
        let mut review = Review {
            history,
            events: &events,
            judged: &audit.judged,
            limits: &self.limits,
            laws: audit.laws,
            termination,
            automatic_draw: events.automatic_draw(history, &self.limits, audit.laws, self.options.automatic),
            result,
            findings: Vec::new(),
        };
        let probed = review.moves(prober, self.options.annotate);
        review.missed_claim();
        review.ending();
        audit.last = review
            .last_verdict()
            .filter(|_| game.error.is_none())
            .map(|verdict| (history.last().turn(), verdict));
        audit.unjudged_adjudication = review.is_unjudged_adjudication();
        audit.findings = review.findings;
        probed
    }
}
