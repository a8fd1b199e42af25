//! A whole game against perfect play.

use std::fmt;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color, Move, Position};

use super::coverage::{automatic_draw, check_covered, why_over};
use super::natural::{losing_move, winning_move};
use super::play::{Aim, Play, SHORT_REFUTATION};
use super::problem::Problem;
use super::tactics::changes_material;
use super::words;
use crate::chess::as_text;
use crate::chess::material::Material;
use crate::chess::rules::{Claim, History, Limit, Verdict, numbered, side_name};
use crate::engine::plan::{Method, Source};
use crate::error::{Result, invalid};
use crate::judge::{Judge, Precision, Probed, Prober, RankedMove};
use crate::words::excerpt;

/// How far the opponent's tries vary: by about one saving reply in six.
const WHIM: usize = 100;

/// A position to play against an opponent who never gives up his verdict.
///
/// It keeps no game. Each question brings the moves so far, so a move is taken back by leaving it out.
///
/// ```
/// use halfmove::teach::lessons::Practice;
/// use halfmove::{Judge, Source, Tables, parse_position};
///
/// let judge = Judge::new(Source::new(Tables::embedded()));
/// let practice = Practice::new(judge, parse_position("7k/8/6K1/8/8/8/8/R7 w")?, None)?;
///
/// let mut game = practice.replay(&[])?;
/// let hint = practice.hint(&game)?.and_then(|hint| hint.mv);
/// game.play(hint.expect("there is a move to play"));
/// let exchange = practice.respond(&mut game, 0)?;
/// assert_eq!(exchange.end.map(|end| end.text).as_deref(), Some("Mate: you have won."));
/// # Ok::<(), halfmove::Error>(())
/// ```
pub struct Practice {
    judge: Judge,
    aim: Aim,
    start: Chess,
    student: Color,
    /// The student's verdict at the start.
    verdict: Verdict,
}

/// What there is to say of a move of the student's.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// Whether it keeps the result.
    pub right: bool,
    /// Why, in sentences.
    pub comment: String,
    /// The move to learn, if that is another.
    #[serde(with = "as_text")]
    pub better: Option<Move>,
}

/// What the student should do.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// The move to play; `None` if he should claim the draw instead.
    #[serde(with = "as_text")]
    pub mv: Option<Move>,
    /// The advice, in sentences.
    pub text: String,
}

/// How a practice game has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameEnd {
    /// In sentences.
    pub text: String,
    /// `None` for a draw.
    #[serde(with = "as_text")]
    pub winner: Option<Color>,
}

/// The student's move and the opponent's answer to it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Exchange {
    /// On the student's move, if the game ended with one.
    pub remark: Option<Remark>,
    /// The opponent's move, unless the game is over or he has claimed the draw.
    #[serde(with = "as_text")]
    pub reply: Option<Move>,
    /// How the game has ended, if it has.
    pub end: Option<GameEnd>,
    /// Whether the student can now claim a draw.
    pub can_claim: bool,
}

/// The ruling on a claim of a draw.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClaimAnswer {
    /// The game is drawn.
    Valid(GameEnd),
    /// Why the game goes on, in sentences.
    Wrong(String),
}

impl fmt::Debug for Practice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Practice")
            .field("start", &self.start)
            .field("student", &self.student)
            .finish_non_exhaustive()
    }
}

impl Practice {
    /// Without a `side`, the student takes the one that has something to learn. Endgames of up to five men are solved
    /// now if need be; one of six must have its files or be in the store.
    pub fn new(judge: Judge, start: Chess, side: Option<Color>) -> Result<Practice> {
        let source = judge.source();
        check_covered(source, &start)?;
        if let Some(why) = why_over(&start, source.limits()) {
            invalid!("the game is already over in this position: {why}");
        }

        let material = Material::of(start.board());
        let problem = judge.one(|prober| Problem::new(prober, &start))?;
        solve_ahead(source, material)?;

        let student = side.unwrap_or_else(|| problem.student(material.attacker()));
        let verdict = if student == start.turn() {
            problem.judgement.verdict
        } else {
            -problem.judgement.verdict
        };
        let aim = match verdict {
            Verdict::Draw => Aim::of_defender(&judge, &start, !student)?,
            _ => Aim::default(),
        };
        Ok(Practice {
            judge,
            aim,
            start,
            student,
            verdict,
        })
    }

    /// The first position.
    pub fn start(&self) -> &Chess {
        &self.start
    }

    /// The student's side.
    pub fn student(&self) -> Color {
        self.student
    }

    /// What the student is to do, in sentences.
    pub fn task(&self) -> String {
        let task = match self.verdict {
            Verdict::Win if self.limit(&self.start) == Limit::None => "Win.",
            Verdict::Win => "Win, before the fifty-move count runs out.",
            Verdict::CursedWin => "You win in theory, but not in time against best play.",
            Verdict::Draw => "Hold the draw until you can claim it.",
            Verdict::BlessedLoss => "You are lost in theory. Last until you can claim the draw.",
            Verdict::Loss => "You are lost against best play. Last as long as you can.",
        };
        format!("You play {}. {task}", side_name(self.student))
    }

    /// The move limit in force in a position.
    pub fn limit(&self, position: &Chess) -> Limit {
        self.judge.source().limits().of(Material::of(position.board()))
    }

    /// The game after these moves from the first position. They are written as `e2e4`.
    pub fn replay(&self, moves: &[String]) -> Result<History> {
        let mut game = History::new(self.start.clone());
        for name in moves {
            let parsed = name.parse::<UciMove>().ok();
            let Some(mv) = parsed.and_then(|uci| uci.to_move(game.last()).ok()) else {
                invalid!("`{}` is not a legal move here", excerpt(name));
            };
            game.play(mv);
        }
        Ok(game)
    }

    /// If the opponent is to move, remarks on the student's last move, and adds the reply to the game. Another `seed`
    /// gives other tries.
    pub fn respond(&self, game: &mut History, seed: u64) -> Result<Exchange> {
        let mut remark = None;
        let mut reply = None;
        let mut end = self.end(game);
        if game.last().turn() != self.student {
            if let Some(last_ply) = game.plies().checked_sub(1) {
                remark = Some(self.remark(game, last_ply)?);
            }
            if end.is_none() {
                reply = self.judge.one(|prober| self.opponents_move(prober, game, seed))?;
                end = match reply {
                    Some(mv) => {
                        game.play(mv);
                        self.end(game)
                    }
                    None => self.end_by_claim(game),
                };
            }
        }
        Ok(Exchange {
            remark,
            reply,
            can_claim: end.is_none() && self.open_claim(game).is_some(),
            end,
        })
    }

    /// The opponent's move; `None` if he claims the draw instead, which he does only when he is worse.
    fn opponents_move(&self, prober: &Prober, game: &History, seed: u64) -> Probed<Option<Move>> {
        let position = game.last();
        let verdict = prober.judgement(position, Precision::Verdict)?.verdict;
        let defends_a_draw = verdict == Verdict::Draw && Material::of(position.board()).attacker() != position.turn();
        if (verdict.loses_in_theory() || defends_a_draw) && self.open_claim(game).is_some() {
            return Ok(None);
        }
        if defends_a_draw {
            let saving = prober.saving_moves(position)?;
            if let Some(way_out) = saving.into_iter().find(|&mv| changes_material(mv)) {
                return Ok(Some(way_out));
            }
        }

        let mut rng = Rng::with_seed(seed ^ game.plies() as u64);
        match verdict {
            Verdict::Win | Verdict::CursedWin => winning_move(prober, game),
            Verdict::Draw => prober.varied_try(game, &mut || rng.usize(..WHIM)),
            Verdict::BlessedLoss | Verdict::Loss => losing_move(prober, position, &mut || rng.u8(..)),
        }
    }

    /// How the game has ended without a claim, if it has.
    pub fn end(&self, game: &History) -> Option<GameEnd> {
        let position = game.last();
        if position.is_checkmate() {
            let winner = !position.turn();
            let text = if winner == self.student {
                "Mate: you have won."
            } else {
                "You are mated."
            };
            return Some(GameEnd {
                text: text.into(),
                winner: Some(winner),
            });
        }
        let rule = automatic_draw(game, self.judge.source().limits())?;
        Some(GameEnd {
            text: format!("The game is drawn by {rule}."),
            winner: None,
        })
    }

    /// Rules on a claim by the side to move. If it takes a declared move, one is declared for him.
    pub fn claim(&self, game: &History) -> ClaimAnswer {
        if let Some(end) = self.end_by_claim(game) {
            return ClaimAnswer::Valid(end);
        }
        let ruling = Claim::rule_on_either(game, None, self.limit(game.last()));
        ClaimAnswer::Wrong(format!("There is nothing to claim yet. {}", ruling.reason()))
    }

    fn open_claim(&self, game: &History) -> Option<Claim> {
        Claim::any_open(game, game.plies(), self.limit(game.last()))
    }

    fn end_by_claim(&self, game: &History) -> Option<GameEnd> {
        let claim = self.open_claim(game)?;
        let ruling = claim.rule_on(game, self.limit(game.last()));
        let text = format!(
            "{} by {}. The claim is valid (Article {}).",
            words::claims_a_draw(game.last(), claim),
            ruling.ground(),
            claim.article()
        );
        Some(GameEnd { text, winner: None })
    }

    /// Advice for the student, who is to move; `None` if he has no move. A true draw comes before one by rule.
    pub fn hint(&self, game: &History) -> Result<Option<Hint>> {
        let position = game.last();
        let mut problem = self.problem(game)?;
        if problem.judgement.verdict <= Verdict::Draw
            && let Some(claim) = self.open_claim(game)
        {
            let text = match claim.declared {
                Some(mv) => format!(
                    "Claim the draw by declaring {}. Do not play it.",
                    numbered(position, mv)
                ),
                None => "Claim the draw.".into(),
            };
            return Ok(Some(Hint { mv: None, text }));
        }

        let is_the_only_move = problem.has_a_point() && problem.right.len() == 1;
        let repeating = self.take_out_repeating_wins(game, &mut problem);
        let Some(best) = problem.right.first() else {
            return Ok(repeating.first().map(|&mv| Hint {
                mv: Some(mv),
                text: "Every winning move now allows a claim by repetition.".into(),
            }));
        };
        let why = words::why_right(&problem, best, self.aim.fortress.as_deref());
        let mut text = format!("Try {}. {why}", numbered(position, best.step));
        if is_the_only_move {
            text += " It is the only move.";
        }
        Ok(Some(Hint {
            mv: Some(best.step),
            text,
        }))
    }

    /// For each move of a game a remark, or `None` if it is the opponent's.
    pub fn remarks(&self, game: &History) -> Result<Vec<Option<Remark>>> {
        let mut remarks = Vec::new();
        for ply in 0..game.plies() {
            self.judge.source().cancel().check()?;
            if game.positions()[ply].turn() == self.student {
                remarks.push(Some(self.remark(game, ply)?));
            } else {
                remarks.push(None);
            }
        }
        Ok(remarks)
    }

    /// On the student's move after `ply`.
    fn remark(&self, game: &History, ply: usize) -> Result<Remark> {
        let mv = game.moves()[ply];
        let before = game.between(0, ply);
        let mut problem = self.problem(&before)?;
        self.take_out_repeating_wins(&before, &mut problem);
        let mut remark = Remark {
            right: false,
            comment: "It allows a claim by repetition.".into(),
            better: problem.best_move().filter(|&best| best != mv),
        };

        let is_played = |ranked: &&RankedMove| ranked.step == mv;
        if let Some(wrong) = problem.wrong.iter().find(is_played) {
            let refute = |prober: &Prober| {
                Play::new(prober, &self.aim, self.student).wrong_choice(&problem, wrong, SHORT_REFUTATION)
            };
            remark.comment = self.judge.one(refute)?.comment;
        } else if let Some(right) = problem.right.iter().find(is_played) {
            let had_to_be_declared = right.verdict != Verdict::Loss && right.after.verdict == Verdict::Win;
            if had_to_be_declared {
                remark.comment = "Loses. The draw had to be claimed by declaring this move, and not playing it.".into();
                remark.better = None;
            } else {
                remark.comment = words::why_right(&problem, right, self.aim.fortress.as_deref());
                remark.right = true;
            }
        }
        Ok(remark)
    }

    fn problem(&self, game: &History) -> Result<Problem> {
        self.judge
            .one(|prober| Play::new(prober, &self.aim, self.student).problem(game))
    }

    /// The tables know nothing of repetition: a winning move after which the opponent can claim a draw is not right.
    fn take_out_repeating_wins(&self, game: &History, problem: &mut Problem) -> Vec<Move> {
        let allows_a_claim = |right: &mut RankedMove| {
            let mut longer = game.clone();
            longer.play(right.step);
            right.verdict == Verdict::Win && !longer.last().is_checkmate() && self.open_claim(&longer).is_some()
        };
        let repeating = problem.right.extract_if(.., allows_a_claim);
        repeating.map(|right| right.step).collect()
    }
}

/// Solves the small endgames that play can reach, so that nothing is left to solve in the middle of the game.
fn solve_ahead(source: &Source, material: Material) -> Result<()> {
    let is_quick = |&later: &Material| source.method(later) == Method::Solver && source.check_unasked(later).is_ok();
    source.solve(material.reachable().into_iter().filter(is_quick))
}
