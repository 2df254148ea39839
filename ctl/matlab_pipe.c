/*
 * dynsub-matlab FILE [VARIABLE]: reads an array for a starting dynsubd, which does not link the
 * libraries for that. It writes two size_t, the rows and the columns, and then the doubles by rows;
 * or two zeros and a message.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/exit.h"
#include "convert/matlab_read.h"

int main(int argc, char **argv)
{
    size_t shape[2] = {0};
    struct ds_error error;

    if (argc < 2 || argc > 3 || *argv[1] == '\0') {
        fputs("dynsub-matlab is a part of dynsubd; to see a file, use 'dsctl inspect'\n", stderr);
        return DS_EXIT_USAGE;
    }

    double *values = ds_matlab_read_array(argv[1], argv[2], &shape[0], &shape[1], &error);

    if (!values)
        shape[0] = shape[1] = 0;
    fwrite(shape, sizeof shape, 1, stdout);
    if (values)
        fwrite(values, sizeof *values, shape[0] * shape[1], stdout);
    else
        fputs(error.message, stdout);
    free(values);
    return fflush(stdout) == 0 && shape[0] ? DS_EXIT_DONE : DS_EXIT_FAILED;
}
