"""`practise` in headless Chromium, against its own server on loopback."""

import itertools
import os
import re
import subprocess

import chess.pgn
import pytest
from hands import HANDS, click, men
from playwright.sync_api import expect

COCHRANE = "4k3/R7/8/3K4/4B3/8/8/4r3 b - - 0 1"


@pytest.fixture(scope="module")
def address():
    command = [os.environ["HALFMOVE"], "practise", "cochrane", "--no-store"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


def press(page, name, request):
    with page.expect_response(f"**/{request}") as response:
        page.get_by_role("button", name=name).click()
    return response.value.json()


def play(page, hand, game, move):
    """Plays a move on the page, and both it and the reply in `game`."""
    with page.expect_response("**/move") as response:
        hand(page.locator(".board"), move)
    outcome = response.value.json()
    for name, *_ in outcome["line"]:
        game.push_uci(name)
    _, last_notation, *_ = outcome["line"][-1]
    expect(page.locator(".score")).to_contain_text(re.compile(re.escape(last_notation) + "$"))
    page.clock.run_for(1000)
    assert men(page.locator(".board")) == game.piece_map()
    return outcome


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as PGN").click()
    with open(download.value.path()) as file:
        return chess.pgn.read_game(file)


def begin(page, address):
    page.clock.install()
    page.add_init_script("Math.random = () => 0.5")
    with page.expect_response("**/move"):
        page.goto(address)
    return chess.Board(COCHRANE)


def test_a_game_outlasts_a_reload_and_one_click_of_new_game(page, address):
    game = begin(page, address)
    board = page.locator(".board")
    play(page, click, game, chess.Move.from_uci("e8f8"))

    page.reload()
    assert men(board) == game.piece_map()
    expect(page.locator(".reply")).to_contain_text("1...Kf8 Draws")
    hint = press(page, "Hint", "hint")
    play(page, click, game, chess.Move.from_uci(hint["move"]))

    page.get_by_role("button", name="New game").dblclick()
    page.get_by_role("button", name="Keep this game").click()
    assert list(saved(page).mainline_moves()) == game.move_stack

    page.get_by_role("button", name="New game").click()
    press(page, "Start again", "move")
    expect(page.locator(".reply")).to_be_empty()
    page.reload()
    assert men(board) == chess.Board(COCHRANE).piece_map()


def test_a_whole_defence_ends_in_a_valid_claim(page, address):
    game = begin(page, address)
    reply = page.locator(".reply")
    expect(page.get_by_role("button", name="Take back")).to_be_disabled()
    assert not press(page, "Claim a draw", "claim")["valid"]
    expect(reply).to_contain_text("nothing to claim")

    play(page, click, game.copy(), chess.Move.from_uci("e1e4"))
    expect(reply).to_contain_text("Wrong.")
    assert chess.pgn.NAG_BLUNDER in saved(page).next().nags
    page.get_by_role("button", name="Take back").click()

    for hand in itertools.cycle(HANDS):
        hint = press(page, "Hint", "hint")
        expect(reply).to_contain_text(hint["say"])
        outcome = play(page, hand, game, chess.Move.from_uci(hint["move"]))
        assert outcome["right"] and not outcome["end"]
        if outcome["claim"]:
            break
    assert game.can_claim_draw()
    press(page, "Claim a draw", "claim")
    expect(reply).to_contain_text("The claim is valid")
    page.reload()
    expect(reply).to_contain_text("The claim is valid")
    record = saved(page)
    assert record.headers["Result"] == "1/2-1/2"
    assert list(record.mainline_moves()) == game.move_stack
