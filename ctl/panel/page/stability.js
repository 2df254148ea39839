// The stability chart, with the operating point on it. A click proposes another point.

import {fetchChart} from './api.js';
import {byId, input, make, offer, select, write} from './dom.js';
import {sentence, short} from './format.js';
import {dot, Plot} from './plot.js';
import {unitOf} from './settings.js';
import {background, defaultRange, isAxis} from './stability-axes.js';

const LETTERS = ['x', 'y'];
const RETRY_MS = 1000;

/**
 * @param {import('./plot.js').Canvas} canvas
 * @param {OutlinePoint[][]} loops
 * @param {string} colour
 */
function fill({pen, x, y}, loops, colour) {
    pen.beginPath();
    for (const loop of loops) {
        loop.forEach((point, i) => pen[i ? 'lineTo' : 'moveTo'](x(point.x), y(point.y)));
        pen.closePath();
    }
    pen.fillStyle = colour;
    pen.fill('evenodd');
}

/**
 * Beyond a subcritical boundary the motion jumps, and near one a kick can escape.
 * @param {import('./plot.js').Canvas} canvas
 * @param {OutlinePoint[]} loop
 */
function paintBoundary({pen, x, y}, loop) {
    pen.lineWidth = 1.6;
    pen.lineCap = 'round';
    loop.forEach((point, i) => {
        const next = loop[(i + 1) % loop.length];

        if (point.kind === 'frame' || next.kind === 'frame')
            return;
        pen.strokeStyle = (point.type || next.type) === 'subcritical' ? '#ffb454' : '#4fd68f';
        pen.beginPath();
        pen.moveTo(x(point.x), y(point.y));
        pen.lineTo(x(next.x), y(next.y));
        pen.stroke();
    });
}

/**
 * @param {import('./plot.js').Canvas} canvas
 * @param {StabilityChart} chart
 */
function paintRegions(canvas, chart) {
    const {pen, area} = canvas;

    pen.fillStyle = '#ff6b6b14';
    pen.fillRect(area.left, area.top, area.right - area.left, area.bottom - area.top);
    fill(canvas, chart.unknown, '#39424fd0');
    fill(canvas, chart.stable, '#1d6b47a0');
    chart.stable.forEach(loop => paintBoundary(canvas, loop));
}

/**
 * @param {StabilityChart} chart
 * @param {number[]} point
 */
function describeKey(chart, [x, y]) {
    const isSubcritical = chart.stable.some(loop => loop.some(it => it.type === 'subcritical'));
    const isInside = x >= chart.x[0] && x <= chart.x[1] && y >= chart.y[0] && y <= chart.y[1];

    return [
        isInside ? [] : ['The rig is off the chart', 'warn'],
        chart.stable.length ? ['■ stable', 'good'] : ['Nowhere stable', 'bad'],
        isSubcritical ? ['━ subcritical', 'warn'] : [],
        chart.measured ? ['from the measured response', ''] : [],
    ].flatMap(([text, className]) => text ? [make('span', {className}, text)] : []);
}

export class Stability {
    /**
     * @param {Rig} rig
     * @param {(change: Partial<View>) => void} choose
     * @param {import('./parameters.js').Parameters} parameters
     */
    constructor(rig, choose, parameters) {
        this.rig = rig;
        this.parameters = parameters;
        this.plot = new Plot(byId('chart'));
        /** @type {StabilityChart | null} */
        this.chart = null;
        /** @type {AbortController | null} */
        this.working = null;
        this.plane = ''; // the axes and ranges
        this.background = ''; // the other values, when the chart was asked for
        this.retry = 0;
        this.drawn = '';

        for (const letter of LETTERS) {
            select(`chart-${letter}`).onchange = () => {
                input(`chart-${letter}-range`).value =
                    defaultRange(rig, select(`chart-${letter}`).value);
                choose(this.chosen());
            };
            input(`chart-${letter}-range`).onchange = () => choose(this.chosen());
        }
        this.plot.canvas.onclick = event => this.propose([event.offsetX, event.offsetY]);
    }

    /** @returns {Pick<View, 'axes' | 'ranges'>} */
    chosen() {
        return {
            axes: [select('chart-x').value, select('chart-y').value],
            ranges: [input('chart-x-range').value, input('chart-y-range').value],
        };
    }

    /** @param {number[]} pixel */
    propose(pixel) {
        const {chart} = this;
        const point = LETTERS.map((it, k) => this.plot.chart.scales[it].getValueForPixel(pixel[k]));

        if (chart && !chart.error &&
            [chart.x, chart.y].every(([from, to], k) => point[k] >= from && point[k] <= to))
            this.chosen().axes.forEach((it, k) => this.parameters.propose(it, short(point[k], 3)));
    }

    /** @param {View} view */
    arrange({axes, ranges}) {
        const plane = JSON.stringify([this.rig.status.file, axes, ranges]);

        LETTERS.forEach((letter, k) => {
            offer(select(`chart-${letter}`), this.rig.catalog.parameters.filter(isAxis), axes[k]);
            input(`chart-${letter}-range`).value = ranges[k];
        });
        if (plane === this.plane)
            return;
        if (this.working)
            this.working.abort();
        Object.assign(this, {plane, chart: null, working: null, background: '', retry: 0});
    }

    /**
     * One that is overtaken by a change still ends, so a stream of changes does not starve it.
     * @param {View} view
     * @param {string} present
     */
    async compute(view, present) {
        const working = this.working = new AbortController();
        const chart = await fetchChart(view, working.signal);

        if (working !== this.working)
            return;
        this.working = null;
        this.retry = chart ? 0 : performance.now() + RETRY_MS;
        if (chart)
            Object.assign(this, {chart, background: present, drawn: ''});
    }

    /** @param {View} view */
    show(view) {
        const {chart, rig} = this;
        const present = background(rig, view.axes);
        const isChosen = view.axes.every(Boolean);
        const stale = isChosen && present !== this.background;

        // A page that nobody sees takes no processor time from the rig's computer.
        if (stale && !this.working && !document.hidden && performance.now() >= this.retry)
            this.compute(view, present);

        byId('chart').classList.toggle('stale', stale);
        write(byId('chart-note'), !isChosen ? 'Choose two parameters above.'
            : !chart || (chart.error && stale) ? 'Working it out…'
                : chart.error ? sentence(chart.error.message)
                    : stale ? 'Out of date: working it out again…' : '');
        this.plot.canvas.hidden = !chart || Boolean(chart.error);
        if (chart && !chart.error)
            this.draw(chart, view.axes);
        else
            write(byId('chart-key'), '');
    }

    /**
     * @param {StabilityChart} chart
     * @param {string[]} names
     */
    draw(chart, names) {
        const {values, catalog} = this.rig;
        const point = names.map(name => values[name] === null ? NaN : Number(values[name]));
        const proposed = names.map((name, k) => this.parameters.proposed(name, point[k]));
        const [x, y] = [chart.x, chart.y].map(([min, max], k) => ({
            min, max, unit: unitOf(catalog.parameters, names[k]),
        }));

        if (this.drawn === String([point, proposed]))
            return;
        this.drawn = String([point, proposed]);
        byId('chart-key').replaceChildren(...describeKey(chart, point));
        byId('chart').title = chart.unknown.length ? `Grey is not judged: ${chart.refusal}` : '';
        byId('chart').dataset.point = String(point);
        this.plot.draw(x, y, canvas => {
            paintRegions(canvas, chart);
            dot(canvas, proposed[0], proposed[1], 'transparent', '#5cc8ff', 5);
            dot(canvas, point[0], point[1], '#fff', undefined, 5);
        });
    }
}
