
// Every turn of an exercise is in the page, with what comes of each move in it.
function setUp(card) {
  const task = JSON.parse(card.querySelector("script").textContent);
  const start = [task, ...framesAfter(task, task.lead ?? [])];
  const board = new Board(card, play);
  // The student's turns so far, each with the game up to it.
  let path = [{ turn: 0, frames: start }];
  // Whether the board shows something that leads to no further turn: a refutation, an ending or the solution.
  let hasLeftThePath = false;

  const movesIn = turn => Object.keys(task.turns?.[turn] ?? {});

  function resume() {
    const { turn, frames } = path.at(-1);
    hasLeftThePath = false;
    board.say("");
    board.show(frames, movesIn(turn));
  }

  function play(move) {
    const { turn, frames } = path.at(-1);
    const { line, right, declared, say, end, next } = task.turns[turn][move];
    const [own] = framesAfter(frames.at(-1), line.slice(0, 1));
    const rest = framesAfter(own, line.slice(1), right ? "" : "Refutation");
    const game = [...frames, own, ...rest];
    const remark = `${right ? "Right." : "Wrong."} ${own.notation} ${say}`;
    hasLeftThePath = next === undefined;

    if (declared) {
      board.say("done", remark, `Solved. ${end}`);
      board.show(frames);
      board.pointOut(move);
      return;
    }

    if (!right) {
      const refutation = rest.length > 0 ? `Refutation: ${inNotation(rest)}` : "";
      board.say("wrong", remark, refutation, "Take the move back and try again.");
    } else if (end) {
      board.say("done", remark, inNotation(rest), `Solved. ${end}`);
    } else if (hasLeftThePath) {
      const advice = "Take it back to play on with another move, or play it out in halfmove practise.";
      board.say("right", remark, `This page does not follow that line any further. ${advice}`);
    } else {
      path.push({ turn: next, frames: game });
      board.say("right", remark, `The reply is ${inNotation(rest)}. Play on.`);
    }
    board.animate(game, frames.length, movesIn(next));
  }

  function undo() {
    if (!hasLeftThePath && path.length > 1) path.pop();
    resume();
  }

  function showSolution() {
    const line = framesAfter(start.at(-1), task.solution, "Solution");
    path = path.slice(0, 1);
    hasLeftThePath = true;
    board.say("", `Solution: ${inNotation(line)}`, task.reason);
    board.animate([...start, ...line], start.length - 1);
  }

  function answer(isYes) {
    const line = framesAfter(task, task.solution);
    const isRight = isYes === task.answer;
    board.say(isRight ? "done" : "wrong", `${isRight ? "Right." : "Wrong."} ${task.reason}`, inNotation(line));
    board.animate([task, ...line], 0);
  }

  board.onButtons({
    undo,
    solution: showSolution,
    back: () => board.goTo(board.shown - 1),
    forward: () => board.goTo(board.shown + 1),
    yes: () => answer(true),
    no: () => answer(false),
  });
  resume();
}

for (const card of document.querySelectorAll(".exercise")) setUp(card);
