/* A stand's beginning and end, for whoever conducts a procedure. */
#ifndef DS_PROCEDURE_STAND_LIFE_H
#define DS_PROCEDURE_STAND_LIFE_H

#include "procedure/site.h"
#include "procedure/stand.h"

/* Is asked a few times a second of the rig's time. True ends the procedure. */
struct ds_interruption {
    bool (*is_wanted)(void *context);
    void *context;
};

/* Borrows both; `test` is the one that the site holds. The rig must be idle. */
struct ds_stand *ds_stand_create(struct ds_site *site, const struct ds_test *test,
                                 struct ds_interruption interruption, struct ds_error *error);

/* Stops the test, ends the run, and puts back the settings that it found. Leaves a fault. */
bool ds_stand_finish(struct ds_stand *stand, struct ds_error *error);

void ds_stand_destroy(struct ds_stand *stand);

#endif
