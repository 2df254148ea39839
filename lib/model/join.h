/*
 * Two structures whose ports move together, as one structure.
 *
 * Its coordinates are the first's, then the second's without those that are joined; and so are
 * its ports, as far as there is room. Its extra signals are the first's. The creator may rename or
 * hide any of these. Each part's signals count the work that crosses the joint; loads on the whole
 * count as the first's.
 */
#ifndef DS_MODEL_JOIN_H
#define DS_MODEL_JOIN_H

#include "model/structure.h"

/*
 * Takes both parts over, even if it fails. The second's ports must be coordinates of it. If a
 * part is NULL, so is the result, and `error` stays as its creator left it.
 */
struct ds_structure *ds_join_ports(struct ds_structure *first, struct ds_port_list first_ports,
                                   struct ds_structure *second, struct ds_port_list second_ports,
                                   struct ds_error *error);

/* The same at one port. */
struct ds_structure *ds_join(struct ds_structure *first, size_t first_port,
                             struct ds_structure *second, size_t second_port,
                             struct ds_error *error);

const struct ds_structure *ds_join_second(const struct ds_structure *joined);

/* The second part's coordinates, from the whole's. */
void ds_join_second_part(const struct ds_structure *joined, const double *whole, double *part);

/* The second part's signals, and the load that the first puts on it at each joint. Real-time safe.
 */
void ds_join_second_signals(const struct ds_structure *joined, const struct ds_motion *motion,
                            double *values, double *loads);

#endif
