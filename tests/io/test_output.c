#include "io/output.h"
#include "support.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    const sv_buffer contents = read_file(path);
    assert_string_equal(contents.bytes, expected);
    free(contents.bytes);
}

static sv_status save(const char *path, const char *text, bool commit)
{
    sv_output output;
    sv_status status = sv_output_open(&output, path, SV_PACKING_NONE, &error);
    if (status == SV_OK)
        status = sv_output_write(&output, S(text), &error);
    if (status == SV_OK)
        status = sv_output_finish(&output, &error);
    if (status == SV_OK && commit)
        status = sv_output_commit(&output, 1, &error);
    sv_output_close(&output);
    return status;
}

TEST(only_a_commit_replaces_the_old_file)
{
    write_file("file", S("old"));
    OK(save("file", "new", false));
    OK(sv_output_check("other", &error));
    assert_holds("file", "old");
    OK(save("file", "new", true));
    assert_holds("file", "new");
    assert_int_equal(count_files("."), 1);
}

TEST(a_link_and_a_mode_survive)
{
    write_file("private", S("old"));
    assert_int_equal(chmod("private", 0600) | symlink("private", "link"), 0);
    OK(save("link", "new", true));
    assert_holds("private", "new");
    struct stat status;
    assert_int_equal(stat("private", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

TEST(unwritable_places_are_named)
{
    FAILS(SV_ERROR_IO, "'no/such': No such file", sv_output_check("no/such", &error));
    FAILS(SV_ERROR_IO, "Is a directory", sv_output_check(".", &error));
    FAILS(SV_ERROR_IO, "No space left", save("/dev/full", "text", true));
}

TEST(a_broken_pipe_is_an_error_and_not_a_signal)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    sv_output output;
    OK(sv_output_open(&output, "pipe", SV_PACKING_NONE, &error));
    close(reader);
    OK(sv_output_write(&output, S("text"), &error));
    FAILS(SV_ERROR_IO, "Broken pipe", sv_output_finish(&output, &error));
    sv_output_close(&output);
}

static int check_as_another_user(const void *path)
{
    const uid_t nobody = 65534;
    return setuid(nobody) == 0 && sv_output_check(path, &error) == SV_ERROR_IO &&
           strstr(error.message, "another user's file in a sticky folder");
}

TEST(a_file_that_a_sticky_folder_guards_is_refused_at_once)
{
    if (geteuid() != 0)
        skip();
    write_file("roots", S("old"));
    assert_int_equal(chmod("roots", 0666) | chmod(".", 01777), 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(check_as_another_user("roots"));
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFEXITED(ending) && WEXITSTATUS(ending) == 1);
}

TEST(a_transaction_shows_nothing_until_it_is_committed)
{
    sv_transaction *transaction = nullptr;
    write_file("one", S("old"));
    OK(sv_transaction_create(&transaction, &error));
    OK(sv_transaction_add_bytes(transaction, "one", S("first"), &error));
    FAILS(SV_ERROR_IO, "no/such", sv_transaction_add_bytes(transaction, "no/such", S("x"), &error));
    OK(sv_transaction_add_bytes(transaction, "two", S("second"), &error));
    assert_holds("one", "old");
    assert_int_equal(access("two", F_OK), -1);
    OK(sv_transaction_commit(transaction, &error));
    OK(sv_transaction_add_bytes(transaction, "one", S("never"), &error));
    sv_transaction_destroy(transaction);
    assert_holds("one", "first");
    assert_holds("two", "second");
}

RUN_TESTS(T(only_a_commit_replaces_the_old_file), T(a_link_and_a_mode_survive),
          T(unwritable_places_are_named), T(a_broken_pipe_is_an_error_and_not_a_signal),
          T(a_file_that_a_sticky_folder_guards_is_refused_at_once),
          T(a_transaction_shows_nothing_until_it_is_committed))
