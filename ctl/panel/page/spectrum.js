// One signal's spectrum, which dsctl works out from every row of the traces' window.

import {byId, offer, select, write} from './dom.js';
import {short, UNKNOWN} from './format.js';
import {extent} from './lines.js';
import {COLOURS, dot, Plot, stroke} from './plot.js';
import {unitOf} from './settings.js';

const DECADES = 6; // at most

export class SpectrumPlot {
    /** @param {(change: Partial<View>) => void} choose */
    constructor(choose) {
        this.plot = new Plot(byId('spectrum'));
        select('spectrum-signal').onchange =
            () => choose({spectrum: select('spectrum-signal').value});
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     */
    arrange(rig, view) {
        offer(select('spectrum-signal'), rig.catalog.signals, view.spectrum);
    }

    /**
     * @param {Rig} rig
     * @param {View} view
     * @param {Spectrum | null} spectrum
     */
    show(rig, view, spectrum) {
        const {frequencies, densities, resolution} =
            spectrum || {frequencies: [], densities: [], resolution: 1};
        const [least, peak] = extent(densities);
        const moves = peak > 0;
        const top = moves ? Math.ceil(Math.log10(1.5 * peak)) : 0;
        const bottom = Math.max(moves ? Math.floor(Math.log10(least)) : -3, top - DECADES);
        const x = {min: resolution, max: rig.status.rate / 2, unit: 'Hz', log: true};
        const unit = `${unitOf(rig.catalog.signals, view.spectrum) || 1}/√Hz`;
        const y = {min: 10 ** bottom, max: 10 ** top, unit, log: true};
        const frequency = frequencies[densities.indexOf(peak)];
        const bins = `${short(resolution, 2)} Hz`;
        const floored = densities.map(density => Math.max(density || 0, y.min / 2));

        write(byId('spectrum-note'), !spectrum ? 'Waiting for unbroken rows…'
            : !moves ? 'The signal is constant.'
                : frequency === resolution ? 'Greatest in the lowest bin; try a longer time.'
                    : `Peak at ${short(frequency, 3)} Hz, in bins of ${bins}`);
        this.plot.draw(x, y, canvas => {
            if (!moves)
                return;
            stroke(canvas, frequencies, floored, COLOURS[0]);
            canvas.pen.lineTo(canvas.area.right, canvas.area.bottom);
            canvas.pen.lineTo(canvas.area.left, canvas.area.bottom);
            canvas.pen.fillStyle = `${COLOURS[0]}22`;
            canvas.pen.fill();
            dot(canvas, frequency, peak, '#fff');
        });
    }

    blank() {
        write(byId('spectrum-note'), UNKNOWN);
    }
}
