//! Lessons made by the library, with every line that a worksheet can show.

use halfmove::shakmaty::{Color, Position};
use halfmove::teach::lessons::{Challenge, Entry, Lesson, LessonOptions, MoveTree};
use halfmove::{Cancel, Error, Judge, Remedy, Source, Tables, Verdict, parse_position};

use crate::command::TABLES;
use crate::study::Line;

fn judge() -> Judge {
    Judge::new(Source::new(Tables::open([TABLES]).unwrap()).solving_the_rest())
}

fn entry(fen: &str) -> Entry {
    Entry::new(parse_position(fen).unwrap())
}

fn one_exercise() -> LessonOptions {
    let mut options = LessonOptions::default();
    options.exercises = Some(1);
    options
}

fn first_tree(lesson: &Lesson) -> &MoveTree {
    match &lesson.exercises[0].task {
        Challenge::FindTheMove(tree) => tree,
        Challenge::YesOrNo(_) => panic!("the first exercise is a question"),
    }
}

/// Sets every line of a lesson before the arbiter, and returns how many there are.
fn confirm_lines(judge: &Judge, lesson: &Lesson) -> usize {
    let mut lines = Vec::new();
    for exercise in &lesson.exercises {
        let mut start = Line::new(exercise.setting.position.clone());
        if let Some(mv) = exercise.setting.lead_in {
            start.play(mv);
        }
        match &exercise.task {
            Challenge::FindTheMove(tree) => lines.extend(lines_of(tree, start)),
            Challenge::YesOrNo(question) => {
                let shown = question.line.iter().map(|played| &played.mv);
                for &mv in question.moves.iter().chain(shown) {
                    start.play(mv);
                }
                lines.push(start);
            }
        }
    }
    for line in &lines {
        line.confirm_playable(judge);
    }
    lines.len()
}

/// A game for each choice of each turn, and one for the whole refutation of the mistake.
fn lines_of(tree: &MoveTree, start: Line) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut games = vec![None; tree.turns.len()];
    games[0] = Some(start);
    for (index, turn) in tree.turns.iter().enumerate() {
        let mistake = tree.mistake.as_ref().filter(|_| index == 0);
        for choice in turn.choices.iter().chain(mistake) {
            let mut game = games[index].clone().unwrap();
            game.play(choice.mv);
            for played in &choice.line {
                game.play(played.mv);
            }
            match choice.next {
                Some(next) if games[next].is_none() => games[next] = Some(game),
                _ => lines.push(game),
            }
        }
    }
    lines
}

#[test]
fn a_winner_who_keeps_his_knights_does_not_go_round_in_circles() {
    let judge = judge();
    // After 1...Kc8 the tables' quickest win gives up a knight, and every way round that leads back to it.
    let mut options = one_exercise();
    options.attacker = Some(Color::Black);
    let defence = Lesson::of_position(&judge, &entry("3k4/8/3K4/3N4/8/p7/N7/8 b"), &options).unwrap();
    let mistake = first_tree(&defence).mistake.as_ref().unwrap();
    assert_eq!(mistake.comment, "Loses. White gives mate.");
    assert!(confirm_lines(&judge, &defence) > 20);

    let win = Lesson::of_position(&judge, &entry("8/8/8/8/8/pK1N4/N7/k7 w"), &one_exercise()).unwrap();
    assert!(first_tree(&win).ending().text.contains("mate"));
    assert!(confirm_lines(&judge, &win) > 20);
}

#[test]
fn no_line_goes_on_after_seventy_five_moves() {
    let judge = judge();
    for clock in [148, 149] {
        let mate_in_one = entry(&format!("k7/8/1K6/8/8/8/8/7R w - - {clock} 120"));
        let lesson = Lesson::of_position(&judge, &mate_in_one, &one_exercise()).unwrap();
        assert_eq!(lesson.exercises[0].answer(), "Rh8#");
        assert!(confirm_lines(&judge, &lesson) > 10);
    }
}

#[test]
fn every_line_of_a_small_endgame_can_be_played() {
    let judge = judge();
    let lesson = Lesson::of_endgame(&judge, "KPvK".parse().unwrap(), &LessonOptions::default()).unwrap();
    assert!(confirm_lines(&judge, &lesson) > 500);
}

#[test]
#[ignore = "works on whole endgames of five men"]
fn every_line_of_the_long_endgames_can_be_played() {
    let judge = judge();
    for endgame in ["KNNvKP", "KRBvKR"] {
        let lesson = Lesson::of_endgame(&judge, endgame.parse().unwrap(), &LessonOptions::default()).unwrap();
        assert!(confirm_lines(&judge, &lesson) > 500);
    }
}

#[test]
fn the_move_to_learn_is_a_true_draw_where_there_is_one() {
    let judge = judge();
    // So late in the count, most moves that lose in theory still draw.
    let cochrane = entry("4k3/R7/8/3K4/4B3/8/8/4r3 b - - 80 60");
    let mut options = one_exercise();
    options.attacker = Some(Color::White);
    let lesson = Lesson::of_position(&judge, &cochrane, &options).unwrap();

    let mut draws_by_rule = 0;
    for turn in first_tree(&lesson).main_turns() {
        let verdict_after = |mv| {
            judge
                .judge(&turn.position.clone().play(mv).unwrap())
                .unwrap()
                .judgement
                .verdict
        };
        assert_eq!(verdict_after(turn.best().mv), Verdict::Draw);
        let by_rule = turn
            .alternatives()
            .filter(|other| verdict_after(other.mv) != Verdict::Draw);
        draws_by_rule += by_rule.count();
    }
    assert!(draws_by_rule > 0);
}

#[test]
fn a_lesson_gives_a_rule_only_if_no_move_that_it_allows_loses() {
    let judge = judge();
    let mut with_a_rule = Vec::new();
    for endgame in ["KBPvK", "KPvK", "KRvKB"] {
        let lesson = Lesson::of_endgame(&judge, endgame.parse().unwrap(), &LessonOptions::default()).unwrap();
        let introduction = &lesson.exercises[0].setting;
        let background = introduction.background.as_ref().unwrap().to_lowercase();
        let Some(zone) = &introduction.zone else {
            assert!(background.contains("do not learn it by its squares") && !background.contains("king on"));
            continue;
        };
        assert!(background.contains(&zone.in_words().to_lowercase()), "{background}");
        with_a_rule.push(endgame);

        let to_play = lesson
            .exercises
            .iter()
            .filter(|exercise| matches!(exercise.task, Challenge::FindTheMove(_)));
        for position in to_play
            .map(|exercise| exercise.setting.posed())
            .filter(|position| position.turn().is_black())
        {
            for ranked in judge.moves(&position).unwrap() {
                let is_allowed = zone.has(position.clone().play(ranked.step).unwrap().board());
                assert!(!is_allowed || ranked.verdict != Verdict::Loss, "{position:?}");
            }
        }
    }
    assert_eq!(with_a_rule, ["KBPvK"]);
}

#[test]
fn a_fault_of_a_list_says_what_would_settle_it() {
    let list = [entry("8/5pk1/r7/8/8/6P1/5K2/1R6 w"), entry("7k/8/6K1/8/8/8/8/R7 w")];
    let mut remedies = Vec::new();
    let lesson = Lesson::of_list(&judge(), &list, &LessonOptions::default(), |fault| {
        remedies.push(fault.remedy());
    });
    assert_eq!(remedies, [Some(Remedy::Solve("KRPvKRP".parse().unwrap()))]);

    let written = serde_json::to_value(lesson.unwrap()).unwrap();
    let first_choice = &written["exercises"][0]["task"]["find-the-move"]["turns"][0]["choices"][0];
    assert_eq!(first_choice["mv"], "a1a8");
}

#[test]
fn cancelling_stops_a_lesson() {
    let cancel = Cancel::default();
    let judge = Judge::new(Source::new(Tables::embedded()).with_cancel(cancel.clone()));
    let list = [entry("7k/8/6K1/8/8/8/8/R7 w")];
    let options = LessonOptions::default();
    cancel.cancel();
    for lesson in [
        Lesson::of_list(&judge, &list, &options, |fault| panic!("{fault}")),
        Lesson::of_position(&judge, &list[0], &options),
        Lesson::of_endgame(&judge, "KBPvK".parse().unwrap(), &options),
    ] {
        assert!(matches!(lesson, Err(Error::Cancelled)));
    }
}
