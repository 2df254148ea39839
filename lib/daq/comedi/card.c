#include "daq/comedi/card.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *open_remedy(int cause)
{
    switch (cause) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return "; check that the card is fitted and its driver is loaded";
    case EACCES:
        return "; the user must be in the device's group, which is iocard on Debian";
    case EPERM:
        return "; if the comedi module was loaded after the service started, restart the service";
    case ENOTTY:
    case EINVAL:
        return "; it is not a Comedi device";
    default:
        return "";
    }
}

static bool check_identity(struct ds_card *card, struct ds_error *error)
{
    const struct ds_device *device = &card->device;
    const char *board = comedi_get_board_name(card->handle);

    card->unavailable = comedi_get_n_subdevices(card->handle) <= 0;
    if (card->unavailable)
        return DS_FAIL(error, "%s has no card attached; load its driver, or run comedi_config",
                       device->path);
    if (*device->board && !ds_text_equal(device->board, board))
        return DS_FAIL(error, "%s is a %s, but the bench file expects a %s; correct path or board",
                       device->path, board, device->board);
    return true;
}

bool ds_card_open(struct ds_card *card, const struct ds_device *device, struct ds_error *error)
{
    *card = (struct ds_card){.device = *device, .unavailable = true};
    errno = 0;
    card->handle = comedi_open(device->path);
    if (!card->handle) {
        int cause = errno;

        return DS_FAIL(error, "cannot open %s: %s%s", device->path, strerror(cause),
                       open_remedy(cause));
    }

    /* A child that inherited the file would keep the locks after the daemon's end. */
    if (fcntl(comedi_fileno(card->handle), F_SETFD, FD_CLOEXEC) < 0)
        ds_error_set(error, "cannot set close-on-exec on %s: %s", device->path, strerror(errno));
    else if (check_identity(card, error))
        return true;

    ds_card_close(card);
    return false;
}

/* Comedi's own locks cover only subdevices. This one too ends with the process. */
bool ds_card_reserve(struct ds_card *card, struct ds_error *error)
{
    if (flock(comedi_fileno(card->handle), LOCK_EX | LOCK_NB) == 0)
        return true;

    card->unavailable = true;
    if (errno != EWOULDBLOCK)
        return DS_FAIL(error, "cannot lock %s: %s", card->device.path, strerror(errno));
    return DS_FAIL(error,
                   "another dynsubd is using %s; stop it first, with 'systemctl stop dynsub' if "
                   "it is the service",
                   card->device.path);
}

static void drop_calibration(struct ds_card *card)
{
    if (card->calibration)
        comedi_cleanup_calibration(card->calibration);
    card->calibration = NULL;
}

void ds_card_close(struct ds_card *card)
{
    drop_calibration(card);
    if (card->handle)
        comedi_close(card->handle);
    card->handle = NULL;
}

static bool parse_calibration(struct ds_card *card, struct ds_error *error)
{
    const char *path = card->calibration_path;
    const char *driver = comedi_get_driver_name(card->handle);
    const char *board = comedi_get_board_name(card->handle);
    struct stat status;

    /* libcomedi's scanner ends the process if a read fails, as it does on a folder. */
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        card->calibration = comedi_parse_calibration_file(path);

    const comedi_calibration_t *file = card->calibration;

    if (!file || !file->driver_name || !file->board_name)
        return DS_FAIL(error, "%s is not a Comedi calibration file; calibrate the card again",
                       path);
    if (!ds_text_equal(file->driver_name, driver) || !ds_text_equal(file->board_name, board))
        return DS_FAIL(error, "%s calibrates a %s (%s), but %s is a %s (%s)", path,
                       file->board_name, file->driver_name, card->device.path, board, driver);
    return true;
}

bool ds_card_load_calibration(struct ds_card *card, struct ds_error *error)
{
    const char *stated = card->device.calibration;

    if (ds_text_equal(stated, "none"))
        return true;

    char *usual = comedi_get_default_calibration_path(card->handle);

    ds_text_copy(card->calibration_path, sizeof card->calibration_path,
                 *stated || !usual ? stated : usual);
    free(usual);

    if (access(card->calibration_path, R_OK) != 0)
        return (!*stated && errno == ENOENT) ||
               DS_FAIL(error, "cannot read the calibration file %s: %s", card->calibration_path,
                       strerror(errno));
    if (parse_calibration(card, error))
        return true;

    drop_calibration(card);
    return false;
}

static bool suits(int type, const struct ds_wire *wire)
{
    switch (wire->type) {
    case DS_WIRE_ANALOG:
        return type == (wire->output ? COMEDI_SUBD_AO : COMEDI_SUBD_AI);
    case DS_WIRE_DIGITAL:
        return type == COMEDI_SUBD_DIO || type == (wire->output ? COMEDI_SUBD_DO : COMEDI_SUBD_DI);
    default:
        return type == COMEDI_SUBD_COUNTER;
    }
}

static const char *kind_of(const struct ds_wire *wire)
{
    switch (wire->type) {
    case DS_WIRE_ANALOG:
        return wire->output ? "analogue outputs" : "analogue inputs";
    case DS_WIRE_DIGITAL:
        return wire->output ? "digital outputs" : "digital inputs";
    default:
        return "counters";
    }
}

static bool find_subdevice(const struct ds_card *card, const struct ds_wire *wire,
                           unsigned *subdevice, struct ds_error *error)
{
    char offered[DS_TEXT_SIZE] = "";

    for (int i = 0; i < comedi_get_n_subdevices(card->handle); i++) {
        if (!suits(comedi_get_subdevice_type(card->handle, (unsigned)i), wire))
            continue;
        if (wire->subdevice < 0 || wire->subdevice == i) {
            *subdevice = (unsigned)i;
            return true;
        }
        ds_text_list(offered, sizeof offered, ds_number(i).text);
    }
    if (!*offered)
        return DS_FAIL(error, "the %s has no %s", comedi_get_board_name(card->handle),
                       kind_of(wire));
    return DS_FAIL(error, "subdevice %d has no %s; these have: %s", wire->subdevice, kind_of(wire),
                   offered);
}

bool ds_card_locate(const struct ds_card *card, const struct ds_wire *wire, unsigned *subdevice,
                    struct ds_error *error)
{
    if (!find_subdevice(card, wire, subdevice, error))
        return false;

    int channels = comedi_get_n_channels(card->handle, *subdevice);

    if (wire->channel >= channels)
        return DS_FAIL(error, "there is no channel %d; subdevice %u has channels 0 to %d",
                       wire->channel, *subdevice, channels - 1);
    return true;
}

bool ds_card_claim(struct ds_card *card, unsigned subdevice, struct ds_error *error)
{
    bool locked = ds_card_has_flag(card, subdevice, SDF_LOCKED);

    if (locked && ds_card_has_flag(card, subdevice, SDF_LOCK_OWNER))
        return true;
    if (locked || ds_card_has_flag(card, subdevice, SDF_RUNNING)) {
        card->unavailable = true;
        return DS_FAIL(error, "another program is using subdevice %u; end it first", subdevice);
    }
    return !card->device.lock || comedi_lock(card->handle, subdevice) >= 0 ||
           ds_card_fail(card, "lock the subdevice", error);
}

bool ds_card_has_flag(const struct ds_card *card, unsigned subdevice, int flag)
{
    int flags = comedi_get_subdevice_flags(card->handle, subdevice);

    return flags != -1 && (flags & flag);
}

bool ds_card_has_reference(const struct ds_card *card, unsigned subdevice, int reference)
{
    static const int flags[] = {SDF_GROUND, SDF_COMMON, SDF_DIFF, SDF_OTHER};

    return ds_card_has_flag(card, subdevice, flags[reference]);
}

bool ds_card_is_ni_mio(const struct ds_card *card)
{
    return ds_text_equal(comedi_get_driver_name(card->handle), "ni_pcimio");
}

void ds_card_warn(struct ds_card *card, const char *format, ...)
{
    va_list arguments;

    if (*card->warning)
        return;

    va_start(arguments, format);
    ds_text_vformat(card->warning, sizeof card->warning, format, arguments);
    va_end(arguments);
}

bool ds_card_fail(struct ds_card *card, const char *action, struct ds_error *error)
{
    card->unavailable = true;
    return DS_FAIL(error, "cannot %s: %s", action, comedi_strerror(comedi_errno()));
}
