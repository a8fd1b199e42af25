//! Streams a collection through the reader and the review, a batch at a time.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::audit::Item;
use super::collection::Collection;
use super::entries::{Entries, Entry};
use super::examine::Examiner;
use super::options::AuditOptions;
use super::players::WantedPlayer;
use super::split::{Batch, Splitter};
use crate::chess::material::Material;
use crate::chess::pgn::Game;
use crate::engine::plan::Source;
use crate::error::{Error, Result};
use crate::judge::{Judge, Probed, Prober};
use crate::system::input::Lines;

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
    examiner: Examiner,
    player: Option<WantedPlayer>,
}

/// The items of each piece of a batch.
type Audited = Vec<Result<Vec<Item>>>;

impl Auditor {
    /// An auditor that draws on `source`.
    pub fn new(source: Source, options: AuditOptions) -> Auditor {
        Auditor {
            player: options.player.as_deref().map(WantedPlayer::new),
            examiner: Examiner::new(&source, options),
            judge: Judge::new(source),
        }
    }

    /// An empty collection, in which to add up what this auditor gives.
    pub fn new_collection(&self) -> Collection {
        Collection::new(self.judge.source().limits().clone(), self.examiner.options.in_words())
    }

    /// Says which files are to come. Should anything need solving, they are looked through first for all that does.
    pub fn expect(&self, files: &[PathBuf]) {
        let source = self.judge.source().clone();
        let player = self.examiner.options.player.clone();
        let files = files.to_vec();
        self.judge.foresee(move || endgames_reached(source, player, &files));
    }

    /// What to say, with the nearest names, if a player was asked for and no game so far was his.
    pub fn player_not_found(&self) -> Option<String> {
        self.player.as_ref()?.not_found()
    }

    /// Audits a PGN file, plain or packed, or standard input for `-`. `take` gets each item in order.
    pub fn open(&mut self, path: impl AsRef<Path>, mut take: impl FnMut(Item) -> Result<()> + Send) -> Result<()> {
        let path = path.as_ref();
        self.stream(&path.display().to_string(), Lines::open(path)?, &mut take)
    }

    /// The same for any reader; `name` stands for its file.
    pub fn read(
        &mut self,
        name: &str,
        pgn: impl Read + Send + 'static,
        mut take: impl FnMut(Item) -> Result<()> + Send,
    ) -> Result<()> {
        self.stream(name, Lines::new(name, pgn)?, &mut take)
    }

    fn stream(&self, file: &str, lines: Lines, take: &mut (dyn FnMut(Item) -> Result<()> + Send)) -> Result<()> {
        let name = lines.name.clone();
        let mut games = 0;
        let hand_over = |mut item: Item| {
            self.judge.source().cancel().check()?;
            if !matches!(item, Item::Stray(_)) {
                games += 1;
            }
            if let Item::Game(audit) = &mut item {
                audit.file = file.into();
                audit.number = games;
            }
            take(item)
        };

        // Inside the pool, so that no thread need be woken between batches.
        rayon::scope(|_| self.audit_batches(&name, Splitter::new(lines), hand_over))?;
        if games == 0 {
            return Err(Error::io(name, "no games found"));
        }
        Ok(())
    }

    /// While one batch is audited, the one before is handed over and the one after is read.
    fn audit_batches(
        &self,
        name: &str,
        mut splitter: Splitter,
        mut take: impl FnMut(Item) -> Result<()> + Send,
    ) -> Result<()> {
        let mut hand_over = |audited: Audited| -> Result<()> {
            for items in audited {
                for item in items? {
                    take(item)?;
                }
            }
            Ok(())
        };

        let mut next = splitter.next_batch();
        let mut previous = Audited::new();
        let mut failure = None;
        while let Some(batch) = next {
            let hand_over_and_read = || hand_over(previous).map(|()| splitter.next_batch());
            let (read, audited) = rayon::join(hand_over_and_read, || self.audit_batch(name, &batch));
            next = read?;
            previous = audited;
            failure = batch.failure;
        }
        hand_over(previous)?;

        match failure {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn audit_batch(&self, name: &str, batch: &Batch) -> Audited {
        self.judge.each(&batch.pieces, |prober, piece| {
            self.audit_entries(prober, Entries::new(name, batch, piece))
        })
    }

    fn audit_entries(&self, prober: &Prober, mut entries: Entries) -> Probed<Vec<Item>> {
        let mut items = Vec::new();
        while let Some(entry) = entries.next(&|game| self.wants(game)) {
            items.push(match entry {
                Entry::Game { game, error } => Item::Game(Box::new(self.examiner.audit(prober, game, error)?)),
                Entry::OtherVariant(variant) => Item::OtherVariant(variant),
                Entry::NotWanted => Item::OtherPlayers,
                Entry::Stray(message) => Item::Stray(message),
            });
        }
        Ok(items)
    }

    fn wants(&self, game: &Game) -> bool {
        let Some(player) = &self.player else { return true };
        let plays = |side| game.tag(side).is_some_and(|name| player.matches(&name));
        plays("White") || plays("Black")
    }
}

/// Every endgame that the games of these files reach.
fn endgames_reached(source: Source, player: Option<String>, files: &[PathBuf]) -> BTreeSet<Material> {
    let options = AuditOptions {
        player,
        without_tables: true,
        ..AuditOptions::default()
    };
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
}

impl fmt::Debug for Auditor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Auditor")
            .field("options", &self.examiner.options)
            .finish_non_exhaustive()
    }
}
