"""The ways in which a student moves a man."""

import chess

# In the board's own units. The ranks are numbered in a margin on the left.
SQUARE = 40
MARGIN = 16
WIDTH = MARGIN + 8 * SQUARE


def centre(board, square):
    """Where the middle of a square is on the page."""
    board.scroll_into_view_if_needed()
    box = board.bounding_box()
    scale = box["width"] / WIDTH
    x = MARGIN + SQUARE * (chess.square_file(square) + 0.5)
    y = SQUARE * (7.5 - chess.square_rank(square))
    return {"x": box["x"] + scale * x, "y": box["y"] + scale * y}


def click(board, move):
    for square in (move.from_square, move.to_square):
        board.page.mouse.click(**centre(board, square))


def drag(board, move):
    start = centre(board, move.from_square)
    end = centre(board, move.to_square)
    mouse = board.page.mouse
    mouse.move(**start)
    mouse.down()
    mouse.move(**end, steps=3)
    mouse.up()


def tap(board, move):
    for square in (move.from_square, move.to_square):
        board.page.touchscreen.tap(**centre(board, square))


def swipe(board, move):
    touch = board.page.context.new_cdp_session(board.page)
    start = centre(board, move.from_square)
    end = centre(board, move.to_square)
    for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def cursor(board):
    """The square that the keyboard is on."""
    mark = board.locator(".cursor")
    file = (int(mark.get_attribute("x")) - MARGIN) // SQUARE
    rank = 7 - int(mark.get_attribute("y")) // SQUARE
    return chess.square(file, rank)


def keys(board, move):
    board.focus()
    for square in (move.from_square, move.to_square):
        start = cursor(board)
        files = chess.square_file(square) - chess.square_file(start)
        ranks = chess.square_rank(square) - chess.square_rank(start)
        across = ["ArrowRight" if files > 0 else "ArrowLeft"] * abs(files)
        along = ["ArrowUp" if ranks > 0 else "ArrowDown"] * abs(ranks)
        for key in [*across, *along, "Enter"]:
            board.page.keyboard.press(key)


HANDS = [click, drag, tap, swipe, keys]


def men(board):
    """The position that the board's label gives to a screen reader."""
    _, placed = board.get_attribute("aria-label").rstrip(".").split(". ")
    pieces = {}
    for man in placed.split(", "):
        colour, role, square = man.split()
        pieces[chess.parse_square(square)] = chess.Piece(chess.PIECE_NAMES.index(role), colour == "white")
    return pieces
