"use strict";
// A board that knows no chess. It shows frames, and reports a move if that is among those it was given.
const SQUARE = 40, MARGIN = 16, PAUSE = 550;
const ROLES = { K: "king", Q: "queen", R: "rook", B: "bishop", N: "knight", P: "pawn" };
const corner = square => ({ x: MARGIN + SQUARE * (square.charCodeAt(0) - 97), y: SQUARE * (8 - square[1]) });
const squareAt = (file, rank) => file >= 0 && file < 8 && rank >= 0 && rank < 8 ? "abcdefgh"[file] + (rank + 1) : null;
const manName = man => `${man[0] === "w" ? "white" : "black"} ${ROLES[man[1]]}`;
const html = (name, properties) => Object.assign(document.createElement(name), properties);

function svg(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

// The frames after some steps. A step is a move's name, its notation, the count, and any other square that it empties.
function framesAfter(frame, steps, label = "") {
  return steps.map(([move, notation, count, emptied]) => {
    const [from, to, men] = [move.slice(0, 2), move.slice(2, 4), { ...frame.men }];
    men[to] = move[4] ? men[from][0] + move[4].toUpperCase() : men[from];
    delete men[from];
    delete men[emptied];
    return frame = { men, white: !frame.white, count, limit: frame.limit, move, notation, label };
  });
}

// 1.Qb3+ Ka1 2.Qxc2
const lineOf = frames => frames.map(({ notation }, at) => at ? notation.replace(/^\d+\.\.\./, "") : notation).join(" ");

class Board {
  constructor(card, onMove) {
    Object.assign(this, { card, onMove, legal: [], chosen: null, hinted: [], timer: 0 });
    this.svg = card.querySelector(".board");
    this.reply = card.querySelector(".reply");
    // Paper keeps the diagram as it was set, so printing changes nothing on the screen.
    const [men, turn] = [".men", ".turn"].map(name => card.querySelector(name));
    for (const printed of [men, turn]) printed.classList.add("paper");
    men.after(this.live = svg("g", { class: "live screen" }));
    turn.after(this.turn = html("span", { className: "turn screen" }));
    this.svg.after(this.spoken = html("p", { className: "spoken screen", ariaLive: "polite" }));
    this.svg.setAttribute("role", "application");
    this.svg.setAttribute("aria-roledescription", "chess board");
    this.svg.setAttribute("tabindex", 0);
    this.listen();
  }

  // Shows frames from `first` on, one after another, and then takes these moves.
  run(frames, first, legal = [], then = () => {}) {
    clearTimeout(this.timer);
    Object.assign(this, { frames, at: Math.min(first, frames.length - 1), chosen: null, hinted: [], pending: legal });
    this.legal = this.at === frames.length - 1 ? legal : [];
    this.draw();
    if (this.at === frames.length - 1) then();
    else this.timer = setTimeout(() => this.run(frames, this.at + 1, legal, then), PAUSE);
  }

  step(by) {
    clearTimeout(this.timer);
    this.at = Math.max(0, Math.min(this.frames.length - 1, this.at + by));
    this.legal = this.at === this.frames.length - 1 ? this.pending : [];
    this.chosen = null;
    this.draw();
  }

  say(tone, ...paragraphs) {
    this.reply.className = "reply screen " + tone;
    this.reply.replaceChildren(...paragraphs.filter(Boolean).map(textContent => html("p", { textContent })));
  }

  draw() {
    const { men, white, count, limit, move, notation, label } = this.frames[this.at];
    const paint = (square, fill) => svg("rect", { ...corner(square), width: SQUARE, height: SQUARE, fill, opacity: 0.55 });
    const dot = square => svg("circle", { cx: corner(square).x + 20, cy: corner(square).y + 20, r: 6, fill: "#0072b2", opacity: 0.6 });
    const last = move ? [move.slice(0, 2), move.slice(2, 4)] : [];
    const targets = new Set(this.legal.filter(move => move.startsWith(this.chosen)).map(move => move.slice(2, 4)));
    this.cursor ??= Object.keys(men).find(square => men[square] === (white ? "wK" : "bK"));
    this.live.replaceChildren(
      ...last.map(square => paint(square, label === "Refutation" ? "#f0955a" : "#f0c94a")),
      ...[...this.hinted, this.chosen].filter(Boolean).map(square => paint(square, "#56b4e9")),
      ...Object.entries(men).map(([square, man]) => svg("use", { href: "#" + man, "data-square": square, ...corner(square) })),
      ...[...targets].map(dot),
      svg("rect", { class: "cursor", ...corner(this.cursor), width: SQUARE, height: SQUARE }),
    );
    const counted = limit ? ` · count ${Math.floor(count / 2)}${count % 2 ? "½" : ""} of ${limit}` : "";
    const turn = `${white ? "White" : "Black"} to move`;
    this.turn.textContent = label ? `${label}: ${notation}${counted}` : turn + counted;
    const placed = Object.entries(men).sort(([, a], [, b]) => b[0].localeCompare(a[0]));
    this.svg.setAttribute("aria-label", `${turn}. ${placed.map(([square, man]) => `${manName(man)} ${square}`).join(", ")}.`);
  }

  canMove(square) {
    return this.legal.some(move => move.startsWith(square));
  }

  pick(square) {
    const moves = this.legal.filter(move => move.startsWith(this.chosen + square));
    if (moves.length === 1) return this.onMove(moves[0]);
    if (moves.length > 1) return this.offerPromotions(moves);
    if (this.chosen && this.chosen !== square && !this.canMove(square)) this.say("", "That is not a legal move.");
    this.chosen = this.canMove(square) && square !== this.chosen ? square : null;
    this.spoken.textContent = this.chosen ? `${manName(this.frames[this.at].men[square])} ${square} picked up` : "";
    this.draw();
  }

  offerPromotions(moves) {
    const choose = move => () => { this.svg.focus({ preventScroll: true }); this.onMove(move); };
    const buttons = [..."QRBN"].map(role => html("button", { textContent: ROLES[role], onclick: choose(moves[0].slice(0, 4) + role.toLowerCase()) }));
    this.say("", "Promote to:");
    this.reply.appendChild(html("div", { className: "promotion" })).append(...buttons);
    buttons[0].focus({ preventScroll: true });
  }

  listen() {
    const point = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const under = ({ x, y }) => squareAt(Math.floor((x - MARGIN) / SQUARE), 7 - Math.floor(y / SQUARE));
    let press = null;
    // A finger on a man drags him; anywhere else it scrolls the page.
    this.svg.addEventListener("touchstart", event => {
      if (this.canMove(under(point(event.touches[0])))) event.preventDefault();
    }, { passive: false });
    this.svg.addEventListener("pointerdown", event => {
      if (event.button !== 0) return;
      press = { from: under(point(event)), dragged: false };
      this.svg.setPointerCapture(event.pointerId);
    });
    this.svg.addEventListener("pointermove", event => {
      const at = point(event);
      if (!press || !this.canMove(press.from) || (!press.dragged && under(at) === press.from)) return;
      if (!press.dragged) {
        [press.dragged, this.chosen] = [true, press.from];
        this.draw();
      }
      const man = this.live.appendChild(this.live.querySelector(`[data-square=${press.from}]`));
      man.setAttribute("x", at.x - SQUARE / 2);
      man.setAttribute("y", at.y - SQUARE / 2);
    });
    this.svg.addEventListener("pointerup", event => {
      const [pressed, square] = [press, under(point(event))];
      press = null;
      if (pressed?.dragged) this.draw();
      if (square && pressed && (pressed.dragged || square === pressed.from)) this.pick(this.cursor = square);
    });
    this.svg.addEventListener("pointercancel", () => { press = null; this.draw(); });
    this.svg.addEventListener("keydown", event => {
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
      if (way) {
        this.cursor = squareAt(this.cursor.charCodeAt(0) - 97 + way[0], this.cursor[1] - 1 + way[1]) ?? this.cursor;
        const man = this.frames[this.at].men[this.cursor];
        this.spoken.textContent = man ? `${this.cursor}, ${manName(man)}` : this.cursor;
        this.draw();
      } else if (event.key === "Enter" || event.key === " ") this.pick(this.cursor);
      else if (event.key === "Escape" && this.chosen) this.pick(this.chosen);
      else return;
      event.preventDefault();
    });
  }

  onButtons(actions) {
    for (const button of this.card.querySelectorAll("[data-do]")) button.addEventListener("click", actions[button.dataset.do]);
  }
}
