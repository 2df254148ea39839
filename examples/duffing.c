/*
 * A Duffing oscillator as a dynsub plug-in: M a + C v + K y + K3 y^3 = load.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags dynsub) duffing.c -o duffing.so -lm
 */
#include <dynsub/plugin.h>

static const struct ds_plugin_parameter parameters[] = {
    {"M", "kg", NULL, DS_PLUGIN_NOT_NEGATIVE, "The mass."},
    {"C", "N s/m", "0", 0, "The viscous damping."},
    {"K", "N/m", NULL, 0, "The stiffness at rest."},
    {"K3", "N/m3", "0", 0, "The cubic stiffness: positive hardens."},
};
static const struct ds_plugin_coordinate coordinates[] = {{"y", "v", "a", "m"}};
static const struct ds_plugin_signal signal_table[] = {{"spring", "N"}};

static double spring(const struct ds_plugin_state *state)
{
    double K = state->p[2];
    double K3 = state->p[3];
    double y = state->q[0];

    return K * y + K3 * y * y * y;
}

static void mass(const struct ds_plugin_state *state, double *M)
{
    M[0] = state->p[0];
}

static void dynamics(const struct ds_plugin_state *state, double *f, double *g)
{
    (void)g; /* it has no internal state */
    f[0] = state->p[1] * state->v[0] + spring(state);
}

static void signals(const struct ds_plugin_state *state, double *values)
{
    values[0] = spring(state);
}

/* clang-format off */
const struct ds_plugin dynsub_plugin = {
    .version = DS_PLUGIN_VERSION, .size = sizeof(struct ds_plugin),
    .parameters = parameters, .parameter_count = sizeof parameters / sizeof *parameters,
    .coordinates = coordinates, .coordinate_count = 1,
    .signal_table = signal_table, .signal_count = 1,
    .mass = mass, .dynamics = dynamics, .signals = signals,
};
/* clang-format on */
