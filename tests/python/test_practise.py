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


@pytest.fixture
def address(tmp_path):
    command = [os.environ["HALFMOVE"], "practise", "cochrane", "--store", tmp_path / "store"]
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
    for step in outcome["steps"]:
        game.push_uci(step[0])
    expect(page.locator(".score")).to_contain_text(re.compile(re.escape(outcome["steps"][-1][1]) + "$"))
    page.clock.run_for(1000)
    assert men(page.locator(".board")) == game.piece_map()
    return outcome


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as PGN").click()
    with open(download.value.path()) as file:
        return chess.pgn.read_game(file)


def test_a_whole_defence_ends_in_a_valid_claim(page, address):
    page.clock.install()
    page.add_init_script("Math.random = () => 0.5")
    with page.expect_response("**/move"):
        page.goto(address)
    game, reply = chess.Board(COCHRANE), page.locator(".reply")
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
    record = saved(page)
    assert record.headers["Result"] == "1/2-1/2" and list(record.mainline_moves()) == game.move_stack
