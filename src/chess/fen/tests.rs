use super::{fen_of, parse_position};

fn read(text: &str) -> String {
    parse_position(text).map_or_else(|error| error.to_string(), |position| fen_of(&position))
}

#[test]
fn every_spelling_gives_the_same_position() {
    for text in [
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120",
        "  3k4/4r3/3K4/3B4/8/8/8/5R2\tW\t-\t-\t71\t120 ; a note\r",
        "3k4/4r3/3K4/3B4/8/8/8/5R2_w_-_-_71_120",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w – – 71 120",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w 71 120",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w -- 71 120",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w \u{2212} \u{2011} 71 120",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71/120",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - fmvn 120; clock: 71",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71.0 120.0",
        "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - fmvn 120; bm Rf8+ hmvc=71",
        "position fen 4k3/4r3/3K4/3B4/8/8/8/5R2 b - - 70 119 moves e8d8",
        r#"3k4/4r3/3K4/3B4/8/8/8/5R2 w - - id "a; hmvc 3"; hmvc 71; fmvn 120;"#,
        r#"[FEN "3k4/4r3/3K4/3B4/8/8/8/5R2 w KQkq - 71 120"]"#,
        "https://lichess.org/analysis/standard/3k4/4r3/3K4/3B4/8/8/8/5R2_w_-_-_71_120?color=white#0",
        "https://syzygy-tables.info/?fen=3k4/4r3/3K4/3B4/8/8/8/5R2_w_-_-_71_120",
        "lichess.org/editor?fen=3k4%2F4r3%2F3K4%2F3B4%2F8%2F8%2F8%2F5R2+w+-+-+71+120&x=1",
    ] {
        assert_eq!(read(text), "3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 71 120", "{text}");
    }
}

#[test]
fn an_en_passant_square_may_be_a_capital() {
    assert_eq!(
        read("8/8/8/8/pP6/8/8/K1k5 b - B3 0 1"),
        "8/8/8/8/pP6/8/8/K1k5 b - b3 0 1"
    );
}

#[test]
fn a_number_that_may_be_the_clock_is_not_passed_over() {
    let after = |rest| read(&format!("3k4/4r3/3K4/3B4/8/8/8/5R2 w{rest}"));
    for rest in [
        ",72",
        " - - (72)",
        " --72 120",
        " - x 72 120",
        " - -; 72",
        " - - 72-120",
        " - - 72.5",
        " | 72",
    ] {
        assert!(after(rest).contains("may be its clock"), "{rest}: {}", after(rest));
    }
    for rest in [
        " - - dm 5;",
        " - - ;D1 20 ;D2 400",
        " - - c9 \"1-0\";",
        " - - [0.5]",
        " 1/2-1/2",
        " # 3 4",
    ] {
        assert!(after(rest).ends_with("w - - 0 1"), "{rest}: {}", after(rest));
    }
}

#[test]
fn faults_are_named() {
    assert!(read("3k4/4r3/3K4/3B4/8/8/8/5R2").starts_with("no side to move"));
    assert!(read("8/8/8/8/8/8/k7/6KR w 8/8/8/8/8/8/k7/6KQ w").starts_with("two positions"));
    assert!(read("3k4/4r3/3K4/3B4/8/8/5R2 w").contains("eight ranks"));
    assert!(read("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - -4 1").contains("`-4` is not a clock"));
    assert!(read("3k4/4r3/3K4/3B4/8/8/8/5R2 w - - 7O 1").contains("`7O` is not a clock"));
    assert!(read("3k1R2/4r3/3K4/3B4/8/8/8/8 w").ends_with("not to move is in check"));
}

#[test]
fn a_record_is_not_searched_for_a_position() {
    for text in [
        r#"{"fen":"3k4/4r3/3K4/3B4/8/8/8/5R2 w - -","clock":72}"#,
        r#"[{"clock": 72, "fen": "3k4/4r3/3K4/3B4/8/8/8/5R2 w"}]"#,
        r#"{"url":"https://lichess.org/analysis/3k4/4r3/3K4/3B4/8/8/8/5R2_w","clock":72}"#,
        r#"    "fen": "3k4/4r3/3K4/3B4/8/8/8/5R2 w - -","#,
        "{'fen': '3k4/4r3/3K4/3B4/8/8/8/5R2 w - -', 'clock': 72}",
    ] {
        assert!(read(text).contains("is a record"), "{text}: {}", read(text));
    }
}
