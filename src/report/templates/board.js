"use strict";
// A board that knows no chess. It shows frames, and reports a move if that is among those it was given.
// A frame is a position: { men, white, count, limit }, and after a move also { move, notation, label }.
// A move is named as "e7e8q", and a man as "wK".

const SQUARE = 40;
const MARGIN = 16;
const MILLISECONDS_PER_MOVE = 550;
const ROLES = { K: "king", Q: "queen", R: "rook", B: "bishop", N: "knight", P: "pawn" };
const COLOURS = { lastMove: "#f0c94a", refutation: "#f0955a", chosen: "#56b4e9", target: "#0072b2" };
const ARROW_KEYS = {
  ArrowLeft: { files: -1, ranks: 0 },
  ArrowRight: { files: 1, ranks: 0 },
  ArrowUp: { files: 0, ranks: 1 },
  ArrowDown: { files: 0, ranks: -1 },
};

const fileOf = square => "abcdefgh".indexOf(square[0]);
const rankOf = square => Number(square[1]) - 1;
const cornerOf = square => ({ x: MARGIN + SQUARE * fileOf(square), y: SQUARE * (7 - rankOf(square)) });
const squaresOf = move => [move.slice(0, 2), move.slice(2, 4)];
const manName = man => `${man[0] === "w" ? "white" : "black"} ${ROLES[man[1]]}`;

function squareAt(file, rank) {
  const isOnTheBoard = file >= 0 && file < 8 && rank >= 0 && rank < 8;
  return isOnTheBoard ? "abcdefgh"[file] + (rank + 1) : null;
}

function html(name, properties) {
  return Object.assign(document.createElement(name), properties);
}

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

// The frames after each move of a line. A line gives a move's name, its notation, the count after it, and any other
// square that it empties.
function framesAfter(start, line, label = "") {
  const frames = [];
  for (const [move, notation, count, emptied] of line) {
    const before = frames.at(-1) ?? start;
    const [from, to] = squaresOf(move);
    const promotion = move[4];
    const men = { ...before.men };
    men[to] = promotion ? men[from][0] + promotion.toUpperCase() : men[from];
    delete men[from];
    delete men[emptied];
    frames.push({ men, white: !before.white, count, limit: before.limit, move, notation, label });
  }
  return frames;
}

// 1.Qb3+ Ka1 2.Qxc2
function inNotation(frames) {
  const withoutBlacksNumber = notation => notation.replace(/^\d+\.\.\./, "");
  return frames.map(({ notation }, index) => (index === 0 ? notation : withoutBlacksNumber(notation))).join(" ");
}

class Board {
  constructor(card, onMove) {
    this.card = card;
    this.onMove = onMove;
    this.frames = [];
    this.shown = 0;
    // The moves that may be played in the last frame.
    this.legal = [];
    // The square of the man who is picked up, and the squares of a hint.
    this.chosen = null;
    this.hinted = [];
    // Where the keyboard is.
    this.cursor = null;
    this.timer = 0;

    this.svg = card.querySelector(".board");
    this.svg.setAttribute("role", "application");
    this.svg.setAttribute("aria-roledescription", "chess board");
    this.svg.setAttribute("tabindex", 0);
    this.reply = card.querySelector(".reply");
    this.spoken = html("p", { className: "spoken screen", ariaLive: "polite" });
    this.svg.after(this.spoken);

    // Paper keeps the diagram as it was set, and the screen gets a live copy.
    this.live = svg("g", { class: "live screen" });
    this.turn = html("span", { className: "turn screen" });
    this.replaceOnScreen(".men", this.live);
    this.replaceOnScreen(".turn", this.turn);

    this.listenToPointer();
    this.svg.addEventListener("keydown", event => this.onKey(event));
  }

  replaceOnScreen(selector, replacement) {
    const printed = this.card.querySelector(selector);
    printed.classList.add("paper");
    printed.after(replacement);
  }

  get frame() {
    return this.frames[this.shown];
  }

  get isAtTheEnd() {
    return this.shown === this.frames.length - 1;
  }

  // Shows the last of these frames, and takes these moves there.
  show(frames, legal = []) {
    this.animate(frames, frames.length - 1, legal);
  }

  // The same, going through the frames from `first` on.
  animate(frames, first, legal = []) {
    this.frames = frames;
    this.legal = legal;
    this.hinted = [];
    this.goTo(first);
    if (!this.isAtTheEnd) {
      this.timer = setTimeout(() => this.animate(frames, this.shown + 1, legal), MILLISECONDS_PER_MOVE);
    }
  }

  goTo(index) {
    clearTimeout(this.timer);
    this.shown = Math.max(0, Math.min(this.frames.length - 1, index));
    this.chosen = null;
    this.draw();
  }

  // Marks a move's squares without playing it.
  pointOut(move) {
    this.hinted = squaresOf(move);
    this.draw();
  }

  // `tone` is "right", "wrong", "done" or "". Empty paragraphs are left out.
  say(tone, ...paragraphs) {
    this.reply.className = `reply screen ${tone}`;
    this.reply.replaceChildren(...paragraphs.filter(Boolean).map(text => html("p", { textContent: text })));
  }

  // Asks a question, with a button for each of `answers`: its label, and what it does.
  ask(question, answers) {
    const buttons = Object.entries(answers).map(([label, action]) => {
      const onclick = () => {
        this.svg.focus({ preventScroll: true });
        action();
      };
      return html("button", { textContent: label, onclick });
    });
    const row = html("div", { className: "choices" });
    row.append(...buttons);
    this.say("", question);
    this.reply.append(row);
    buttons[0].focus({ preventScroll: true });
  }

  draw() {
    const { men, white, move, label } = this.frame;
    this.cursor ??= Object.keys(men).find(square => men[square] === (white ? "wK" : "bK"));

    const box = square => ({ ...cornerOf(square), width: SQUARE, height: SQUARE });
    const paint = (square, fill) => svg("rect", { ...box(square), fill, opacity: 0.55 });
    const dot = square => {
      const { x, y } = cornerOf(square);
      return svg("circle", { cx: x + SQUARE / 2, cy: y + SQUARE / 2, r: 6, fill: COLOURS.target, opacity: 0.6 });
    };
    const figure = ([square, man]) => svg("use", { href: `#${man}`, "data-square": square, ...cornerOf(square) });

    const lastMove = move ? squaresOf(move) : [];
    const lastMoveColour = label === "Refutation" ? COLOURS.refutation : COLOURS.lastMove;
    const marked = this.chosen ? [...this.hinted, this.chosen] : this.hinted;
    const targets = new Set(this.movesFrom(this.chosen).map(legal => squaresOf(legal)[1]));
    this.live.replaceChildren(
      ...lastMove.map(square => paint(square, lastMoveColour)),
      ...marked.map(square => paint(square, COLOURS.chosen)),
      ...Object.entries(men).map(figure),
      ...[...targets].map(dot),
      svg("rect", { class: "cursor", ...box(this.cursor) }),
    );
    this.describe();
  }

  // The line under the board, and the board's label for a screen reader.
  describe() {
    const { men, white, count, limit, notation, label } = this.frame;
    const turn = `${white ? "White" : "Black"} to move`;
    const counted = limit ? ` · count ${Math.floor(count / 2)}${count % 2 ? "½" : ""} of ${limit}` : "";
    this.turn.textContent = (label ? `${label}: ${notation}` : turn) + counted;

    const whiteFirst = Object.entries(men).sort(([, a], [, b]) => b[0].localeCompare(a[0]));
    const placed = whiteFirst.map(([square, man]) => `${manName(man)} ${square}`);
    this.svg.setAttribute("aria-label", `${turn}. ${placed.join(", ")}.`);
  }

  movesFrom(square) {
    return this.isAtTheEnd ? this.legal.filter(move => squaresOf(move)[0] === square) : [];
  }

  canMove(square) {
    return this.movesFrom(square).length > 0;
  }

  // Picks up the man on a square, or puts the chosen man down there.
  pick(square) {
    const moves = this.movesFrom(this.chosen).filter(move => squaresOf(move)[1] === square);
    if (moves.length === 1) return this.onMove(moves[0]);
    if (moves.length > 1) return this.offerPromotions(this.chosen + square);

    const isAnother = square !== this.chosen;
    if (this.chosen && isAnother && !this.canMove(square)) this.say("", "That is not a legal move.");
    this.chosen = isAnother && this.canMove(square) ? square : null;
    this.spoken.textContent = this.chosen ? `${manName(this.frame.men[square])} ${square} picked up` : "";
    this.draw();
  }

  offerPromotions(squares) {
    const answers = {};
    for (const role of "QRBN") answers[ROLES[role]] = () => this.onMove(squares + role.toLowerCase());
    this.ask("Promote to:", answers);
  }

  // Where a pointer or a finger is, in the board's own units.
  pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  squareUnder(pointer) {
    const { x, y } = this.pointOf(pointer);
    return squareAt(Math.floor((x - MARGIN) / SQUARE), 7 - Math.floor(y / SQUARE));
  }

  listenToPointer() {
    // While a button or a finger is down: the square where that began, and whether it has left it with a man.
    let press = null;

    // A finger on a man drags him; anywhere else it scrolls the page.
    const keepFromScrolling = event => {
      if (this.canMove(this.squareUnder(event.touches[0]))) event.preventDefault();
    };
    this.svg.addEventListener("touchstart", keepFromScrolling, { passive: false });

    this.svg.addEventListener("pointerdown", event => {
      if (event.button !== 0) return;
      press = { from: this.squareUnder(event), isDrag: false };
      this.svg.setPointerCapture(event.pointerId);
    });

    this.svg.addEventListener("pointermove", event => {
      if (!press || !this.canMove(press.from)) return;
      if (!press.isDrag) {
        if (this.squareUnder(event) === press.from) return;
        press.isDrag = true;
        this.chosen = press.from;
        this.draw();
      }
      const { x, y } = this.pointOf(event);
      const man = this.live.querySelector(`[data-square=${press.from}]`);
      man.setAttribute("x", x - SQUARE / 2);
      man.setAttribute("y", y - SQUARE / 2);
      // Last is on top.
      this.live.append(man);
    });

    this.svg.addEventListener("pointerup", event => {
      if (!press) return;
      const { from, isDrag } = press;
      const square = this.squareUnder(event);
      press = null;
      if (isDrag) this.draw();
      if (square && (isDrag || square === from)) {
        this.cursor = square;
        this.pick(square);
      }
    });

    this.svg.addEventListener("pointercancel", () => {
      press = null;
      this.draw();
    });
  }

  onKey(event) {
    if (event.key in ARROW_KEYS) {
      this.moveCursor(ARROW_KEYS[event.key]);
    } else if (event.key === "Enter" || event.key === " ") {
      this.pick(this.cursor);
    } else if (event.key === "Escape" && this.chosen) {
      this.pick(this.chosen);
    } else {
      return;
    }
    event.preventDefault();
  }

  moveCursor({ files, ranks }) {
    this.cursor = squareAt(fileOf(this.cursor) + files, rankOf(this.cursor) + ranks) ?? this.cursor;
    const man = this.frame.men[this.cursor];
    this.spoken.textContent = man ? `${this.cursor}, ${manName(man)}` : this.cursor;
    this.draw();
  }

  // Gives each button of the card the action that its `data-do` names.
  onButtons(actions) {
    for (const button of this.card.querySelectorAll("[data-do]")) {
      button.addEventListener("click", actions[button.dataset.do]);
    }
  }
}
