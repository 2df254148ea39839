// The buttons, and what the daemon says to them.

import {estop, order} from './api.js';
import {announce, button, byId, input, offer, select, write} from './dom.js';
import {sentence} from './format.js';

const CONFIRM_MS = 1000;

/**
 * It stays until it is closed, or another order is given.
 * @param {string} text
 * @param {string} tone
 */
export function notify(text, tone) {
    write(byId('notice-text'), sentence(text));
    byId('notice').className = tone;
    byId('notice').hidden = !text;
    button('notice-force').hidden = true;
}

/**
 * Gives the result, if there is one.
 * @param {string} method
 * @param {object} [params]
 */
async function give(method, params) {
    notify('', '');

    const {result, error} = await order(method, params);

    if (error) {
        notify(error.message, 'bad');
        button('notice-force').hidden = !(method === 'start' && error.data && error.data.guard);
    } else if (result && result.warnings && result.warnings.length) {
        notify(result.warnings.join('\n'), 'warn');
    }
    return result;
}

let presses = 0;

/** Until the daemon confirms it, the user must take the rig to be moving. */
async function emergencyStop() {
    const press = ++presses;
    /** @param {string} cause */
    const warn = cause => press === presses && announce('estop-banner',
        `The emergency stop is NOT confirmed: ${cause}. Use the rig's own stop button.`);
    const timer = setTimeout(() => warn('there is no answer yet'), CONFIRM_MS);
    const {error} = await estop();

    clearTimeout(timer);
    if (error)
        warn(error.message);
    else
        announce('estop-banner', '');
}

/** @param {Rig} rig */
async function toggleRecording(rig) {
    const ends = rig.status.log.active;
    const result = await give(ends ? 'log.stop' : 'log.start');

    if (result && ends)
        notify(`Recorded ${result.rows} rows in ${result.path}`, 'good');
}

/** @param {Event} event */
async function mark(event) {
    event.preventDefault();
    if (await give('mark', {text: input('mark-text').value.trim() || 'mark'}))
        input('mark-text').value = '';
}

/** @param {Rig} rig */
export function wireControls(rig) {
    // As it goes down, like a real one: a hand that slips off it must not cancel it.
    button('estop').onpointerdown = event => event.button === 0 && emergencyStop();
    button('estop').onclick = event => event.detail === 0 && emergencyStop();

    button('start').onclick = () => give('start');
    button('notice-force').onclick = () => give('start', {force: true});
    button('stop').onclick = () => give('stop');
    button('release').onclick = () => give('stop', {release: true});
    button('reset').onclick = () => give('reset');
    button('kick').onclick = () => give('kick', {name: select('kick-name').value});
    button('record').onclick = () => toggleRecording(rig);
    byId('mark-form').onsubmit = mark;
    button('notice-close').onclick = () => notify('', '');
}

/** @param {Rig} rig */
export function offerKicks({values}) {
    const kicks = Object.keys(values)
        .filter(name => /^excitation\.\w+\.type$/.test(name) && values[name] === 'kick')
        .map(name => ({name: name.split('.')[1]}));

    offer(select('kick-name'), kicks, kicks.length ? kicks[0].name : '');
    select('kick-name').hidden = kicks.length < 2;
    button('kick').title = kicks.length ? "Plays the test's kick" : 'This test has no kick';
}

/**
 * Both stops stay usable without a connection, in case they still get through.
 * @param {Rig} rig
 */
export function showControls({live, readOnly, status}) {
    const state = live ? status.state : '';
    const recording = live && status.log.active;

    byId('controls').hidden = readOnly;
    byId('read-only').hidden = !readOnly;
    button('reset').hidden = state !== 'fault';
    button('release').hidden = !(state === 'idle' && status.holding);
    button('start').disabled = state !== 'idle';
    button('stop').disabled = state === 'idle' || state === 'fault';
    button('kick').disabled = state !== 'running' || !select('kick-name').value;
    button('record').disabled = button('mark').disabled = !live;
    write(button('record'), recording ? 'End recording' : 'Record', recording ? 'active' : '');
    if (state === 'fault')
        announce('estop-banner', '');
}
