// Asks dsctl for frame after frame, hands each to the parts of the page, and notices a silence.

import {fetchFrame, takeToken} from './api.js';
import {offerKicks, showControls, wireControls} from './controls.js';
import {clearEvents, listEvents, MAX_EVENTS} from './events.js';
import {showHeader, showLoss} from './header.js';
import {blankHealth, showHealth} from './health.js';
import {Parameters} from './parameters.js';
import {Path} from './path.js';
import {loadView, saveView} from './settings.js';
import {SpectrumPlot} from './spectrum.js';
import {Stability} from './stability.js';
import {Traces} from './traces.js';

// In milliseconds.
const FRAME = 33;
const SPECTRUM = 500;
const RETRY = 250;
const SILENCE = 1000;

// Only these members may be read until the first frame has filled in the rest.
const rig = /** @type {Rig} */ ({live: false, readOnly: false, connection: 0});
/** @type {View | null} */
let view = null;

// The stop button comes first, so that it works whatever becomes of the rest.
takeToken();
wireControls(rig);

const parameters = new Parameters(rig);
const traces = new Traces(choose);
const path = new Path(choose);
const spectrum = new SpectrumPlot(choose);
const stability = new Stability(rig, choose, parameters);

// What the page has already, so that dsctl sends only the rest.
const had = {version: 0, epoch: 0, from: 0};
let spectrumDue = 0;

// A frame's age counts from when it was asked for, since it may have lain in a tunnel.
/** @type {number | null} */
let lastGood = null;
let problem = '';
/** @type {number[]} */
let frameTimes = [];

/** @param {View} chosen */
function arrange(chosen) {
    view = chosen;
    had.from = spectrumDue = 0;
    traces.arrange(rig, view);
    path.arrange(rig, view);
    spectrum.arrange(rig, view);
    stability.arrange(view);
}

/** @param {Partial<View>} change */
function choose(change) {
    if (!view)
        return;
    arrange({...view, ...change});
    saveView(rig, view);
}

/** @param {News} news */
function takeNews(news) {
    const file = rig.status && rig.status.file;

    if (news.connection !== rig.connection) {
        rig.events = [];
        clearEvents();
    }
    had.version = news.version;
    rig.connection = news.connection;
    rig.readOnly = news.read_only;
    rig.status = news.status || rig.status;
    rig.catalog = news.catalog || rig.catalog;
    rig.values = news.values || rig.values;
    if (!rig.status || !rig.catalog)
        return;

    const isOtherTest = news.catalog || rig.status.file !== file;

    if (isOtherTest) {
        parameters.arrange();
        offerKicks(rig);
        arrange(loadView(rig));
    }
    if (isOtherTest || news.values)
        parameters.show();
    rig.events = [...rig.events, ...news.events].slice(-MAX_EVENTS);
    listEvents(news.events, rig.catalog);
}

/**
 * @param {View} shown
 * @param {Plots} plots
 * @param {boolean} hasSpectrum
 */
function takePlots(shown, plots, hasSpectrum) {
    const continues = had.from > 0 && plots.epoch === had.epoch && plots.from === had.from;
    const now = performance.now();

    had.epoch = plots.epoch;
    had.from = plots.to;
    frameTimes = [...frameTimes.filter(time => time > now - 2000), now];
    traces.show(rig, shown, plots, continues);
    path.show(rig, shown, plots, continues);
    if (hasSpectrum) {
        spectrum.show(rig, shown, plots.spectrum || null);
        spectrumDue = now + SPECTRUM;
    }
}

function showState() {
    const age = performance.now() - (lastGood || 0);
    const live = Boolean(view) && lastGood !== null && !problem && age < SILENCE;

    if (live !== rig.live) {
        rig.live = live;
        document.body.classList.toggle('lost', !live);
        parameters.reconsider();
    }
    showControls(rig);
    if (live && view) {
        showHeader(rig.status);
        showHealth(rig.status, Math.round(frameTimes.length / 2));
        stability.show(view);
    } else if (lastGood !== null || age > SILENCE) {
        showLoss(problem || 'dsctl panel, or the tunnel to it, does not answer',
            lastGood === null ? null : age / 1000);
        blankHealth();
        traces.blank();
        spectrum.blank();
    }
}

async function nextFrame() {
    const asked = performance.now();
    const shown = view;
    const hasSpectrum = asked >= spectrumDue;
    const frame = await fetchFrame({...had, ...shown && {
        window: shown.window, traces: shown.traces, path: shown.path,
        spectrum: hasSpectrum ? shown.spectrum : null,
    }});

    if (!frame || !frame.news) {
        problem = frame && frame.error ? frame.error.message
            : 'dsctl panel has ended, or the tunnel to it is down';
        return;
    }

    problem = frame.news.problem || '';
    takeNews(frame.news);
    if (problem)
        return;
    if (shown && shown === view && frame.plots)
        takePlots(shown, frame.plots, hasSpectrum);
    lastGood = asked;
}

// A frame that throws is not a good one, so a fault of the page's own shows as a loss too.
async function follow(due = performance.now()) {
    try {
        await nextFrame();
    } finally {
        const next = Math.max(due + (problem ? RETRY : FRAME), performance.now());

        setTimeout(() => follow(next), next - performance.now());
    }
}

window.onhashchange = () => takeToken() && location.reload();
document.onvisibilitychange = showState;
setInterval(showState, 100);
follow();
