// The program on this computer plays the other side. Each request carries the whole game.
const card = document.querySelector("main"), start = JSON.parse(card.querySelector("script").textContent);
const button = name => card.querySelector(`[data-do=${name}]`);
const board = new Board(card, move => advance(move));
// After each exchange of moves: the game up to there, and what the program said of it.
let path = [], seed = 0, busy = false;

async function ask(what, ...more) {
  const moves = [...(path.at(-1)?.frames.slice(1).map(frame => frame.move) ?? []), ...more];
  busy = true;
  try {
    const response = await fetch(what, { method: "POST", body: JSON.stringify({ moves, seed, claimed: path.at(-1)?.claimed }) });
    if (response.ok) return await response.json();
    board.say("wrong", await response.text());
  } catch {
    board.say("wrong", "halfmove practise is no longer running. Start it again and open its new address.");
  } finally {
    busy = false;
  }
}

function show(first) {
  const { frames, legal, claim, end } = path.at(-1);
  board.run(frames, first, legal);
  card.querySelector(".score").textContent = lineOf(frames.slice(1));
  button("claim").classList.toggle("ready", claim && !end);
  button("claim").disabled = button("hint").disabled = Boolean(end);
  button("undo").disabled = path.length < 2;
}

async function advance(...move) {
  const outcome = !busy && await ask("move", ...move);
  if (!outcome) return;
  const before = path.at(-1)?.frames ?? [start], made = framesAfter(before.at(-1), outcome.steps);
  path.push({ ...outcome, frames: [...before, ...made] });
  const { right, say, end, claim } = outcome, reply = made[move.length];
  const remark = say && `${right ? "" : "Wrong. "}${made[0].notation} ${say}`;
  board.say(right === false ? "wrong" : end ? "done" : say ? "right" : "", remark, reply && `The reply is ${reply.notation}.`, end ?? (claim && "You can claim a draw."));
  show(before.length - 1 + move.length);
}

function restart() {
  [path, seed] = [[], Math.floor(Math.random() * 2 ** 32)];
  board.run([start], 0);
  advance();
}

const unlessBusy = action => () => busy || action();
board.onButtons({
  restart: unlessBusy(restart),
  undo: unlessBusy(() => {
    path.pop();
    board.say("");
    show(Infinity);
  }),
  hint: unlessBusy(async () => {
    const hint = await ask("hint");
    if (!hint) return;
    show(Infinity);
    board.hinted = [hint.move.slice(0, 2), hint.move.slice(2, 4)];
    board.say("", hint.say);
    board.draw();
  }),
  claim: unlessBusy(async () => {
    const ruling = await ask("claim");
    if (ruling?.valid) path.push({ ...path.at(-1), legal: [], end: ruling.say, claimed: true });
    if (ruling) board.say(ruling.valid ? "done" : "wrong", ruling.say);
    show(Infinity);
  }),
  save: unlessBusy(async () => {
    const game = await ask("pgn");
    if (game) html("a", { href: URL.createObjectURL(new Blob([game.pgn], { type: "application/x-chess-pgn" })), download: "practice.pgn" }).click();
  }),
});
restart();
