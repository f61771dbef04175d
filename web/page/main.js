// Joins the parts of the page.

import * as api from "./api.js";
import { Chooser } from "./chooser.js";
import { ARROWS, onEnter, part } from "./dom.js";
import { Moves } from "./moves.js";
import { Painter } from "./painter.js";
import { Player } from "./player.js";
import { Solver } from "./solver.js";
import { Stage } from "./stage.js";
import { Studies } from "./studies.js";
import { connectTabs } from "./tabs.js";
import { Transport } from "./transport.js";

const [player, stage] = [new Player(), new Stage()];
const moves = new Moves(player);
const ready = () => moves.ready();
const transport = new Transport(player, ready);
const panels = [stage, moves, new Painter(player), new Solver(player, ready), new Studies(player)];
connectTabs();
onEnter(moves.field, async () => (await ready()) && transport.play());

player.addEventListener("move", () => {
  stage.show(player.moment);
  const verdict = player.frame.solved && player.place % 1 === 0 ? "Solved" : "";
  if (part("solved").textContent !== verdict) part("solved").textContent = verdict;
});

addEventListener("keydown", (event) => {
  const within = (/** @type {string} */ selector) => event.target instanceof Element && event.target.closest(selector);
  const isTaken = event.defaultPrevented || within("textarea, input:not([type]), select, dialog, #net");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = within("input, pre") ? 0 : ARROWS[event.key]?.[0];
  if (step) transport.step(step);
  else if (event.key === " " && !within("button, input")) transport.toggle();
  else if (!moves.press(event.key, event.shiftKey)) return;
  event.preventDefault();
});

const chooser = new Chooser((choice, scene, isReload) =>
  player.inTurn(async () => {
    const solved = await api.play(choice, {});
    // Someone who is writing a definition wants to see the same moves on its new version.
    const { origin, sequence, target } = player;
    const typed = moves.field.value;
    const kept = isReload && (await api.play(choice, { cycles: origin, sequence }).catch(() => null));
    player.choice = choice;
    panels.forEach((panel) => panel.setScene(scene));
    if (!isReload) stage.fit();
    if (kept) player.adopt(origin, sequence, kept, target);
    else player.adopt("", "", solved, 0);
    if (isReload) moves.field.value = typed;
    part("name").textContent = scene.name;
    document.title = `${scene.name} · puzzlec`;
  }),
);
await chooser.start();
