// The parameters that a stability chart is drawn over, and those that it depends on.

import {short} from './format.js';

// Each of these follows from the parameter that it names, and sets it.
/** @type {Record<string, string>} */
const DERIVED = {'feedback.tau': 'feedback.delay', 'transfer.total_delay': 'transfer.added_delay'};
const TIME_TICKS = 100; // the least that a range of times covers
const PHYSICAL = /^(model\.(?!initial)|pre\.|post\.|rig\.specimen\.(?!initial))/;
const NO_BEARING = /^(guard$|log\.|loop\.fade_)/;

/** @param {Parameter} parameter */
export const isAxis = ({name, allowed}) => allowed.startsWith('a number') && !NO_BEARING.test(name);

/**
 * A name is empty if the test offers nothing fit.
 * @param {Rig} rig
 * @returns {[string, string]}
 */
export function defaultAxes({catalog, values}) {
    const names = catalog.parameters.filter(it => it.live && isAxis(it)).map(it => it.name)
        .filter(name => values[name] !== null);
    const second = Math.abs(Number(values['feedback.kappa2'])) >
        Math.abs(Number(values['feedback.kappa1'] || 0));
    const delay = names.includes('feedback.tau') ? /^feedback\.tau$/ : /^feedback\.delay$/;
    const pairs = [
        [delay, second ? /^feedback\.kappa2$/ : /^feedback\.kappa[12]$/],
        [/^transfer\.added_delay$/, /^transfer\.links\.\w+\.gain$/],
    ].map(pair => pair.flatMap(pattern => names.filter(name => pattern.test(name)).slice(0, 1)));
    const physical = names.filter(name => PHYSICAL.test(name) && values[name]);
    const [x = '', y = ''] = pairs.find(pair => pair.length === 2) || physical;

    return [x, y];
}

/**
 * As the option --range takes it.
 * @param {Rig} rig
 * @param {string} name
 */
export function defaultRange({catalog, values, status}, name) {
    const parameter = catalog.parameters.find(other => other.name === name);
    const {min, max, unit} = parameter || {min: null, max: null, unit: ''};
    const value = Number(values[name] || 0);
    const isGain = name.startsWith('feedback.kappa');
    const least = unit === 's' ? TIME_TICKS / status.rate
        : isGain || name === 'feedback.tau' || !value ? 1 : 0;
    const reach = Math.max(2 * Math.abs(value), least);
    const from = isGain || value < 0 || (!value && unit !== 's') ? -reach : 0;

    return [min === null ? from : Math.max(from, min), max === null ? reach : Math.min(reach, max)]
        .map(end => short(end, 2)).join(':');
}

/**
 * A text that changes whenever a chart over those axes is out of date.
 * @param {Rig} rig
 * @param {string[]} axes
 */
export function background({values, connection}, axes) {
    const varied = axes.map(name => DERIVED[name] || name);

    return JSON.stringify([connection, Object.entries(values).filter(
        ([name]) => !varied.includes(name) && !DERIVED[name] && !NO_BEARING.test(name))]);
}
