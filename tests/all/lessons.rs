//! Replays every line of generated lessons, and confirms what they say with single probes.

use halfmove::{
    Judge, Precision, Source, Tables, Verdict, parse_position,
    shakmaty::{Chess, Position, san::SanPlus},
};

use crate::command::{Desk, FAMOUS, TABLES, column};

struct Checker {
    judge: Judge,
    claims: usize,
}

/// The number that follows `lead` in a comment.
fn number_after(comment: &str, lead: &str) -> Option<u32> {
    comment.split_once(lead)?.1.split([' ', '.']).next()?.parse().ok()
}

impl Checker {
    fn verdict(&mut self, position: &Chess) -> Verdict {
        self.judge.judge(position).unwrap().judgement.verdict
    }

    fn confirm(&mut self, comment: &str, before: &Chess, after: &Chess) {
        let judgement =
            self.judge.judge_all(std::slice::from_ref(after), Precision::Plies).remove(0).unwrap().judgement;
        let said = [
            ("Wins", Verdict::Win),
            ("Mate.", Verdict::Win),
            ("Too slow", Verdict::CursedWin),
            ("Still wins in theory", Verdict::CursedWin),
            ("Holds the draw", Verdict::Draw),
            ("Only draws", Verdict::Draw),
            ("Lasts long enough", Verdict::BlessedLoss),
            ("Loses in theory", Verdict::BlessedLoss),
            ("Loses:", Verdict::Loss),
            ("Resets the clock", Verdict::Loss),
        ];
        for (_, verdict) in said.into_iter().filter(|(words, _)| comment.contains(words)) {
            assert_eq!(-judgement.verdict, verdict, "{comment}");
            self.claims += 1;
        }
        if let Some(plies) = ["needs only ", "needs ", "capture in ", "move in "]
            .into_iter()
            .find_map(|lead| number_after(comment, lead))
        {
            assert!(
                judgement.plies == plies || comment.contains(&format!("{plies} or {} plies", judgement.plies)),
                "{comment}"
            );
        }
        if let Some(left) = number_after(comment, "and has ") {
            assert_eq!(left, 100 - after.halfmoves(), "{comment}");
        }
        if comment.contains("The only move") {
            let had = self.verdict(before).with_rule();
            assert_eq!(
                self.judge.moves(before).unwrap().iter().filter(|ranked| ranked.verdict.with_rule() == had).count(),
                1
            );
        }
        if comment.contains("Zugzwang:") {
            assert!(judgement.verdict.with_rule() < -self.verdict(&after.clone().swap_turn().unwrap()).with_rule());
        }
    }

    fn chapter(&mut self, chapter: &str) {
        let (tags, movetext) = chapter.split_once("\n\n").unwrap();
        assert!(["[SetUp \"1\"]", "[ChapterName ", "[Result \"*\"]"].iter().all(|tag| tags.contains(tag)), "{tags}");
        let start = parse_position(tags.split_once("[FEN ").unwrap().1).unwrap();
        let is_question = movetext.contains("{ Yes.") || movetext.contains("{ No.");
        let (mut line, mut outer) = (vec![start.clone()], Vec::new());
        let mut words = movetext.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "{" => {
                    let comment = words.by_ref().take_while(|&word| word != "}").collect::<Vec<_>>().join(" ");
                    assert!(comment.matches("[%csl").count() <= 1 && comment.matches("[%cal").count() <= 1);
                    match &line[..] {
                        _ if comment.contains("The line ends with") => {}
                        [.., before, after] if !is_question => self.confirm(&comment, before, after),
                        [_] => assert_eq!(
                            comment.contains("to move and win"),
                            !is_question && self.verdict(&start) == Verdict::Win,
                            "{comment}"
                        ),
                        _ => self.question(movetext, &comment, &line),
                    }
                }
                "(" => outer.push(std::mem::replace(&mut line, vec![start.clone()])),
                ")" | "*" => {
                    // Lichess shows the side that is to move at the end of the main line.
                    assert!(
                        is_question || (line.last().unwrap().turn() == start.turn()) == (word == "*"),
                        "{movetext}"
                    );
                    line = outer.pop().unwrap_or_default();
                }
                "$1" | "$2" => {
                    assert_eq!((-self.verdict(&line[1])).with_rule() == self.verdict(&start).with_rule(), word == "$1")
                }
                _ => {
                    let (position, san) = (
                        line.last().unwrap().clone(),
                        word.rsplit('.').next().unwrap().parse::<SanPlus>().unwrap().san,
                    );
                    line.push(position.clone().play(san.to_move(&position).unwrap()).unwrap());
                    if outer.is_empty() && !is_question && position.turn() == start.turn() {
                        assert_eq!(
                            (-self.verdict(line.last().unwrap())).with_rule(),
                            self.verdict(&position).with_rule(),
                            "{word} in {movetext}"
                        );
                    }
                }
            }
        }
    }

    fn question(&mut self, movetext: &str, comment: &str, line: &[Chess]) {
        let last = line.last().unwrap();
        let declared = movetext.split_whitespace().skip_while(|&word| word != "declares").nth(1);
        let claimed = declared
            .map(|word| word.rsplit('.').next().unwrap().parse::<SanPlus>().unwrap().san.to_move(last).unwrap())
            .map(|step| last.clone().play(step).unwrap());
        let truth = match claimed {
            Some(claimed) => {
                line.iter().filter(|&position| *position == claimed).count() >= 2 || claimed.halfmoves() >= 100
            }
            None if movetext.contains("claims") => {
                line.iter().filter(|&position| position == last).count() >= 3 || last.halfmoves() >= 100
            }
            None => *last == line[0],
        };
        assert_eq!(comment.starts_with("Yes."), truth, "{movetext}");
        self.claims += 1;
    }
}

/// Makes a lesson, confirms it, and returns each exercise's theme.
fn lesson(desk: &Desk, arguments: &str) -> Vec<String> {
    let exercises = desk.rows(&format!("lesson {arguments} --out lesson --tables '{TABLES}'"));
    let mut checker = Checker { judge: Judge::new(Source::new(Tables::open([TABLES]).unwrap())), claims: 0 };
    let study = desk.read("lesson/study.pgn");
    study.split("[Event ").skip(1).for_each(|chapter| checker.chapter(chapter));
    assert!(checker.claims >= exercises.len().min(64));
    let grades: Vec<_> = column(&exercises, "grade")
        .iter()
        .map(|grade| ["easy", "medium", "hard"].iter().position(|name| name == grade))
        .collect();
    assert!(grades.is_sorted());
    column(&exercises, "theme")
}

#[test]
fn the_flagship_endgames_give_twelve_exercises_on_every_theme() {
    for endgame in ["KRBvKR", "KNNvKP"] {
        let themes = lesson(&Desk::new(), endgame);
        assert_eq!(themes.len(), 12);
        for theme in ["hold", "win", "fiftieth", "zugzwang", "claim", "same"] {
            assert!(themes.iter().any(|found| found == theme), "{endgame} lacks {theme}");
        }
    }
}

#[test]
fn lessons_from_games_positions_and_names() {
    let desk = Desk::new();
    assert_eq!(lesson(&desk, &format!("'{FAMOUS}' --player Arsovic")), ["hold"]);
    assert!(desk.read("lesson/study.pgn").replace('\n', " ").contains("( 199...Kf8 $2"));
    assert_eq!(lesson(&desk, &format!("'{FAMOUS}' --player Kantans")), ["claim"]);
    assert!(lesson(&desk, "'3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120'").len() > 3);
    for (name, key) in [
        ("philidor", "1.Rf8+"),
        ("lolli", "1.Re8+"),
        ("cochrane", "1...Kf8"),
        ("second-rank", "1...Rf7"),
        ("Szén", "1...Rc2"),
        ("troitzky", "1.Kf3"),
    ] {
        lesson(&desk, &format!("{name} --exercises 1"));
        assert!(desk.read("lesson/study.pgn").replace('\n', " ").contains(&format!("{key} $1")), "{name}");
    }
}

#[test]
fn a_seed_fixes_the_lesson_and_a_long_study_is_split() {
    let desk = Desk::new();
    let study = |options: &str| {
        lesson(&desk, &format!("KRvKN --exercises 70 {options}"));
        (desk.read("lesson/study.pgn"), desk.read("lesson/study-2.pgn"))
    };
    let first = study("--threads 1");
    assert_eq!((first.0.matches("[Event ").count(), first.1.matches("[Event ").count()), (64, 6));
    assert!(first == study("--threads 3") && first != study("--seed 1"));
}
