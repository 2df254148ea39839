/* A dataset a column, under the names that NumPy gives the run's fields. */
#include <hdf5.h>
#include <stdlib.h>

#include "convert/job.h"
#include "rpc/json.h"

struct writer {
    struct ds_export_job *job;
    hid_t file;
    hid_t text;   /* a type: UTF-8 of any length */
    hid_t scalar; /* a space */
    hid_t sets[DS_MAX_COLUMNS];
};

static bool check(const struct writer *writer, hid_t outcome)
{
    return ds_export_check(writer->job, outcome >= 0);
}

static void put_attribute(const struct writer *writer, hid_t object, const char *name, hid_t type,
                          const void *value)
{
    hid_t attribute = H5Acreate2(object, name, type, writer->scalar, H5P_DEFAULT, H5P_DEFAULT);

    if (check(writer, attribute))
        check(writer, H5Awrite(attribute, type, value));
    if (attribute >= 0)
        check(writer, H5Aclose(attribute));
}

static void put_text(const struct writer *writer, hid_t object, const char *name, const char *text)
{
    put_attribute(writer, object, name, writer->text, (const void *)&text);
}

/* What is neither a number nor a text is written as JSON. Null is left out. */
static void put_value(const struct writer *writer, hid_t object, const char *name,
                      const json_t *value)
{
    if (json_is_number(value)) {
        put_attribute(writer, object, name, H5T_NATIVE_DOUBLE, &(double){json_number_value(value)});
    } else if (json_is_string(value)) {
        put_text(writer, object, name, json_string_value(value));
    } else if (value && !json_is_null(value)) {
        char *text = ds_json_dump(value, JSON_ENCODE_ANY);

        if (ds_export_check(writer->job, text))
            put_text(writer, object, name, text);
        free(text);
    }
}

static void put_about(const struct writer *writer)
{
    static const char *const members[] = {"program", "version", "start", "rate", "decimation"};
    const json_t *metadata = writer->job->info->metadata;

    put_text(writer, writer->file, "run", writer->job->export->name);
    put_text(writer, writer->file, "command", writer->job->export->command);
    for (size_t i = 0; i < DS_COUNT(members); i++)
        put_value(writer, writer->file, members[i], json_object_get(metadata, members[i]));
    put_value(writer, writer->file, "run_json", metadata);
}

static void put_settings(const struct writer *writer)
{
    json_t *parameters = json_object_get(writer->job->info->metadata, "parameters");
    hid_t group = H5Gcreate2(writer->file, "settings", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const char *name;
    json_t *value;

    if (!check(writer, group))
        return;

    json_object_foreach(parameters, name, value)
    {
        put_value(writer, group, name, value);
    }
    check(writer, H5Gclose(group));
}

static hid_t create_set(const struct writer *writer, const char *name, hid_t type, hsize_t length)
{
    hid_t space = H5Screate_simple(1, &length, NULL);
    hid_t set = H5Dcreate2(writer->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    check(writer, set);
    H5Sclose(space);
    return set;
}

static void put_events(const struct writer *writer)
{
    const struct ds_export *export = writer->job->export;
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(struct ds_export_event));

    H5Tinsert(type, "tick", offsetof(struct ds_export_event, tick), H5T_NATIVE_UINT64);
    H5Tinsert(type, "time", offsetof(struct ds_export_event, time), H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "event", offsetof(struct ds_export_event, event), writer->text);
    H5Tinsert(type, "label", offsetof(struct ds_export_event, label), writer->text);
    H5Tinsert(type, "json", offsetof(struct ds_export_event, json), writer->text);

    hid_t set = create_set(writer, "events", type, export->event_count);

    if (set >= 0 && export->event_count > 0)
        check(writer, H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, export->events));
    if (set >= 0)
        check(writer, H5Dclose(set));
    H5Tclose(type);
}

static hid_t type_of(size_t column)
{
    if (column == DS_COLUMN_TICK)
        return H5T_NATIVE_UINT64;
    return column == DS_COLUMN_FLAGS ? H5T_NATIVE_UINT32 : H5T_NATIVE_DOUBLE;
}

static void put_block(const struct writer *writer)
{
    const struct ds_export_job *job = writer->job;
    hid_t memory = H5Screate_simple(1, &(hsize_t){job->count}, NULL);
    hid_t place = H5Screate_simple(1, &(hsize_t){job->export->rows}, NULL);

    check(writer, H5Sselect_hyperslab(place, H5S_SELECT_SET, &(hsize_t){job->first}, NULL,
                                      &(hsize_t){job->count}, NULL));
    for (size_t i = 0; !job->failed && i < job->column_count; i++)
        check(writer, H5Dwrite(writer->sets[i], type_of(i), memory, place, H5P_DEFAULT,
                               job->columns[i].values));
    H5Sclose(place);
    H5Sclose(memory);
}

static void put_columns(struct writer *writer)
{
    struct ds_export_job *job = writer->job;
    size_t count = 0;

    for (; !job->failed && count < job->column_count; count++) {
        const struct ds_column *column = &job->columns[count];

        writer->sets[count] = create_set(writer, column->name, type_of(count), job->export->rows);
        put_text(writer, writer->sets[count], "units", column->unit);
    }
    while (ds_export_next(job))
        put_block(writer);
    for (size_t i = 0; i < count; i++)
        check(writer, H5Dclose(writer->sets[i]));
}

/* HDF5 would print its errors, and at exit it crashes on a file that it could not close. */
void ds_export_quieten_hdf5(void)
{
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void ds_export_hdf5(struct ds_export_job *job)
{
    ds_export_quieten_hdf5();

    struct writer writer = {
        .job = job,
        .file = H5Fcreate(job->draft->name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT),
    };

    if (!check(&writer, writer.file))
        return;

    writer.text = H5Tcopy(H5T_C_S1);
    writer.scalar = H5Screate(H5S_SCALAR);
    H5Tset_size(writer.text, H5T_VARIABLE);
    H5Tset_cset(writer.text, H5T_CSET_UTF8);

    put_about(&writer);
    put_settings(&writer);
    put_events(&writer);
    put_columns(&writer);

    H5Sclose(writer.scalar);
    H5Tclose(writer.text);
    check(&writer, H5Fclose(writer.file));
}
