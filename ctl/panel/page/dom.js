// Elements. Text only ever goes in as text, never as markup.

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const button = id => /** @type {HTMLButtonElement} */ (byId(id));
/** @param {string} id */
export const input = id => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const select = id => /** @type {HTMLSelectElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);

    element.append(...children);
    return element;
}

/**
 * Leaves what is unchanged alone, which spares a layout and keeps a selection.
 * @param {HTMLElement} element
 * @param {string} text
 * @param {string} [className]
 */
export function write(element, text, className = element.className) {
    if (element.textContent !== text)
        element.textContent = text;
    if (element.className !== className)
        element.className = className;
}

/**
 * An element that shows only while it has something to say.
 * @param {string} id
 * @param {string} text
 */
export function announce(id, text) {
    write(byId(id), text);
    byId(id).hidden = !text;
}

/**
 * @param {HTMLSelectElement} list
 * @param {{name: string, short?: string | null}[]} items
 * @param {string} chosen
 */
export function offer(list, items, chosen) {
    list.replaceChildren(...items.map(
        ({name, short}) => new Option(short || name.replace('transfer.links.', ''), name)));
    list.value = chosen;
}
