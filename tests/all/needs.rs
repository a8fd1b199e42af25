//! What positions need, and where limits disagree.

use std::collections::BTreeSet;

use halfmove::shakmaty::fen::Fen;
use halfmove::shakmaty::{Chess, Color, EnPassantMode, Position, Role, Square};
use halfmove::{
    Delay, Found, Judge, Limit, MoveKind, Precision, Query, Source, Survey, SurveyOptions, Tables, Verdict,
    parse_position,
};

use crate::command::{Desk, cells, column};

fn solver() -> Source {
    Source::new(Tables::embedded()).solving()
}

fn under(source: &Source, moves: u32) -> Source {
    source.clone().with_limits(Limit::moves(moves as u16))
}

fn found(source: &Source, endgame: &str, query: &Query) -> Vec<Chess> {
    let mut positions = Vec::new();
    let take = |found: Vec<Found>| {
        positions.extend(found.into_iter().map(|found| found.position));
        Ok(())
    };
    query.stream(source, endgame.parse().unwrap(), take).unwrap();
    positions
}

fn fens<'a>(positions: impl IntoIterator<Item = &'a Chess>) -> BTreeSet<String> {
    positions
        .into_iter()
        .map(|position| Fen::from_position(position, EnPassantMode::Legal).to_string())
        .collect()
}

/// Few enough positions to probe one by one.
fn with_kings_near_a_corner() -> Query {
    let mut query = Query::default();
    query.filter.on = vec![
        (Color::White.king(), Square::C6.into()),
        (Color::Black.king(), Square::A4.into()),
    ];
    query
}

#[test]
fn needs_add_up_to_a_survey_at_each_limit() {
    let source = solver();
    for (endgame, is_calm) in [
        ("KPvKP", false),
        ("KPvKP", true),
        ("KPvKR", true),
        ("KQvKP", false),
        ("KPPvK", false),
        ("KRvKN", false),
        ("KQvKQ", true),
    ] {
        let mut options = SurveyOptions::default();
        options.filter.calm = is_calm;
        let survey = |source: &Source, options: &SurveyOptions| {
            Survey::of(source, endgame.parse().unwrap(), options).unwrap().sides
        };
        let by_limit: Vec<_> = (1..=33).map(|moves| survey(&under(&source, moves), &options)).collect();
        options.needs = true;
        for (side, tally) in survey(&source, &options).iter().enumerate() {
            for (moves, verdict) in (1..=33).flat_map(|moves| [(moves, Verdict::Win), (moves, Verdict::Loss)]) {
                assert_eq!(
                    tally.decided_within(verdict, moves),
                    by_limit[moves as usize - 1][side].counts[verdict],
                    "{endgame} at {moves}"
                );
            }
        }
    }
}

#[test]
fn needs_of_single_positions_are_the_least_limit_that_decides_them() {
    let source = solver();
    let mut rng = fastrand::Rng::with_seed(7);
    for endgame in ["KPvKR", "KPvKP", "KBNvK"] {
        let mut query = with_kings_near_a_corner();
        query.verdicts = vec![Verdict::Win, Verdict::Loss];
        let at_some_clock = |position: &Chess| {
            let clock = [0, rng.u32(..40)][rng.usize(..2)];
            parse_position(
                &fens([position])
                    .pop_first()
                    .unwrap()
                    .replace(" 0 1", &format!(" {clock} 60")),
            )
            .unwrap()
        };
        let positions: Vec<_> = found(&source, endgame, &query)
            .iter()
            .step_by(13)
            .map(at_some_clock)
            .collect();
        let mut least = vec![None; positions.len()];
        for moves in (1..=55).rev() {
            let answers = Judge::new(under(&source, moves)).judge_all(&positions, Precision::Verdict);
            let decided = least
                .iter_mut()
                .zip(answers)
                .filter(|(_, answer)| !answer.as_ref().unwrap().judgement.verdict.is_drawn_by_rule());
            decided.for_each(|(least, _)| *least = Some(moves));
        }
        assert!(positions.len() > 100);
        // A few are found by solving under one limit after another, and many from the needs of the whole endgame.
        for count in [5, positions.len()] {
            let needs = Judge::new(source.clone()).needs(&positions[..count]);
            assert_eq!(
                needs.into_iter().map(Result::unwrap).collect::<Vec<_>>(),
                least[..count],
                "{endgame}"
            );
        }
        query.needs = Some(6..=9);
        let fresh = found(&source, endgame, &with_kings_near_a_corner());
        let needs = Judge::new(source.clone()).needs(&fresh);
        let expected = fresh
            .iter()
            .zip(needs)
            .filter(|(_, needs)| matches!(needs, Ok(Some(6..=9))));
        assert_eq!(
            fens(&found(&source, endgame, &query)),
            fens(expected.map(|(position, _)| position)),
            "{endgame}"
        );
    }
}

#[test]
fn delayed_and_misleading_wins_are_those_that_single_probes_find() {
    for (endgame, moves, clock) in [("KPvKR", 5, 0), ("KQvKP", 4, 0), ("KRvKP", 7, 5), ("KPvKP", 6, 0)] {
        let source = under(&solver(), moves);
        let mut query = with_kings_near_a_corner();
        let limited = Judge::new(source.clone());
        let unlimited = Judge::new(source.clone().with_limits(Limit::None));
        query.clock = clock;
        let mut delayed = Vec::new();
        let mut misleading = Vec::new();
        for position in found(&source, endgame, &query) {
            let [with, without] = [&limited, &unlimited].map(|judge| judge.judge(&position).unwrap().judgement);
            let [moves_with, moves_without] = [&limited, &unlimited].map(|judge| judge.moves(&position).unwrap());
            let mut best = moves_without
                .iter()
                .filter(|ranked| ranked.verdict == Verdict::Win && ranked.plies() == without.plies);
            let still_wins = |mv| {
                moves_with
                    .iter()
                    .any(|ranked| ranked.step == mv && ranked.verdict == Verdict::Win)
            };
            misleading.extend(
                (with.verdict == Verdict::Win && !best.any(|ranked| still_wins(ranked.step))).then(|| position.clone()),
            );
            delayed.extend((!with.verdict.is_drawn_by_rule() && with.plies > without.plies).then_some(position));
        }
        assert!(!misleading.is_empty(), "{endgame}");
        for (delay, expected) in [(Delay::Delayed, &delayed), (Delay::Misleading, &misleading)] {
            query.delay = Some(delay);
            assert_eq!(fens(&found(&source, endgame, &query)), fens(expected), "{endgame}");
        }
        let mut options = SurveyOptions::default();
        options.delays = true;
        options.filter = query.filter;
        let counts = Survey::of(&source, endgame.parse().unwrap(), &options)
            .unwrap()
            .sides
            .into_iter()
            .map(|tally| tally.delays.unwrap());
        let sums = counts.fold((0, 0), |sums, counts| {
            (sums.0 + counts.wins + counts.losses, sums.1 + counts.misleading)
        });
        assert!(
            clock > 0 || sums == (delayed.len() as u64, misleading.len() as u64),
            "{endgame}"
        );
    }
}

#[test]
fn only_moves_are_told_by_their_kind() {
    let source = solver();
    let mut seen = BTreeSet::new();
    let judge = Judge::new(source.clone());
    for endgame in ["KPvKR", "KPvKP", "KNvKP", "KPPvK", "KRvKN"] {
        let mut query = Query::default();
        query.filter.on = vec![(Color::White.king(), Square::C6.into())];
        query.only_move = Some(MoveKind::Any);
        let all = found(&source, endgame, &query);
        let only_moves: Vec<_> = all
            .iter()
            .map(|position| judge.moves(position).unwrap()[0].step)
            .collect();
        for kind in [MoveKind::Quiet, MoveKind::Capture, MoveKind::UnderPromotion] {
            let expected = all.iter().zip(&only_moves).filter(|&(position, &mv)| match kind {
                MoveKind::Quiet => {
                    !mv.is_capture() && !mv.is_promotion() && !position.clone().play(mv).unwrap().is_check()
                }
                MoveKind::Capture => mv.is_capture(),
                _ => mv.promotion().is_some_and(|role| role != Role::Queen),
            });
            let expected = fens(expected.map(|(position, _)| position));
            seen.extend((!expected.is_empty()).then(|| format!("{kind:?}")));
            query.only_move = Some(kind);
            assert_eq!(fens(&found(&source, endgame, &query)), expected, "{endgame}, {kind:?}");
        }
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn two_knights_against_a_pawn() {
    let desk = Desk::new();
    desk.run("survey KNNvKP --needs --delayed --out r")
        .exits(0)
        .says("KNNvKP needs at most 82 moves");
    for row in [
        "white,50,59723514,5938868",
        "black,75,38373504,39534794",
        "white,82,81093450,5947378",
    ] {
        assert!(desk.read("r/curve.csv").contains(&format!("KNNvKP,{row},")), "{row}");
    }
    // Tamplin and Haworth give 42.16% of White's wins as delayed, and 30.80% with Black to move.
    assert!(
        desk.read("r/delays.csv")
            .contains("white,win,81093450,21369936,34187946,")
    );
    assert_eq!(
        desk.run("find KNNvKP --needs 76- --turn white --verdict cursed-win --count")
            .stdout
            .trim(),
        ((81_093_450 - 80_007_274) / 2).to_string()
    );
    let moves = column(
        &desk.rows("probe 'K7/3p4/8/6k1/1N6/8/6N1/8 w' --print moves"),
        "move verdict keeps",
    );
    assert!(
        moves[0] == "Nd5,win,true" && moves.contains(&"Ka7,cursed-win,false".into()),
        "{moves:?}"
    );
    let misled = desk.rows("find KNNvKP --misleading --on K=a8 --on k=g5 --on p=d7 --on N=b4 --on N=g2");
    assert_eq!(column(&misled, "best_move"), ["Nd5"]);
    assert!(column(&desk.rows("store list"), "material serves").contains(&"KNNvKP,--needs".into()));
}

#[test]
fn zugzwangs_are_labelled() {
    let desk = Desk::new();
    let all = column(&desk.rows("find KRBvKR --zugzwang"), "zugzwang rule_only");
    assert_eq!(
        [all.iter().filter(|row| *row == "half-point,false").count(), all.len()],
        [17, 18]
    );
    assert_eq!(
        column(&desk.rows("find KRBvKR --zugzwang=rule-only"), "rule_only"),
        ["true"]
    );
    // The trébuchet, in both colourings.
    let full = desk
        .run("find KPvKP --zugzwang=full-point --format json")
        .exits(0)
        .says("count as two")
        .rows();
    assert!(
        full.len() > 10
            && full
                .iter()
                .all(|row| cells(row, "verdict zugzwang") == "loss,full-point")
    );
    let count = |kind| {
        desk.run(&format!("find KPvKP --zugzwang{kind} --count"))
            .stdout
            .trim()
            .parse::<usize>()
            .unwrap()
    };
    assert_eq!(count("=half-point") + full.len(), count(""));
}

#[test]
fn a_range_of_limits_is_compared_with_both_sides_to_move() {
    let desk = Desk::new();
    assert_eq!(
        column(
            &desk.rows("survey KBNvK --limit 31-33,none --turn white"),
            "limit limit_moves"
        ),
        ["31,31", "32,32", "33,33", "none,"]
    );
    desk.run("survey KBNvK --limit 33-31").exits(2).says("the lowest first");
    // 138 wins with White to move, and 370 losses with Black to move.
    desk.run("survey KBNvK KRvK --limit 32,33")
        .exits(0)
        .says("Total")
        .says("of the 508 positions drawn by rule at 32 moves, 508 are given back");
    desk.run("survey KBBvKNP --needs").exits(2).says("six without pawns");
}

#[test]
fn games_say_how_many_moves_kept_the_verdict() {
    let desk = Desk::new();
    desk.write(
        "g.pgn",
        r#"[FEN "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 0 1"] 1. Rf8+ Re8 2. Rf1 Re7 1/2-1/2"#,
    );
    let judge = Judge::new(Source::new(Tables::embedded()));
    let position = parse_position("3krR2/8/3K4/3B4/8/8/8/8 w").unwrap();
    let moves = judge.moves(&position).unwrap();
    let winning = moves.iter().filter(|ranked| ranked.verdict == Verdict::Win).count();
    let rows = column(&desk.rows("games g.pgn --print moves"), "san legal_moves keeping_moves");
    assert_eq!(rows[..2], ["Rf8+,1,1".into(), format!("Re8,{},{winning}", moves.len())]);
}
