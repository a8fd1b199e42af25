//! The results of this module as tables. docs/fortresses.md describes their columns.

use super::basis::Basis;
use super::breaks::Break;
use super::proved::Fortress;
use super::setup::in_letters;
use super::shelter::Shelter;
use super::squares::{JudgedSquare, SafeSquares};
use super::strength::RankedSetUp;
use crate::analysis::table::{Table, TableBuilder};
use crate::chess::fen::fen_of;
use crate::chess::rules::Cause;

/// Finishes a table with the columns that say how it was made.
fn with_basis<R: Sync>(table: TableBuilder<R>, basis: &Basis) -> Table {
    table
        .with("limit", |_| basis.limits.to_string())
        .with("source", |_| basis.method.name())
        .with("sample", |_| false)
        .with("filter", |_| basis.filter.to_string())
        .done()
}

/// `fortresses`: a row for each. The command names them with [`title_of`](crate::teach::named::title_of).
///
/// ```
/// use halfmove::analysis::fortress::{Basis, tables};
/// use halfmove::teach::named::title_of;
/// use halfmove::{Discovery, Filter, Source, Tables, shakmaty::Color};
///
/// let source = Source::new(Tables::embedded());
/// let basis = Basis::of_endgame(&source, "KPvK".parse()?, Color::White, Filter::default())?;
/// let found = Discovery::of(&source, basis.material, basis.attacker, &basis.filter)?;
/// assert_eq!(tables::fortresses(&found.fortresses, title_of, &basis).height(), 3);
/// # Ok::<(), halfmove::Error>(())
/// ```
pub fn fortresses(fortresses: &[Fortress], name: fn(&Fortress) -> String, basis: &Basis) -> Table {
    let copies = |fortress: &Fortress| {
        let zones: Vec<_> = fortress.copies.iter().map(|copy| copy.zone.to_string()).collect();
        zones.join("|")
    };
    let table = Table::of(fortresses)
        .with("material", Fortress::material)
        .with("name", name)
        .with("size", |fortress| fortress.zone.size())
        .with("zone", |fortress| fortress.zone.to_string())
        .with("positions", |fortress| fortress.positions)
        .with("fen", |fortress| fen_of(&fortress.position))
        .with("rule", |fortress| fortress.zone.in_words())
        .with("attack", Fortress::attack)
        .with("copies", copies);
    with_basis(table, basis)
}

/// `shelters`: a row for each placement of the pawns.
pub fn shelters(shelters: &[Shelter], basis: &Basis) -> Table {
    let king_squares = |shelter: &Shelter| {
        let squares: Vec<_> = shelter
            .king_squares()
            .into_iter()
            .map(|square| square.to_string())
            .collect();
        squares.join(" ")
    };
    let safest_corner = |shelter: &Shelter| shelter.corners().first().copied();
    let table = Table::of(shelters)
        .with("material", |_| basis.material)
        .with("pawns", |shelter| in_letters(shelter.pawns.iter().copied()))
        .with("holds_in_theory", |shelter| shelter.all.in_theory())
        .with("holds_with_rule", |shelter| shelter.all.with_rule())
        .with("king_squares", king_squares)
        .with("corner", |shelter| Some(safest_corner(shelter)?.square.to_string()))
        .with("corner_saved", |shelter| Some(safest_corner(shelter)?.saved));
    with_basis(table, basis)
}

/// `setups`: a row for each. There may be millions, so a caller may want to pass a part at a time.
pub fn setups(setups: &[RankedSetUp], basis: &Basis) -> Table {
    let table = Table::of(setups)
        .with("setup", |ranked| ranked.setup.to_string())
        .with("holds_in_theory", |ranked| ranked.strength.in_theory())
        .with("holds_with_rule", |ranked| ranked.strength.with_rule())
        .with("holds_under_siege", |ranked| ranked.strength.under_siege())
        .with("material", |_| basis.material);
    with_basis(table, basis)
}

/// `breaks`: a row for each winning position.
pub fn breaks(breaks: &[Break]) -> Table {
    Table::of(breaks)
        .with("setup", |broken| broken.setup.to_string())
        .with("fen", |broken| fen_of(&broken.position))
        .done()
}

/// `squares`: a row for each square of each defending man.
pub fn squares(men: &[SafeSquares]) -> Table {
    let mut rows: Vec<(&SafeSquares, &JudgedSquare)> = Vec::new();
    for man in men {
        rows.extend(man.squares.iter().map(|judged| (man, judged)));
    }
    Table::of(&rows)
        .with("piece", |(moved, _)| moved.man.char().to_string())
        .with("from", |(moved, _)| moved.from.to_string())
        .with("square", |(_, judged)| judged.square.to_string())
        .with("status", |(_, judged)| <&str>::from(judged.safety))
        .with("turn", |(moved, _)| moved.turn)
        .with("verdict", |(_, judged)| judged.judgement.verdict)
        .with("cause", |(_, judged)| judged.judgement.cause.map(Cause::name))
        .with("dtz", |(_, judged)| judged.judgement.known_dtz())
        .with("limit", |(_, judged)| judged.judgement.limit)
        .with("source", |(_, judged)| judged.judgement.method.name())
        .done()
}
