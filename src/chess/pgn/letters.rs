//! The letters that other languages give the pieces.

/// The piece letters of one language.
pub(super) struct Letters {
    pub language: &'static str,
    /// For king, queen, rook, bishop and knight. `|` parts the spellings of one name.
    names: [&'static str; 5],
}

pub(super) static FOREIGN: [Letters; 15] = [
    Letters::new("German or Scandinavian", ["K", "D", "T", "L", "S"]),
    Letters::new("French", ["R", "D", "T", "F", "C"]),
    Letters::new("Spanish or Italian", ["R", "D", "T", "A", "C"]),
    Letters::new("Portuguese", ["R", "D", "T", "B", "C"]),
    Letters::new("Romanian", ["R", "D", "T", "N", "C"]),
    Letters::new("Dutch", ["K", "D", "T", "L", "P"]),
    Letters::new("Finnish", ["K", "D", "T", "L", "R"]),
    Letters::new("Icelandic", ["K", "D", "H", "B", "R"]),
    Letters::new("Polish", ["K", "H", "W", "G", "S"]),
    Letters::new("Czech or Slovak", ["K", "D", "V", "S", "J"]),
    Letters::new("Hungarian", ["K", "V", "B", "F", "H"]),
    Letters::new("Turkish", ["Ş|S", "V", "K", "F", "A"]),
    Letters::new("Greek", ["Ρ", "Β", "Π", "Α", "Ι"]),
    // Typists mix the Cyrillic letters with the Latin ones that look like them.
    Letters::new("Russian or Ukrainian", ["Кр|Kp|Кp|Kр", "Ф", "Л|Т", "С|C", "К|K"]),
    Letters::new("Bulgarian", ["Ц", "Д", "Т", "О", "К"]),
];

impl Letters {
    const fn new(language: &'static str, names: [&'static str; 5]) -> Letters {
        Letters { language, names }
    }

    /// The move with English letters, unless it has a capital that is none of these.
    pub fn translate(&self, mut text: &str) -> Option<String> {
        let mut english = String::new();
        while let Some(first) = text.chars().next() {
            if let Some((piece, rest)) = self.strip_piece(text) {
                english.push(piece);
                text = rest;
            } else if first.is_uppercase() && first != 'O' {
                return None;
            } else {
                english.push(latin_look_alike(first));
                text = &text[first.len_utf8()..];
            }
        }
        Some(english)
    }

    /// If `text` begins with a piece's name: its English letter, and the rest of the text.
    fn strip_piece<'a>(&self, text: &'a str) -> Option<(char, &'a str)> {
        for (spellings, piece) in self.names.iter().zip("KQRBN".chars()) {
            if let Some(rest) = spellings.split('|').find_map(|name| text.strip_prefix(name)) {
                return Some((piece, rest));
            }
        }
        None
    }
}

/// The Latin letter for a Cyrillic one that is typed for a file or a capture.
fn latin_look_alike(letter: char) -> char {
    match letter {
        'а' => 'a',
        'с' => 'c',
        'е' => 'e',
        'х' => 'x',
        other => other,
    }
}

/// Whether a move has a capital that English does not use.
pub(super) fn has_foreign_capital(text: &str) -> bool {
    text.chars().any(|c| c.is_uppercase() && !"KQRBNPO".contains(c))
}
