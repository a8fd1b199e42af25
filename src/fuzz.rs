//! Every reader that we wrote, behind one signature, for `fuzz/run`. None may panic, whatever the bytes.

use std::fs;
use std::io::Cursor;
use std::sync::LazyLock;

use shakmaty::Color;

use crate::analysis::games::{AuditOptions, Auditor, Item};
use crate::analysis::positions::{PositionFile, Reading};
use crate::analysis::survey::{Baseline, Part, PartTerms, random_position};
use crate::chess::fen::{fen_of, parse_position};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Date, Limit, Limits, TimeControl};
use crate::engine::plan::Source;
use crate::engine::store::Store;
use crate::judge::{Judge, Precision};
use crate::system::input::Lines;
use crate::syzygy::{Tables, checksum};

/// Says whether the bytes were read as something.
pub type Reader = fn(&[u8]) -> bool;

/// By name.
pub const READERS: [(&str, Reader); 6] = [
    ("text", text),
    ("positions", positions),
    ("games", games),
    ("surveys", surveys),
    ("store", crate::engine::store::fuzz::read),
    ("syzygy", syzygy),
];

fn text(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let _ = (text.parse::<Limit>(), text.parse::<Date>(), TimeControl::of_tag(&text));
    let material = text
        .parse::<Material>()
        .inspect(|&material| assert_eq!(material.to_string().parse().ok(), Some(material)));
    let position = parse_position(&text)
        .inspect(|position| assert_eq!(parse_position(&fen_of(position)).ok().as_ref(), Some(position)));
    material.is_ok() || position.is_ok()
}

fn lines(bytes: &[u8]) -> crate::error::Result<Lines> {
    Lines::new("input", Cursor::new(bytes.to_vec()))
}

fn positions(bytes: &[u8]) -> bool {
    let file = lines(bytes).and_then(|lines| {
        PositionFile::new(
            lines,
            Reading {
                column: None,
                overrides_clocks: false,
            },
        )
    });
    let records = file
        .ok()
        .and_then(|mut file| file.next_records(1000))
        .unwrap_or_default();
    for record in records.iter().filter(|record| record.expects_something()) {
        record.mismatches(None, None);
    }
    records.iter().any(|record| record.position.is_ok())
}

fn games(bytes: &[u8]) -> bool {
    static SOURCE: LazyLock<Source> = LazyLock::new(|| Source::new(Tables::embedded()));
    let options = AuditOptions {
        annotate: true,
        without_tables: true,
        detail: Some(|_| true),
        ..AuditOptions::default()
    };
    let mut is_read = false;
    let _ = Auditor::new(SOURCE.clone(), options).read("input", Cursor::new(bytes.to_vec()), |item| {
        is_read |= matches!(item, Item::Game(game) if game.error.is_none());
        Ok(())
    });
    is_read
}

fn surveys(bytes: &[u8]) -> bool {
    let terms = PartTerms {
        options: String::new(),
        limits: vec![Limits::default()],
        filter: Filter::default(),
    };
    let part = Part::parse(bytes).and_then(|part| part.surveys(part.material(), &terms));
    part.is_some() || lines(bytes).and_then(Baseline::read).is_ok()
}

/// Whether a table, given its checksum anew, passes for the solver's values. It is read as each kind that it could be.
fn syzygy(bytes: &[u8]) -> bool {
    static STORE: LazyLock<Store> = LazyLock::new(Store::temporary);
    let folder = tempfile::tempdir().expect("there is room");
    let body = &bytes[..bytes.len().saturating_sub(16)];
    let ending = if bytes.first() == Some(&0x71) { "rtbw" } else { "rtbz" };
    let has_pawns = bytes.get(4).is_some_and(|flags| flags & 2 != 0);
    let is_sound = |name: &&str| {
        let path = folder.path().join(format!("{name}.{ending}"));
        fs::write(&path, [body, &checksum(body)].concat()).expect("there is room");
        let source = Source::new(Tables::embedded().with_first(path)).with_store(STORE.clone());
        let material = name.parse().expect("it is a name");
        let mut rng = fastrand::Rng::with_seed(0);
        let random = |turn| random_position(material, turn, &Filter::default(), &mut rng).expect("there is no filter");
        let positions: Vec<_> = Color::ALL.repeat(5).into_iter().map(random).collect();
        Judge::new(source.clone()).judge_all(&positions, Precision::Verdict);
        source
            .compare_with_solver(&[material])
            .is_ok_and(|compared| compared[0].is_ok())
    };
    let endgames: &[&str] = if has_pawns { &["KPvK"] } else { &["KRvK", "KQvK"] };
    endgames.iter().any(is_sound)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::READERS;

    fn root() -> &'static Path {
        Path::new(env!("CARGO_MANIFEST_DIR"))
    }

    /// The seeds are sound, so each reader gets to their end.
    #[test]
    fn seeds_are_read() {
        let listed = fs::read_to_string(root().join("fuzz/seeds.txt")).unwrap();
        for (name, read) in READERS {
            let seeds: Vec<_> = listed
                .lines()
                .filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '))
                .collect();
            assert!(!seeds.is_empty());
            for seed in seeds {
                assert!(read(&fs::read(root().join(seed)).unwrap()), "{seed}");
            }
        }
    }

    /// Each of these inputs was once misread, or made its reader fail. No reader may panic on any of them.
    #[test]
    fn findings_do_no_harm() {
        let files = walkdir::WalkDir::new(root().join("fuzz/findings"))
            .into_iter()
            .map(Result::unwrap);
        let findings: Vec<_> = files.filter(|entry| entry.file_type().is_file()).collect();
        assert!(!findings.is_empty());
        for finding in findings {
            let bytes = fs::read(finding.path()).unwrap();
            for (_, read) in READERS {
                read(&bytes);
            }
        }
    }
}
