//! Endgames as people type them.

use std::str::FromStr;

use super::material::{MAX_TABLE_MEN, Material};
use crate::error::{Error, Result, invalid};

impl FromStr for Material {
    type Err = Error;

    fn from_str(text: &str) -> Result<Material> {
        let mut name = text.to_uppercase();
        for separator in ["VERSUS", "VS", "-", "–", "/", ":"] {
            name = name.replace(separator, "V");
        }
        name.retain(|c| !c.is_whitespace() && !"+._".contains(c));
        let Some(material) = Material::of_letters(&name) else {
            match nearest(&name) {
                Some(guess) => invalid!("`{text}` is not an endgame; did you mean {guess}?"),
                None => invalid!("`{text}` is not an endgame; write one as KRBvKR or \"R+B vs R\""),
            }
        };
        match material.men() {
            2 => invalid!("`{text}` is two bare kings; name an endgame such as KRBvKR"),
            ..=MAX_TABLE_MEN => Ok(material),
            men => invalid!("{material} has {men} men; Syzygy tables end at {MAX_TABLE_MEN}"),
        }
    }
}

fn nearest(typed: &str) -> Option<Material> {
    let typed: String = typed.chars().take(20).collect();
    // Among equally near names, the ones that people study come first.
    let famous = ["KRBvKR", "KNNvKP", "KBBvKN", "KRPvKR"]
        .map(|name| name.parse().ok())
        .into_iter()
        .flatten();
    famous
        .chain(
            Material::all(6)
                .into_iter()
                .flat_map(|material| [material, material.swapped()]),
        )
        .map(|material| {
            (
                strsim::damerau_levenshtein(&typed, &material.to_string().to_uppercase()),
                material,
            )
        })
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= 3)
        .map(|(_, material)| material)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &str) -> String {
        text.parse::<Material>()
            .map_or_else(|error| error.to_string(), |material| material.to_string())
    }

    #[test]
    fn reads_names_as_people_type_them() {
        for typed in ["KRBvKR", "KRBKR", "krb-kr", "RB-R", "R+B vs R", "B + R v. R", "KBRvKR"] {
            assert_eq!(name(typed), "KRBvKR", "{typed}");
        }
        assert_eq!(name("2N v P"), "KNNvKP");
        assert_eq!(name("KQvKBN"), "KQvKBN");
    }

    #[test]
    fn suggests_a_name_for_a_typo() {
        assert!(name("KRBvKT").ends_with("did you mean KRBvKR?"));
        assert!(name("KNNxKP").ends_with("did you mean KNNvKP?"));
        assert!(name("KQQQQvKQQQ").contains("9 men"));
    }
}
