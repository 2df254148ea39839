// The live parameters. What the user types is a proposal: the guard judges it as a whole, and only
// then can it be applied, all on one tick.

import {order} from './api.js';
import {notify} from './controls.js';
import {button, byId, input, make, write} from './dom.js';
import {describeChange, sentence} from './format.js';
import {ParameterRow} from './parameter.js';

const TYPING_MS = 250;
const RETRY_MS = 1000;
const FIRST_SECTIONS = ['feedback', 'excitation', 'transfer', 'pre', 'post', 'model', 'trips'];

/** @type {Record<string, [string, string]>} */
const VERDICTS = {
    stable: ['stable', 'good'],
    unchecked: ['not checked', ''],
    unknown: ['cannot tell', 'warn'],
    passes_unstable: ['unstable on the way', 'warn'],
    unstable: ['unstable', 'bad'],
};

/** @param {Parameter} parameter */
const sectionOf = ({name}) => name.split('.')[0];

export class Parameters {
    /** @param {Rig} rig */
    constructor(rig) {
        this.rig = rig;
        /** @type {ParameterRow[]} */
        this.rows = [];
        /** @type {Answer['result']} The dry run of the proposal as it stands. */
        this.judged = undefined;
        this.revision = 0;

        input('filter').oninput = () => this.filter();
        button('apply').onclick = () => this.apply();
        button('discard').onclick = () => this.discard();
        byId('parameters').onkeydown = event => {
            // What the guard warns of takes a click.
            if (event.key === 'Enter' && button('apply').className === 'go')
                this.apply();
            if (event.key === 'Escape')
                this.discard();
        };
    }

    arrange() {
        const live = this.rig.catalog.parameters.filter(parameter => parameter.live);
        const sections = [...new Set([...FIRST_SECTIONS, ...live.map(sectionOf)])].filter(
            section => live.some(parameter => sectionOf(parameter) === section));

        this.rows = [...live.filter(it => it.short), ...live.filter(it => !it.short)].map(
            parameter => new ParameterRow(parameter, () => this.reconsider()));
        byId('parameters').replaceChildren(...sections.map((section, index) => make(
            'details', {open: index < 2}, make('summary', {}, section),
            ...this.rows.filter(it => sectionOf(it.parameter) === section).map(it => it.element))));
        this.filter();
    }

    filter() {
        const word = input('filter').value.trim().toLowerCase();

        for (const {element, parameter} of this.rows)
            element.hidden = !parameter.name.toLowerCase().includes(word);
        for (const section of byId('parameters').querySelectorAll('details')) {
            section.hidden = !section.querySelector('.parameter:not([hidden])');
            section.open = section.open || Boolean(word);
        }
    }

    /** A verdict holds only for the values that it was given with. */
    show() {
        this.rows.forEach(row => row.show(this.rig.values[row.parameter.name]));
        this.reconsider();
    }

    /**
     * @param {string} name
     * @param {string} text
     */
    propose(name, text) {
        if (this.rig.live && !this.rig.readOnly)
            this.rows.filter(row => row.parameter.name === name).forEach(row => row.propose(text));
    }

    /**
     * @param {string} name
     * @param {number} otherwise
     */
    proposed(name, otherwise) {
        const change = (this.judged && this.judged.changes || []).find(it => it.name === name);

        return change ? Number(change.value) : otherwise;
    }

    /** As `set` takes them. The word null returns a parameter to its default. */
    drafts() {
        return Object.fromEntries(this.rows.flatMap(({parameter, draft}) => draft === null ? []
            : [[parameter.name, draft.trim() === 'null' ? null : draft.trim()]]));
    }

    reconsider() {
        const revision = ++this.revision;
        const drafts = Object.entries(this.drafts());

        input('parameters').disabled = this.rig.readOnly || !this.rig.live;
        byId('proposal').hidden = !drafts.length;
        this.present(undefined, drafts.map(([name, text]) => `${name}: ${text}`),
            this.rig.live ? 'Asking the guard…' : 'The guard cannot be asked.', '');
        if (drafts.length && this.rig.live)
            setTimeout(() => revision === this.revision && this.judge(revision), TYPING_MS);
    }

    /** @param {number} revision */
    async judge(revision) {
        const {result, error} = await order('set', {values: this.drafts(), dry_run: true});

        if (revision !== this.revision)
            return;
        if (!result || !result.guard) {
            write(byId('verdict'), sentence(error ? error.message : 'no verdict'), 'bad');

            // Without a code it never reached the daemon.
            if (error && !error.code)
                setTimeout(() => revision === this.revision && this.reconsider(), RETRY_MS);
            return;
        }

        const {changes = [], warnings = [], guard} = result;
        const [words, tone] = VERDICTS[guard.verdict] || VERDICTS.unknown;
        const lines = [
            `${guard.refused ? 'The guard refuses' : 'Guard'}: ${guard.message || words}.`,
            ...warnings.filter(warning => warning !== guard.message).map(sentence),
        ];

        this.present(result, changes.map(change => describeChange(change, this.rig.catalog)),
            lines.join('\n'), warnings.length && tone !== 'bad' ? 'warn' : tone);
    }

    /**
     * @param {Answer['result']} judged
     * @param {string[]} changes
     * @param {string} verdict
     * @param {string} tone
     */
    present(judged, changes, verdict, tone) {
        const risky = tone === 'warn' || tone === 'bad';

        this.judged = judged;
        byId('proposal-changes').replaceChildren(...changes.map(text => make('li', {}, text)));
        write(byId('verdict'), verdict, tone);
        write(button('apply'), this.needsForce() ? 'Override the guard'
            : risky ? 'Apply anyway' : 'Apply', risky ? 'risky' : 'go');
        button('apply').disabled = !judged;
    }

    needsForce() {
        return Boolean(this.judged && this.judged.guard && this.judged.guard.refused);
    }

    async apply() {
        if (!this.judged)
            return;

        const values = this.drafts();
        const force = this.needsForce();

        notify('', '');
        this.present(undefined, [], 'Applying…', '');

        const {error} = await order('set', {values, force});

        if (!error && JSON.stringify(values) === JSON.stringify(this.drafts()))
            this.discard();
        if (error) {
            notify(error.message, 'bad');
            this.reconsider();
        }
    }

    discard() {
        this.rows.forEach(row => row.propose(''));
    }
}
