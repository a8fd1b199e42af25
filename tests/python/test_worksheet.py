"""The worksheet and the handout in headless Chromium."""

import itertools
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


def students_moves(game):
    """The main line's, and the last one where the study gives that in a comment."""
    moves = list(game.mainline_moves())[::2]
    return moves + [chess.Move(arrow.tail, arrow.head) for arrow in game.end().arrows() if arrow.tail != arrow.head]


def test_every_exercise_is_played_to_its_end(page, lesson):
    open_sheet(page, lesson)
    hands = itertools.cycle(HANDS)
    for number, game in enumerate(chapters(lesson), 1):
        card = page.locator(f"#exercise-{number}")
        reply, board = card.locator(".reply"), card.locator(".board")
        if "hold the draw?" in game.comments[0]:
            card.get_by_role("button", name="Yes").click()
            expect(reply).to_contain_text("Right." if "Yes." in game.end().comments[-1] else "Wrong.")
            continue
        hand, mistake = next(hands), game.variations[-1]
        play(card, hand, mistake.move)
        expect(reply).to_contain_text("Wrong.")
        if mistake.next():
            expect(reply).to_contain_text("Refutation: ")
            expect(card.locator(".turn.screen")).to_contain_text("Refutation")
        card.get_by_text("Take back").click()
        assert men(board) == game.board().piece_map()
        for move in students_moves(game):
            play(card, hand, move)
            expect(reply).to_contain_text("Right.")
        expect(reply).to_contain_text("Solved.")
        if not game.end().arrows():
            assert men(board) == game.end().board().piece_map()
        card.get_by_text("Solution").click()
        expect(reply).to_contain_text(f"Solution: {game.board().variation_san([game.next().move]).replace(' ', '')}")


def test_promotions_come_in_a_fixed_order_and_fit_a_finger(page, halfmove, tmp_path):
    halfmove("lesson", "8/k1P5/2K5/8/8/8/8/8 w", "--exercises", "1", "--out", tmp_path)
    page.set_viewport_size({"width": 375, "height": 800})
    open_sheet(page, tmp_path)
    card = page.locator("#exercise-1")
    click(card.locator(".board"), chess.Move.from_uci("c7c8"))
    expect(card.locator(".promotion button")).to_have_text(["queen", "rook", "bishop", "knight"])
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
    assert page.content() == before and [first, second, *answers] == clean
    assert first.count("· count") == second.count("· count") == 6
    assert answers[0].startswith("Answers") and "Loses" in answers[0] and "Loses" not in first + second
    page.goto((lesson / "handout.html").as_uri())
    assert pages(page, tmp_path / "handout.pdf", paper) == [first, second]


def test_each_fortress_prints_on_a_page_of_its_own(page, halfmove, tmp_path):
    halfmove("fortress", "KQvKP", "--out", tmp_path)
    open_sheet(page, tmp_path, "report.html")
    _, *fortresses = pages(page, tmp_path / "report.pdf", "A4")
    assert len(fortresses) == 2
    assert all("The rule." in text and "The losing twin" in text and "White wins" in text for text in fortresses)
