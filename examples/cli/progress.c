/* The progress bar, which is drawn only on a terminal. */
#include "cli.h"

#include <stdio.h>
#include <unistd.h>

progress_bar progress_bar_make(const session *session)
{
    return (progress_bar){.on_terminal =
                              session->verbose >= 2 && !session->cluster && isatty(STDERR_FILENO)};
}

int32_t progress_bar_draw(void *user, const sv_progress *progress)
{
    static const char FULL[] = "====================";
    const int width = (int)sizeof FULL - 1;
    progress_bar *bar = user;
    /* Some jobs report thousands of times, far more often than the bar can show. */
    const bool has_moved = (int)(1000 * progress->fraction) != (int)(1000 * bar->last.fraction);
    bar->last = *progress;
    if (!bar->on_terminal || (!has_moved && progress->loss == 0))
        return 0;
    const long left = (long)(progress->seconds_left + 0.5);
    (void)fprintf(stderr, "\r[%-*.*s] %5.1f%%  ", width, (int)(progress->fraction * width), FULL,
                  100 * progress->fraction);
    if (progress->loss > 0)
        (void)fprintf(stderr, "%.0f words/s  loss %.3f  ", progress->words_per_second,
                      progress->loss);
    (void)fprintf(stderr, "%ld:%02ld:%02ld left\033[K", left / 3600, left / 60 % 60, left % 60);
    bar->drawn = true;
    return 0;
}

void progress_bar_erase(progress_bar *bar)
{
    if (bar->drawn)
        (void)fputs("\r\033[K", stderr);
    bar->drawn = false;
}
