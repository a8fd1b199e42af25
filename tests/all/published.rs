//! Against figures that others made. These read `HALFMOVE_TEST_DATA`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use halfmove::shakmaty::Position;
use halfmove::{Judge, Precision, Source, Store, Survey, SurveyOptions, Tables, Verdict};
use shakmaty_syzygy::Tablebase;

use crate::command::{Desk, all_tables, cells, column, data, rows};
use crate::random;

/// The rows of a CSV file without quotes, its header left out.
fn expected(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(data(&format!("expected/{name}"))).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split(',').map(Into::into).collect())
        .collect()
}

fn files(folder: &str) -> Vec<String> {
    fs::read_dir(data(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path().display().to_string())
        .collect()
}

/// Each endgame's published lines, as `white 26048581 positions win in 1 ply.` and `Longest win for white: 100 ply`.
pub fn published() -> BTreeMap<String, BTreeSet<String>> {
    let mut all = BTreeMap::<String, BTreeSet<String>>::new();
    let mut endgame = String::new();
    let mut turn = "";
    for line in fs::read_to_string(data("expected/published-stats.txt"))
        .unwrap()
        .lines()
    {
        match line.split(' ').next().unwrap() {
            "##########" => endgame = line.trim_matches(['#', ' ']).into(),
            "White" => turn = "white",
            "Black" => turn = "black",
            "" | "0" => {}
            "Longest" => {
                let without_the_position = line.split(';').next().unwrap();
                all.entry(endgame.clone())
                    .or_default()
                    .insert(without_the_position.into());
            }
            _ => {
                all.entry(endgame.clone()).or_default().insert(format!("{turn} {line}"));
            }
        }
    }
    all
}

pub fn as_published(survey: &Survey) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let mut longest = BTreeMap::new();
    for tally in &survey.sides {
        let counts = Verdict::ALL
            .into_iter()
            .zip(["wins", "cursed wins", "draws", "cursed losses", "losses"])
            .filter(|(verdict, _)| tally.counts[*verdict] > 0);
        lines.extend(
            counts.map(|(verdict, name)| format!("{} {} positions are {name}.", tally.turn, tally.counts[verdict])),
        );
        for (&(verdict, plies), count) in &tally.distances {
            lines.insert(format!(
                "{} {count} positions {} in {plies} ply.",
                tally.turn,
                if verdict > Verdict::Draw { "win" } else { "lose" }
            ));
        }
        for (&verdict, (plies, _)) in &tally.longest {
            let name = format!(
                "Longest {}win for {}",
                if verdict.is_drawn_by_rule() { "cursed " } else { "" },
                tally.turn ^ (verdict < Verdict::Draw)
            );
            let most = longest.entry(name).or_insert(0);
            *most = (*plies).max(*most);
        }
    }
    lines
        .into_iter()
        .chain(longest.into_iter().map(|(name, plies)| format!("{name}: {plies} ply")))
        .collect()
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn every_table_gives_the_published_statistics() {
    let published = published();
    let mut surveyed = 0;
    for folder in ["tables/starter", "tables/more", "tables/non-rounded"] {
        let source = Source::new(Tables::open([folder, "tables/starter", "tables/more"].map(data)).unwrap());
        for file in files(folder) {
            let Some(name) = file
                .rsplit('/')
                .next()
                .unwrap()
                .strip_suffix(".rtbz")
                .filter(|name| name.len() <= 6)
            else {
                continue;
            };
            let survey = Survey::of(&source, name.parse().unwrap(), &SurveyOptions::default()).unwrap();
            assert_eq!(Some(&as_published(&survey)), published.get(name), "{file}");
            surveyed += 1;
        }
    }
    assert_eq!(surveyed, 53);
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn the_store_gives_the_published_statistics_and_the_files_values() {
    let desk = Desk::new();
    let mut surveyed = 0;
    desk.run("store build --pieces 5 --store store").exits(0);
    let stored = Source::new(Tables::embedded())
        .solving()
        .with_store(Store::at(desk.path("store")));
    for (name, lines) in published().into_iter().filter(|(name, _)| name.len() <= 6) {
        assert_eq!(
            as_published(&Survey::of(&stored, name.parse().unwrap(), &SurveyOptions::default()).unwrap()),
            lines
        );
        surveyed += 1;
    }
    assert_eq!(surveyed, 145);

    let mut library = Tablebase::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut en_passant = 0;
    let folders = ["tables/starter", "tables/more", "partial-tables"];
    for folder in folders {
        library.add_directory(data(folder)).unwrap();
    }
    let names = folders
        .into_iter()
        .flat_map(files)
        .filter_map(|file| Some(file.rsplit('/').next()?.strip_suffix(".rtbz")?.to_owned()));
    for name in names.filter(|name| name.len() <= 6) {
        let (white, black) = name.split_once('v').unwrap();
        let mut positions = Vec::new();
        for name in [name.clone(), format!("{black}v{white}")] {
            let has_en_passant = white.contains('P') && black.contains('P');
            let seeds: Vec<_> = (0..if has_en_passant { 100_000 } else { 0 })
                .map(|_| random::position(&name, 0, &mut rng))
                .collect();
            let leaps = seeds.iter().flat_map(|seed| {
                seed.legal_moves()
                    .into_iter()
                    .map(|step| seed.clone().play(step).unwrap())
            });
            positions.extend(
                leaps
                    .filter(|position| position.legal_ep_square().is_some())
                    .inspect(|_| en_passant += 1),
            );
            positions.extend((0..2000).map(|_| random::position(&name, 0, &mut rng)));
        }
        for (position, answer) in positions
            .iter()
            .zip(Judge::new(stored.clone()).judge_all(&positions, Precision::Plies))
        {
            let ours = answer.unwrap().judgement;
            let theirs = library.probe_dtz(position).unwrap();
            let wdl = library.probe_wdl_after_zeroing(position).unwrap();
            assert_eq!(ours.verdict, Verdict::ALL[(2 - wdl as i32) as usize], "{position:?}");
            // The library may call a value precise that it took from a rounded one, so a ply is allowed everywhere.
            let least = theirs.ignore_rounding().0.abs();
            assert!((least..=least + 1).contains(&ours.dtz.abs()), "{position:?}");
        }
    }
    assert!(en_passant > 1000, "{en_passant}");
    for row in desk.rows(&format!(
        "probe '{}' --check --exact --solve --store store",
        data("expected/verdicts.csv")
    )) {
        assert!(
            row["input_plies"].is_null() || cells(&row, "plies") == cells(&row, "input_plies"),
            "{row}"
        );
    }

    let boundary = |options: &str| {
        column(
            &desk.rows(&format!("probe '{}' {options}", data("expected/boundary-130.fen"))),
            "verdict cause spare",
        )
    };
    assert_eq!(
        boundary(&format!("--store store {}", all_tables())),
        boundary("--store store --solve")
    );
    assert_eq!(
        boundary(&format!("--no-store {}", all_tables())),
        boundary("--store store")
    );
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn pawns_on_both_sides_unpack_exactly() {
    let source = Source::new(Tables::open(["partial-tables", "tables/starter", "tables/more"].map(data)).unwrap());
    let survey = Survey::of(&source, "KRPvKP".parse().unwrap(), &SurveyOptions::default()).unwrap();
    assert_eq!(as_published(&survey), published()["KRPvKP"]);
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn every_file_verifies_and_equals_the_solver_on_every_position() {
    let checked = rows(&format!("tables verify '{}' --deep", data("tables")));
    for row in &checked {
        assert_eq!(
            row["status"],
            if cells(row, "path").contains("non-rounded") {
                "other-build"
            } else {
                "official"
            }
        );
    }
    assert_eq!(checked.len(), 105);
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn with_no_limit_the_wins_are_the_wins_and_the_cursed_wins() {
    let outcomes = rows(&format!("survey --all --limit 50,none {}", all_tables()));
    assert_eq!(outcomes.len(), 4 * 51);
    for endgame in outcomes.chunks(4) {
        for (limited, unlimited) in endgame.iter().zip(&endgame[2..]) {
            let sum = |a: &str, b: &str| limited[a].as_u64().unwrap() + limited[b].as_u64().unwrap();
            assert_eq!(
                cells(unlimited, "win cursed_win loss"),
                format!("{},0,{}", sum("win", "cursed_win"), sum("loss", "blessed_loss")),
                "{limited}"
            );
        }
    }
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn verdicts_at_the_boundary() {
    for first in ["tables/starter", "tables/non-rounded"] {
        for exact in ["--exact", ""] {
            let probed = rows(&format!(
                "probe '{}' --check {exact} --tables '{}' {}",
                data("expected/verdicts.csv"),
                data(first),
                all_tables()
            ));
            assert_eq!(probed.len(), 378);
            for row in probed {
                assert_eq!(
                    cells(&row, "verdict cause"),
                    cells(&row, "input_verdict input_cause"),
                    "{row}"
                );
                assert!(
                    exact.is_empty()
                        || row["input_plies"].is_null()
                        || cells(&row, "plies") == cells(&row, "input_plies"),
                    "{row}"
                );
            }
        }
    }
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn every_file_of_positions_is_read() {
    Desk::new()
        .run(&format!("probe '{}' --check", data("positions/endgame.epd")))
        .exits(0)
        .says("Checked 200 positions");
    // Five of these have six or seven men, and so have neither their wdl nor their dtz confirmed.
    Desk::new()
        .run(&format!(
            "probe '{}' --check --solve",
            data("expected/shakmaty-syzygy.csv")
        ))
        .exits(1)
        .says("Checked 216 positions: 0 mismatches, and 5 without a verdict to check.");
    for file in files("positions") {
        let lines = fs::read_to_string(&file)
            .unwrap()
            .lines()
            .filter(|line| line.matches('/').count() >= 7)
            .count();
        assert_eq!(rows(&format!("probe '{file}' {}", all_tables())).len(), lines, "{file}");
    }
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn the_draw_rules_in_real_games() {
    let all: Vec<_> = [files("games/famous"), files("games/collections")]
        .concat()
        .iter()
        .map(|file| format!("'{file}'"))
        .collect();
    let audited = Desk::new()
        .run(&format!("games {} --format json {}", all.join(" "), all_tables()))
        .exits(2)
        .rows();
    let sound: Vec<_> = audited.into_iter().filter(|row| row["error"].is_null()).collect();
    let found = column(
        &sound,
        "file game plies threefold_ply fivefold_ply fifty_ply seventy_five_ply",
    );
    let found: BTreeSet<_> = found
        .iter()
        .map(|row| row.rsplit_once("/games/").unwrap().1.to_owned())
        .collect();
    assert_eq!(
        found,
        expected("game-events.csv").iter().map(|row| row.join(",")).collect()
    );

    let findings = |name: &str| {
        column(
            &rows(&format!(
                "games '{}' --print findings {}",
                data(&format!("games/famous/{name}.pgn")),
                all_tables()
            )),
            "ply kind",
        )
    };
    assert_eq!(findings("tcec-s9-superfinal-g17"), ["143,won-despite-rule"]);
    assert_eq!(
        findings("georgiev-kantans-2017-r12.44"),
        ["189,missed-claim", "258,past-automatic-draw"]
    );
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn odd_games_are_read_or_refused_with_a_cause() {
    let refused = [
        ("anastasian-lewis", "null move"),
        ("err", "46...Kg2 is not legal"),
        ("reported_issue_04_2", "null move"),
        ("z0", "null move"),
    ];
    let desk = Desk::new();
    for file in files("games/odd") {
        let ran = desk.run(&format!("games '{file}'"));
        match refused.iter().find(|(name, _)| file.ends_with(&format!("/{name}.pgn"))) {
            Some((_, cause)) => ran.exits(2).says(cause),
            None => ran.exits(0),
        };
    }
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn the_strongest_set_ups_are_the_classical_ones() {
    let top = |endgame: &str, share: &str| {
        let setups = rows(&format!("fortress {endgame} --print setups {}", all_tables()));
        setups
            .iter()
            .take(4)
            .map(|row| format!("{} {:.2}", cells(row, "setup"), 100.0 * row[share].as_f64().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        top("KQvKBN", "holds_in_theory"),
        [
            "kb1 bb2 nd4 99.10",
            "ka1 bb2 nd4 98.62",
            "kb1 ba1 nd4 97.98",
            "kb2 ba1 nd4 50.60"
        ]
    );
    assert_eq!(top("KBBvKN", "holds_with_rule")[0], "kd4 ne4 96.47");
    for (name, theme) in [("karstedt", "fortress"), ("kling-horwitz", "win")] {
        assert_eq!(
            column(
                &rows(&format!("lesson {name} --exercises 1 --out lesson {}", all_tables())),
                "theme"
            ),
            [theme]
        );
    }
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn sampled_shares_fall_inside_their_intervals_at_the_stated_rate() {
    let truth = [
        ("win_share", 59_723_514.0),
        ("cursed_win_share", 21_369_936.0),
        ("draw_share", 171_983_556.0),
        ("loss_share", 5_938_868.0),
    ];
    let desk = Desk::new();
    let mut inside = 0;
    for seed in 0..250 {
        let row = &desk.rows(&format!(
            "survey KNNvKP --sample 1000 --turn white --seed {seed} {}",
            all_tables()
        ))[0];
        let bound = |name: &str, end: &str| row[format!("{name}_{end}")].as_f64().unwrap();
        inside += truth
            .iter()
            .filter(|(name, count)| (bound(name, "low")..=bound(name, "high")).contains(&(count / 259_024_384.0)))
            .count();
    }
    assert!((925..=975).contains(&inside), "{inside} of 1000");
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn six_men_are_sampled_probed_and_audited() {
    let desk = Desk::new();
    let published = &published()["KBNvKNN"];
    for row in desk.rows(&format!("survey KBNvKNN --sample 300000 {}", all_tables())) {
        let count = |name: &str| {
            published
                .iter()
                .find_map(|line| {
                    line.strip_prefix(&cells(&row, "turn"))?
                        .strip_suffix(&format!(" positions are {name}."))?
                        .trim()
                        .parse()
                        .ok()
                })
                .unwrap_or(0.0)
        };
        let total: f64 = ["wins", "cursed wins", "draws", "cursed losses", "losses"]
            .map(count)
            .iter()
            .sum();
        for (column, name) in [("win", "wins"), ("draw", "draws"), ("loss", "losses")] {
            let mean = 300_000.0 * count(name) / total;
            let spread = (mean * (1.0 - count(name) / total)).sqrt();
            assert!(
                (row[column].as_f64().unwrap() - mean).abs() <= 4.0 * spread + 1.0,
                "{row}"
            );
        }
    }
    let longest = fs::read_to_string(data("expected/published-stats.txt")).unwrap();
    let record = longest
        .split("# KBNvKNN #")
        .nth(1)
        .unwrap()
        .lines()
        .find_map(|line| line.strip_prefix("Longest win for white: "))
        .unwrap();
    let (plies, fen) = record.split_once(" ply; ").unwrap();
    assert_eq!(
        cells(
            &desk.rows(&format!("probe '{fen}' --exact {}", all_tables()))[0],
            "plies"
        )
        .trim_start_matches('-'),
        plies
    );
    // With no limit the WDL file has the answer, whatever the clock.
    let verdict = |limit| {
        cells(
            &desk.rows(&format!("probe '{fen}' --clock 99 --limit {limit} {}", all_tables()))[0],
            "verdict",
        )
    };
    assert!(
        [["cursed-win", "win"], ["blessed-loss", "loss"]]
            .contains(&["50", "none"].map(verdict).each_ref().map(String::as_str))
    );
    desk.write(
        "line.pgn",
        desk.run(&format!("probe '{fen}' --line {}", all_tables()))
            .exits(0)
            .stdout,
    );
    assert_eq!(
        cells(
            &desk.rows(&format!("games line.pgn {}", all_tables()))[0],
            "covered_ply findings"
        ),
        "0,0"
    );
}

/// With two rooks a search branches so widely that it may give way to the solver.
#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn long_rounded_wins_are_settled_at_the_boundary() {
    for row in rows(&format!(
        "find KRRvKR --plies 25-100 --verdict win --sample 4 {}",
        all_tables()
    )) {
        let last_in_time = 100 - row["plies"].as_u64().unwrap();
        let verdict = |clock| {
            cells(
                &rows(&format!(
                    "probe '{}' --clock {clock} {}",
                    cells(&row, "fen"),
                    all_tables()
                ))[0],
                "verdict",
            )
        };
        assert_eq!(
            [last_in_time, last_in_time + 1].map(verdict),
            ["win", "cursed-win"],
            "{row}"
        );
    }
}
