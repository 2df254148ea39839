// One live parameter: its present value, or what the user has typed over it.

import {make} from './dom.js';
import {plain, prefixed, short} from './format.js';

/** @param {Parameter} parameter */
function makeField({choices, allowed}) {
    const options = allowed === 'true or false' ? ['false', 'true'] : choices;

    return options.length && !allowed.startsWith('a list')
        ? make('select', {}, ...options.map(option => new Option(option)))
        : make('input', {autocomplete: 'off', spellcheck: false, placeholder: 'none'});
}

export class ParameterRow {
    /**
     * @param {Parameter} parameter
     * @param {() => void} edited
     */
    constructor(parameter, edited) {
        const {name, unit, help, allowed} = parameter;
        const label = name.replace(/^\w+\.(links\.)?/, '').replace(/\./g, '.\u200b');

        this.parameter = parameter;
        this.edited = edited;
        /** @type {string | null} */
        this.draft = null;
        this.present = '';
        this.field = makeField(parameter);
        this.field.name = name;
        this.element = make('div', {className: 'parameter', title: `${name}: ${allowed}`},
            make('label', {}, make('span', {}, label), this.field,
                make('small', {}, prefixed(1, unit).unit)),
            make('p', {}, `${help} It takes ${allowed}.`));

        this.field.oninput = this.field.onchange = () => this.edit(this.field.value);
        this.field.onblur = () => this.refresh();
        this.field.onkeydown = event => this.nudge(event);
    }

    /** @param {string} text */
    edit(text) {
        const draft = text.trim() && text.trim() !== this.present ? text : null;

        if (draft === this.draft)
            return;
        this.draft = draft;
        this.element.classList.toggle('edited', draft !== null);
        this.edited();
    }

    /** @param {string} text */
    propose(text) {
        this.edit(text);
        this.refresh();
    }

    refresh() {
        const text = this.draft === null ? this.present : this.draft;

        if (this.field.value !== text)
            this.field.value = text;
    }

    /**
     * The arrow keys step the second digit, and with Shift the first.
     * @param {KeyboardEvent} event
     */
    nudge(event) {
        const sign = event.key === 'ArrowUp' ? 1 : event.key === 'ArrowDown' ? -1 : 0;
        const value = parseFloat(this.field.value);

        if (!sign || this.field instanceof HTMLSelectElement || value !== Number(this.field.value))
            return;

        const size = Math.abs(Number(this.present)) || (this.parameter.unit === 's' ? 1e-3 : 0.1);
        const digit = 10 ** (Math.floor(Math.log10(size)) - (event.shiftKey ? 0 : 1));
        const step = this.parameter.allowed.startsWith('a whole') ? Math.max(digit, 1) : digit;
        const next = value + sign * step;

        event.preventDefault();
        this.propose(short(Math.abs(next) < 1e-9 * step ? 0 : next, 7));
    }

    /** @param {Value} value */
    show(value) {
        if (plain(value) === this.present)
            return;
        if (this.present)
            this.element.animate([{background: '#5cc8ff60'}, {background: 'transparent'}], 1500);
        this.present = plain(value);
        this.refresh();
    }
}
