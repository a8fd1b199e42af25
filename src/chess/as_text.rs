//! Chess values in serde, written as a chess player would: a position as FEN, a move in UCI, a side as `white`.
//!
//! A field asks for this with `#[serde(with = "as_text")]`. A move cannot be read back without its position, so a
//! type that holds one is only written.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shakmaty::{Bitboard, Color, Move, Piece, Role, Square};

/// A value that serde writes in another form.
pub(crate) trait Write {
    type Form: Serialize + DeserializeOwned;

    fn write(&self) -> Self::Form;
}

/// One that can be read back.
pub(crate) trait Read: Write + Sized {
    fn read(form: Self::Form) -> Option<Self>;
}

pub(crate) fn serialize<T: Write, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.write().serialize(serializer)
}

pub(crate) fn deserialize<'de, T: Read, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let form = T::Form::deserialize(deserializer)?;
    T::read(form).ok_or_else(|| D::Error::custom("this is not a position, side, piece or square"))
}

/// Declares how a type is written as a string, and read from one.
macro_rules! text_form {
    ($type:ty, $write:expr, $read:expr) => {
        impl $crate::chess::as_text::Write for $type {
            type Form = String;

            fn write(&self) -> String {
                $write(self)
            }
        }

        impl $crate::chess::as_text::Read for $type {
            fn read(text: String) -> Option<$type> {
                $read(text.as_str())
            }
        }
    };
}

pub(super) use text_form;

text_form!(Color, Color::to_string, |name: &str| name.parse().ok());
text_form!(Square, Square::to_string, |name: &str| name.parse().ok());
text_form!(Piece, |piece: &Piece| piece.char().into(), |letter: &str| {
    Piece::from_char(letter.parse().ok()?)
});
text_form!(Role, |role: &Role| role.upper_char().into(), |letter: &str| {
    Role::from_char(letter.parse().ok()?)
});

impl Write for Move {
    type Form = String;

    fn write(&self) -> String {
        self.to_uci(shakmaty::CastlingMode::Standard).to_string()
    }
}

impl Write for Bitboard {
    type Form = Vec<String>;

    fn write(&self) -> Vec<String> {
        self.into_iter().map(|square| square.write()).collect()
    }
}

impl Read for Bitboard {
    fn read(squares: Vec<String>) -> Option<Bitboard> {
        squares.into_iter().map(Square::read).collect()
    }
}

impl<T: Write> Write for Option<T> {
    type Form = Option<T::Form>;

    fn write(&self) -> Self::Form {
        self.as_ref().map(T::write)
    }
}

impl<T: Read> Read for Option<T> {
    fn read(form: Self::Form) -> Option<Option<T>> {
        match form {
            None => Some(None),
            Some(form) => T::read(form).map(Some),
        }
    }
}

impl<T: Write, E: Clone + Serialize + DeserializeOwned> Write for Result<T, E> {
    type Form = Result<T::Form, E>;

    fn write(&self) -> Self::Form {
        self.as_ref().map(T::write).map_err(E::clone)
    }
}

impl<T: Read, E: Clone + Serialize + DeserializeOwned> Read for Result<T, E> {
    fn read(form: Self::Form) -> Option<Result<T, E>> {
        form.map(T::read).transpose()
    }
}

impl<T: Write> Write for Vec<T> {
    type Form = Vec<T::Form>;

    fn write(&self) -> Self::Form {
        self.iter().map(T::write).collect()
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(forms: Self::Form) -> Option<Vec<T>> {
        forms.into_iter().map(T::read).collect()
    }
}

impl<A: Write, B: Write> Write for (A, B) {
    type Form = (A::Form, B::Form);

    fn write(&self) -> Self::Form {
        (self.0.write(), self.1.write())
    }
}

impl<A: Read, B: Read> Read for (A, B) {
    fn read((first, second): Self::Form) -> Option<(A, B)> {
        Some((A::read(first)?, B::read(second)?))
    }
}

/// A list of pairs, since JSON has only text for keys.
impl<K: Write, V: Write> Write for BTreeMap<K, V> {
    type Form = Vec<(K::Form, V::Form)>;

    fn write(&self) -> Self::Form {
        self.iter().map(|(key, value)| (key.write(), value.write())).collect()
    }
}

impl<K: Read + Ord, V: Read> Read for BTreeMap<K, V> {
    fn read(pairs: Self::Form) -> Option<BTreeMap<K, V>> {
        pairs.into_iter().map(<(K, V)>::read).collect()
    }
}

/// A value for each square. serde itself stops at arrays of 32.
impl<T: Write> Write for [T; 64] {
    type Form = Vec<T::Form>;

    fn write(&self) -> Self::Form {
        self.iter().map(T::write).collect()
    }
}

impl<T: Read> Read for [T; 64] {
    fn read(forms: Self::Form) -> Option<[T; 64]> {
        Vec::<T>::read(forms)?.try_into().ok()
    }
}

/// Lets types that have serde of their own stand in a list or a map beside those above.
macro_rules! own_form {
    ($($type:ty),*) => {$(
        impl $crate::chess::as_text::Write for $type {
            type Form = $type;

            fn write(&self) -> $type {
                *self
            }
        }

        impl $crate::chess::as_text::Read for $type {
            fn read(form: $type) -> Option<$type> {
                Some(form)
            }
        }
    )*};
}
pub(crate) use own_form;

own_form!(u32, u64);

/// Gives one of our own types serde, in the form that it is displayed and parsed.
macro_rules! serde_as_displayed {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<$type, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(deserializer)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_displayed;
