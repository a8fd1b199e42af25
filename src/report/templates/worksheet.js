// Every turn of an exercise is in the page, with what comes of each move in it.
for (const card of document.querySelectorAll(".exercise")) {
  const task = JSON.parse(card.querySelector("script").textContent);
  const start = [task, ...framesAfter(task, task.lead ?? [])];
  // The turns so far, each with the game up to it; and whether the board has left the last one.
  let path = [{ turn: 0, frames: start }], astray = false;
  const board = new Board(card, play);

  function resume() {
    const { turn, frames } = path.at(-1);
    astray = false;
    board.say("");
    board.run(frames, Infinity, Object.keys(task.turns?.[turn] ?? {}));
  }

  function play(move) {
    const { turn, frames } = path.at(-1);
    const { steps, right, say, end, next } = task.turns[turn][move];
    const [own] = framesAfter(frames.at(-1), steps.slice(0, 1));
    const rest = framesAfter(own, steps.slice(1), right ? "" : "Refutation");
    const [game, remark] = [[...frames, own, ...rest], `${own.notation} ${say}`];
    astray = next === undefined;
    if (!right) {
      board.say("wrong", `Wrong. ${remark}`, rest.length && `Refutation: ${lineOf(rest)}`, "Take the move back and try again.");
    } else if (end) {
      board.say("done", `Right. ${remark}`, rest.length && lineOf(rest), `Solved. ${end}`);
    } else if (astray) {
      board.say("right", `Right. ${remark}`, "This page does not follow that line any further. Take it back to play on with another move, or play it out in halfmove practise.");
    } else {
      path.push({ turn: next, frames: game });
      board.say("right", `Right. ${remark}`, `The reply is ${lineOf(rest)}. Play on.`);
    }
    board.run(game, frames.length, astray ? [] : Object.keys(task.turns[next]));
  }

  function reveal(tone, lead) {
    const line = framesAfter(start.at(-1), task.solution, task.turns ? "Solution" : "");
    [path, astray] = [path.slice(0, 1), true];
    board.say(tone, `${lead} ${task.turns ? lineOf(line) : task.reason}`, task.turns ? task.reason : lineOf(line));
    board.run([...start, ...line], start.length - 1);
  }

  const answer = yes => () => yes === task.answer ? reveal("done", "Right.") : reveal("wrong", "Wrong.");
  board.onButtons({
    undo() {
      if (!astray && path.length > 1) path.pop();
      resume();
    },
    solution: () => reveal("", "Solution:"),
    back: () => board.step(-1),
    forward: () => board.step(1),
    yes: answer(true),
    no: answer(false),
  });
  resume();
}
