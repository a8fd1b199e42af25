//! Makes the audit of one game that has been read.

use rustc_hash::FxHashSet;
use shakmaty::{Chess, Position};

use super::annotate::annotate;
use super::audit::{Audit, JudgedPly};
use super::ending::last_ply_played;
use super::entries::date_of;
use super::finding::{Finding, FindingKind};
use super::options::{AuditOptions, Distances};
use super::review::Review;
use super::set_up::FirstPosition;
use super::termination::Termination;
use crate::chess::material::{MAX_TABLE_MEN, Material};
use crate::chess::pgn::Game;
use crate::chess::rules::{Events, History, Limits};
use crate::engine::plan::Source;
use crate::error::Error;
use crate::judge::{Precision, Probed, Prober, Stop};

#[derive(Debug)]
pub(super) struct Examiner {
    pub options: AuditOptions,
    limits: Limits,
    /// The endgames whose positions can be judged, under their Syzygy names.
    covered: FxHashSet<Material>,
}

impl Examiner {
    pub fn new(source: &Source, options: AuditOptions) -> Examiner {
        let covered = if options.without_tables {
            FxHashSet::default()
        } else {
            source.covered().collect()
        };
        Examiner {
            options,
            limits: source.limits().clone(),
            covered,
        }
    }

    /// The audit of `game`, but for its file and number. `error` is why it could not be read to its end.
    pub fn audit(&self, prober: &Prober, game: Game, error: Option<String>) -> Probed<Audit> {
        let mut audit = self.describe(&game, error);

        let reviewed = self
            .judge_positions(prober, &game.history, &mut audit)
            .and_then(|()| self.review(prober, &game, &mut audit));
        match reviewed {
            // A table that cannot be read costs only the games that need it.
            Err(Stop::Failed(error)) if !matches!(error, Error::Cancelled) => {
                audit.error.get_or_insert(error.to_string());
            }
            other => other?,
        }

        if let Some(finding) = conflicting_results(&game) {
            audit.findings.push(finding);
        }
        audit.findings.sort_by_key(|finding| finding.ply);

        if self.options.annotate && !audit.findings.is_empty() && game.fault.is_none() {
            audit.annotated = Some(annotate(&game, &audit.findings));
        }
        if self.options.detail.is_some_and(|is_wanted| is_wanted(&audit)) {
            audit.history = Some(game.history);
        }
        Ok(audit)
    }

    /// What the tags and the moves say, without any table.
    fn describe(&self, game: &Game, error: Option<String>) -> Audit {
        let tag = |name| game.tag(name).unwrap_or_default().into_owned();
        let dated = date_of(game);
        let laws = self.options.laws_for(dated.as_ref().map(|dated| dated.date));
        let keeps_set_up = self.options.detail.is_some() && error.is_none();
        Audit {
            white: tag("White"),
            black: tag("Black"),
            date: dated.map_or_else(|| tag("Date"), |dated| dated.text.into_owned()),
            round: tag("Round"),
            termination: tag("Termination"),
            laws,
            result: game.result(),
            plies: game.history.plies(),
            events: Events::of(&game.history),
            set_up: if keeps_set_up {
                FirstPosition::of(game).map(Box::new)
            } else {
                None
            },
            error,
            ..Audit::default()
        }
    }

    /// Fills in the positions that the tables cover, and the endgames that they do not.
    fn judge_positions(&self, prober: &Prober, history: &History, audit: &mut Audit) -> Probed<()> {
        let positions = history.positions();
        let first = positions.partition_point(|position| position.board().occupied().count() > MAX_TABLE_MEN);
        for (ply, position) in positions.iter().enumerate().skip(first) {
            if position.castles().any() {
                continue;
            }
            let material = Material::of(position.board());
            let endgame = material.normalized();
            if !self.covered.contains(&endgame) {
                if audit.uncovered.last() != Some(&endgame) {
                    audit.uncovered.push(endgame);
                }
            } else if let Some(judged) = self.judge_position(prober, position, material, ply)? {
                audit.judged.push(judged);
            }
        }
        Ok(())
    }

    /// `None` where the verdict is unknown.
    fn judge_position(
        &self,
        prober: &Prober,
        position: &Chess,
        material: Material,
        ply: usize,
    ) -> Probed<Option<JudgedPly>> {
        let judgement = match self.options.distances {
            Distances::Everywhere => prober.judgement(position, Precision::Verdict),
            Distances::WhereAVerdictHangsOnThem => prober.brief_judgement(position),
        };
        let judgement = match judgement {
            Err(Stop::Failed(error)) if error.is_unknown() => return Ok(None),
            other => other?,
        };

        let mut choices = None;
        if self.options.count_moves
            && let Some(keeping) = prober.keeping(position, judgement.verdict)?
        {
            choices = Some((position.legal_moves().len() as u8, keeping.len() as u8));
        }
        Ok(Some(JudgedPly {
            ply,
            turn: position.turn(),
            material,
            judgement,
            choices,
        }))
    }

    /// Fills in the findings, and the verdict of the last position.
    fn review(&self, prober: &Prober, game: &Game, audit: &mut Audit) -> Probed<()> {
        let is_whole = game.fault.is_none();
        let result = if is_whole { audit.result } else { None };
        let termination = Termination::of(&audit.termination, game);

        let may_be_from_a_board = !self.options.automatic && termination != Termination::Adjudication;
        let end = match result {
            Some(result) if may_be_from_a_board => last_ply_played(&game.history, &audit.judged, result),
            _ => game.history.plies(),
        };
        audit.judged.retain(|judged| judged.ply <= end);
        let is_shortened = end < game.history.plies();
        let history = if is_shortened {
            &game.history.between(0, end)
        } else {
            &game.history
        };
        let events = if is_shortened {
            Events::of(history)
        } else {
            audit.events
        };

        let mut review = Review {
            history,
            events,
            judged: &audit.judged,
            limits: &self.limits,
            options: &self.options,
            laws: audit.laws,
            termination,
            automatic_draw: events.drawn_without_claim(history, &self.limits, audit.laws, self.options.claims()),
            result,
            findings: Vec::new(),
        };
        // What the rules alone show is kept even if a table fails.
        let probed = review.find_mistakes(prober);
        review.find_missed_claim();
        review.find_play_past_the_end();
        if is_whole {
            review.check_ending();
            audit.last = review.last_verdict().map(|verdict| (history.last().turn(), verdict));
        }
        audit.unjudged_adjudication = review.is_unjudged_adjudication();
        audit.unjudged_ending = review.unjudged_engine_ending();
        audit.findings = review.findings;
        probed
    }
}

/// The finding that the `Result` tag and the end of the moves disagree, if they do.
fn conflicting_results(game: &Game) -> Option<Finding> {
    let tagged = game.tagged_result()?;
    let written = game.written_result()?;
    if tagged == written {
        return None;
    }
    let detail = format!("The Result tag says {tagged}, but the moves end in {written}.");
    Some(Finding::new(
        game.history.plies(),
        FindingKind::WrongResult,
        None,
        detail,
    ))
}
