//! What was asked about, and where the verdicts come from.

use serde::Serialize;
use shakmaty::{Color, Position};

use super::defence::Defence;
use super::setup::check_size;
use crate::chess::as_text;
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Limits;
use crate::engine::plan::{Method, Source};
use crate::error::{Result, invalid};

/// The positions that a result is about, and where its verdicts come from. Tables of results record it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Basis {
    /// The endgame.
    pub material: Material,
    /// The side that tries to win.
    #[serde(with = "as_text")]
    pub attacker: Color,
    /// Which of its positions count.
    pub filter: Filter,
    /// The limits in force.
    pub limits: Limits,
    /// Files, or the solver.
    pub method: Method,
}

impl Basis {
    /// For a whole endgame. Two bishops of one side on one colour are left out, unless `filter` asks for them.
    pub fn of_endgame(source: &Source, material: Material, attacker: Color, filter: Filter) -> Result<Basis> {
        check_size(material)?;
        let filter = filter.with_natural_bishops(material);
        filter.check(material)?;
        if filter.turn == Some(!attacker) {
            invalid!("a fortress is stated with the attacker to move, and here that is {attacker}");
        }
        Ok(Basis {
            material,
            attacker,
            filter,
            limits: source.limits().clone(),
            method: source.method_of_whole(material),
        })
    }

    /// For one position.
    pub fn of_defence(source: &Source, defence: &Defence) -> Basis {
        Basis {
            material: Material::of(defence.position.board()),
            attacker: defence.attacker,
            filter: Filter::default(),
            limits: source.limits().clone(),
            method: defence.judgement.method,
        }
    }
}
