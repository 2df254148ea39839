// The test, its state, and the banners.

import {announce, byId, write} from './dom.js';
import {baseName, duration} from './format.js';

/** @type {Record<string, string>} */
const PHASES = {
    rest: 'at rest', match: 'matching the sensor', enable: 'enabling', centre: 'centring',
    fade_in: 'fading in', fade_out: 'fading out', safe: 'going to safety',
};

/** @param {Status} status */
function describePhase({phase, holding, tick, test_tick: began, rate}) {
    if (phase === 'steady' && began !== null)
        return duration((tick - began) / rate);
    return phase === 'rest' && holding ? 'a PID still holds' : PHASES[phase] || phase;
}

/**
 * So that a user's text cannot reverse the words after it.
 * @param {string} text
 */
const isolated = text => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, '');

/** @param {Status} status */
function describeOwner({claim, lease}) {
    const note = claim && claim.note ? `: ${isolated(claim.note)}` : '';
    const label = lease ? `“${isolated(lease.label)}”` : '';

    return [
        claim ? `Claimed by ${claim.user}${note}. Nobody else can change the rig.` : '',
        lease && lease.lapsed ? `The lease of ${label} has lapsed: the test ends.` : '',
        lease && !lease.lapsed ? `${label} is in control, run by ${lease.holder}.` : '',
        claim || lease ? 'Anyone can stop it.' : '',
    ].filter(Boolean).join(' ');
}

/** @param {Status['log']} log */
function describeLoss({error, active, dropped}) {
    if (error)
        return `The recording has failed: ${error}`;
    return active && dropped ? `The recording has lost ${dropped} rows.` : '';
}

/** @param {Status} status */
export function showHeader(status) {
    const {file, backend, card, state, fault} = status;

    write(byId('title'), `${state} · ${baseName(file)} · dynsub`);
    write(byId('file'), baseName(file));
    byId('file').title = file;
    write(byId('backend'), backend === 'sim' ? card : `hardware: ${card}`,
        backend === 'sim' ? '' : 'warn');
    byId('state').className = state;
    write(byId('state-name'), state);
    write(byId('state-detail'), describePhase(status));

    announce('lost-banner', '');
    announce('fault-banner', fault ? `Fault at tick ${fault.tick}: ${fault.reason}` : '');
    announce('log-banner', describeLoss(status.log));
    announce('owner-banner', describeOwner(status));
}

/**
 * @param {string} cause
 * @param {number | null} seconds since the last good frame, if there was one
 */
export function showLoss(cause, seconds) {
    write(byId('title'), 'NO CONNECTION · dynsub');
    byId('state').className = '';
    write(byId('state-name'), 'unknown');
    write(byId('state-detail'), seconds === null ? '' : `for ${duration(Math.max(seconds, 1))}`);

    announce('lost-banner', `No connection: ${cause}.${seconds === null ? ''
        : ' Nothing below is live, and the rig may still be moving. Trying again…'}`);
    ['fault-banner', 'log-banner', 'owner-banner'].forEach(id => announce(id, ''));
}
