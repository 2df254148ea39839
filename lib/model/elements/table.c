#include "model/element.h"

const struct ds_element_type *const ds_element_types[] = {
    &ds_cubic_type, &ds_bilinear_type, &ds_bouc_wen_type, &ds_gap_type, &ds_viscous_type, NULL,
};
