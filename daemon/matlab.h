/* The MATLAB files of the first test, which a second program reads: the daemon has no such library.
 */
#ifndef DS_DAEMON_MATLAB_H
#define DS_DAEMON_MATLAB_H

#include "import/import.h"

ds_array_reader ds_matlab_ask;

#endif
