"""What halfmove writes as PGN, python-chess reads."""

import io

import chess.pgn


def read_all(text):
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert [game.errors for game in games] == [[]] * len(games)
    return games


def test_study(lesson):
    games = read_all((lesson / "study.pgn").read_text())
    assert len(games) == 12
    comments = [text for game in games for node in [game, *game.mainline()] for text in node.comments]
    assert comments and not any("\n" in text for text in comments)
    exercises = [game for game in games if "hold the draw?" not in game.comments[0]]
    assert len(exercises) == 10
    for game in exercises:
        assert game.headers["Result"] == "*" and game.headers["ChapterName"]
        # In an interactive lesson, Lichess shows the side that makes the last move of the main line.
        assert game.end().parent.turn() == game.turn()
        assert [arrow.color for arrow in game.variations[0].arrows()] == ["green", "green"]
        assert chess.pgn.NAG_MISTAKE in game.variations[-1].nags


def test_best_line_ends_in_mate(halfmove):
    (game,) = read_all(halfmove("probe", "8/8/8/8/8/2k5/8/KBN5 w", "--line"))
    assert game.end().board().is_checkmate()


def test_annotated_games_keep_their_moves(halfmove, root, tmp_path):
    halfmove("games", "notebooks/famous.pgn", "--out", tmp_path)
    originals = [list(game.mainline_moves()) for game in read_all((root / "notebooks/famous.pgn").read_text())]
    annotated = read_all((tmp_path / "notable.pgn").read_text())
    assert [list(game.mainline_moves()) for game in annotated] == originals[4:]


def test_epd(halfmove, tmp_path):
    (tmp_path / "in.epd").write_text('8/4r3/8/4B1R1/3K4/8/8/2k5 w - - 59 100 bm #30; id 7; c0 "a; b"; by me;')
    board, opcodes = chess.Board.from_epd(halfmove("probe", tmp_path / "in.epd", "--format", "epd"))
    assert [board.san(move) for move in opcodes["bm"]] == ["Kc3", "Kd3"]
    assert [opcodes[code] for code in ("verdict", "limit", "id", "c0", "by")] == ["win", 50, "7", "a; b", "me"]
