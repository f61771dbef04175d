// Finding and making elements. Text only ever goes in as text, so a definition's names cannot be markup.

/** @import { Trouble } from "./types.js" */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/** @type {(id: string, action: () => unknown) => void} */
export const onClick = (id, action) => part(id).addEventListener("click", action);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string)[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function make(tag, properties = {}, children = []) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * A message whose `quoted` parts are set as code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((words, index) => (index % 2 ? make("code", {}, [words]) : words));
}

/**
 * Shows a refusal in a message box, or with `null` empties the box.
 * @param {HTMLElement} box
 * @param {Trouble | null} trouble
 * @param {Node[]} details
 */
export function showTrouble(box, trouble, details = []) {
  box.classList.toggle("wrong", trouble !== null);
  const hint = trouble?.hint ? [make("p", {}, prose(trouble.hint))] : [];
  box.replaceChildren(...(trouble ? [make("strong", {}, prose(trouble.error)), ...details, ...hint] : []));
}

/**
 * Enter in a text area does `action`. Shift and Enter still start a line.
 * @param {HTMLTextAreaElement} area
 * @param {() => unknown} action
 */
export function onEnter(area, action) {
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    action();
  });
}

/** @type {Record<string, [number, number] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
