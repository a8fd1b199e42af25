"""The worksheet and the handout in headless Chromium."""

import itertools
import re
import subprocess

import chess.pgn
import pytest
from hands import HANDS, click, men
from playwright.sync_api import expect


def open_sheet(page, folder, name="worksheet.html"):
    page.context.set_offline(True)
    page.clock.install()
    page.goto((folder / name).as_uri())


def chapters(lesson):
    with open(lesson / "study.pgn") as study:
        return list(iter(lambda: chess.pgn.read_game(study), None))


def play(card, hand, move):
    hand(card.locator(".board"), move)
    if move.promotion:
        card.get_by_role("button", name=chess.piece_name(move.promotion)).click()
    card.page.clock.run_for(20_000)


def last_position(game):
    """Where the worksheet's board ends: before a declared move, or after the reply that the last comment gives."""
    end = game.end()
    closing = end.comments[-1]
    if " declares " in closing:
        return end.parent.board()
    board = end.board()
    if reply := re.match(r"The reply is \d+\.+(\S+)\.", closing):
        board.push_san(reply[1])
    return board


def test_every_exercise_is_played_to_its_end(page, lesson):
    open_sheet(page, lesson)
    hands = itertools.cycle(HANDS)
    for number, game in enumerate(chapters(lesson), 1):
        card = page.locator(f"#exercise-{number}")
        reply = card.locator(".reply")
        board = card.locator(".board")
        if "hold the draw?" in game.comments[0]:
            card.get_by_role("button", name="Yes").click()
            expect(reply).to_contain_text("Right." if "Yes." in game.end().comments[-1] else "Wrong.")
            continue

        hand = next(hands)
        mistake = game.variations[-1]
        play(card, hand, mistake.move)
        expect(reply).to_contain_text("Wrong.")
        if mistake.next():
            expect(reply).to_contain_text("Refutation: ")
            expect(card.locator(".turn.screen")).to_contain_text("Refutation")
        card.get_by_text("Take back").click()
        assert men(board) == game.board().piece_map()

        for move in list(game.mainline_moves())[::2]:
            play(card, hand, move)
            expect(reply).to_contain_text("Right.")
        expect(reply).to_contain_text("Solved.")
        assert men(board) == last_position(game).piece_map()

        card.get_by_text("Solution").click()
        first_move = game.board().variation_san([game.next().move]).replace(" ", "")
        expect(reply).to_contain_text(f"Solution: {first_move}")


def test_a_declared_move_stays_off_the_board(page, halfmove, tmp_path):
    fen = "k7/8/1K6/8/8/8/8/7R b - - 99 120"
    halfmove("lesson", fen, "--out", tmp_path)
    open_sheet(page, tmp_path)
    card = page.locator("#exercise-1")
    play(card, click, chess.Move.from_uci("a8b8"))
    expect(card.locator(".reply")).to_contain_text("Solved. Black declares 120...Kb8")
    assert men(card.locator(".board")) == chess.Board(fen).piece_map()


def test_promotions_come_in_a_fixed_order_and_fit_a_finger(page, halfmove, tmp_path):
    halfmove("lesson", "8/k1P5/2K5/8/8/8/8/8 w", "--exercises", "1", "--out", tmp_path)
    page.set_viewport_size({"width": 375, "height": 800})
    open_sheet(page, tmp_path)
    card = page.locator("#exercise-1")
    click(card.locator(".board"), chess.Move.from_uci("c7c8"))
    expect(card.locator(".choices button")).to_have_text(["queen", "rook", "bishop", "knight"])
    boxes = [button.bounding_box() for button in card.locator("button").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert card.locator(".board").bounding_box()["width"] * 40 / 336 >= 42
    card.get_by_role("button", name="queen").click()
    expect(card.locator(".reply")).to_contain_text("stalemate")


def pages(page, path, paper):
    page.pdf(path=path, format=paper)
    return subprocess.check_output(["pdftotext", path, "-"], text=True).split("\f")[:-1]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_printing_gives_six_to_a_page_and_changes_nothing(page, lesson, tmp_path, paper):
    open_sheet(page, lesson)
    clean = pages(page, tmp_path / "clean.pdf", paper)
    play(page.locator("#exercise-1"), click, chapters(lesson)[0].next().move)
    before = page.content()
    first, second, *answers = pages(page, tmp_path / "played.pdf", paper)
    assert page.content() == before
    assert [first, second, *answers] == clean
    assert first.count("· count") == second.count("· count") == 6
    assert answers[0].startswith("Answers")
    assert "Loses" in answers[0]
    assert "Loses" not in first + second
    page.goto((lesson / "handout.html").as_uri())
    assert pages(page, tmp_path / "handout.pdf", paper) == [first, second]


def test_each_fortress_prints_on_a_page_of_its_own(page, halfmove, tmp_path):
    halfmove("fortress", "KQvKP", "--out", tmp_path)
    open_sheet(page, tmp_path, "report.html")
    _, *fortresses = pages(page, tmp_path / "report.pdf", "A4")
    assert len(fortresses) == 2
    assert all("The rule." in text and "The losing twin" in text and "White wins" in text for text in fortresses)
