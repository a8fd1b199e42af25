//! The library's enums as values of options.

use clap::{ValueEnum, builder::PossibleValue};
use strum::VariantArray;

use crate::{MoveKind, ZugzwangKind, lessons::Theme};

macro_rules! choices {
    ($($kind:ty),*) => {$(
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                Self::VARIANTS
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(<&'static str>::from(self).into())
            }
        }
    )*};
}

choices!(MoveKind, Theme, ZugzwangKind);
