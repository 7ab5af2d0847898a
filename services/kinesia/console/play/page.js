// Play: the webcam feeds a game, and the board shows it.

import { oneAtATime } from "../core/tasks.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { showingProblems } from "../ui/feedback.js";
import { icon } from "../ui/icons.js";
import { goLive } from "../vision/live.js";
import { createViewer } from "../vision/viewer.js";
import { openWebcam } from "../vision/webcam.js";
import { createBoard } from "./board.js";

const SIGNS = { rock: "A fist", paper: "An open hand", scissors: "Two fingers" };

export function render(pageSignal) {
  const nextGame = oneAtATime(pageSignal);
  const [trouble, actions, boardPlace] = [h("div"), h("div.row"), h("div", createBoard().element)];
  const starter = button("Start a game", { symbol: "webcam", look: "primary", onclick: start });
  const viewer = createViewer(
    h(
      "ul.signs",
      Object.entries(SIGNS).map(([move, sign]) => h("li", icon(move), h("strong", move), sign)),
    ),
    h("p.lead", "Show a move, and hold it for three seconds"),
    starter,
  );

  function stop() {
    nextGame();
    viewer.rest();
    fill(actions);
  }

  function start() {
    return showingProblems(trouble, async () => {
      const signal = nextGame();
      const webcam = await openWebcam(viewer, signal);
      const board = createBoard();
      const onResult = ({ game }) => {
        board.show(game);
        if (game.state !== "finished") return;
        stop();
        starter.lastChild.replaceWith("Play again");
        starter.focus();
      };
      fill(boardPlace, board.element);
      fill(actions, button("Give up", { symbol: "close", onclick: stop }));
      goLive({ webcam, viewer, route: "/v1/games", options: {}, onResult, signal }).finally(
        () => signal.aborted || stop(),
      );
    });
  }

  return h("div.columns.play", h("div.stack", trouble, viewer.element, actions), boardPlace);
}
