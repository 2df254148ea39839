#include "daq/comedi/counts.h"

#include "daq/comedi/rack.h"

void ds_counts_keep(struct ds_counts *counts, const struct ds_rack *rack, bool trusted)
{
    counts->trusted = trusted;
    counts->count = 0;
    for (const struct ds_pin *pin = rack->inputs; pin < rack->inputs + rack->input_count; pin++) {
        if (pin->wire.type != DS_WIRE_COUNTER)
            continue;

        struct ds_count *kept = &counts->at[counts->count++];

        *kept = (struct ds_count){.subdevice = pin->subdevice,
                                  .channel = pin->wire.channel,
                                  .encoder = pin->wire.encoder,
                                  .code = pin->previous_code,
                                  .count = pin->count};
        ds_text_copy(kept->path, sizeof kept->path, pin->card->device.path);
    }
}

static const struct ds_count *find_count(const struct ds_counts *counts, const struct ds_pin *pin)
{
    for (const struct ds_count *kept = counts->at; kept < counts->at + counts->count; kept++) {
        if (kept->subdevice == pin->subdevice && kept->channel == pin->wire.channel &&
            ds_text_equal(kept->path, pin->card->device.path))
            return kept;
    }
    return NULL;
}

static bool is_routed_alike(const struct ds_wire_encoder *one, const struct ds_wire_encoder *other)
{
    return one->a == other->a && one->b == other->b && one->mode == other->mode;
}

void ds_counts_resume(const struct ds_counts *counts, struct ds_rack *rack,
                      char warning[DS_TEXT_SIZE])
{
    for (struct ds_pin *pin = rack->inputs; pin < rack->inputs + rack->input_count; pin++) {
        const struct ds_count *kept = find_count(counts, pin);

        if (!kept)
            continue;
        if (counts->trusted && is_routed_alike(&kept->encoder, &pin->wire.encoder))
            ds_counter_resume(pin, kept->code, kept->count);
        else
            ds_text_append(warning, DS_TEXT_SIZE,
                           "%s%s counts from zero again, since %s; check where it stands before "
                           "you start",
                           *warning ? "; " : "", pin->wire.signal.name,
                           counts->trusted ? "its encoder has changed" : "a card failed");
    }
}
