#include "model/element.h"

enum side {
    BOTH,
    POSITIVE,
    NEGATIVE
};

struct gap {
    double stiffness, gap;
    int side;
};

static const char *const sides[] = {"both", "positive", "negative", NULL};

static const struct ds_param params[] = {
    {"stiffness", "The stiffness in contact.", offsetof(struct gap, stiffness), .unit = "U/X",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"gap", "The deformation from rest to contact.", offsetof(struct gap, gap), .unit = "X",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"side", "The sign of the deformation that closes it.", offsetof(struct gap, side),
     DS_PARAM_CHOICE, DS_PARAM_LIVE, .fallback = "both", .choices = sides},
    {0},
};

/* The sub-steps are always ready for contact, which comes within a step. */
static struct ds_resistance resist(const void *settings, struct ds_deformation at)
{
    const struct gap *stop = settings;
    double depth = 0;

    if (at.d > stop->gap && stop->side != NEGATIVE)
        depth = at.d - stop->gap;
    else if (at.d < -stop->gap && stop->side != POSITIVE)
        depth = at.d + stop->gap;
    return (struct ds_resistance){stop->stiffness * depth, .stiffness = stop->stiffness};
}

const struct ds_element_type ds_gap_type = {
    .name = "gap",
    .help = "An elastic stop behind a gap.",
    .params = params,
    .settings_size = sizeof(struct gap),
    .resist = resist,
};
