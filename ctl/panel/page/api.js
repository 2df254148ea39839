// Requests to dsctl.

let clock = 0;

/** Moves the token from the address bar to the tab's own storage, where a reload finds it. */
export function takeToken() {
    const token = new URLSearchParams(location.hash.slice(1)).get('token');

    if (token)
        sessionStorage.setItem('token', token.replace(/\W/g, ''));
    history.replaceState(null, '', location.pathname);
    return Boolean(token);
}

/**
 * @param {string} name
 * @param {object} body
 * @param {RequestInit} options
 * @returns {Promise<unknown>}
 */
async function post(name, body, options) {
    const response = await fetch(`api/${name}`, {
        method: 'POST',
        headers: {Authorization: `Bearer ${sessionStorage.getItem('token')}`},
        body: JSON.stringify(body),
        credentials: 'omit',
        ...options,
    });

    return response.json();
}

/** @param {number} seconds */
function within(seconds) {
    const controller = new AbortController();

    setTimeout(() => controller.abort(), 1000 * seconds);
    return controller.signal;
}

/**
 * Null if dsctl does not answer.
 * @param {object} wishes
 */
export async function fetchFrame(wishes) {
    const frame = /** @type {Frame | null} */ (
        await post('frame', wishes, {signal: within(10)}).catch(() => null));

    if (frame && frame.news)
        clock = frame.news.clock;
    return frame;
}

/** @returns {Answer} */
const unanswered = () => ({error: {message: 'dsctl did not answer; the order may not have acted'}});

/**
 * It carries the time of the last frame, so that dsctl can drop it if it is held up.
 * @param {string} method
 * @param {object} [params]
 */
export const order = (method, params = {}) => /** @type {Promise<Answer>} */ (
    post('order', {method, params, clock}, {signal: within(35)}).catch(unanswered));

/**
 * A browser opens only six connections to a server, for all its tabs. But requests with credentials
 * have six of their own, and this is the only such request. So it never waits for another.
 */
export const estop = () => /** @type {Promise<Answer>} */ (
    post('estop', {}, {credentials: 'include', keepalive: true}).catch(unanswered));

/**
 * Null if dsctl does not answer, or the request is aborted.
 * @param {View} view
 * @param {AbortSignal} signal
 */
export function fetchChart({axes, ranges}, signal) {
    const body = {x: axes[0], y: axes[1], x_range: ranges[0], y_range: ranges[1]};

    return /** @type {Promise<StabilityChart | null>} */ (
        post('chart', body, {signal}).catch(() => null));
}
