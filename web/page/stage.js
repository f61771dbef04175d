// The canvas: looking around, zooming, and saving a picture.

/** @import { Camera, Moment, Scene } from "./types.js" */
import { drawDiagram } from "./diagram.js";
import { ARROWS, find, make, onClick } from "./dom.js";
import { Solid } from "./solid.js";

const DEGREES_A_PIXEL = 0.45;
const DEGREES_A_KEY = 15;
/** The share of the height that is kept free at the top and at the bottom, for a diagram. */
const BORDER = 0.14;
/** A PNG is transparent, so its captions must suit any background. */
const PNG_INK = "#768390";

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Stage {
  #canvas = find("canvas", HTMLCanvasElement);
  /** @type {Camera} */
  #camera = { yaw: 0, pitch: 0, zoom: 1 };
  /** @type {{ scene: Scene, solid: Solid } | null} */
  #model = null;
  /** @type {Moment | null} */
  #moment = null;
  /**
   * Where each finger or mouse that is down was last seen.
   * @type {Map<number, PointerEvent>}
   */
  #pointers = new Map();
  /** Whether a pointer gave the canvas its focus, and not the Tab key. */
  #wasClicked = false;

  constructor() {
    const canvas = this.#canvas;
    new ResizeObserver(() => this.#redraw()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#look(0, 0, Math.exp(-event.deltaY / 800));
    });
    canvas.addEventListener("keydown", (event) => {
      const [arrow, zoom] = [ARROWS[event.key], { "+": 1.15, "=": 1.15, "-": 1 / 1.15 }[event.key]];
      if ((!arrow && !zoom) || event.ctrlKey || event.metaKey || event.altKey) return;
      // After a drag the canvas has the focus too, and the arrows should still step through the moves.
      if (arrow && this.#wasClicked) return;
      event.preventDefault();
      this.#look(DEGREES_A_KEY * (arrow?.[0] ?? 0), DEGREES_A_KEY * (arrow?.[1] ?? 0), zoom ?? 1);
    });
    canvas.addEventListener("focus", () => (this.#wasClicked = this.#pointers.size > 0));
    onClick("fit", () => this.fit());
    onClick("png", () => this.#save());
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#model = { scene, solid: new Solid(scene) };
    this.#moment = null;
  }

  fit() {
    this.#camera = this.#model?.solid.home() ?? this.#camera;
    this.#redraw();
  }

  /** @param {Moment} moment */
  show(moment) {
    this.#moment = moment;
    this.#redraw();
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.#pointers.values()].find((it) => it !== last);
    this.#pointers.set(event.pointerId, event);
    if (other) {
      const [before, now] = [last, event].map((it) => Math.hypot(it.x - other.x, it.y - other.y) || 1);
      this.#look(0, 0, now / before);
    } else {
      this.#look(DEGREES_A_PIXEL * (event.x - last.x), DEGREES_A_PIXEL * (event.y - last.y), 1);
    }
  }

  /** @type {(right: number, down: number, closer: number) => void} */
  #look = (right, down, closer) => {
    const { yaw, pitch, zoom } = this.#camera;
    this.#camera = { yaw: yaw - right, pitch: clamp(pitch + down, -90, 90), zoom: clamp(zoom * closer, 0.4, 4) };
    this.#redraw();
  };

  #redraw() {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((it) => Math.round(it * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#paint(canvas, getComputedStyle(canvas).getPropertyValue("--faint"));
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {string} ink
   */
  #paint(canvas, ink) {
    const [pen, { width, height }] = [canvas.getContext("2d"), canvas];
    if (!pen || !this.#model || !this.#moment) return;
    const { scene, solid } = this.#model;
    pen.clearRect(0, 0, width, height);
    const split = height * (scene.net ? (scene.diagram ? 0.7 : 1) : BORDER);
    const margin = 0.04 * height;
    if (scene.net) solid.draw(pen, { x: 0, y: margin, width, height: split - 2 * margin }, this.#camera, this.#moment);
    drawDiagram(pen, { x: 0, y: split, width, height: (1 - BORDER) * height - split }, scene, this.#moment, ink);
  }

  #save() {
    const [width, height] = find("png-size", HTMLSelectElement).value.split("x").map(Number);
    const canvas = make("canvas", { width, height });
    this.#paint(canvas, PNG_INK);
    canvas.toBlob((png) => {
      if (!png) return;
      const link = make("a", { href: URL.createObjectURL(png), download: `${this.#model?.scene.name}.png` });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    });
  }
}
