// What has happened to the rig and who did it, newest first.

import {byId, make} from './dom.js';
import {baseName, describeChange, quantity, sentence} from './format.js';

export const MAX_EVENTS = 200;

/** @type {Record<string, string>} */
const WORDS = {
    estop: 'Emergency stop', begin: 'Test clock begins', 'log.start': 'Recording',
    'log.stop': 'Recording ended', 'lease.end': 'Lease ended', 'lease.lapse': 'Lease lapsed',
    release: 'Claim released', reopen: 'Card reopened',
};

/** @type {Record<string, string>} */
const TONES = {fault: 'bad', estop: 'bad', 'lease.lapse': 'warn'};

/**
 * @param {RigEvent} event
 * @param {Catalog} catalog
 */
function describe(event, catalog) {
    const {changes = [], amplitude, unit = '', text, reason, note, label} = event;
    const detail = text || reason || note || label || baseName(event.path || event.file || '') ||
        (amplitude === undefined ? '' : quantity(amplitude, unit));

    if (event.event === 'state')
        return `Now ${event.state}`;
    if (event.event !== 'load' && changes.length)
        return changes.map(change => describeChange(change, catalog)).join(', ');
    return (WORDS[event.event] || sentence(event.event)) + (detail ? `: ${detail}` : '');
}

/**
 * @param {RigEvent[]} events
 * @param {Catalog} catalog
 */
export function listEvents(events, catalog) {
    const list = byId('events');

    // A fault has a line of its own, with the reason.
    for (const event of events.filter(({state}) => state !== 'fault')) {
        const time = new Date(1000 * event.time).toTimeString().slice(0, 8);

        list.prepend(make('li', {title: `tick ${event.tick}`}, make('time', {}, time),
            make('span', {className: TONES[event.event] || ''},
                make('bdi', {}, describe(event, catalog)), ' ',
                make('small', {}, event.by || ''))));
    }
    [...list.children].slice(MAX_EVENTS).forEach(item => item.remove());
}

export function clearEvents() {
    byId('events').replaceChildren();
}
