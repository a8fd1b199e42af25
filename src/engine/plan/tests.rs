//! Six men are taken in parts. With little room four men are too, and must give what they give whole.

use shakmaty::fen::Fen;
use shakmaty::{Color, EnPassantMode};

use crate::analysis::find;
use crate::analysis::find::{Delay, Order, Pick, Query, ZugzwangKind};
use crate::analysis::survey::{Survey, SurveyOptions};
use crate::chess::filter::Filter;
use crate::chess::material::Material;
use crate::chess::rules::{Limit, Verdict};
use crate::engine::atlas::MoveKind;
use crate::engine::plan::Source;
use crate::syzygy::Tables;

/// All that the analyses say of an endgame.
fn findings(source: &Source, material: Material) -> String {
    let mut text = String::new();
    for filter in [
        Filter::default(),
        Filter {
            calm: true,
            ..Filter::default()
        },
    ] {
        let options = SurveyOptions {
            filter,
            squares: true,
            needs: true,
            delays: true,
            ..SurveyOptions::default()
        };
        for side in Survey::of(source, material, &options).unwrap().sides {
            text += &format!(
                "{:?}\n",
                (side.counts, side.distances, side.squares, side.needs, side.delays)
            );
        }
    }
    let queries = [
        Query {
            zugzwang: Some(ZugzwangKind::Any),
            ..Query::default()
        },
        Query {
            only_move: Some(MoveKind::Any),
            clock: 3,
            ..Query::default()
        },
        Query {
            needs: Some(3..=7),
            delay: Some(Delay::Misleading),
            ..Query::default()
        },
        Query {
            verdicts: vec![Verdict::CursedWin, Verdict::BlessedLoss],
            ..Query::default()
        },
        Query {
            plies: Some(4..=9),
            filter: Filter {
                turn: Some(Color::Black),
                ..Filter::default()
            },
            ..Query::default()
        },
    ];
    for query in queries {
        text += &format!("{}\n", query.count(source, material).unwrap());
        let pick = Pick {
            query,
            order: Order::Longest,
            most: Some(20),
            seed: 0,
        };
        for found in find::pick(source, material, &[pick]).unwrap().remove(0) {
            text += &format!(
                "{} {}\n",
                Fen::from_position(&found.position, EnPassantMode::Legal),
                found.plies
            );
        }
    }
    text
}

#[test]
fn an_endgame_in_parts_is_the_same_as_whole() {
    let source = || Source::new(Tables::embedded()).solving().with_limits(Limit::moves(6));
    let whole = source();
    let mut in_parts = source();
    in_parts.room.rows = 1 << 11;
    for material in ["KRvKN", "KNvKR", "KRvKR", "KPvKP", "KPvKR", "KQvKP", "KPPvK"].map(|name| name.parse().unwrap()) {
        assert_eq!(findings(&in_parts, material), findings(&whole, material), "{material}");
    }
}
