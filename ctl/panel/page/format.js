// Numbers and values as text.

export const UNKNOWN = '—';

// A prefix would change the meaning of any other unit, such as s2 or kg.
const TAKES_PREFIX = /^(m|s|N|V|A|J|W|Pa|Hz|rad)($|[ /])/;
const PREFIXES = ['p', 'n', 'µ', 'm', '', 'k', 'M', 'G'];

/**
 * The unit in which a value of that size reads best, and how many of the plain unit make one.
 * @param {number} size
 * @param {string} unit
 */
export function prefixed(size, unit) {
    const steps = Math.floor(Math.log10(Math.abs(size)) / 3);
    const prefix = TAKES_PREFIX.test(unit) ? PREFIXES[steps + PREFIXES.indexOf('')] : undefined;
    const pretty = unit.replace(/(?<=[a-z])\d\b/gi, digit => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)]);

    return {factor: prefix ? 1000 ** steps : 1, unit: (prefix || '') + pretty};
}

/**
 * Without trailing zeros.
 * @param {number} value
 * @param {number} digits
 */
export function short(value, digits) {
    const rounded = Number(value.toPrecision(digits));
    const size = Math.abs(rounded);

    return size && (size < 1e-4 || size >= 1e6) ? rounded.toExponential().replace('+', '')
        : String(rounded);
}

/**
 * @param {number} value
 * @param {string} unit
 * @param {number} [digits]
 */
export function quantity(value, unit, digits = 3) {
    const scale = prefixed(Number(value.toPrecision(digits)), unit);

    return `${short(value / scale.factor, digits)} ${scale.unit}`.trim();
}

/**
 * A moving value, in the unit and to the decimals that suit its axis, so that it stands still.
 * @param {number} value
 * @param {Axis} axis
 */
export function reading(value, axis) {
    const size = Math.max(-axis.min, axis.max);
    const {factor, unit} = prefixed(size, axis.unit);
    const decimals = 3 - Math.floor(Math.log10(size / factor));
    const text = decimals >= 0 && decimals <= 6 ? (value / factor).toFixed(decimals)
        : (value / factor).toExponential(2);

    return `${text.replace(/^-(?=[0.]*$)/, '').padStart(7)} ${unit}`;
}

/**
 * A parameter's value in SI, as it may be typed.
 * @param {Value} value
 */
export function plain(value) {
    return typeof value === 'number' ? short(value, 7) : value === null ? '' : String(value);
}

/**
 * @param {Change} change
 * @param {Catalog} catalog
 */
export function describeChange({name, old, value, unit}, catalog) {
    const parameter = catalog.parameters.find(other => other.name === name);
    const [from, to] = [old, value].map(
        end => typeof end === 'number' ? quantity(end, unit, 7) : plain(end) || 'none');

    return `${parameter && parameter.short || name}: ${from} → ${to}`;
}

/** @param {number} seconds */
export function duration(seconds) {
    const whole = Math.max(0, Math.floor(seconds));
    const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];

    return parts.map(part => String(part).padStart(2, '0')).join(':').replace(/^00:/, '');
}

/** @param {string} path */
export const baseName = path => path.slice(path.lastIndexOf('/') + 1);

/**
 * With a capital, unless it begins with a name, which people copy.
 * @param {string} text
 */
export function sentence(text) {
    const isName = /^(dsctl|dynsubd|tau|[a-z]+([._\d]\S|\d| =))/.test(text);

    return isName ? text : text.charAt(0).toUpperCase() + text.slice(1);
}
