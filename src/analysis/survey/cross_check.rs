//! Sets an endgame's files against the solver on seeded positions, where they are too large to be read whole.

use fastrand::Rng;
use shakmaty::fen::Fen;
use shakmaty::{Color, EnPassantMode};

use super::sample::{BATCH, random_position};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::engine::plan::Source;
use crate::error::{Error, Result};
use crate::judge::{Judge, Precision, whereabouts};

const POSITIONS: u64 = 1_000_000;

pub fn cross_check(source: &Source, material: Material) -> Result<()> {
    let files = source.files_alone();
    let solver = source.files_alone().solving();
    files.check(material)?;
    solver.solve([material])?;
    let judges = [files, solver].map(Judge::new);
    let mut rng = Rng::with_seed(0);
    for done in (0..POSITIONS).step_by(BATCH as usize) {
        let draw = |at: u64| {
            random_position(
                material,
                Color::from_white(at.is_multiple_of(2)),
                &Filter::default(),
                &mut rng,
            )
        };
        let positions = (done..POSITIONS.min(done + BATCH))
            .map(draw)
            .collect::<Result<Vec<_>>>()?;
        let [read, solved] = judges.each_ref().map(|judge| {
            judge.each_by(&positions, whereabouts, |prober, position| {
                prober.judgement(position, Precision::Verdict)
            })
        });
        for ((position, read), solved) in positions.iter().zip(read).zip(solved) {
            let read = read?;
            let solved = solved?;
            let allowed = read.dtz.abs()..=read.dtz.abs() + i32::from(read.rounded);
            if read.verdict != solved.verdict || !allowed.contains(&solved.dtz.abs()) {
                return Err(Error::Invalid(format!(
                    "the files give {} with DTZ {} for {}, and the solver {} with {}",
                    read.verdict,
                    read.dtz,
                    Fen::from_position(position, EnPassantMode::Legal),
                    solved.verdict,
                    solved.dtz
                )));
            }
        }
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
