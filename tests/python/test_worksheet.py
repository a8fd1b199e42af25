"""The worksheet in headless Chromium."""

import shutil
import subprocess

import chess.pgn
import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture
def page(lesson):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        errors = []
        page.on("pageerror", errors.append)
        page.goto((lesson / "worksheet.html").as_uri())
        yield page
        assert errors == []


def chapters(lesson):
    with open(lesson / "study.pgn") as study:
        return list(iter(lambda: chess.pgn.read_game(study), None))


def play(card, move, bottom):
    board = card.locator(".board")
    scale = board.bounding_box()["width"] / 336
    for square in (move.from_square, move.to_square):
        seen = square if bottom == chess.WHITE else 63 - square
        board.click(position={"x": scale * (36 + 40 * (seen % 8)), "y": scale * (300 - 40 * (seen // 8))})


def test_right_moves_wrong_moves_and_stepping(page, lesson):
    for number, game in enumerate(chapters(lesson), 1):
        card = page.locator(f"#exercise-{number}")
        reply = card.locator(".reply")
        if game.variations[0].nags:
            for variation, verdict in [(game.variations[0], "Right."), (game.variations[-1], "Wrong.")]:
                play(card, variation.move, game.turn())
                expect(reply).to_contain_text(verdict)
                expect(reply).to_contain_text(variation.san())
                card.get_by_text("Reset").click()
        else:
            is_yes = "{ Yes." in " ".join(str(game).split())
            card.get_by_role("button", name="Yes").click()
            expect(reply).to_contain_text("Right." if is_yes else "Wrong.")
            card.get_by_text("Reset").click()
        # The study goes on for the opponent's reply, which turns Lichess's board to the student.
        for node in list(game.mainline())[: -1 if game.variations[0].nags else None]:
            card.locator("[data-do=next]").click()
            expect(reply).to_contain_text(node.san())
            expect(card.locator(".men use")).to_have_count(len(node.board().piece_map()))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_answers_print_on_their_own_page(page, tmp_path, paper):
    page.pdf(path=tmp_path / "sheet.pdf", format=paper)
    text = subprocess.check_output(["pdftotext", tmp_path / "sheet.pdf", "-"], text=True)
    first, second, *answers = text.split("\f")[:-1]
    assert first.count("· clock") == second.count("· clock") == 6
    assert answers[0].startswith("Answers") and "Nothing else does." in answers[0]
    assert "Nothing else does." not in first + second
