//! The letters that other languages give the pieces.

/// A language, and its names for king, queen, rook, bishop and knight. `|` parts the spellings of one name.
pub(super) struct Letters(pub &'static str, [&'static str; 5]);

pub(super) static FOREIGN: [Letters; 15] = [
    Letters("German or Scandinavian", ["K", "D", "T", "L", "S"]),
    Letters("French", ["R", "D", "T", "F", "C"]),
    Letters("Spanish or Italian", ["R", "D", "T", "A", "C"]),
    Letters("Portuguese", ["R", "D", "T", "B", "C"]),
    Letters("Romanian", ["R", "D", "T", "N", "C"]),
    Letters("Dutch", ["K", "D", "T", "L", "P"]),
    Letters("Finnish", ["K", "D", "T", "L", "R"]),
    Letters("Icelandic", ["K", "D", "H", "B", "R"]),
    Letters("Polish", ["K", "H", "W", "G", "S"]),
    Letters("Czech or Slovak", ["K", "D", "V", "S", "J"]),
    Letters("Hungarian", ["K", "V", "B", "F", "H"]),
    Letters("Turkish", ["Ş|S", "V", "K", "F", "A"]),
    Letters("Greek", ["Ρ", "Β", "Π", "Α", "Ι"]),
    // Typists mix the Cyrillic letters with the Latin ones that look like them.
    Letters("Russian or Ukrainian", ["Кр|Kp|Кp|Kр", "Ф", "Л|Т", "С|C", "К|K"]),
    Letters("Bulgarian", ["Ц", "Д", "Т", "О", "К"]),
];

impl Letters {
    /// The move with English letters, unless it has a capital that is none of these.
    pub fn translate(&self, mut text: &str) -> Option<String> {
        let mut english = String::new();
        while let Some(first) = text.chars().next() {
            let mut spellings = self
                .1
                .iter()
                .zip("KQRBN".chars())
                .flat_map(|(names, piece)| names.split('|').map(move |name| (name, piece)));
            let (letter, length) = match (spellings.find(|(name, _)| text.starts_with(name)), first) {
                (Some((name, piece)), _) => (piece, name.len()),
                (None, 'а') => ('a', first.len_utf8()),
                (None, 'с') => ('c', first.len_utf8()),
                (None, 'е') => ('e', first.len_utf8()),
                (None, 'х') => ('x', first.len_utf8()),
                (None, _) if first.is_uppercase() && first != 'O' => return None,
                (None, _) => (first, first.len_utf8()),
            };
            english.push(letter);
            text = &text[length..];
        }
        Some(english)
    }
}

/// Whether a move has a capital that English does not use.
pub(super) fn is_foreign(text: &str) -> bool {
    text.chars().any(|c| c.is_uppercase() && !"KQRBNPO".contains(c))
}
