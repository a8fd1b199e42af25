//! Sets an endgame's files against the solver on seeded positions, where they are too large to be read whole.

use fastrand::Rng;
use shakmaty::{Chess, Color};

use super::sample::{BATCH, random_position};
use crate::chess::fen::fen_of;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::engine::plan::Source;
use crate::error::{Result, invalid};
use crate::judge::{Judge, Judgement, Precision, place_in_file};

const POSITIONS: u64 = 1_000_000;

/// Fails if the files of `material` and the solver disagree on any of a million seeded positions.
pub fn cross_check(source: &Source, material: Material) -> Result<()> {
    let files = Judge::new(source.files_alone());
    let solver = Judge::new(source.files_alone().solving());
    files.source().check(material)?;
    solver.source().solve([material])?;

    let mut rng = Rng::with_seed(0);
    for done in (0..POSITIONS).step_by(BATCH as usize) {
        let mut positions = Vec::new();
        for number in done..POSITIONS.min(done + BATCH) {
            let turn = Color::from_white(number.is_multiple_of(2));
            positions.push(random_position(material, turn, &Filter::default(), &mut rng)?);
        }
        let judgements = |judge: &Judge| {
            judge.each_by(&positions, place_in_file, |prober, position| {
                prober.judgement(position, Precision::Verdict)
            })
        };
        for ((position, read), solved) in positions.iter().zip(judgements(&files)).zip(judgements(&solver)) {
            compare(position, read?, solved?)?;
        }
    }
    Ok(())
}

fn compare(position: &Chess, read: Judgement, solved: Judgement) -> Result<()> {
    let allowed = read.dtz.abs()..=read.dtz.abs() + i32::from(read.rounded);
    if read.verdict != solved.verdict || !allowed.contains(&solved.dtz.abs()) {
        invalid!(
            "the files give {} with DTZ {} for {}, and the solver {} with {}",
            read.verdict,
            read.dtz,
            fen_of(position),
            solved.verdict,
            solved.dtz
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;
    use crate::syzygy::{Tables, checksum};

    #[test]
    fn a_well_formed_file_with_wrong_distances_is_caught() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tables");
        let folder = tempfile::tempdir().unwrap();
        let check = || {
            cross_check(
                &Source::new(Tables::open([folder.path(), &root]).unwrap()),
                "KRvK".parse().unwrap(),
            )
        };
        check().unwrap();
        // The queen's distances, under a header that lists a rook as its third man.
        let mut bytes = fs::read(root.join("KQvK.rtbz")).unwrap();
        bytes[8] = shakmaty::Role::Rook as u8;
        let body = bytes.len() - 16;
        let sum = checksum(&bytes[..body]);
        bytes[body..].copy_from_slice(&sum);
        fs::write(folder.path().join("KRvK.rtbz"), bytes).unwrap();
        let error = check().unwrap_err().to_string();
        assert!(error.starts_with("the files give"), "{error}");
    }
}
