//! Audits and claims through the library.

use std::io::Cursor;
use std::num::NonZeroU64;

use halfmove::analysis::games::{GameAtClaim, Gate, tables};
use halfmove::{Audit, AuditOptions, Auditor, Cancel, Error, FindingKind, Item, Limit, Source, Tables};
use serde_json::json;

use super::from;
use crate::command::FAMOUS;

fn audits(pgn: String, options: AuditOptions) -> Vec<Audit> {
    let mut audits = Vec::new();
    let mut auditor = Auditor::new(Source::new(Tables::embedded()), options);
    let keep = |item| {
        if let Item::Game(audit) = item {
            audits.push(*audit);
        }
        Ok(())
    };
    auditor.read("match.pgn", Cursor::new(pgn), keep).unwrap();
    audits
}

#[test]
fn an_audit_has_its_tables_its_gate_and_its_json() {
    let pgn = from("3k4/4r3/3K4/3B4/8/8/8/5R2 w", "1. Rf2 1/2-1/2");
    let audits = audits(pgn, AuditOptions::default().with_every_move());

    let moves = serde_json::to_value(tables::moves(&audits).column("san")).unwrap();
    assert_eq!(moves, json!({"text": ["Rf2"]}));
    assert_eq!(Gate::on([FindingKind::WinThrown]).failures(&audits[0]).len(), 1);
    assert_eq!(Gate::on([FindingKind::WrongResult]).failures(&audits[0]), []);

    let audit = serde_json::to_value(&audits[0]).unwrap();
    assert_eq!(audit["file"], "match.pgn");
    assert_eq!(audit["result"], "1/2-1/2");
    assert_eq!(audit["last"], json!(["black", "draw"]));
    assert_eq!(audit["findings"][0]["kind"], "win-thrown");
    assert_eq!(audit["findings"][0]["better"], "f1f8");
}

#[test]
fn cancelling_stops_an_audit() {
    let cancel = Cancel::new();
    let source = Source::new(Tables::embedded()).with_cancel(cancel.clone());
    let mut taken = 0;
    let read =
        Auditor::new(source, AuditOptions::default()).read("many", Cursor::new("1. e4 *\n\n".repeat(100)), |_| {
            taken += 1;
            cancel.cancel();
            Ok(())
        });
    assert!(matches!(read, Err(Error::Cancelled)));
    assert_eq!(taken, 1);
}

#[test]
fn a_claim_is_decided_from_a_file() {
    assert!(GameAtClaim::of_only_game(FAMOUS).unwrap().is_none());
    let second = NonZeroU64::new(2).unwrap();
    let game = GameAtClaim::of_numbered_game(FAMOUS, second)
        .unwrap()
        .at_ply(89)
        .unwrap();
    let decision = game
        .decide(&game.arbiter(Limit::FIFTY), None, Some("45...Re1"))
        .unwrap();
    assert!(decision.valid);
    assert_eq!(decision.article, "9.2.1");
    assert_eq!(tables::claim(&decision).height(), 1);
}
