//! Takes the surveys from the parts that separate jobs have made.

use std::path::PathBuf;

use crate::analysis::survey::{Part, Survey};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::Limits;
use crate::error::{Error, Result, invalid};
use crate::words::some_of;

/// The surveys of each endgame. Every one must have exactly one part, made with these `options`.
pub fn merged(
    files: &[PathBuf],
    endgames: &[Material],
    options: &str,
    (limits, filter): (&[Limits], &Filter),
) -> Result<Vec<Vec<Survey>>> {
    let parts = files
        .iter()
        .map(|path| Ok((path, Part::read(path)?)))
        .collect::<Result<Vec<_>>>()?;
    let mut surveys = Vec::new();
    let mut missing = Vec::new();
    for &material in endgames {
        // Without a filter, the other colouring is a mirror image.
        let fits = |part: &Part| {
            part.material == material || (*filter == Filter::default() && part.material == material.swapped())
        };
        match parts.iter().filter(|(_, part)| fits(part)).collect::<Vec<_>>()[..] {
            [] => missing.push(material),
            [(path, part)] if part.options != options => {
                return Err(Error::io(
                    path,
                    format_args!(
                        "this part was made with other options ({}) than this run's ({options})",
                        part.options
                    ),
                ));
            }
            [(path, part)] => surveys.push(
                part.surveys(material, limits, filter)
                    .ok_or_else(|| Error::io(path, "this part is damaged"))?,
            ),
            [(first, _), (second, _), ..] => {
                invalid!("{material} has two parts: {} and {}", first.display(), second.display())
            }
        }
    }
    if !missing.is_empty() {
        invalid!("there is no part for {}", some_of(&missing));
    }
    Ok(surveys)
}
