// The net on which stickers are painted, by pointer or by keys.

/** @import { Flat, Scene, Sticker } from "./types.js" */
import { ARROWS, find } from "./dom.js";
import { middle } from "./geometry.js";

/**
 * @param {Flat[]} outline
 * @param {Record<string, string>} attributes
 */
function polygon(outline, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
  for (const entry of Object.entries({ points: outline.join(" "), ...attributes })) element.setAttribute(...entry);
  return element;
}

export class Net {
  #svg = find("net", SVGSVGElement);
  /** @type {(Sticker & { element: SVGPolygonElement })[]} */
  #stickers = [];
  #cursor = polygon([], { class: "cursor" });

  /**
   * @param {(facelet: number, key: string | null) => boolean} paint Paints a facelet with the face
   *   that a key names, or else with the chosen colour. It says whether it did.
   */
  constructor(paint) {
    /** @param {Event} event */
    const faceletOf = ({ target }) => this.#stickers.find((it) => it.element === target)?.facelet ?? null;
    /** @param {Event} event */
    const brush = (event) => {
      const facelet = faceletOf(event);
      if (facelet !== null) paint(facelet, null);
    };
    this.#svg.addEventListener("click", brush);
    // A mouse paints all that it is dragged over. A finger scrolls the page instead.
    for (const type of /** @type {const} */ (["pointerdown", "pointerover"])) {
      this.#svg.addEventListener(type, (event) => event.pointerType === "mouse" && event.buttons === 1 && brush(event));
    }
    this.#svg.addEventListener("keydown", (event) => {
      const [facelet, arrow] = [faceletOf(event), ARROWS[event.key]];
      if (facelet === null || event.ctrlKey || event.metaKey || event.altKey) return;
      if (arrow) this.#focus(this.#beside(facelet, arrow));
      else if (paint(facelet, [" ", "Enter"].includes(event.key) ? null : event.key)) this.#focus(facelet + 1);
      else return;
      event.preventDefault();
    });
  }

  /** @param {Scene} scene */
  setScene(scene) {
    const [[left, top], [right, bottom]] = scene.net ?? [[0, 0], [1, 1]];
    this.#svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
    const stickers = scene.paint ? scene.patches.filter((patch) => "corners" in patch) : [];
    this.#stickers = stickers.map((sticker) => {
      const element = polygon(sticker.outline, { fill: scene.looks[0].fill });
      if (sticker.facelet !== null) {
        Object.assign(element, { role: "button", tabIndex: sticker.facelet === 0 ? 0 : -1 });
        element.addEventListener("focus", () => this.#cursor.setAttribute("points", sticker.outline.join(" ")));
      }
      return { ...sticker, element };
    });
    this.#svg.replaceChildren(...this.#stickers.map((sticker) => sticker.element), this.#cursor);
  }

  /**
   * @param {string[]} faces The colour of each facelet.
   * @param {(face: string) => string} fill
   */
  show(faces, fill) {
    for (const { element, facelet, face, slot } of this.#stickers) {
      if (facelet === null) continue;
      element.setAttribute("fill", fill(faces[facelet]));
      element.ariaLabel = `${slot} on ${face}: ${faces[facelet]}`;
    }
  }

  /** @param {number[]} patches Those that are at fault. */
  mark(patches) {
    this.#svg.querySelectorAll(".fault").forEach((mark) => mark.remove());
    const marked = patches.flatMap((patch) => this.#stickers[patch] ?? []);
    this.#svg.append(...marked.map(({ outline, slot }) => polygon(outline, { class: "fault", "data-slot": slot ?? "" })));
  }

  /** @param {number | null | undefined} facelet */
  #focus(facelet) {
    const next = this.#stickers.find((sticker) => sticker.facelet !== null && sticker.facelet === facelet);
    if (!next) return;
    this.#svg.querySelectorAll('[tabindex="0"]').forEach((last) => last.setAttribute("tabindex", "-1"));
    next.element.tabIndex = 0;
    next.element.focus();
  }

  /**
   * The nearest facelet in a direction. A step aside counts for more than a step ahead.
   * @param {number} facelet
   * @param {Flat} direction
   */
  #beside(facelet, [right, down]) {
    const from = middle(this.#stickers.find((sticker) => sticker.facelet === facelet)?.outline ?? []);
    const ways = this.#stickers.map((sticker) => {
      const [x, y] = middle(sticker.outline).map((at, axis) => at - from[axis]);
      return { to: sticker.facelet, ahead: x * right + y * down, aside: Math.abs(x * down - y * right) };
    });
    const open = ways.filter(({ to, ahead }) => to !== null && to !== facelet && ahead > 1e-6);
    return open.toSorted((a, b) => a.ahead + 3 * a.aside - (b.ahead + 3 * b.aside))[0]?.to;
  }
}
