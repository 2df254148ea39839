// Signals against time, in strips, with their present values.

import {byId, input, make, write} from './dom.js';
import {prefixed, reading, UNKNOWN} from './format.js';
import {extent, Line} from './lines.js';
import {COLOURS, DIM, fit, Plot, stroke} from './plot.js';
import {MAX_TRACES, unitOf, WINDOWS} from './settings.js';

const SLACK = 0.3; // s that the rows may trail the status before the traces move on without them
const STALE = 1; // s
const READING_MS = 150; // nobody can read a number that changes on every frame
const FLAGGED = ['start', 'stop', 'kick', 'mark', 'set', 'fault', 'reset'];

/**
 * @typedef {{name: string, colour: string, line: Line, value: HTMLElement}} Trace
 * @typedef {{plot: Plot, axis: Axis, traces: Trace[]}} Strip
 */

/**
 * @param {import('./plot.js').Canvas} canvas whose x takes a tick
 * @param {RigEvent[]} events
 * @param {boolean} named
 */
function paintEvents({pen, area, x}, events, named) {
    let free = area.left;

    for (const {event, tick, text} of events) {
        const at = Math.round(x(tick));
        const label = (text || event).slice(0, 24);

        if (!FLAGGED.includes(event) || at < area.left)
            continue;
        pen.fillStyle = event === 'fault' ? '#ff6b6b' : `${DIM}70`;
        pen.fillRect(at, area.top, 1, area.bottom - area.top);
        if (named && at >= free) {
            pen.fillStyle = event === 'fault' ? '#ff6b6b' : DIM;
            pen.fillText(label, at + 4, area.top + 10);
            free = at + 4 + pen.measureText(label).width;
        }
    }
}

/**
 * @param {import('./plot.js').Canvas} canvas whose x takes a tick
 * @param {Trace} trace
 */
function paintTrace(canvas, {line, colour}) {
    const {pen, area, x} = canvas;

    pen.fillStyle = '#ffc24b28';
    for (const [from, to] of line.gaps())
        pen.fillRect(x(from), area.top, Math.max(2, x(to) - x(from)), area.bottom - area.top);
    stroke(canvas, line.series.ticks, line.series.values, colour);
}

export class Traces {
    /** @param {(change: Partial<View>) => void} choose */
    constructor(choose) {
        this.choose = choose;
        /** @type {Strip[]} */
        this.strips = [];
        this.layout = '';
        this.readingDue = 0;
        this.since = 0; // the rows' first tick; an earlier event may be of a test at another rate

        input('shared').onchange = () => choose({shared: input('shared').checked});
        byId('windows').append(...WINDOWS.map(seconds => make(
            'button', {onclick: () => choose({window: seconds})}, `${seconds} s`)));
        document.addEventListener('click', event => {
            if (!event.composedPath().includes(byId('picker')))
                byId('picker').removeAttribute('open');
        });
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     */
    arrange(rig, view) {
        const layout = JSON.stringify([view.traces, view.shared, rig.catalog.signals]);

        [...byId('windows').children].forEach(
            (it, i) => it.setAttribute('aria-pressed', String(WINDOWS[i] === view.window)));
        if (layout === this.layout)
            return;

        this.layout = layout;
        this.offerSignals(rig, view);
        this.strips.forEach(strip => strip.plot.chart.destroy());
        byId('strips').replaceChildren();

        /** @param {string} name */
        const stripOf = name => view.shared && unitOf(rig.catalog.signals, name) || name;

        this.strips = [...new Set(view.traces.map(stripOf))].map(
            key => this.addStrip(rig, view, view.traces.filter(name => stripOf(name) === key)));
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     */
    offerSignals(rig, {traces, shared}) {
        input('shared').checked = shared;
        byId('picker-list').replaceChildren(...rig.catalog.signals.map(({name, unit}) => {
            const checked = traces.includes(name);
            const toggled = checked ? traces.filter(other => other !== name) : [...traces, name];
            const box = make('input', {
                type: 'checkbox', value: name, checked, disabled: toggled.length > MAX_TRACES,
                onchange: () => this.choose({traces: toggled}),
            });

            return make('label', {}, box, name, make('small', {}, prefixed(1, unit).unit));
        }));
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     * @param {string[]} names
     * @returns {Strip}
     */
    addStrip(rig, view, names) {
        const unit = unitOf(rig.catalog.signals, names[0]);
        const box = make('div', {className: 'plot'});
        const readouts = make('div', {className: 'readouts'});
        const traces = names.map(name => {
            const colour = COLOURS[view.traces.indexOf(name)];
            const value = make('b', {}, UNKNOWN);
            const readout = make('div', {className: 'readout', title: name},
                make('span', {}, name), value);

            readout.style.color = colour;
            readouts.append(readout);
            return {name, colour, value, line: new Line()};
        });
        const strip = byId('strips').appendChild(make('div', {className: 'strip'}, readouts, box));

        strip.style.setProperty('--signals', String(Math.min(names.length, 4)));
        return {plot: new Plot(box, true), traces, axis: {min: -1, max: 1, unit}};
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     * @param {Plots} plots
     * @param {boolean} continues from the last frame
     */
    show({live, status: {tick, rate}, events}, view, plots, continues) {
        const end = Math.max(plots.to, tick - SLACK * rate);
        const late = tick - plots.to > STALE * rate;
        const reads = live && performance.now() >= this.readingDue;

        this.since = continues ? this.since : plots.from;
        this.readingDue = reads ? performance.now() + READING_MS : this.readingDue;
        write(byId('traces-note'), !view.traces.length ? 'Choose some signals.'
            : late ? 'Waiting for rows…' : '');
        this.strips.forEach((strip, index) => {
            for (const trace of strip.traces) {
                trace.line = continues ? trace.line : new Line();
                trace.line.extend(plots.traces[trace.name] || {}, end - view.window * rate);
            }
            strip.axis = fit(strip.axis, extent(...strip.traces.map(it => it.line.series.values)));
            for (const {line, value} of reads ? strip.traces : []) {
                const newest = line.newest('values');

                write(value, late || newest === null ? UNKNOWN : reading(newest, strip.axis));
            }

            const hidden = index < this.strips.length - 1;

            strip.plot.draw({min: -view.window, max: 0, unit: 's', hidden}, strip.axis, canvas => {
                const {left, right} = canvas.area;
                const pixelsATick = (right - left) / (view.window * rate);
                const byTick = {...canvas, x: (at = 0) => right + (at - end) * pixelsATick};

                paintEvents(byTick, events.filter(it => it.tick >= this.since), index === 0);
                strip.traces.forEach(trace => paintTrace(byTick, trace));
            });
        });
    }

    blank() {
        this.strips.forEach(strip => strip.traces.forEach(trace => write(trace.value, UNKNOWN)));
    }
}
