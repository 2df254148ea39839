#include "stability/normal_form.h"

#include <math.h>

#include "base/linalg.h"
#include "stability/hopf.h"

#define MAX_SECANTS 8

const char *ds_hopf_type_name(enum ds_hopf_type type)
{
    static const char *const names[] = {
        [DS_HOPF_DEGENERATE] = "degenerate",
        [DS_HOPF_SUBCRITICAL] = "subcritical",
        [DS_HOPF_SUPERCRITICAL] = "supercritical",
    };

    return names[type];
}

static double number_of(const struct ds_test *test, const char *name)
{
    const struct ds_setting *setting = ds_catalog_find(&test->catalog, name);

    return setting ? setting->number : NAN;
}

double ds_normal_form_length(const struct ds_test *test)
{
    double length = number_of(test, "feedback.scale.length");

    return length > 0 ? length : 1;
}

static enum ds_hopf_type type_of(const struct ds_oscillation *oscillation)
{
    double growth = creal(oscillation->cubic);

    if (fabs(growth) <= oscillation->doubt + 1e-9 * cabs(oscillation->cubic))
        return DS_HOPF_DEGENERATE;
    return growth > 0 ? DS_HOPF_SUBCRITICAL : DS_HOPF_SUPERCRITICAL;
}

static double delta_of(const struct ds_hopf *hopf)
{
    double share = cabs(hopf->oscillation.v[0]);

    if (share < 1e-14)
        return NAN;
    share /= ds_normal_form_length(hopf->field.test);
    return creal(hopf->oscillation.cubic) / creal(hopf->slope) / (share * share);
}

static bool add_gain(struct ds_line *line, const char *name, double value)
{
    if (line->count == DS_LINE_MAX_NAMES)
        return false;

    line->names[line->count] = name;
    line->origin[line->count] = value;
    line->direction[line->count++] = 0;
    return true;
}

/* The oscillation with another value of a cubic gain, at the same place on the line. */
static bool try_gain(struct ds_line line, const struct ds_hopf *hopf, const char *name,
                     double value, struct ds_oscillation *oscillation)
{
    struct ds_field field = {0};
    struct ds_error ignored;
    bool found = add_gain(&line, name, value) && ds_field_open(&field, &line, hopf->t, &ignored) &&
                 ds_hopf_carry(hopf, &field, oscillation);

    ds_field_close(&field);
    return found;
}

/* The real part of the cubic coefficient at the Hopf point that such a gain moves it to; or NaN. */
static double growth_with(struct ds_line line, const struct ds_hopf *hopf, const char *name,
                          double value)
{
    struct ds_crossing crossing = {hopf->t, DS_CROSSING_HOPF,
                                   .omega = cimag(hopf->oscillation.root)};
    struct ds_hopf moved = {0};
    struct ds_error ignored;
    bool found = add_gain(&line, name, value) && ds_hopf_find(&line, &crossing, &moved, &ignored);

    ds_field_close(&moved.field);
    return found ? creal(moved.oscillation.cubic) /
                       ds_norm(moved.oscillation.v[hopf->oscillation.unit])
                 : NAN;
}

static bool is_biased(const struct ds_hopf *hopf, size_t sensor)
{
    const struct ds_flow *flow = hopf->field.flow;
    double rates[DS_FIELD_MAX];
    double row[DS_MAX_SIGNALS];

    return ds_flow_evaluate(flow, flow->rest_x, flow->rest_w, rates, rates + flow->states, row) &&
           ds_source_value(&hopf->field.test->plan.feedback.sensors[sensor], row) != 0;
}

/* A sensor that is not zero at rest makes its cubic gain a linear one too. By the secant method. */
static struct ds_critical_gain chase_critical(const struct ds_line *line,
                                              const struct ds_hopf *hopf, const char *name)
{
    double value = number_of(hopf->field.test, name);
    double growth = creal(hopf->oscillation.cubic);
    double step = 1e-3 * fmax(fabs(value), 1);

    for (int attempt = 0; attempt < 3 && isnan(growth_with(*line, hopf, name, value + step));
         attempt++)
        step *= 1e-3;

    for (int k = 0; k < MAX_SECANTS && isfinite(step); k++) {
        double next = growth_with(*line, hopf, name, value + step);
        double slope = (next - growth) / step;

        value += step;
        growth = next;
        step = -growth / slope;
        if (fabs(step) <= 1e-4 * fabs(value))
            return (struct ds_critical_gain){value + step, slope < 0, false};
    }
    return (struct ds_critical_gain){NAN, false, true};
}

/* The coefficient is linear in the gain, so one more value that changes it clearly is enough. */
static struct ds_critical_gain find_critical(const struct ds_line *line, const struct ds_hopf *hopf,
                                             size_t sensor)
{
    char name[DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "feedback.%s", ds_feedback_gain_params[sensor][1].name);

    double complex cubic = hopf->oscillation.cubic;
    double present = number_of(hopf->field.test, name);
    double step = fmax(fabs(present), 1);
    struct ds_oscillation other;

    for (int attempt = 0; attempt < 5; attempt++) {
        if (!try_gain(*line, hopf, name, present + step, &other) ||
            cabs(other.root - hopf->oscillation.root) >= 1e-6 * cabs(other.root))
            return is_biased(hopf, sensor) ? chase_critical(line, hopf, name)
                                           : (struct ds_critical_gain){.value = NAN};

        double complex change = other.cubic - cubic;
        double doubt = other.doubt + hopf->oscillation.doubt;

        if (fabs(creal(change)) > 1e5 * doubt ||
            (cabs(change) > cabs(cubic) && fabs(creal(change)) > 100 * doubt))
            return (struct ds_critical_gain){present - step * creal(cubic) / creal(change),
                                             creal(change) < 0, false};
        step *= 1e3;
    }
    return (struct ds_critical_gain){.value = NAN};
}

static void describe(const struct ds_line *line, const struct ds_hopf *hopf,
                     struct ds_normal_form *form)
{
    *form = (struct ds_normal_form){
        .type = type_of(&hopf->oscillation), .t = hopf->t, .omega = cimag(hopf->oscillation.root)};
    if (form->type != DS_HOPF_DEGENERATE)
        form->delta = delta_of(hopf);

    for (size_t i = 0; i < DS_SENSORS; i++) {
        form->critical[i].value = NAN;
        if (hopf->field.test->plan.feedback.law.used[i])
            form->critical[i] = find_critical(line, hopf, i);
    }
}

bool ds_normal_form(const struct ds_line *line, const struct ds_crossing *crossing,
                    struct ds_normal_form *form, struct ds_error *error)
{
    struct ds_hopf hopf;
    bool found = ds_hopf_find(line, crossing, &hopf, error);

    if (found)
        describe(line, &hopf, form);
    ds_field_close(&hopf.field);
    return found;
}

bool ds_hopf_type(const struct ds_line *line, const struct ds_crossing *crossing,
                  enum ds_hopf_type *type, struct ds_error *error)
{
    struct ds_hopf hopf;
    bool found = ds_hopf_find(line, crossing, &hopf, error);

    if (found)
        *type = type_of(&hopf.oscillation);
    ds_field_close(&hopf.field);
    return found;
}
