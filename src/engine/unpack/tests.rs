//! Files that are damaged behind a sound checksum.

use std::path::Path;
use std::{env, fs};

use shakmaty::Color;

use crate::analysis::survey::random_position;
use crate::chess::filter::Filter;
use crate::engine::plan::Source;
use crate::judge::{Judge, Precision};
use crate::syzygy::{Tables, checksum};

/// Such damage reaches the readers. They must refuse it or read nonsense, but never panic,
/// and nonsense must not pass for the solver's values.
#[test]
fn damage_behind_a_sound_checksum() {
    const NAMES: [&str; 8] = [
        "KRvK.rtbz",
        "KPvK.rtbw",
        "KQvK.rtbw",
        "KPvK.rtbz",
        "KQvK.rtbz",
        "KPvK.rtbw",
        "KRvK.rtbw",
        "KBBvK.rtbz",
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(2);
    let rounds = 400 * env::var("HALFMOVE_FUZZ").map_or(1, |times| times.parse().unwrap());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tables");
    let mut refused = 0;
    let mut answered = 0;
    for name in NAMES.iter().cycle().take(rounds) {
        let mut bytes = fs::read(root.join(name)).unwrap();
        let body = bytes.len() - 16;
        for _ in 0..rng.usize(1..4) {
            let reach = rng.choice([40, 200, body]).unwrap().min(body);
            bytes[rng.usize(4..reach)] = rng.u8(..);
        }
        let sum = checksum(&bytes[..body]);
        bytes[body..].copy_from_slice(&sum);
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let source = Source::new(Tables::open([&path, &root]).unwrap());
        let material = name[..name.len() - 5].parse().unwrap();
        refused += usize::from(source.compare_with_solver(&[material]).unwrap()[0].is_err());
        let random = |turn| random_position(material, turn, &Filter::default(), &mut rng).unwrap();
        let positions: Vec<_> = Color::ALL.repeat(10).into_iter().map(random).collect();
        answered += Judge::new(source)
            .judge_all(&positions, Precision::Plies)
            .iter()
            .flatten()
            .count();
    }
    assert!(refused > rounds / 2, "{refused} refused");
    // Single probes get past the header often enough to reach the damage.
    assert!(answered > 5 * rounds, "{answered} answered");
}
