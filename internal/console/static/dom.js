// All text from the cluster reaches the page as text nodes, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * Leaves unchanged text alone, so that a selection in it lasts.
 * @param {HTMLElement} element
 * @param {string} text
 * @param {string} [tone] "good", "warn" or "bad"
 */
export function show(element, text, tone = "") {
  if (element.textContent !== text) element.textContent = text;
  element.dataset.tone = tone;
}

/**
 * Keeps one child of a parent for each key, so that a button outlasts the updates around it.
 * @template T
 * @param {Element} parent
 * @param {(key: string) => { element: Element, update: (value: T) => void }} create
 * @returns {(values: Map<string, T>) => void}
 */
export function list(parent, create) {
  /** @type {Map<string, ReturnType<typeof create>>} */
  const children = new Map();
  const order = new Intl.Collator("en", { numeric: true });
  return (values) => {
    for (const [key, child] of children) {
      if (!values.has(key)) {
        child.element.remove();
        children.delete(key);
      }
    }
    let next = parent.firstElementChild;
    for (const [key, value] of [...values].sort(([a], [b]) => order.compare(a, b))) {
      const child = children.get(key) ?? create(key);
      children.set(key, child);
      if (child.element === next) next = next.nextElementSibling;
      else parent.insertBefore(child.element, next);
      child.update(value);
    }
  };
}

/**
 * A row of named figures.
 * @template T
 * @param {[label: string, read: (value: T) => string, isBad?: (value: T) => boolean][]} columns
 */
export function facts(columns) {
  const cells = columns.map(([label, read, isBad]) => ({ label, read, isBad, cell: make("dd", "") }));
  return {
    element: make("dl", "", ...cells.map(({ label, cell }) => make("div", "", make("dt", "", label), cell))),
    /** @param {T} value */
    update(value) {
      for (const { cell, read, isBad } of cells) show(cell, read(value), isBad?.(value) ? "bad" : "");
    },
  };
}
