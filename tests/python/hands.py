"""The ways in which a student moves a man."""

import chess


def centre(board, square):
    board.scroll_into_view_if_needed()
    box = board.bounding_box()
    scale = box["width"] / 336
    return box["x"] + scale * (36 + 40 * (square % 8)), box["y"] + scale * (300 - 40 * (square // 8))


def click(board, move):
    for square in (move.from_square, move.to_square):
        board.page.mouse.click(*centre(board, square))


def drag(board, move):
    start, end, mouse = centre(board, move.from_square), centre(board, move.to_square), board.page.mouse
    mouse.move(*start)
    mouse.down()
    mouse.move(*end, steps=3)
    mouse.up()


def tap(board, move):
    for square in (move.from_square, move.to_square):
        board.page.touchscreen.tap(*centre(board, square))


def swipe(board, move):
    touch = board.page.context.new_cdp_session(board.page)
    start, end = ({"x": x, "y": y} for x, y in (centre(board, move.from_square), centre(board, move.to_square)))
    for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def keys(board, move):
    board.focus()
    for square in (move.from_square, move.to_square):
        x, y = (int(board.locator(".cursor").get_attribute(name)) for name in "xy")
        files, ranks = chess.square_file(square) - (x - 16) // 40, chess.square_rank(square) - (7 - y // 40)
        presses = ["ArrowRight"] * files + ["ArrowLeft"] * -files + ["ArrowUp"] * ranks + ["ArrowDown"] * -ranks
        for key in [*presses, "Enter"]:
            board.page.keyboard.press(key)


HANDS = [click, drag, tap, swipe, keys]


def men(board):
    """The position that the board's label gives to a screen reader."""
    placed = (man.split() for man in board.get_attribute("aria-label").split(". ")[1].rstrip(".").split(", "))
    return {
        chess.parse_square(square): chess.Piece(chess.PIECE_NAMES.index(role), colour == "white")
        for colour, role, square in placed
    }
