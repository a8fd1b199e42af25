//! Replays every line of a lesson's study, and confirms what it says with single probes.

use halfmove::shakmaty::san::SanPlus;
use halfmove::shakmaty::{Chess, Move, Position};
use halfmove::{Judge, Precision, Verdict, parse_position};

/// A chapter's main line.
pub struct Chapter {
    pub start: Chess,
    pub moves: Vec<Move>,
}

pub struct Checker {
    pub judge: Judge,
    /// The statements that have been confirmed.
    pub claims: usize,
}

/// The number that follows `lead` in a comment.
fn number_after(comment: &str, lead: &str) -> Option<u32> {
    comment.split_once(lead)?.1.split([' ', '.']).next()?.parse().ok()
}

fn played(position: &Chess, word: &str) -> (Move, Chess) {
    let step = word
        .rsplit('.')
        .next()
        .unwrap()
        .parse::<SanPlus>()
        .unwrap()
        .san
        .to_move(position)
        .unwrap();
    (step, position.clone().play(step).unwrap())
}

/// A refutation must end in what its comment promises.
fn confirm_point(comment: &str, line: &[Chess]) {
    let ([.., before, last], count) = (line, |position: &Chess| position.board().occupied().count()) else {
        return;
    };
    assert_eq!(
        comment.contains(" mates ") || comment.contains("gives mate"),
        last.is_checkmate(),
        "{comment}"
    );
    assert!(
        !comment.contains(" wins the ") || count(last) < count(before),
        "{comment}"
    );
    assert!(
        !comment.contains("pawn queens") || last.board().queens().count() > before.board().queens().count(),
        "{comment}"
    );
    assert!(!comment.contains("At the end of this line"), "{comment}");
}

impl Checker {
    fn verdict(&mut self, position: &Chess) -> Verdict {
        self.judge.judge(position).unwrap().judgement.verdict
    }

    fn confirm(&mut self, comment: &str, before: &Chess, after: &Chess) {
        let judgement = self
            .judge
            .judge_all(std::slice::from_ref(after), Precision::Plies)
            .remove(0)
            .unwrap()
            .judgement;
        let said = [
            (&["Wins.", "Still wins", "In time", "Mate."][..], Verdict::Win),
            (&["Too slow"], Verdict::CursedWin),
            (&["Draws", "and draws", "Only draws"], Verdict::Draw),
            (&["Lasts long enough", "Loses in theory"], Verdict::BlessedLoss),
            (&["Loses:", "Loses."], Verdict::Loss),
        ];
        for (_, verdict) in said
            .into_iter()
            .filter(|(words, _)| words.iter().any(|words| comment.contains(words)))
        {
            assert_eq!(-judgement.verdict, verdict, "{comment}");
            self.claims += 1;
        }
        if let Some((needs, has)) = number_after(comment, " needs ").zip(number_after(comment, "and has ")) {
            let waits = u32::from(judgement.verdict < Verdict::Draw);
            assert_eq!(
                [needs, has],
                [judgement.plies, 100 - after.halfmoves()].map(|plies| (plies - waits).div_ceil(2)),
                "{comment}"
            );
        }
        if let Some(capture) = comment
            .strip_suffix(" is stalemate.")
            .filter(|_| comment.contains("Draws: "))
        {
            assert!(
                played(after, capture.rsplit(' ').next().unwrap()).1.is_stalemate(),
                "{comment}"
            );
        }
        assert!(!comment.starts_with("Stalemate") || after.is_stalemate());
        if comment.contains("The only move") {
            let had = self.verdict(before).with_rule();
            assert_eq!(
                self.judge
                    .moves(before)
                    .unwrap()
                    .iter()
                    .filter(|ranked| ranked.verdict.with_rule() == had)
                    .count(),
                1
            );
        }
        if comment.contains("Zugzwang:") {
            assert!(judgement.verdict.with_rule() < -self.verdict(&after.clone().swap_turn().unwrap()).with_rule());
        }
    }

    pub fn chapter(&mut self, chapter: &str) -> Chapter {
        let (tags, movetext) = chapter.split_once("\n\n").unwrap();
        assert!(
            ["[SetUp \"1\"]", "[ChapterName ", "[Result \"*\"]"]
                .iter()
                .all(|tag| tags.contains(tag)),
            "{tags}"
        );
        assert!(
            !movetext.contains(" plies") && !movetext.contains("clock"),
            "{movetext}"
        );
        let start = parse_position(tags.split_once("[FEN ").unwrap().1).unwrap();
        let is_question = movetext.contains("{ Yes.") || movetext.contains("{ No.");
        // Where the opponent moves first, the student's position is the second.
        let posed = usize::from(!is_question && movetext.contains(" plays "));
        let mut line = vec![start.clone()];
        let mut outer = Vec::new();
        let mut moves = Vec::new();
        let mut blame = String::new();
        let mut words = movetext.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "{" => {
                    let comment = words
                        .by_ref()
                        .take_while(|&word| word != "}")
                        .collect::<Vec<_>>()
                        .join(" ");
                    match &line[..] {
                        _ if comment.contains("The line ends with") => {}
                        _ if comment.starts_with("Yes.") || comment.starts_with("No.") => {
                            self.question(movetext, &comment, &line)
                        }
                        [.., before, after] => self.confirm(&comment, before, after),
                        _ if posed == 1 || is_question => {}
                        _ => assert_eq!(
                            comment.contains("to move and win"),
                            self.verdict(&start) == Verdict::Win,
                            "{comment}"
                        ),
                    }
                    blame = if comment.contains("[%csl R") { comment } else { blame };
                }
                "(" => {
                    let branch = line[..=posed].to_vec();
                    outer.push(std::mem::replace(&mut line, branch));
                }
                ")" => {
                    if blame.contains("Loses") {
                        confirm_point(&std::mem::take(&mut blame), &line);
                    }
                    line = outer.pop().unwrap();
                }
                // Lichess shows the side that is to move at the end of the main line.
                "*" => assert!(
                    is_question || line.last().unwrap().turn() == line[posed].turn(),
                    "{movetext}"
                ),
                "$1" | "$2" => {
                    let keeps = (-self.verdict(&line[posed + 1])).with_rule() == self.verdict(&line[posed]).with_rule();
                    assert_eq!(keeps, word == "$1", "{movetext}");
                }
                _ => {
                    let position = line.last().unwrap().clone();
                    let (step, next) = played(&position, word);
                    if outer.is_empty() {
                        assert_eq!(
                            (-self.verdict(&next)).with_rule(),
                            self.verdict(&position).with_rule(),
                            "{word} in {movetext}"
                        );
                        moves.push(step);
                    }
                    line.push(next);
                }
            }
        }
        Chapter { start, moves }
    }

    fn question(&mut self, movetext: &str, comment: &str, line: &[Chess]) {
        let last = line.last().unwrap();
        let declared = movetext
            .split_whitespace()
            .skip_while(|&word| word != "declares")
            .nth(1);
        let stood = |claimed: &Chess| line.iter().filter(|&position| position == claimed).count();
        let truth = match declared.map(|word| played(last, word).1) {
            Some(claimed) => stood(&claimed) >= 2 || claimed.halfmoves() >= 100,
            None if movetext.contains("claims") => stood(last) >= 3 || last.halfmoves() >= 100,
            None if movetext.contains("hold the draw?") => self.verdict(&line[0]) != Verdict::Win,
            None => *last == line[0],
        };
        assert_eq!(comment.starts_with("Yes."), truth, "{movetext}");
        self.claims += 1;
    }
}
