/* Makes the Nth call of one kind fail, and counts what has been acquired and not yet released. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

typedef enum fault_kind {
    ALLOCATION,
    THREAD,
    OPENING, /* open, stat, scandir, mmap and the like */
    READING,
    WRITING, /* write, fsync, linkat and rename, as on a full disk */
    CALLBACK,
    FAULT_KINDS
} fault_kind;

typedef enum fault_manner {
    ONCE,
    FROM_THEN_ON,
    BY_KILLING,
} fault_manner;

/* `nth` counts from 1; with 0 nothing fails. */
void arm_fault(fault_kind kind, fault_manner manner, long nth);

/* Stops the faults, and says whether there has been one. */
bool disarm_fault(void);

/* Counts a call, and says whether it must fail. */
bool strikes(fault_kind kind);

/* Blocks of memory, descriptors, mappings, threads and other libraries' handles. */
long resources_held(void);

/* The calls of this thread do not fail. */
extern thread_local bool sheltered;

/* As on a file system with no O_TMPFILE. */
extern bool without_nameless_files;

/* Reads and writes are by turns interrupted and cut short. */
extern bool stuttering;

#endif
