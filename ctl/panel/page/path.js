// One signal against another: a phase portrait, or how well two keep together.

import {byId, offer, select, write} from './dom.js';
import {quantity} from './format.js';
import {extent, Line} from './lines.js';
import {COLOURS, dot, fit, Plot, stroke} from './plot.js';
import {unitOf} from './settings.js';

const SHARE = 0.5; // of the traces' window
const SHADES = 6; // in which the trail fades

export class Path {
    /** @param {(change: Partial<View>) => void} choose */
    constructor(choose) {
        this.plot = new Plot(byId('path'));
        this.line = new Line();
        /** @type {Axis[]} */
        this.axes = [];

        select('path-x').onchange = select('path-y').onchange =
            () => choose({path: [select('path-x').value, select('path-y').value]});
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     */
    arrange(rig, view) {
        offer(select('path-x'), rig.catalog.signals, view.path[0]);
        offer(select('path-y'), rig.catalog.signals, view.path[1]);
        this.axes = view.path.map(
            name => ({min: -1, max: 1, unit: unitOf(rig.catalog.signals, name)}));
        write(byId('path-note'), `The last ${quantity(SHARE * view.window, 's')}`);
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     * @param {Plots} plots
     * @param {boolean} continues from the last frame
     */
    show({status: {tick, rate}}, view, plots, continues) {
        this.line = continues ? this.line : new Line();
        this.line.extend(plots.path || {}, plots.to - SHARE * view.window * rate);

        const {x, y} = this.line.series;
        const [across, up] = [this.line.newest('x'), this.line.newest('y')];

        this.axes = [fit(this.axes[0], extent(x)), fit(this.axes[1], extent(y))];
        this.plot.draw(this.axes[0], this.axes[1], canvas => {
            for (let shade = 0; shade < SHADES; shade++) {
                const [from, to] = [shade, shade + 1].map(k => Math.floor(k * x.length / SHADES));

                canvas.pen.globalAlpha = ((shade + 1) / SHADES) ** 1.5;
                stroke(canvas, x, y, COLOURS[0], Math.max(from - 1, 0), to);
            }
            if (across !== null && up !== null && tick - plots.to < rate)
                dot(canvas, across, up, '#fff');
        });
    }
}
