//! The library of named positions. docs/fortresses.md gives the sources of the names.

use serde::Serialize;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Move, Position, attacks};

use crate::analysis::fortress::Fortress;
use crate::analysis::table::Table;
use crate::chess::fen::{fen_of, parse_position};
use crate::chess::material::{Material, role_name};
use crate::chess::rules::position;
use crate::chess::symmetry::Symmetry;
use crate::words::{capitalized, list};

/// A misspelt name is at least so like the right one, from 0 to 1.
const LIKENESS: f64 = 0.6;

/// A well-known position.
///
/// ```
/// use halfmove::teach::named::Named;
///
/// let named = Named::find("The Szén position").expect("the library has it");
/// assert_eq!((named.name, named.material().to_string()), ("szen", "KRBvKR".into()));
/// ```
#[derive(Debug, Serialize)]
pub struct Named {
    /// What a user types, such as `safe-corner`.
    pub name: &'static str,
    /// Other names that are understood, beside the title.
    aliases: &'static [&'static str],
    /// Its heading.
    pub title: &'static str,
    /// The board and the side to move.
    pub fen: &'static str,
    /// The thematic first move, in SAN.
    key: &'static str,
    /// What it teaches, in a sentence or two.
    pub idea: &'static str,
}

/// Fortresses, active defences, and then wins.
pub static LIBRARY: [Named; 20] = [
    Named {
        name: "wrong-bishop",
        aliases: &[],
        title: "The wrong bishop",
        fen: "7k/8/8/8/8/3B4/7P/4K3 w",
        key: "h4",
        idea: "The bishop cannot control the corner where the rook's pawn queens, so nothing drives the king out.",
    },
    Named {
        name: "knight-and-pawn",
        aliases: &[],
        title: "Knight and pawn on the seventh",
        fen: "7k/7P/8/6N1/8/8/8/K7 w",
        key: "Kb2",
        idea: "The knight is tied to the pawn, and when the king comes to guard it, it is stalemate.",
    },
    Named {
        name: "bishop-pawn",
        aliases: &[],
        title: "Bishop's pawn against queen",
        fen: "K7/8/8/8/8/1Q6/2p5/k7 w",
        key: "Qc3+",
        idea: "The king goes to the corner and leaves the pawn, since taking it is stalemate. The attacker never gains a move for his king.",
    },
    Named {
        name: "rook-pawn",
        aliases: &[],
        title: "Rook's pawn against queen",
        fen: "8/8/8/4K3/3Q4/8/p7/1k6 w",
        key: "Qb4+",
        idea: "The king hides in front of the pawn, where he is stalemated if the attacker spends a move on his king.",
    },
    Named {
        name: "rook-shuttle",
        aliases: &[],
        title: "Rook and knight's pawn against queen",
        fen: "6k1/6p1/5r2/8/8/3K4/8/Q7 w",
        key: "Ke4",
        idea: "The rook shuttles between the two squares that the pawn guards, and the attacking king never crosses its rank.",
    },
    Named {
        name: "rook-shuttle-f",
        aliases: &[],
        title: "Rook and bishop's pawn against queen",
        fen: "6k1/5p2/4r3/8/8/3K4/8/Q7 w",
        key: "Kd4",
        idea: "The rook shuttles between the two squares that the pawn guards, and the king stays next to the pawn.",
    },
    Named {
        name: "karstedt",
        aliases: &[],
        title: "The Karstedt fortress",
        fen: "6k1/6b1/4K3/4nQ2/8/8/8/8 b",
        key: "Kh8",
        idea: "Bishop and knight stand on the long diagonal and keep the attacking king away from the corner.",
    },
    Named {
        name: "lolli-bishops",
        aliases: &[],
        title: "Lolli's two bishops",
        fen: "8/6k1/4Qbb1/8/6K1/8/8/8 w",
        key: "Qd7+",
        idea: "The bishops stand side by side in front of their king, where they keep the attacking king away.",
    },
    Named {
        name: "safe-corner",
        aliases: &["safe corner against rook"],
        title: "The safe corner against a rook",
        fen: "6bk/8/8/8/8/8/2K5/R7 w",
        key: "Kd3",
        idea: "The king makes for a corner that his bishop cannot reach. There the bishop blocks a check, and pinning it gives stalemate.",
    },
    Named {
        name: "opposite-bishops",
        aliases: &[],
        title: "Opposite bishops",
        fen: "8/4k3/4P3/3K1B2/8/8/1b6/8 w",
        key: "Kc6",
        idea: "The king blocks the pawn on a square that the attacking bishop cannot reach, and his own bishop makes the waiting moves.",
    },
    Named {
        name: "third-rank",
        aliases: &[],
        title: "Philidor's third-rank defence",
        fen: "4k3/7R/r7/3KP3/8/8/8/8 w",
        key: "e6",
        idea: "The rook guards its third rank to keep the king out. Once the pawn steps on to that rank, the rook checks from behind.",
    },
    Named {
        name: "vancura",
        aliases: &[],
        title: "The Vancura defence",
        fen: "R7/6k1/P4r2/8/2K5/8/8/8 w",
        key: "Kb5",
        idea: "The rook attacks the pawn from the side, and checks from there whenever the king comes to guard it.",
    },
    Named {
        name: "cochrane",
        aliases: &[],
        title: "The Cochrane defence",
        fen: "4k3/R7/8/3K4/4B3/8/8/4r3 b",
        key: "Kf8",
        idea: "The rook stays behind the bishop, which ties the attacking king to it. That king has stepped to one side, so the defending king goes the other way.",
    },
    Named {
        name: "second-rank",
        aliases: &[],
        title: "The second-rank defence",
        fen: "8/3kr3/7R/3KB3/8/8/8/8 b",
        key: "Rf7",
        idea: "King and rook stay together on the rank next to the edge.",
    },
    Named {
        name: "szen",
        aliases: &[],
        title: "The Szén position",
        fen: "2rk4/8/4K3/4B3/8/8/8/1R6 b",
        key: "Rc2",
        idea: "The kings are a knight's move apart, and the rook guards the file beside its king, ready to block a check.",
    },
    Named {
        name: "beyond-troitzky",
        aliases: &[],
        title: "A pawn beyond the Troitzky line",
        fen: "2k5/8/2K5/3N4/8/p7/N7/8 b",
        key: "Kd8",
        idea: "The pawn queens soon after the blockading knight leaves. The king draws unless he is shut in a corner that this knight can reach in time.",
    },
    Named {
        name: "philidor",
        aliases: &[],
        title: "The Philidor position",
        fen: "3k4/4r3/3K4/3B4/8/8/8/5R2 w",
        key: "Rf8+",
        idea: "The kings face each other on a centre file, and the bishop shields its king from behind.",
    },
    Named {
        name: "lolli",
        aliases: &[],
        title: "The Lolli position",
        fen: "2k5/3r4/2K5/2B5/8/8/8/4R3 w",
        key: "Re8+",
        idea: "Philidor's position, one file nearer the corner.",
    },
    Named {
        name: "troitzky",
        aliases: &[],
        title: "The Troitzky line",
        fen: "6N1/8/8/8/3p1K2/3N4/8/5k2 w",
        key: "Kf3",
        idea: "A knight blockades the pawn on the line a4, b6, c5, d4, e4, f5, g6, h4, while the other and the king drive the defender into a corner.",
    },
    Named {
        name: "kling-horwitz",
        aliases: &["kling and horwitz"],
        title: "The Kling and Horwitz position",
        fen: "5B2/1n6/1k6/3K4/B7/8/8/8 w",
        key: "Bb4",
        idea: "The knight stands on b7 with its king beside it. Long taken for a fortress, it can be broken.",
    },
];

impl Named {
    /// By name or title, whatever the capitals, accents and punctuation.
    pub fn find(name: &str) -> Option<&'static Named> {
        let wanted = plain(name);
        LIBRARY.iter().find(|named| {
            let mut names = [&named.name, &named.title].into_iter().chain(named.aliases);
            names.any(|name| plain(name) == wanted)
        })
    }

    /// The one that a misspelt name probably means.
    pub fn nearest(name: &str) -> Option<&'static Named> {
        let name = name.to_lowercase();
        let likeness = |named: &Named| strsim::normalized_damerau_levenshtein(named.name, &name);
        let alike = LIBRARY.iter().filter(|named| likeness(named) > LIKENESS);
        alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    }

    /// The position of the library that a fortress holds, in some mirror image or colouring, give or take a move of
    /// the defending king.
    pub fn held_by(fortress: &Fortress) -> Option<&'static Named> {
        let defender = !fortress.attacker();
        LIBRARY.iter().find(|named| {
            let images = images(&named.position());
            let mut nearby = images.iter().flat_map(|image| with_king_nearby(image, defender));
            nearby.any(|position| fortress.holds(&position))
        })
    }

    /// The position, at clock 0.
    pub fn position(&self) -> Chess {
        parse_position(self.fen).expect("the named positions are legal")
    }

    /// Its endgame.
    pub fn material(&self) -> Material {
        Material::of(self.position().board())
    }

    /// The position and its thematic move.
    pub(crate) fn with_key(&self) -> (Chess, Move) {
        let position = self.position();
        let key: SanPlus = self.key.parse().expect("the key is a move");
        let key = key.san.to_move(&position).expect("the key is legal");
        (position, key)
    }

    /// The same in the colouring of `material`.
    pub(crate) fn with_key_as(&self, material: Material) -> (Chess, Move) {
        let (position, key) = self.with_key();
        if self.material() == material {
            (position, key)
        } else {
            (with_colours_swapped(&position), key.to_mirrored())
        }
    }
}

/// The table `names`: a row for each position of the [`LIBRARY`].
pub fn table() -> Table {
    Table::of(&LIBRARY)
        .with("name", |named| named.name)
        .with("title", |named| named.title)
        .with("material", Named::material)
        .with("fen", |named| fen_of(&named.position()))
        .with("idea", |named| named.idea)
        .done()
}

/// A fortress's title in the library, or else its main set-up: `King g1, pawn h2`.
pub fn title_of(fortress: &Fortress) -> String {
    if let Some(named) = Named::held_by(fortress) {
        return named.title.into();
    }
    let men = fortress.home().men();
    capitalized(list(
        men.map(|(man, square)| format!("{} {square}", role_name(man.role))),
    ))
}

/// Only the letters and digits of a name, small and without accents or a leading "the".
fn plain(name: &str) -> String {
    let name = deunicode::deunicode(name).to_lowercase();
    let letters = name.trim_start_matches("the ").chars();
    letters.filter(|letter| letter.is_alphanumeric()).collect()
}

fn with_colours_swapped(original: &Chess) -> Chess {
    position(original.board().clone().into_mirrored(), !original.turn()).expect("a mirror image is legal")
}

/// Every mirror image, in both colourings.
fn images(original: &Chess) -> Vec<Chess> {
    let mut images = Vec::new();
    for symmetry in Symmetry::all(original.board().pawns().any()) {
        let image = position(symmetry.board(original.board()), original.turn()).expect("a mirror image is legal");
        images.push(with_colours_swapped(&image));
        images.push(image);
    }
    images
}

/// The position itself, and the legal ones with the king of `side` on a neighbouring square.
fn with_king_nearby(original: &Chess, side: Color) -> Vec<Chess> {
    let from = original.board().king_of(side).expect("both kings are on the board");
    let mut positions = vec![original.clone()];
    for to in attacks::king_attacks(from) & !original.board().occupied() {
        let mut board = original.board().clone();
        board.discard_piece_at(from);
        board.set_piece_at(to, side.king());
        if let Some(moved) = position(board, original.turn()) {
            positions.push(moved);
        }
    }
    positions
}
