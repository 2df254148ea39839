/* The daemon's log: the journal under systemd, else standard error. Not for the loop thread. */
#ifndef DS_DAEMON_HOST_JOURNAL_H
#define DS_DAEMON_HOST_JOURNAL_H

#include <syslog.h>

/* `priority` is one of syslog's, such as LOG_INFO. */
void ds_journal(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Turns control characters into spaces, so that a user's text cannot forge a line. */
void ds_journal_flatten(char *text);

#endif
