// The points of a moving line: `ticks`, and one or two series of values. A null is a break.

export class Line {
    constructor() {
        /** @type {Record<string, Series>} */
        this.series = {ticks: [], values: [], x: [], y: []};
    }

    /**
     * Adds a piece, and drops the points before that tick.
     * @param {Record<string, Series>} piece
     * @param {number} oldest
     */
    extend(piece, oldest) {
        const kept = this.series.ticks.findIndex(tick => tick !== null && tick >= oldest);

        for (const [key, series] of Object.entries(piece))
            this.series[key] = kept < 0 ? series : this.series[key].slice(kept).concat(series);
    }

    /**
     * Null in a gap.
     * @param {string} key
     */
    newest(key) {
        const series = this.series[key];

        return series.length ? series[series.length - 1] : null;
    }

    /** Pairs of ticks between which rows are missing. */
    gaps() {
        const found = [];
        let before = null;
        let broken = false;

        for (const tick of this.series.ticks) {
            if (tick !== null && broken && before !== null)
                found.push([before, tick]);
            broken = tick === null;
            before = broken ? before : tick;
        }
        return found;
    }
}

/**
 * The least and the greatest value.
 * @param {Series[]} many
 * @returns {[number, number]}
 */
export function extent(...many) {
    let least = Infinity;
    let greatest = -Infinity;

    for (const series of many) {
        for (const value of series) {
            least = value !== null && value < least ? value : least;
            greatest = value !== null && value > greatest ? value : greatest;
        }
    }
    return [least, greatest];
}
