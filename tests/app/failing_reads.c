// A library for LD_PRELOAD that makes chosen reads fail with EIO, as a busy file server does.
//
//   FAIL_FILES  a pattern for the files' names
//   FAIL_FIRST  the first of their reads that fails, counted from 0
//   FAIL_COUNT  how many fail
//   FAIL_RANK   if it is set, only this rank's reads fail
//
// Each failure is reported on standard error.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_chosen_rank(void) {
  const char* chosen = getenv("FAIL_RANK");
  const char* rank = getenv("PMIX_RANK") ? getenv("PMIX_RANK") : getenv("PMI_RANK");
  return !chosen || (rank && strcmp(rank, chosen) == 0);
}

static bool is_chosen_file(int descriptor) {
  char link[64];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && fnmatch(getenv("FAIL_FILES"), path, FNM_EXTMATCH) == 0;
}

static bool must_fail(int descriptor) {
  static long reads = 0;
  if (!is_chosen_rank() || !is_chosen_file(descriptor)) return false;
  const long since_first = reads++ - atol(getenv("FAIL_FIRST"));
  if (since_first < 0 || since_first >= atol(getenv("FAIL_COUNT"))) return false;
  fputs("a read was made to fail\n", stderr);
  errno = EIO;
  return true;
}

ssize_t read(int descriptor, void* buffer, size_t count) {
  ssize_t (*real)(int, void*, size_t) = dlsym(RTLD_NEXT, "read");
  return must_fail(descriptor) ? -1 : real(descriptor, buffer, count);
}

ssize_t pread(int descriptor, void* buffer, size_t count, off_t offset) {
  ssize_t (*real)(int, void*, size_t, off_t) = dlsym(RTLD_NEXT, "pread");
  return must_fail(descriptor) ? -1 : real(descriptor, buffer, count, offset);
}

ssize_t pread64(int descriptor, void* buffer, size_t count, off64_t offset) {
  return pread(descriptor, buffer, count, offset);
}
