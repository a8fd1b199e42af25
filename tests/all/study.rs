//! Replays every line of a lesson's study, and confirms what it says with single probes and with the arbiter.

use halfmove::shakmaty::san::SanPlus;
use halfmove::shakmaty::{Chess, Move, Position};
use halfmove::{Arbiter, Judge, Judgement, Limit, Precision, RankedMove, Verdict, parse_position};

/// What a comment on a move may say, and the verdict that the mover must then have.
const STATEMENTS: [(&[&str], Verdict); 5] = [
    (&["Wins.", "Still wins", "In time", "Mate."], Verdict::Win),
    (&["Too slow"], Verdict::CursedWin),
    (&["Draws", "and draws", "Only draws"], Verdict::Draw),
    (&["Lasts long enough", "Loses in theory"], Verdict::BlessedLoss),
    (&["Loses:", "Loses."], Verdict::Loss),
];

/// Moves from a first position.
#[derive(Clone)]
pub struct Line {
    pub positions: Vec<Chess>,
    pub moves: Vec<Move>,
}

impl Line {
    pub fn new(start: Chess) -> Line {
        Line {
            positions: vec![start],
            moves: Vec::new(),
        }
    }

    pub fn start(&self) -> &Chess {
        &self.positions[0]
    }

    pub fn last(&self) -> &Chess {
        &self.positions[self.moves.len()]
    }

    fn before_last(&self) -> &Chess {
        &self.positions[self.moves.len() - 1]
    }

    pub fn play(&mut self, mv: Move) {
        self.positions.push(self.last().clone().play(mv).unwrap());
        self.moves.push(mv);
    }

    fn up_to(&self, ply: usize) -> Line {
        Line {
            positions: self.positions[..=ply].to_vec(),
            moves: self.moves[..ply].to_vec(),
        }
    }

    /// The game must not be over before its last move, and a player who is lost must never have a claim.
    pub fn confirm_playable(&self, judge: &Judge) {
        let arbiter = Arbiter::new(Limit::FIFTY);
        for (ply, position) in self.positions[..self.moves.len()].iter().enumerate() {
            let decision = arbiter.decide(self.start(), &self.moves[..ply], None, None);
            let decision = decision.unwrap_or_else(|error| panic!("{error}: {:?}", self.moves));
            let can_claim = decision.valid || decision.instead.is_some();
            if can_claim && let Ok(answer) = judge.judge(position) {
                assert_ne!(answer.judgement.verdict, Verdict::Loss, "{:?}", &self.moves[..ply]);
            }
        }
    }
}

/// The move that a word such as `12...Kb8` names.
fn named_move(position: &Chess, word: &str) -> Move {
    let san: SanPlus = word.rsplit('.').next().unwrap().parse().unwrap();
    san.san.to_move(position).unwrap()
}

fn after_word(position: &Chess, word: &str) -> Chess {
    position.clone().play(named_move(position, word)).unwrap()
}

/// The number that follows `lead` in a comment.
fn number_after(comment: &str, lead: &str) -> Option<u32> {
    let (_, rest) = comment.split_once(lead)?;
    rest.split([' ', '.']).next()?.parse().ok()
}

/// A refutation must end in what its comment promises.
fn confirm_point(comment: &str, line: &Line) {
    let before = line.before_last().board();
    let last = line.last().board();
    let promises_mate = comment.contains(" mates ") || comment.contains("gives mate");
    assert_eq!(promises_mate, line.last().is_checkmate(), "{comment}");
    if comment.contains(" wins the ") {
        assert!(last.occupied().count() < before.occupied().count(), "{comment}");
    }
    if comment.contains("pawn queens") {
        assert!(last.queens().count() > before.queens().count(), "{comment}");
    }
    assert!(!comment.contains("At the end of this line"), "{comment}");
}

pub struct Checker {
    pub judge: Judge,
    /// How many statements have been confirmed.
    pub confirmed: usize,
}

impl Checker {
    /// Confirms a chapter, and returns its main line.
    pub fn chapter(&mut self, chapter: &str) -> Line {
        let (tags, movetext) = chapter.split_once("\n\n").unwrap();
        for tag in ["[SetUp \"1\"]", "[ChapterName ", "[Result \"*\"]"] {
            assert!(tags.contains(tag), "{tags}");
        }
        for jargon in [" plies", "clock"] {
            assert!(!movetext.contains(jargon), "{movetext}");
        }

        let (_, fen) = tags.split_once("[FEN ").unwrap();
        let is_question = movetext.contains("{ Yes.") || movetext.contains("{ No.");
        let has_a_lead_in = !is_question && movetext.contains(" plays ");
        let mut line = Line::new(parse_position(fen).unwrap());
        let mut main_line = None;
        // The comment on the wrong move of the variation that is being read.
        let mut blame = String::new();

        let mut words = movetext.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "{" => {
                    let comment: Vec<_> = words.by_ref().take_while(|&word| word != "}").collect();
                    let comment = comment.join(" ");
                    if comment.starts_with("Yes.") || comment.starts_with("No.") {
                        self.confirm_answer(movetext, &comment, &line);
                    } else if !line.moves.is_empty() {
                        self.confirm_comment(&comment, &line);
                    } else if !is_question && !has_a_lead_in {
                        let is_won = self.verdict(line.start()) == Verdict::Win;
                        assert_eq!(comment.contains("to move and win"), is_won, "{comment}");
                    }
                    if comment.contains("[%csl R") {
                        blame = comment;
                    }
                }
                "(" => {
                    let branch = line.up_to(line.moves.len() - 1);
                    main_line = Some(std::mem::replace(&mut line, branch));
                }
                ")" => {
                    line.confirm_playable(&self.judge);
                    if blame.contains("Loses") {
                        confirm_point(&blame, &line);
                    }
                    blame.clear();
                    line = main_line.take().unwrap();
                }
                "$1" | "$2" => assert_eq!(self.last_move_is_right(&line), word == "$1", "{movetext}"),
                "*" => line.confirm_playable(&self.judge),
                _ => {
                    line.play(named_move(line.last(), word));
                    if main_line.is_none() {
                        assert!(self.last_move_is_right(&line), "{word} in {movetext}");
                    }
                }
            }
        }

        if !is_question {
            // Lichess turns an interactive lesson to the side that has made the last move.
            let student = line.positions[usize::from(has_a_lead_in)].turn();
            assert_eq!(line.before_last().turn(), student, "{movetext}");

            let completes_fifty_moves = line.last().halfmoves() >= 100 && !line.last().is_game_over();
            assert_eq!(movetext.contains(" declares "), completes_fifty_moves, "{movetext}");
        }
        line
    }

    fn judgement(&self, position: &Chess) -> Judgement {
        let mut answers = self.judge.judge_all(std::slice::from_ref(position), Precision::Plies);
        answers.remove(0).unwrap().judgement
    }

    fn verdict(&self, position: &Chess) -> Verdict {
        self.judge.judge(position).unwrap().judgement.verdict
    }

    /// The moves that keep the result, whether played or declared.
    fn right_moves(&self, position: &Chess) -> Vec<Move> {
        let verdict = self.verdict(position);
        let is_right = |ranked: &RankedMove| {
            let saves_by_a_claim = verdict == Verdict::BlessedLoss && ranked.is_a_claim(position);
            saves_by_a_claim || ranked.verdict.with_rule() == verdict.with_rule()
        };
        let moves = self.judge.moves(position).unwrap();
        moves.into_iter().filter(is_right).map(|ranked| ranked.step).collect()
    }

    fn last_move_is_right(&self, line: &Line) -> bool {
        self.right_moves(line.before_last())
            .contains(line.moves.last().unwrap())
    }

    /// A comment on the last move of a line.
    fn confirm_comment(&mut self, comment: &str, line: &Line) {
        if let Some(rest) = comment.strip_prefix("The reply is ") {
            let (reply, ending) = rest.split_once(". ").unwrap();
            let mut longer = line.clone();
            longer.play(named_move(line.last(), reply));
            assert!(self.last_move_is_right(&longer), "{comment}");
            longer.confirm_playable(&self.judge);
            return self.confirm_comment(ending, &longer);
        }

        let position = line.last();
        let judgement = self.judgement(position);
        for (phrases, verdict) in STATEMENTS {
            if phrases.iter().any(|phrase| comment.contains(phrase)) {
                assert_eq!(-judgement.verdict, verdict, "{comment}");
                self.confirmed += 1;
            }
        }
        if let Some(needs) = number_after(comment, " needs ") {
            let losers_ply = u32::from(judgement.verdict < Verdict::Draw);
            let in_moves = |plies: u32| (plies - losers_ply).div_ceil(2);
            assert_eq!(needs, in_moves(judgement.plies), "{comment}");
            let has = in_moves(100 - position.halfmoves());
            assert_eq!(number_after(comment, "and has "), Some(has), "{comment}");
        }
        if let Some((_, trick)) = comment.split_once("Draws: ") {
            let (capture, _) = trick.split_once(" is stalemate.").unwrap();
            assert!(after_word(position, capture).is_stalemate(), "{comment}");
        }
        if comment.starts_with("Stalemate") {
            assert!(position.is_stalemate());
        }
        if comment.contains("The only move") {
            assert_eq!(self.right_moves(line.before_last()).len(), 1);
        }
        if comment.contains("Zugzwang:") {
            let passed = position.clone().swap_turn().unwrap();
            assert!(judgement.verdict.with_rule() < -self.verdict(&passed).with_rule());
        }
        if comment.contains("Declare this move") || comment.contains(" declares ") {
            let (&declared, played) = line.moves.split_last().unwrap();
            let decision = Arbiter::new(Limit::FIFTY).decide(line.start(), played, None, Some(declared));
            assert!(decision.unwrap().valid, "{comment}");
            self.confirmed += 1;
        }
    }

    fn confirm_answer(&mut self, movetext: &str, answer: &str, line: &Line) {
        let last = line.last();
        let times_seen = |wanted: &Chess| line.positions.iter().filter(|&position| position == wanted).count();
        let declared = movetext
            .split_whitespace()
            .skip_while(|&word| word != "declares")
            .nth(1);
        let truth = if let Some(word) = declared {
            let claimed = after_word(last, word);
            times_seen(&claimed) >= 2 || claimed.halfmoves() >= 100
        } else if movetext.contains("claims") {
            times_seen(last) >= 3 || last.halfmoves() >= 100
        } else if movetext.contains("hold the draw?") {
            self.verdict(line.start()) != Verdict::Win
        } else {
            last == line.start()
        };
        assert_eq!(answer.starts_with("Yes."), truth, "{movetext}");
        self.confirmed += 1;
    }
}
