//! What `probe` does, from the library.

use halfmove::analysis::positions::{Input, Probe, ProbeOptions};
use halfmove::{Cancel, Error, Remedy, Source, Table, Tables};

use super::PHILIDOR;
use crate::command::Desk;

fn file(desk: &Desk, name: &str) -> Input {
    Input::File(desk.path(name).display().to_string())
}

fn texts<'a>(table: &'a Table, column: &str) -> Vec<&'a str> {
    let cells = table.column(column).unwrap().texts().unwrap();
    cells.iter().map(|cell| cell.as_deref().unwrap_or_default()).collect()
}

#[test]
fn a_file_is_answered_checked_and_tabled() {
    let desk = Desk::new();
    desk.write(
        "a.csv",
        format!("fen,clock,verdict,pupil\n{PHILIDOR},72,win,Anna\n{PHILIDOR},3,,Ben\n"),
    );
    let mut options = ProbeOptions::default();
    options.check = true;
    let inputs = vec![file(&desk, "lost.csv"), file(&desk, "a.csv")];
    let mut probe = Probe::new(Source::new(Tables::embedded()), inputs, options);

    let first = probe.next_batch().unwrap().unwrap();
    assert!(matches!(first.faults[..], [Error::Io { .. }]));

    let batch = probe.next_batch().unwrap().unwrap();
    let positions = batch.positions_table();
    assert_eq!(texts(&positions, "verdict"), ["cursed-win", ""]);
    assert_eq!(texts(&positions, "pupil"), ["Anna", "Ben"]);
    assert_eq!(batch.rows[0].mismatches[0].expected, "win");
    assert_eq!(batch.rows[1].fault().unwrap().remedy(), Some(Remedy::GiveClock));
    assert!(!texts(&positions, "error")[1].contains("--"));
    assert_eq!(texts(&probe.moves_table(&batch.rows).unwrap().table, "move")[0], "Rf8+");

    assert!(probe.next_batch().unwrap().is_none());
    assert_eq!(texts(&probe.summary().endgames_table(), "material"), ["KRBvKR"]);
    assert_eq!(probe.check().unwrap().mismatches, 1);
}

#[test]
fn a_long_file_comes_in_batches_and_can_be_cancelled() {
    let desk = Desk::new();
    desk.write("long.fen", "8/8/8/8/8/8/k7/7K w\n".repeat(50_000));
    let cancel = Cancel::new();
    let source = Source::new(Tables::embedded()).with_cancel(cancel.clone());
    let mut probe = Probe::new(source, vec![file(&desk, "long.fen")], ProbeOptions::default());

    let batch = probe.next_batch().unwrap().unwrap();
    assert!(batch.rows.len() < 50_000);
    cancel.cancel();
    assert!(matches!(probe.moves_table(&batch.rows), Err(Error::Cancelled)));
    assert!(matches!(probe.next_batch(), Err(Error::Cancelled)));
}
