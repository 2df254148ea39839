// The loop's timing, along the foot of the page.

import {byId, write} from './dom.js';
import {baseName, quantity, UNKNOWN} from './format.js';

/**
 * Amber if it has ever taken half a period, and red if one tick in a hundred does.
 * @param {string} id
 * @param {Percentiles} nanoseconds
 * @param {number} rate
 */
function showTimes(id, {p99, max}, rate) {
    const half = 0.5e9 / rate;

    write(byId(id), `p99 ${quantity(1e-9 * p99, 's', 2)}, max ${quantity(1e-9 * max, 's', 2)}`,
        p99 > half ? 'bad' : max > half ? 'warn' : 'good');
}

/** @param {Status} status */
function describeRemark({log, warnings, realtime}) {
    const recording = log.active ? [`Recording ${baseName(log.path || '')}: ${log.rows} rows`] : [];
    const scheduling = realtime.fifo ? `Real-time priority ${realtime.priority}` : '';

    return [...recording, ...warnings].join(' · ') || scheduling;
}

/**
 * @param {Status} status
 * @param {number} frames a second
 */
export function showHealth(status, frames) {
    const {rate, timing, limited_ticks: limited, saturated_ticks: saturated} = status;

    write(byId('rate'), quantity(rate, 'Hz', 5));
    showTimes('wakeup', timing.wakeup_ns, rate);
    showTimes('compute', timing.compute_ns, rate);
    for (const [id, count] of Object.entries({late: timing.late_ticks, limited, saturated}))
        write(byId(id), String(count), count ? 'warn' : 'good');
    write(byId('remark'), describeRemark(status), status.warnings.length ? 'note warn' : 'note');
    byId('remark').title = status.warnings.join('\n');
    write(byId('frames'), String(frames));
}

export function blankHealth() {
    document.querySelectorAll('footer b').forEach(
        element => write(/** @type {HTMLElement} */ (element), UNKNOWN, ''));
    write(byId('remark'), '');
}
