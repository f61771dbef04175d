// The tabs of the side panel.

import { ARROWS, part } from "./dom.js";

const NAMES = /** @type {const} */ (["play", "enter", "solve", "study"]);

/** @param {(typeof NAMES)[number]} chosen */
export function selectTab(chosen) {
  for (const name of NAMES) {
    Object.assign(part(`${name}-tab`), { ariaSelected: String(name === chosen), tabIndex: name === chosen ? 0 : -1 });
    part(`${name}-panel`).hidden = name !== chosen;
  }
}

export function connectTabs() {
  NAMES.forEach((name, index) => {
    part(`${name}-tab`).addEventListener("click", () => selectTab(name));
    part(`${name}-tab`).addEventListener("keydown", (event) => {
      const step = ARROWS[event.key]?.[0];
      if (!step) return;
      event.preventDefault();
      const next = NAMES[(index + step + NAMES.length) % NAMES.length];
      selectTab(next);
      part(`${next}-tab`).focus();
    });
  });
  selectTab("play");
}
