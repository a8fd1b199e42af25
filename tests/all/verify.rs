//! `tables list` and `tables verify`.

use std::fs::File;

use halfmove::analysis::table_files;
use halfmove::{Cancel, Error, Judge, Source, Tables, parse_position};

use crate::command::{Desk, TABLES, column, rows, table};

#[test]
fn the_repositorys_tables_are_the_official_ones() {
    let statuses = column(&rows(&format!("tables verify '{TABLES}' --pieces 4")), "status");
    assert_eq!(statuses, vec!["official"; 82]);
    Desk::new()
        .run(&format!("tables verify '{TABLES}' --pieces 5"))
        .exits(1)
        .says("KRPvKR.rtbw is missing");
}

#[test]
fn every_flipped_bit_is_caught() {
    let desk = Desk::new();
    // The short file takes the checksum's padded path, the long one its rounds and tail.
    let mut files = 0;
    for (name, stride) in [("KRvK.rtbw", 1), ("KQvK.rtbw", 1), ("KRvK.rtbz", 31)] {
        let sound = table(name);
        for bit in (0..8 * sound.len()).step_by(stride) {
            let mut bytes = sound.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            desk.write(&format!("flipped/{bit}/{name}"), bytes);
            files += 1;
        }
    }
    assert_eq!(
        column(
            &desk.run("tables verify flipped --format json").exits(1).rows(),
            "status"
        ),
        vec!["corrupt"; files]
    );
}

#[test]
fn cut_and_misnamed_files_are_caught() {
    let verify = |name: &str, bytes: &[u8]| {
        Desk::new()
            .write(name, bytes)
            .run("tables verify .")
            .exits(1)
            .says(name)
    };
    verify("KRvK.rtbz", &table("KRvK.rtbz")[..7632 - 64]).says("checksum");
    verify("KRvK.rtbz", &table("KRvK.rtbz")[..5000]).says("truncated");
    verify("KRvK.rtbz", &[]).says("truncated");
    verify("KRvK.rtbz", &table("KQvK.rtbz")).says("another endgame");
    verify("KRvK.rtbz", &table("KRvK.rtbw")).says("a WDL table");
    Desk::new().run("tables verify .").exits(1).says("no tables");
}

#[test]
fn deep_compares_with_the_solver_or_says_that_it_cannot() {
    let desk = Desk::new().with_tables(
        "all",
        &[
            "KPvKP", "KPvK", "KQvK", "KRvK", "KBvK", "KNvK", "KQvKP", "KRvKP", "KBvKP", "KNvKP",
        ],
    );
    let checked = desk
        .run("tables verify all --deep --format json")
        .exits(1)
        .says("missing tables: KQvKB.rtbw")
        .rows();
    let status = |file: &str| {
        column(&checked, "file status")
            .into_iter()
            .find(|row| row.starts_with(file))
            .unwrap()
    };
    assert_eq!(
        [status("KPvKP.rtbz"), status("KQvKP.rtbz")],
        ["KPvKP.rtbz,official", "KQvKP.rtbz,unchecked"]
    );
}

#[test]
fn the_list_says_what_is_lacking_and_what_is_shadowed() {
    let desk = Desk::new().with_tables("tables/sub", &["KPvK", "KQvK"]);
    desk.run("tables list --tables tables")
        .exits(0)
        .says("KRvK.rtbw, KBvK.rtbw, KNvK.rtbw");
    let all = column(&desk.rows("tables list"), "path status");
    assert!(
        all.contains(&"tables/sub/KPvK.rtbw,found".into()) && all.contains(&"(embedded)/KPvK.rtbw,shadowed".into())
    );
    desk.run("tables list --tables nowhere").exits(2).says("nowhere");
}

#[test]
fn a_large_file_is_not_believed_unchecked() {
    let desk = Desk::new().with_tables("large", &["KRvK"]);
    // The header and the values are sound, so only the checksum can tell.
    let file = File::options().write(true).open(desk.path("large/KRvK.rtbw")).unwrap();
    file.set_len((65 << 20) + 16).unwrap();

    let position = parse_position("8/8/8/8/8/8/k7/6KR w").unwrap();
    let tables = Tables::open([desk.path("large")]).unwrap();
    let remembering = tables.clone().remembering_checks_in(desk.path("memory"));
    for tables in [tables, remembering] {
        let error = Judge::new(Source::new(tables)).judge(&position).unwrap_err();
        assert!(
            matches!(&error, Error::BadTable { fault, .. } if fault.contains("checksum")),
            "{error}"
        );
    }
    assert!(!desk.path("memory").exists());
}

#[test]
fn cancelling_stops_verification_and_blames_no_file() {
    let desk = Desk::new().with_tables("few", &["KRvK"]);
    let tables = Tables::open([desk.path("few")]).unwrap();
    let cancel = Cancel::new();
    let mut files = tables.verify(&cancel, |_| {}).unwrap();
    assert_eq!(table_files::table(&files).height(), 2);

    cancel.cancel();
    assert!(matches!(tables.verify(&cancel, |_| {}), Err(Error::Cancelled)));
    let source_of = |tables| Source::new(tables).with_cancel(cancel.clone());
    let compared = table_files::compare_with_solver(&tables, &mut files, source_of);
    assert!(matches!(compared, Err(Error::Cancelled)));
    assert!(files.iter().all(|file| file.status.is_verified()));
}
