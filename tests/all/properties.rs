//! What must hold of any position, tried on seeded random ones.

use halfmove::shakmaty::{CastlingMode, Chess, EnPassantMode, FromSetup, Position, PositionError, Setup};
use halfmove::{Judge, Judgement, Limit, Precision, Query, Source, Store, Tables, Verdict};
use rayon::prelude::*;

use crate::random;

const ENDGAMES: [&str; 10] = [
    "KRvK", "KPvK", "KBNvK", "KQvKR", "KNvKR", "KRvKP", "KPvKP", "KPvKQ", "KBBvK", "KRBvKR",
];

fn changed(position: &Chess, change: impl FnOnce(&mut Setup)) -> Chess {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    change(&mut setup);
    Chess::from_setup(setup, CastlingMode::Standard)
        .or_else(PositionError::ignore_impossible_check)
        .unwrap()
}

fn judge() -> Judge {
    Judge::new(Source::new(Tables::embedded()))
}

/// Positions with clocks where the faults are: at the boundary, around seventy-five moves, and anywhere up to 160.
fn positions(seed: u64, count: usize) -> Vec<Chess> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let judge = judge();
    let near_boundary = |endgame: &&str| {
        let position = random::position(endgame, 0, &mut rng);
        let plies = judge.judge(&position).unwrap().judgement.plies;
        let clock = match rng.u8(..8) {
            0 => rng.u32(..=160),
            1 => rng.u32(148..=151),
            _ => (99 + rng.u32(..3)).saturating_sub(plies),
        };
        changed(&position, |setup| setup.halfmoves = clock)
    };
    ENDGAMES.iter().cycle().take(count).map(near_boundary).collect()
}

#[test]
fn a_verdict_is_the_best_among_the_moves_and_the_open_claim() {
    let judge = judge();
    for position in positions(1, 1500)
        .into_iter()
        .filter(|position| !position.legal_moves().is_empty())
    {
        let answer = judge.judge(&position).unwrap();
        let moves = judge.moves(&position).unwrap();
        let can_claim = position.halfmoves() >= 100
            || (position.halfmoves() == 99 && moves.iter().any(|ranked| !ranked.step.is_zeroing()));
        let by_moves = moves.iter().map(|ranked| ranked.verdict).max().unwrap();
        assert_eq!(
            answer.judgement.verdict,
            if can_claim {
                by_moves.max(Verdict::BlessedLoss)
            } else {
                by_moves
            },
            "{position:?}"
        );
        let best = moves
            .iter()
            .find(|ranked| Some(ranked.step) == answer.best_move)
            .unwrap();
        assert!(
            best.verdict == by_moves || (can_claim && by_moves < Verdict::Draw),
            "{position:?}"
        );
    }
}

#[test]
fn a_mate_does_not_count_once_seventy_five_moves_have_drawn_the_game() {
    for (clock, verdict) in [
        (149, Verdict::Win),
        (150, Verdict::CursedWin),
        (160, Verdict::CursedWin),
    ] {
        let position = halfmove::parse_position(&format!("k7/8/1K6/8/8/8/8/7R w - - {clock} 120")).unwrap();
        assert_eq!(judge().judge(&position).unwrap().judgement.verdict, verdict);
        let best = judge().moves(&position).unwrap()[0];
        assert_eq!((best.verdict, best.after.is_mate()), (verdict, true));
    }
}

#[test]
fn mirroring_and_swapping_colours_change_nothing() {
    let judge = judge();
    for position in positions(2, 1000) {
        let judgement = judge.judge(&position).unwrap().judgement;
        for image in [
            changed(&position, |setup| setup.board.flip_horizontal()),
            changed(&position, Setup::mirror),
        ] {
            assert_eq!(judge.judge(&image).unwrap().judgement, judgement, "{position:?}");
        }
    }
}

#[test]
fn an_answer_is_the_same_alone_and_in_a_batch() {
    // The batch has so many searches that it turns to solving, where a fresh judge only searches.
    let positions = positions(3, 20_000);
    let source = Source::new(Tables::embedded());
    let store = tempfile::tempdir().unwrap();
    let batch =
        Judge::new(source.clone().with_store(Store::at(store.path()))).judge_all(&positions, Precision::Verdict);
    assert!(store.path().join("KBNvK.none.hms").exists());
    for (position, answer) in positions.iter().zip(batch).step_by(37) {
        assert_eq!(
            Judge::new(source.clone()).judge(position).unwrap(),
            answer.unwrap(),
            "{position:?}"
        );
    }
}

#[test]
fn files_and_solver_give_the_same_answers_with_en_passant_too() {
    let mut all = positions(4, 1000);
    let mut rng = fastrand::Rng::with_seed(4);
    while all.len() < 1300 {
        let position = random::position("KPvKP", 0, &mut rng);
        all.extend(
            position
                .legal_moves()
                .into_iter()
                .map(|mv| position.clone().play(mv).unwrap())
                .filter(|next| next.legal_ep_square().is_some()),
        );
    }
    let essence = |source: Source| {
        let answers = Judge::new(source).judge_all(&all, Precision::Plies).into_iter();
        answers
            .map(|answer| answer.unwrap().judgement)
            .map(
                |Judgement {
                     verdict, cause, plies, ..
                 }| (verdict, cause, plies),
            )
            .collect::<Vec<_>>()
    };
    let source = Source::new(Tables::embedded());
    let files = essence(source.clone());
    let unlimited = essence(source.clone().with_limits(Limit::None));
    assert_eq!(files, essence(source.solving()));
    assert!(
        files
            .iter()
            .zip(unlimited)
            .all(|(limited, unlimited)| limited.0.in_theory() == unlimited.0)
    );
}

#[test]
fn a_judge_that_has_to_solve_may_be_shared_within_a_thread_pool() {
    let positions = positions(5, 300);
    let store = tempfile::tempdir().unwrap();
    let verdict = |judge: &Judge, position| judge.judge(position).unwrap().judgement.verdict;
    let from_files: Vec<_> = positions.iter().map(|position| verdict(&judge(), position)).collect();
    for store in [Store::at(store.path()), Store::temporary()] {
        let judge = Judge::new(Source::new(Tables::embedded()).solving().with_store(store));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(6);
        let shared = || {
            positions
                .par_iter()
                .with_max_len(1)
                .map(|position| verdict(&judge, position))
                .collect::<Vec<_>>()
        };
        assert_eq!(pool.build().unwrap().install(shared), from_files);
    }
}

#[test]
fn queries_on_one_unsolved_endgame_may_share_a_thread_pool() {
    let store = tempfile::tempdir().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let source = Source::new(Tables::embedded())
        .solving()
        .with_store(Store::at(store.path()));
    let count = |plies: u32| {
        let mut query = Query::default();
        query.plies = Some(plies..=plies);
        query.count(&source, "KBNvK".parse().unwrap()).unwrap()
    };
    assert_eq!(
        pool.install(|| (0..67).into_par_iter().with_max_len(1).map(count).sum::<u64>()),
        1_352_913 + 1_398_741
    );
}
