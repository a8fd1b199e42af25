//! The rule in words, and the diagram, promise no more than the zone holds.

use std::collections::BTreeSet;

use halfmove::shakmaty::{Board, Chess, Color, File, Piece, Position, Rank, Role, Square};
use halfmove::{Defence, Discovery, Filter, Fortress, Judge, Material, Source, Tables, parse_position};

use super::prover::{Men, men_of, parse_zone};
use crate::command::{Desk, cells};

const WARNING: &str = ". Some moves within these squares fail";

/// `bishop on g7 or h8`
#[derive(Clone)]
struct Phrase {
    piece: Piece,
    is_plural: bool,
    squares: Vec<Square>,
}

fn phrases(text: &str, defender: Color) -> Vec<Phrase> {
    let roles = ["pawn", "knight", "bishop", "rook", "queen", "king"];
    let mut phrases = Vec::new();
    for word in text.split([' ', ',', ';']) {
        if let Some(role) = roles.iter().position(|&role| role == word.trim_end_matches('s')) {
            phrases.push(Phrase {
                piece: Role::ALL[role].of(defender),
                is_plural: word.ends_with('s'),
                squares: Vec::new(),
            });
        } else if let Ok(square) = word.parse() {
            phrases.last_mut().unwrap().squares.push(square);
        } else {
            let is_known = ["", "on", "or", "with", "and", "one", "the", "other"].contains(&word);
            assert!(is_known, "`{word}` in: {text}");
        }
    }
    phrases
}

/// Each board with a further man, on each of `squares` that is empty.
fn with_man(boards: &[Board], piece: Piece, squares: &[Square]) -> Vec<Board> {
    let mut fuller = Vec::new();
    for board in boards {
        for &square in squares.iter().filter(|&&square| board.piece_at(square).is_none()) {
            let mut board = board.clone();
            board.set_piece_at(square, piece);
            fuller.push(board);
        }
    }
    fuller
}

/// The set-ups that a reader would take a rule to allow. `example` says how many men of each kind there are.
pub fn allowed_by(rule: &str, example: &Board, defender: Color) -> BTreeSet<Men> {
    let (rule, _) = rule.split_once(WARNING).unwrap_or((rule, ""));
    let (common, cases) = rule.split_once("; and either ").unwrap_or(("", rule));
    let mut allowed = BTreeSet::new();
    for case in cases.split("; or ") {
        let phrases = [phrases(common, defender), phrases(case, defender)].concat();
        let mut boards = vec![Board::empty()];
        for phrase in &phrases {
            let others = phrases.iter().filter(|other| other.piece == phrase.piece).count() - 1;
            let men = if phrase.is_plural {
                example.by_piece(phrase.piece).count() - others
            } else {
                1
            };
            for _ in 0..men {
                boards = with_man(&boards, phrase.piece, &phrase.squares);
            }
        }
        allowed.extend(boards.iter().map(|board| men_of(board, defender)));
    }
    allowed
}

fn fortresses_of(endgame: &str) -> Vec<Fortress> {
    let material: Material = endgame.parse().unwrap();
    let source = Source::new(Tables::embedded());
    let found = Discovery::of(&source, material, material.attacker(), &Filter::default());
    found.unwrap().fortresses
}

/// Whether some move within the zone leads from a held position to one that is not. The attacker has two men.
fn has_a_trap(fortress: &Fortress) -> bool {
    let attacker = fortress.attacker();
    let mut boards: Vec<_> = fortress.zone.setups().iter().map(|setup| setup.board()).collect();
    for man in fortress.material().pieces().filter(|man| man.color == attacker) {
        boards = with_man(&boards, man, &Square::ALL);
    }
    let is_trap = |next: Chess| fortress.zone.has(next.board()) && !fortress.holds(&next);
    let positions = boards
        .iter()
        .filter_map(|board| parse_position(&format!("{board} {}", (!attacker).char())).ok());
    positions.filter(|position| fortress.holds(position)).any(|position| {
        let mut quiet = position.legal_moves().into_iter().filter(|mv| !mv.is_capture());
        quiet.any(|mv| is_trap(position.clone().play(mv).unwrap()))
    })
}

/// The zones of other endgames are read back where they are proved.
#[test]
fn a_rule_allows_exactly_its_zone_and_warns_of_moves_within_it_that_fail() {
    let mut warnings = BTreeSet::new();
    for endgame in ["KPvK", "KQvKP", "KPvKR"] {
        for fortress in fortresses_of(endgame) {
            let rule = fortress.zone.in_words();
            let allowed = allowed_by(&rule, fortress.position.board(), !fortress.attacker());
            assert_eq!(allowed, parse_zone(&fortress.zone.to_string()), "{rule}");
            assert_eq!(rule.contains(WARNING), has_a_trap(&fortress), "{rule}");
            warnings.insert(rule.contains(WARNING));
        }
    }
    assert_eq!(warnings.len(), 2, "some zones have a trap, and some have none");
}

#[test]
fn the_safe_corners_rule_recommends_no_losing_move() {
    let judge = Judge::new(Source::new(Tables::embedded()));
    let corner = parse_position("6bk/8/8/8/8/8/2K5/R7 w").unwrap();
    let defence = Defence::of(&judge, &corner, Color::White).unwrap();
    let fortress = defence.fortress().unwrap();
    let rule = fortress.zone.in_words();
    let allowed = allowed_by(&rule, corner.board(), Color::Black);

    // This loses, and each man is on a square that he uses in other set-ups.
    let after_kf8 = parse_position("5k2/7b/5K2/8/6R1/8/8/8 w").unwrap();
    assert!(!allowed.contains(&men_of(after_kf8.board(), Color::Black)), "{rule}");

    // This loses too, though the zone needs its set-up against other attacks.
    let after_kh6 = parse_position("8/6R1/5K1k/8/8/1b6/8/8 w").unwrap();
    assert!(fortress.zone.has(after_kh6.board()) && !fortress.holds(&after_kh6));
    assert!(rule.contains(WARNING), "{rule}");
}

/// The squares of a drawing that are marked with `label`.
fn marked(svg: &str, label: char) -> Vec<Square> {
    let mut squares = Vec::new();
    for text in svg.split("<text x=\"").filter(|text| text.contains("font-size=\"16\"")) {
        let fields: Vec<_> = text.split(['"', '>', '<']).collect();
        let (_, content) = text.split_once('>').unwrap();
        if content.split('<').next().unwrap().contains(label) {
            let file = (fields[0].parse::<u32>().unwrap() - 16) / 40;
            let rank = 7 - fields[2].parse::<u32>().unwrap() / 40;
            squares.push(Square::from_coords(File::new(file), Rank::new(rank)));
        }
    }
    squares
}

#[test]
fn the_lettered_squares_of_a_diagram_all_go_together() {
    let desk = Desk::new();
    let row = &desk.rows("fortress safe-corner --out page")[0];
    let zone = parse_zone(&cells(row, "zone"));
    let shown = parse_position(&cells(row, "fen")).unwrap();
    let page = desk.read("page/report.html");
    let (_, exhibit) = page.split_once("class=\"exhibit\"").unwrap();
    let (svg, _) = exhibit.split_once("</svg>").unwrap();

    let mut boards = vec![Board::empty()];
    for piece in [Color::Black.king(), Color::Black.bishop()] {
        let mut squares = marked(svg, piece.role.upper_char());
        squares.extend(shown.board().by_piece(piece));
        assert!(squares.len() > 1);
        boards = with_man(&boards, piece, &squares);
    }
    for board in boards {
        assert!(zone.contains(&men_of(&board, Color::Black)), "{board}");
    }
    assert!(!marked(svg, '•').is_empty() && page.contains("A dot marks a square"));
}
