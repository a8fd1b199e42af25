
// The program on this computer plays the other side. It keeps nothing: each request carries the whole game.
const card = document.querySelector("main");
const { start, name: gameName } = JSON.parse(card.querySelector("script").textContent);
const board = new Board(card, playMove);
const button = name => card.querySelector(`[data-do=${name}]`);

// `exchanges` are the program's answers: to the first position, and then to each move or valid claim of the student's.
let game = { seed: 0, exchanges: [] };
let isWaiting = false;

function framesOfGame() {
  return [start, ...framesAfter(start, game.exchanges.flatMap(exchange => exchange.line))];
}

// The browser keeps the game, so that it outlasts a reload. Where it may not store anything, play goes on without.
function keepGame() {
  try {
    localStorage.setItem(gameName, JSON.stringify(game));
  } catch {}
}

function keptGame() {
  try {
    return JSON.parse(localStorage.getItem(gameName));
  } catch {
    return null;
  }
}

// Asks the program about the game, with `newMoves` added. If there is no answer, it says why and returns null.
async function request(question, newMoves = []) {
  const played = framesOfGame().slice(1).map(frame => frame.move);
  const claimed = game.exchanges.at(-1)?.claimed;
  const body = JSON.stringify({ moves: [...played, ...newMoves], seed: game.seed, claimed });
  isWaiting = true;
  try {
    const response = await fetch(question, { method: "POST", body });
    if (response.ok) return await response.json();
    board.say("wrong", await response.text());
  } catch {
    const advice = `Start it again with --port ${location.port || 80}, and this game goes on.`;
    board.say("wrong", `halfmove practise is no longer running. ${advice}`);
  } finally {
    isWaiting = false;
  }
  return null;
}

// Shows the game as it stands. With `firstFrame`, the moves after that frame are played one by one.
function showGame(firstFrame = Infinity) {
  const { legal = [], claim = false, end = null } = game.exchanges.at(-1) ?? {};
  const frames = framesOfGame();
  board.animate(frames, firstFrame, legal);
  card.querySelector(".score").textContent = inNotation(frames.slice(1));
  button("claim").classList.toggle("ready", claim);
  button("claim").disabled = Boolean(end);
  button("hint").disabled = Boolean(end);
  button("undo").disabled = game.exchanges.length < 2;
}

function tellLastExchange() {
  const { line, right, say, end, claim } = game.exchanges.at(-1);
  const notations = line.map(([, notation]) => notation);
  const paragraphs = [];
  let tone = end ? "done" : "";
  if (say) {
    paragraphs.push(`${right ? "" : "Wrong. "}${notations.shift()} ${say}`);
    tone = right ? tone || "right" : "wrong";
  }
  if (notations.length > 0) paragraphs.push(`The reply is ${notations[0]}.`);
  if (end) paragraphs.push(end);
  if (claim) paragraphs.push("You can claim a draw.");
  board.say(tone, ...paragraphs);
}

function addExchange(exchange, firstFrame) {
  game.exchanges.push(exchange);
  keepGame();
  tellLastExchange();
  showGame(firstFrame);
}

async function playMove(move) {
  if (isWaiting) return;
  const frameOfMove = framesOfGame().length;
  const exchange = await request("move", [move]);
  if (exchange) addExchange(exchange, frameOfMove);
}

async function startGame() {
  game = { seed: Math.floor(Math.random() * 2 ** 32), exchanges: [] };
  showGame();
  const exchange = await request("move");
  if (exchange) addExchange(exchange, 0);
}

const unlessWaiting = action => () => {
  if (!isWaiting) action();
};

function offerNewGame() {
  if (game.exchanges.length < 2) return startGame();
  board.ask("A new game replaces this one. To keep it, save it as PGN first.", {
    "Keep this game": tellLastExchange,
    "Start again": unlessWaiting(startGame),
  });
}

function takeBack() {
  game.exchanges.pop();
  keepGame();
  board.say("");
  showGame();
}

async function giveHint() {
  const hint = await request("hint");
  if (!hint) return;
  showGame();
  if (hint.move) board.pointOut(hint.move);
  board.say("", hint.say);
}

async function claimDraw() {
  const ruling = await request("claim");
  if (!ruling) return;
  if (ruling.valid) addExchange({ line: [], end: ruling.say, claimed: true });
  else board.say("wrong", ruling.say);
}

async function saveGame() {
  const answer = await request("pgn");
  if (!answer) return;
  const file = new Blob([answer.pgn], { type: "application/x-chess-pgn" });
  html("a", { href: URL.createObjectURL(file), download: "practice.pgn" }).click();
}

board.onButtons({
  undo: unlessWaiting(takeBack),
  hint: unlessWaiting(giveHint),
  claim: unlessWaiting(claimDraw),
  restart: unlessWaiting(offerNewGame),
  save: unlessWaiting(saveGame),
});

const kept = keptGame();
if (kept?.exchanges?.length > 0) {
  game = kept;
  tellLastExchange();
  showGame();
} else {
  startGame();
}
