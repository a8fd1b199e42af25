//! A seeded uniform sample of an endgame, for where the atlas does not reach.

use fastrand::Rng;
use shakmaty::{Board, Chess, Color, Position, Role, Square};

use super::{SurveyOptions, Tally};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Verdict, position};
use crate::engine::plan::Source;
use crate::error::{Result, invalid};
use crate::judge::{Judge, Judgement, Precision};

pub(super) const BATCH: u64 = 1 << 16;
/// A filter that keeps fewer than about one placement in this many is refused.
const TRIES: usize = 1_000_000;

/// A legal placement that `filter` keeps, each as likely as any other.
pub(crate) fn random_position(material: Material, turn: Color, filter: &Filter, rng: &mut Rng) -> Result<Chess> {
    for _ in 0..TRIES {
        let mut board = Board::empty();
        for piece in material.pieces() {
            let squares = if piece.role == Role::Pawn { 8..56 } else { 0..64 };
            board.set_piece_at(Square::new(rng.u32(squares)), piece);
        }
        let has_every_man = board.occupied().count() == material.men();
        if has_every_man
            && let Some(position) = position(board, turn)
            && (filter.keeps_every_placement() || filter.keeps(&position))
        {
            return Ok(position);
        }
    }
    invalid!("the filter keeps too few positions of {material} to sample them")
}

pub(super) fn sample(source: &Source, material: Material, size: u64, options: &SurveyOptions) -> Result<Vec<Tally>> {
    let judge = Judge::new(source.clone());
    let of_side = |turn: Color| {
        let kinds = material.kinds().filter(|_| options.squares);
        let mut tally = Tally::new(turn, source.limits().of(material), kinds);
        let mut rng = Rng::with_seed(options.seed.wrapping_mul(2) + u64::from(turn.is_black()));
        for done in (0..size).step_by(BATCH as usize) {
            let drawn = (0..BATCH.min(size - done)).map(|_| random_position(material, turn, &options.filter, &mut rng));
            let positions = drawn.collect::<Result<Vec<_>>>()?;
            let judgements = judge.each(&positions, |prober, position| {
                prober.judgement(position, Precision::Verdict)
            });
            for (position, judgement) in positions.into_iter().zip(judgements) {
                add(&mut tally, position, judgement?);
            }
        }
        Ok(tally)
    };
    options.filter.turns().map(of_side).collect()
}

fn add(tally: &mut Tally, position: Chess, judgement: Judgement) {
    let Judgement { verdict, plies, .. } = judgement;
    tally.counts[verdict] += 1;
    for (kind, squares) in &mut tally.squares {
        for square in position.board().by_piece(*kind) {
            squares[square as usize][verdict] += 1;
        }
    }
    if verdict != Verdict::Draw && judgement.has_distance {
        *tally.distances.entry((verdict, plies)).or_default() += 1;
        if tally.longest.get(&verdict).is_none_or(|(most, _)| plies > *most) {
            tally.longest.insert(verdict, (plies, position));
        }
    }
}

/// Wilson's 95% interval for a share seen `hits` times in `trials`: its lower end, and its upper.
pub fn interval(hits: u64, trials: u64) -> Option<(f64, f64)> {
    const Z: f64 = 1.959_963_984_540_054;
    if trials == 0 {
        return None;
    }
    let misses = (trials - hits) as f64;
    let centre = hits as f64 + Z * Z / 2.0;
    let spread = Z * (hits as f64 * misses / trials as f64 + Z * Z / 4.0).sqrt();
    let share = |count: f64| (count / (trials as f64 + Z * Z)).clamp(0.0, 1.0);
    let low = if hits == 0 { 0.0 } else { share(centre - spread) };
    let high = if hits == trials { 1.0 } else { share(centre + spread) };
    Some((low, high))
}
