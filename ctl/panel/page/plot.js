// A plot. Chart.js lays out and draws its axes. Its lines have thousands of points that change on
// every frame, so they are painted straight on the canvas, at under half the cost of data sets.

import {make} from './dom.js';
import {prefixed, short} from './format.js';

export const COLOURS = ['#5cc8ff', '#ffb454', '#6fdc9a', '#f58ad0', '#b7a2ff', '#f2e266',
    '#55dcd2', '#ff8f7a'];
export const DIM = '#8f9db0';
const FONT = {family: 'system-ui, "DejaVu Sans", sans-serif', size: 10};
const AXIS_WIDTH = 56;

/**
 * @typedef {object} Canvas
 * @property {CanvasRenderingContext2D} pen
 * @property {Chart['chartArea']} area
 * @property {(value: number) => number} x from a value to a pixel
 * @property {(value: number) => number} y
 * @property {() => void} unclip lets what follows overlap the axes
 */

/**
 * Round limits around some values. It keeps the old ones while they fit, so the axis is calm.
 * @param {Axis} old
 * @param {[number, number]} extent the least and the greatest value
 * @returns {Axis}
 */
export function fit(old, [least, greatest]) {
    if (!(least <= greatest))
        return old;

    const size = Math.max(Math.abs(least), Math.abs(greatest));
    const span = size < 1e-300 ? 2 : Math.max(greatest - least, size * 1e-3);
    const decade = 10 ** Math.floor(Math.log10(span));
    const step = span >= 4 * decade ? decade : decade / 4;
    const middle = (least + greatest) / 2;

    if (least >= old.min && greatest <= old.max && span > 0.4 * (old.max - old.min))
        return old;
    return {
        min: Math.floor((middle - 0.58 * span) / step) * step,
        max: Math.ceil((middle + 0.58 * span) / step) * step,
        unit: old.unit,
    };
}

/**
 * Chart.js's options for an axis.
 * @param {Axis} axis
 * @param {boolean} upright
 * @param {boolean} labelled whether each number has its unit, rather than the axis
 */
function describeAxis({min, max, unit, log, hidden}, upright, labelled) {
    const size = Math.max(-min, max);
    const scale = log ? {...prefixed(1, unit), factor: 1} : prefixed(size, unit);
    /** @param {number} value */
    const label = value => {
        if (log && upright)
            return value.toExponential(0).replace('+', '');

        const text = short(Math.abs(value) < 1e-9 * size && !log ? 0 : value / scale.factor, 5);

        return labelled ? `${text} ${scale.unit}` : text;
    };
    /** @param {{ticks: {value: number}[]}} built */
    const keepDecades = built => {
        built.ticks = built.ticks.filter(
            ({value}) => Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-9);
    };

    return {
        type: log ? 'logarithmic' : 'linear',
        min,
        max,
        grid: {color: '#232d3b', borderColor: '#2c3747', tickLength: hidden ? 0 : 4},
        title: {
            display: !labelled && Boolean(unit), text: scale.unit, color: DIM, font: FONT,
            padding: 0,
        },
        ticks: {
            display: !hidden, color: DIM, font: FONT, maxRotation: 0, includeBounds: false,
            maxTicksLimit: upright ? 7 : 11, align: labelled ? 'inner' : 'center', callback: label,
        },
        afterBuildTicks: log ? keepDecades : undefined,
        afterFit: upright ? (/** @type {ChartScale} */ built) => {
            built.width = Math.max(built.width, AXIS_WIDTH);
        } : undefined,
    };
}

export class Plot {
    /**
     * @param {HTMLElement} box which it fills
     * @param {boolean} [isStrip] against time
     */
    constructor(box, isStrip = false) {
        this.isStrip = isStrip;
        this.axes = '';
        /** @type {(canvas: Canvas) => void} */
        this.painter = () => {};
        this.canvas = box.appendChild(make('canvas', {}));
        this.chart = new Chart(this.canvas, {
            type: 'scatter',
            data: {datasets: []},
            options: {
                animation: false, events: [], maintainAspectRatio: false,
                layout: {autoPadding: false, padding: {top: 6, right: 16, bottom: 2, left: 4}},
                plugins: {legend: false, tooltip: false},
            },
            plugins: [{id: 'painter', afterDraw: (/** @type {Chart} */ it) => this.paint(it)}],
        });
    }

    /** @param {Chart} chart */
    paint({ctx: pen, chartArea: area, scales}) {
        pen.save();
        pen.beginPath();
        pen.rect(area.left, area.top, area.right - area.left, area.bottom - area.top);
        pen.clip();
        pen.font = `${FONT.size}px ${FONT.family}`;
        pen.lineJoin = 'bevel';
        this.painter({
            pen, area,
            x: value => scales.x.getPixelForValue(value),
            y: value => scales.y.getPixelForValue(value),
            unclip: () => {
                pen.restore();
                pen.save();
            },
        });
        pen.restore();
    }

    /**
     * @param {Axis} x
     * @param {Axis} y
     * @param {(canvas: Canvas) => void} painter
     */
    draw(x, y, painter) {
        const axes = JSON.stringify([x, y]);

        this.painter = painter;
        if (axes === this.axes) {
            this.chart.draw();
            return;
        }
        this.axes = axes;
        this.chart.options.scales = {
            x: describeAxis(x, false, this.isStrip),
            y: describeAxis(y, true, false),
        };
        this.chart.update('none');
    }
}

/**
 * Strokes the points from `from` to before `to`. A null breaks the line.
 * @param {Canvas} canvas
 * @param {Series} xs
 * @param {Series} ys
 * @param {string} colour
 */
export function stroke({pen, x, y}, xs, ys, colour, from = 0, to = xs.length) {
    let joined = false;

    pen.beginPath();
    for (let i = from; i < to; i++) {
        const across = xs[i];
        const up = ys[i];

        if (across !== null && up !== null && joined)
            pen.lineTo(x(across), y(up));
        else if (across !== null && up !== null)
            pen.moveTo(x(across), y(up));
        joined = across !== null && up !== null;
    }
    // A wider line costs many times as much without a graphics card.
    pen.lineWidth = 1;
    pen.strokeStyle = colour;
    pen.stroke();
}

/**
 * It is whole even on the plot's edge, so it comes after the lines.
 * @param {Canvas} canvas
 * @param {number} across
 * @param {number} up
 * @param {string} fill
 * @param {string} [rim]
 */
export function dot({pen, area, x, y, unclip}, across, up, fill, rim = '#0c1016', radius = 4) {
    if (!(x(across) > area.left - 1 && x(across) < area.right + 1 &&
          y(up) > area.top - 1 && y(up) < area.bottom + 1))
        return;
    unclip();
    pen.beginPath();
    pen.arc(x(across), y(up), radius, 0, 2 * Math.PI);
    pen.fillStyle = fill;
    pen.strokeStyle = rim;
    pen.lineWidth = 1.5;
    pen.fill();
    pen.stroke();
}
