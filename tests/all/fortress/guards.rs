//! What is refused, what is never solved unasked, and what the library offers by itself.

use halfmove::analysis::fortress::{Basis, Ranking, Strengths, breaks, safe_squares, shelters, tables};
use halfmove::shakmaty::{Board, Chess, Color};
use halfmove::teach::named;
use halfmove::{
    Cancel, Defence, Discovery, Error, Filter, Judge, Limit, Limits, Material, SetUp, Source, Tables, parse_position,
};
use serde_json::json;

use crate::command::{Desk, Ran, data};

const MIDDLEGAME: &str = "r1bq1rk1/pp2bppp/2n1pn2/3p4/3P4/2NBPN2/PP3PPP/R1BQ1RK1 w - - 0 9";
const SIX_MEN: &str = "6k1/5p2/4r3/8/7P/3K4/8/Q7 w";
const WRONG_BISHOP: &str = "7k/8/6KP/8/4B3/8/8/8 w";

fn source() -> Source {
    Source::new(Tables::embedded()).solving_the_rest()
}

#[test]
fn a_full_board_is_refused_at_once() {
    let desk = Desk::new();
    for options in ["", "--print squares", "--limit 50,KNNvKP=75", "--out page"] {
        let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
        desk.run(&format!("fortress '{start}' {options}"))
            .exits(2)
            .says("32 men; tables end at 7");
        desk.run(&format!("fortress '{MIDDLEGAME}' {options}"))
            .exits(2)
            .says("tables end at 7");
    }

    let with_an_exception = Limits::default().except("KNNvKP".parse().unwrap(), Limit::None);
    let judge = Judge::new(source().with_limits(with_an_exception));
    let refused = Defence::of(&judge, &Chess::default(), Color::White);
    assert!(matches!(refused, Err(Error::Uncovered(_))), "{refused:?}");
}

#[test]
fn more_men_than_a_search_holds_are_refused() {
    let five_attackers = "KQRBNPvK".parse().unwrap();
    let six_defenders = "KvKQRBNP".parse().unwrap();
    for material in [five_attackers, six_defenders, Material::of(&Board::default())] {
        let found = Discovery::of(&source(), material, Color::White, &Filter::default());
        assert!(matches!(found, Err(Error::TooManyMen(_))), "{found:?}");
        let basis = Basis::of_endgame(&source(), material, Color::White, Filter::default());
        assert!(matches!(basis, Err(Error::TooManyMen(_))), "{basis:?}");
    }
    assert!("kg8 qa1 ra2 ba3 na4 pa5".parse::<SetUp>().is_err());

    let wrong_bishop = parse_position(WRONG_BISHOP).unwrap();
    let defence = Defence::of(&Judge::new(source()), &wrong_bishop, Color::White).unwrap();
    let fortress = defence.fortress().unwrap();
    assert!(!fortress.holds(&Chess::default()) && !fortress.zone.has(&Board::default()));
}

#[test]
fn a_position_never_has_six_men_solved() {
    let desk = Desk::new();
    for options in ["", "--print squares", "--solve"] {
        let ran = desk.run(&format!("fortress '{SIX_MEN}' --store store {options}"));
        ran.exits(2)
            .says("KQPvKRP is not solved")
            .says("halfmove store build KQPvKRP");
    }
    assert!(desk.rows("store list --store store").is_empty());

    let refused = Defence::of(&Judge::new(source()), &parse_position(SIX_MEN).unwrap(), Color::White);
    assert!(matches!(refused, Err(Error::NotSolved { .. })), "{refused:?}");
}

#[test]
#[ignore = "reads HALFMOVE_TEST_DATA"]
fn a_draw_from_files_of_six_men_has_nothing_solved_for_its_zone() {
    let desk = Desk::new();
    let mut command = desk.command("fortress '8/8/2nkn3/8/8/2NKB3/8/8 w' --store store");
    command.env("SYZYGY_PATH", data("tables"));
    let ran = Ran::of(&mut command).exits(0);
    ran.says("No zone was looked for").says("halfmove store build KBNvKNN");
    assert!(desk.rows("store list --store store").is_empty());
}

#[test]
fn cancelling_stops_each_analysis() {
    let cancel = Cancel::new();
    let judge = Judge::new(Source::new(Tables::embedded()).with_cancel(cancel.clone()));
    let position = parse_position(WRONG_BISHOP).unwrap();
    let basis = Basis::of_endgame(
        judge.source(),
        "KBPvK".parse().unwrap(),
        Color::White,
        Filter::default(),
    )
    .unwrap();
    cancel.cancel();

    let errors = [
        Defence::of(&judge, &position, Color::White).err(),
        safe_squares(&judge, &position, Color::White).err(),
        Discovery::of(judge.source(), basis.material, basis.attacker, &basis.filter).err(),
        Strengths::of(judge.source(), &basis, Ranking::Theory).err(),
        breaks(&judge, &basis, &"kh8 Ph6".parse().unwrap()).err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(Error::Cancelled)), "{error:?}");
    }
}

#[test]
fn the_library_makes_the_tables_of_the_command() {
    let desk = Desk::new();
    desk.run("fortress KPvK --limit 5 --top 1 --out endgame").exits(0);
    desk.run(&format!("fortress '{WRONG_BISHOP}' --out position")).exits(0);
    desk.run("names --out names").exits(0);

    let judge = Judge::new(source().with_limits("5".parse::<Limit>().unwrap()));
    let basis = Basis::of_endgame(judge.source(), "KPvK".parse().unwrap(), Color::White, Filter::default()).unwrap();
    let found = Discovery::of(judge.source(), basis.material, basis.attacker, &basis.filter).unwrap();
    let ranked = Strengths::of(judge.source(), &basis, Ranking::default()).unwrap();
    let sheltered = shelters(judge.source(), &basis).unwrap();
    let broken = breaks(&judge, &basis, &ranked.setups[0].setup).unwrap();
    let men = safe_squares(
        &Judge::new(source()),
        &parse_position(WRONG_BISHOP).unwrap(),
        Color::White,
    )
    .unwrap();

    for (file, table) in [
        (
            "endgame/fortresses",
            tables::fortresses(&found.fortresses, named::title_of, &basis),
        ),
        ("endgame/shelters", tables::shelters(&sheltered, &basis)),
        ("endgame/setups", tables::setups(&ranked.setups, &basis)),
        ("endgame/breaks", tables::breaks(&broken)),
        ("position/squares", tables::squares(&men)),
        ("names/names", named::table()),
    ] {
        let written = desk.read(&format!("{file}.csv"));
        let names: Vec<_> = table.columns().iter().map(|column| column.name.as_str()).collect();
        assert_eq!(written.lines().next().unwrap(), names.join(","));
        assert_eq!(written.lines().count(), table.height() + 1, "{file}");
    }

    let zone = &serde_json::to_value(&found).unwrap()["fortresses"][0]["zone"];
    assert_eq!(*zone, json!({"setups": ["kh7", "kg8", "kh8"], "is_forgiving": true}));
    let setup = ranked.setups[0].setup;
    assert_eq!(setup.to_string().parse::<SetUp>().unwrap(), setup);
}
