/*
 * An engine's whole state between two ticks, as flat bytes without pointers. Restored into a new
 * engine of the same plan and fed the same readings and orders, it goes on bit for bit. The bytes
 * suit only the build that wrote them.
 */
#ifndef DS_ENGINE_SNAPSHOT_H
#define DS_ENGINE_SNAPSHOT_H

#include "engine/engine.h"

/* The same for all plans that differ only in live values. */
size_t ds_snapshot_size(const struct ds_plan *plan);

/*
 * Fills that many bytes. Real-time safe, but it copies each delay line whole: 8 to 16 bytes for
 * every tick of its max_delay, at about 0.2 us a kilobyte.
 */
void ds_snapshot_take(const struct ds_engine *engine, void *bytes);

/*
 * The engine's plan must be the one that was in force. Also gives its back end the outputs that the
 * old one had found, and a stop line that was open. A refusal leaves the engine fit only to be
 * destroyed.
 */
bool ds_snapshot_restore(struct ds_engine *engine, const void *bytes, size_t size,
                         struct ds_error *error);

#endif
