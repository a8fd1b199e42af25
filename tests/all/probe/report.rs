//! The page that `probe --out` writes.

use super::{LATE, PHILIDOR};
use crate::command::{Desk, TABLES};

/// The part of a page under a heading.
fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let (_, onwards) = page.split_once(&format!("{heading}</h2>")).expect(heading);
    onwards.split("<h2").next().unwrap()
}

#[test]
fn every_kind_of_row_is_named() {
    let rows = [
        "id,fen,verdict".to_owned(),
        format!("<b>Philidor,{PHILIDOR},win"),
        format!(",{LATE},"),
        "no-king,8/8/8/8/8/8/8/KR6 w,".to_owned(),
        "too-many,4k3/7r/8/8/8/8/P7/R3K3 w,".to_owned(),
    ];
    let desk = Desk::new();
    desk.write("private/club.csv", rows.join("\n"));
    desk.run(&format!(
        "probe private/club.csv private/lost.csv --check --out out --tables '{TABLES}'"
    ))
    .exits(2)
    .says("There is no verdict for 1 position. Besides these, 1 row could not be read.");

    let page = desk.read("out/report.html");
    assert!(!page.contains("private") && !page.contains("<b>Philidor"));
    for (heading, texts) in [
        ("What else went wrong", &["lost.csv"][..]),
        (
            "Rows that could not be read",
            &["no-king", "club.csv:4", "a king is missing"],
        ),
        (
            "Positions that could not be answered",
            &["too-many", "club.csv:5", "KRPvKR.rtbw"],
        ),
        (
            "Positions that failed the check",
            &["Philidor", "expected win, found cursed-win"],
        ),
        ("Positions that the rule draws", &["Philidor", "club.csv:3"]),
        ("The verdicts", &["Philidor", "Rf8+"]),
    ] {
        for text in texts {
            assert!(section(&page, heading).contains(text), "no `{text}` under `{heading}`");
        }
    }
}

#[test]
fn a_long_list_is_cut_and_says_so() {
    let desk = Desk::new();
    desk.write("list.fen", format!("{PHILIDOR}\n{}", "nonsense\n".repeat(60)));
    desk.run("probe list.fen --out out").exits(2);

    let page = desk.read("out/report.html");
    let unreadable = section(&page, "Rows that could not be read");
    assert!(unreadable.contains("The first 50 of 60."));
    assert_eq!(unreadable.matches("list.fen:").count(), 50);
}
