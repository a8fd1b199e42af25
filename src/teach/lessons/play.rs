//! Plays an exercise out against the student: which move is the one to learn, what the opponent does, and when it ends.

use std::cmp::Reverse;
use std::sync::Arc;

use shakmaty::{Chess, Color, Move, Position};

use super::coverage::{is_over, standing};
use super::exercise::{Choice, Ending, LineMove};
use super::natural::{losing_move, winning_move};
use super::problem::{Problem, is_a_way_out};
use super::refutation::{Refutation, point};
use super::tactics::{changes_material, gives_a_piece_away, offers_stalemate, stalemating_capture};
use super::words;
use crate::analysis::fortress::{Fortress, Standing};
use crate::chess::material::Material;
use crate::chess::rules::{History, Limit, Verdict, after, numbered, side_name};
use crate::error::Result;
use crate::judge::{Judge, Precision, Probed, Prober, RankedMove};

/// A draw is held for so many moves.
pub(super) const HELD_MOVES: usize = 5;
/// A win is played for so many moves at most.
const LONGEST_WIN: usize = 60;
/// A defence is played on to its claim if that is no more plies away than this.
const LONGEST_WAIT: u32 = 40;
/// Refutations of the many moves that a student might try are cut short after so many plies.
pub(super) const SHORT_REFUTATION: usize = 21;

/// What an exercise is about, beside the verdict.
#[derive(Clone, Default)]
pub(super) struct Aim {
    pub fortress: Option<Arc<Fortress>>,
    /// The first move to teach, if no other has a better verdict.
    pub first_move: Option<Move>,
}

impl Aim {
    /// To keep to the fortress of a drawn position, or to make for it, if there is one.
    pub fn of_defender(judge: &Judge, position: &Chess, attacker: Color) -> Result<Aim> {
        let fortress = match standing(judge, position, attacker)? {
            Standing::Inside(fortress) | Standing::OnTheWay(fortress, _) => Some(Arc::new(*fortress)),
            _ => None,
        };
        Ok(Aim {
            fortress,
            first_move: None,
        })
    }
}

/// What follows a right move.
pub(super) struct Sequel {
    pub reply: Option<Move>,
    pub ending: Option<Ending>,
}

/// What counts against teaching a move that draws, gravest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    /// A true draw comes before one that only the move limit gives.
    verdict: Reverse<Verdict>,
    is_outside_the_fortress: bool,
    is_no_way_out: bool,
    gives_a_piece_away: bool,
    is_zeroing: bool,
    /// Men are safest far from the opponent's king.
    distance_from_the_king: Reverse<u32>,
}

/// Whether the student does best to declare this right move and claim the draw. Once he has played it, the opponent
/// is on move, and may mate or reset the count.
pub(super) fn is_declared(position: &Chess, right: &RankedMove) -> bool {
    right.verdict != Verdict::Win && right.is_a_claim(position)
}

pub(super) struct Play<'a> {
    prober: &'a Prober<'a>,
    aim: &'a Aim,
    student: Color,
}

impl<'a> Play<'a> {
    pub fn new(prober: &'a Prober<'a>, aim: &'a Aim, student: Color) -> Play<'a> {
        Play { prober, aim, student }
    }

    fn fortress(&self) -> Option<&Fortress> {
        self.aim.fortress.as_deref()
    }

    fn fortress_holds(&self, position: &Chess) -> bool {
        self.fortress().is_some_and(|fortress| fortress.holds(position))
    }

    /// The student's problem at the end of a game, with the move to learn first.
    pub fn problem(&self, game: &History) -> Probed<Problem> {
        let position = game.last();
        let mut problem = Problem::new(self.prober, position)?;
        match problem.judgement.verdict {
            Verdict::Draw => problem
                .right
                .sort_by_cached_key(|right| self.drawbacks(position, right)),
            Verdict::Win => {
                let natural = winning_move(self.prober, game)?;
                problem.right.sort_by_key(|right| Some(right.step) != natural);
            }
            _ => {}
        }
        if game.plies() == 0 {
            let is_thematic = |right: &RankedMove| Some(right.step) == self.aim.first_move;
            problem
                .right
                .sort_by_key(|right| (Reverse(right.verdict), !is_thematic(right)));
        }
        Ok(problem)
    }

    fn drawbacks(&self, position: &Chess, right: &RankedMove) -> Drawbacks {
        let mv = right.step;
        let king = position.board().king_of(!self.student);
        let king = king.expect("both kings are on the board");
        Drawbacks {
            verdict: Reverse(right.verdict),
            is_outside_the_fortress: !self.fortress_holds(&after(position, mv)),
            is_no_way_out: !changes_material(mv),
            gives_a_piece_away: !offers_stalemate(position, mv) && gives_a_piece_away(position, mv),
            is_zeroing: mv.is_zeroing(),
            distance_from_the_king: Reverse(mv.to().distance(king)),
        }
    }

    /// The problems of the main line.
    pub fn main_line(&self, start: &Chess) -> Probed<Vec<Problem>> {
        let mut game = History::new(start.clone());
        let mut problems = Vec::new();
        loop {
            let problem = self.problem(&game)?;
            let best = problem.right.first().copied();
            problems.push(problem);

            let Some(best) = best else { break };
            let sequel = self.play_on(&mut game, &best)?;
            if sequel.ending.is_some() || sequel.reply.is_none() {
                break;
            }
        }
        Ok(problems)
    }

    /// Adds a right move and the reply to the game, unless the move is only declared.
    pub fn play_on(&self, game: &mut History, right: &RankedMove) -> Probed<Sequel> {
        if is_declared(game.last(), right) {
            let text = format!(
                "{} declares {}, without playing it, and claims the draw: {} moves are complete.",
                side_name(self.student),
                numbered(game.last(), right.step),
                right.after.limit
            );
            return Ok(Sequel {
                reply: None,
                ending: Some(Ending::new(text)),
            });
        }

        game.play(right.step);
        let is_drawn = right.verdict != Verdict::Win && is_over(game.last(), right.after.limit);
        let reply = if is_drawn {
            None
        } else {
            self.reply(game, right.verdict)?
        };
        if let Some(reply) = reply {
            game.play(reply);
        }
        let ending = if game.last().is_stalemate() {
            Some(Ending::new("Stalemate: a draw."))
        } else if right.verdict == Verdict::Win {
            self.end_of_a_win(game, right, reply)
        } else {
            self.end_of_a_defence(game, right, reply).map(Ending::new)
        };
        Ok(Sequel { reply, ending })
    }

    /// The opponent's move, after one that has this verdict for the student.
    fn reply(&self, game: &History, verdict: Verdict) -> Probed<Option<Move>> {
        let position = game.last();
        if verdict == Verdict::Win {
            return losing_move(self.prober, position, &mut || 0);
        }
        if verdict == Verdict::Draw {
            // An offer of stalemate is taken, since that is the idea to be tested.
            if let Some(capture) = stalemating_capture(position) {
                return Ok(Some(capture));
            }
            // A king who has been pressed into his corner is stalemated in the end.
            let stalemates = |&mv: &Move| after(position, mv).is_stalemate();
            if game.plies() > HELD_MOVES
                && let Some(mv) = position.legal_moves().into_iter().find(stalemates)
            {
                return Ok(Some(mv));
            }
        }
        self.prober.hardest_try(game)
    }

    /// `game` ends with the student's `right` move and the `reply` to it.
    fn end_of_a_win(&self, game: &History, right: &RankedMove, reply: Option<Move>) -> Option<Ending> {
        let before_the_reply = game.plies() - usize::from(reply.is_some());
        let achieved = if is_a_way_out(right) {
            point(&game.between(0, before_the_reply), self.student)
        } else {
            None
        };
        let Some(achieved) = achieved else {
            let is_long = game.plies().div_ceil(2) >= LONGEST_WIN;
            return is_long.then(|| Ending::new("The win is still in hand."));
        };

        if game.last().is_checkmate() {
            Some(Ending::new(achieved))
        } else if reply.is_some_and(|reply| reply.to() == right.step.to()) {
            point(game, self.student).map(Ending::new)
        } else {
            Some(Ending {
                text: format!("{achieved} The rest is technique."),
                rest_is_technique: true,
            })
        }
    }

    fn end_of_a_defence(&self, game: &History, right: &RankedMove, reply: Option<Move>) -> Option<String> {
        let position = game.last();
        if position.is_checkmate() {
            return None;
        }
        if changes_material(right.step) || reply.is_some_and(changes_material) {
            return Some(format!("{}: a draw.", Material::of(position.board()).in_words()));
        }

        if is_over(position, right.after.limit) {
            return Some("Neither side can give mate any more: a draw.".into());
        }

        let is_saved_by_the_rule = right.verdict == Verdict::BlessedLoss;
        let is_claim_near = is_saved_by_the_rule && right.after.plies_left() <= LONGEST_WAIT;
        if is_claim_near || game.plies().div_ceil(2) < HELD_MOVES {
            let limit = right.after.limit;
            let student = side_name(self.student);
            let can_claim = position.halfmoves() >= limit.plies();
            return can_claim.then(|| format!("{limit} moves have passed: {student} claims the draw."));
        }

        let mut last_two = game.positions().iter().rev().take(2);
        let text = if is_saved_by_the_rule {
            "The win is still too long for the move limit."
        } else if last_two.any(|position| self.fortress_holds(position)) {
            "The fortress holds, and will for ever."
        } else {
            "The draw is held."
        };
        Some(text.into())
    }

    /// A right move, with nothing yet of what follows it.
    pub fn right_choice(&self, problem: &Problem, right: &RankedMove) -> Choice {
        let is_declared = is_declared(&problem.position, right);
        let comment = if is_declared {
            words::why_declared(right)
        } else {
            words::why_right(problem, right, self.fortress())
        };
        Choice {
            mv: right.step,
            right: true,
            is_declared,
            comment,
            line: Vec::new(),
            ending: None,
            next: None,
        }
    }

    /// A wrong move, refuted for at most so many plies.
    pub fn wrong_choice(&self, problem: &Problem, wrong: &RankedMove, most_plies: usize) -> Probed<Choice> {
        let next = after(&problem.position, wrong.step);
        let comment;
        let line;
        if wrong.verdict == Verdict::Loss {
            let refutation = Refutation::within(self.prober, &next, most_plies)?;
            comment = words::why_it_loses(problem, wrong, &refutation, self.fortress());
            line = refutation.line;
        } else {
            let reply = self.defence(&next, wrong)?;
            line = reply.map_or(Vec::new(), |reply| line_of_defence(&next, reply, wrong.after.limit));
            comment = words::why_it_only_draws(problem, wrong, reply, self.fortress());
        }
        Ok(Choice {
            mv: wrong.step,
            right: false,
            is_declared: false,
            comment,
            line,
            ending: None,
            next: None,
        })
    }

    /// The move with which the opponent holds the `position` after a `wrong` move, if he needs one.
    fn defence(&self, position: &Chess, wrong: &RankedMove) -> Probed<Option<Move>> {
        if wrong.after.limit.ends_the_game_at(position.halfmoves()) {
            Ok(None)
        } else if wrong.verdict == Verdict::Draw {
            self.plainest_draw(position)
        } else {
            Ok(self.prober.answer(position, Precision::Verdict)?.best_move)
        }
    }

    /// Of the moves that truly draw, the one whose point is easiest to see.
    fn plainest_draw(&self, position: &Chess) -> Probed<Option<Move>> {
        let saving = self.prober.saving_moves(position)?;
        Ok(saving.into_iter().min_by_key(|&mv| {
            (
                !changes_material(mv),
                !self.fortress_holds(&after(position, mv)),
                !offers_stalemate(position, mv),
                gives_a_piece_away(position, mv),
            )
        }))
    }
}

/// A `defence`, and the stalemate if it offers one, as far as the game goes on.
fn line_of_defence(position: &Chess, defence: Move, limit: Limit) -> Vec<LineMove> {
    if is_over(position, limit) {
        return Vec::new();
    }
    let mut line = vec![LineMove::plain(defence)];
    let held = after(position, defence);
    if !changes_material(defence)
        && let Some(capture) = stalemating_capture(&held)
        && !is_over(&held, limit)
    {
        line.push(LineMove::plain(capture));
    }
    line
}
