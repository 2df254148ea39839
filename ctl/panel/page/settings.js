// What the user has chosen to see. The browser remembers it for each test.

import {defaultAxes, defaultRange, isAxis} from './stability-axes.js';

export const WINDOWS = [0.2, 1, 2, 5, 10, 30, 60]; // s
export const MAX_TRACES = 8;

/**
 * The first name that each pattern matches, without repeats.
 * @param {string[]} names
 * @param {RegExp[]} patterns
 */
function firsts(names, patterns) {
    const found = patterns.flatMap(pattern => names.filter(name => pattern.test(name)).slice(0, 1));

    return [...new Set(found)];
}

/**
 * @param {Rig} rig
 * @returns {View}
 */
function defaultView(rig) {
    const names = rig.catalog.signals.map(signal => signal.name);
    const traces = firsts(names, [
        /^model\./, /^inputs\.position$/, /^inputs\./, /^model\.(x2|tip)$/, /^excitation\./,
        /^inputs\.(acceleration|angle)$/, /^outputs\.(?!drive$)/, /^model\.(a1|tip_acceleration)$/,
    ]);
    const [x, y] = [...firsts(names, [/^model\./, /^model\.(v\d*|omega)$/]), ...traces, ...names];
    const axes = defaultAxes(rig);

    return {
        traces, shared: true, window: 10, spectrum: x, path: [x, y], axes,
        ranges: [defaultRange(rig, axes[0]), defaultRange(rig, axes[1])],
    };
}

/** @param {Rig} rig */
const keyOf = rig => `view 1 of ${rig.status.file}`;

/**
 * What was chosen before, as far as the test still has it.
 * @param {Rig} rig
 * @returns {View}
 */
export function loadView(rig) {
    const fresh = defaultView(rig);
    /** @type {View} */
    const view = {...fresh, ...JSON.parse(localStorage.getItem(keyOf(rig)) || '{}')};
    /** @param {string} name */
    const isSignal = name => rig.catalog.signals.some(signal => signal.name === name);
    const hasAxes = view.axes.every(
        name => rig.catalog.parameters.some(it => it.name === name && isAxis(it)));

    return {
        ...view,
        traces: view.traces.some(isSignal) ? view.traces.filter(isSignal) : fresh.traces,
        spectrum: isSignal(view.spectrum) ? view.spectrum : fresh.spectrum,
        path: view.path.every(isSignal) ? view.path : fresh.path,
        axes: hasAxes ? view.axes : fresh.axes,
        ranges: hasAxes ? view.ranges : fresh.ranges,
    };
}

/**
 * @param {Rig} rig
 * @param {View} view
 */
export function saveView(rig, view) {
    localStorage.setItem(keyOf(rig), JSON.stringify(view));
}

/**
 * @param {Signal[] | Parameter[]} items
 * @param {string} name
 */
export function unitOf(items, name) {
    const item = [...items].find(other => other.name === name);

    return item ? item.unit : '';
}
