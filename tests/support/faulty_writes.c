// A library for LD_PRELOAD that disturbs the background writer, which is any thread but the first.
//
//   FAULT_CALLS  a pattern for "CALL PATH", where CALL is fallocate, pwrite, fsync, pread, rename or remove
//   FAULT_FIRST  the first such call that is disturbed, counted from 0 on each rank
//   FAULT_RANK   if it is set, only this rank's calls are disturbed
//   FAULT        hold     That call creates the file `held`, and waits until it is removed.
//                slow     From that call on, each takes 50 ms longer.
//                full     From that call on, each fails with ENOSPC.
//                lose     That call, a pwrite, reports success and writes nothing.
//
// If FAULT_MEMORY is set, that file is read in place of /proc/meminfo.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

enum Outcome { goes_ahead, fails, is_lost };

static bool is_chosen(const char* call, const char* path) {
  const char* chosen_rank = getenv("FAULT_RANK");
  const char* rank = getenv("PMIX_RANK") ? getenv("PMIX_RANK") : getenv("PMI_RANK");
  if (!getenv("FAULT") || syscall(SYS_gettid) == getpid() || !strstr(path, "/out/")) return false;
  if (chosen_rank && strcmp(rank ? rank : "0", chosen_rank) != 0) return false;
  char text[PATH_MAX + 16];
  snprintf(text, sizeof text, "%s %s", call, path);
  return fnmatch(getenv("FAULT_CALLS"), text, FNM_EXTMATCH) == 0;
}

static bool fault_is(const char* name) { return strcmp(getenv("FAULT"), name) == 0; }

static enum Outcome disturb(const char* call, const char* path) {
  static long calls = 0;
  if (!is_chosen(call, path)) return goes_ahead;
  const long since_first = calls++ - atol(getenv("FAULT_FIRST"));
  if (since_first < 0) return goes_ahead;
  if (fault_is("slow")) usleep(50000);
  if (fault_is("hold") && since_first == 0) {
    close(creat("held", 0666));
    while (access("held", F_OK) == 0) usleep(2000);
  }
  if (fault_is("lose") && since_first == 0) return is_lost;
  if (!fault_is("full")) return goes_ahead;
  errno = ENOSPC;
  return fails;
}

static enum Outcome disturb_file(const char* call, int descriptor) {
  char link[64];
  char path[PATH_MAX + 1] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, PATH_MAX - 1) < 0) return goes_ahead;
  // The output folder itself counts too.
  if (fnmatch("*/out", path, 0) == 0) strcat(path, "/");
  return disturb(call, path);
}

static enum Outcome disturb_name(const char* call, const char* name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "./%s", name);
  return disturb(call, path);
}

int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
  return disturb_file("fallocate", descriptor) == fails ? -1
                                                        : REAL(fallocate)(descriptor, mode, offset, bytes);
}

ssize_t pwrite(int descriptor, const void* data, size_t bytes, off_t offset) {
  const enum Outcome outcome = disturb_file("pwrite", descriptor);
  if (outcome == goes_ahead) return REAL(pwrite)(descriptor, data, bytes, offset);
  return outcome == fails ? -1 : (ssize_t)bytes;
}

int fsync(int descriptor) {
  return disturb_file("fsync", descriptor) == fails ? -1 : REAL(fsync)(descriptor);
}

ssize_t pread(int descriptor, void* data, size_t bytes, off_t offset) {
  return disturb_file("pread", descriptor) == fails ? -1 : REAL(pread)(descriptor, data, bytes, offset);
}

int rename(const char* from, const char* to) {
  return disturb_name("rename", from) == fails ? -1 : REAL(rename)(from, to);
}

int remove(const char* name) { return disturb_name("remove", name) == fails ? -1 : REAL(remove)(name); }

static const char* replaced(const char* name) {
  return getenv("FAULT_MEMORY") && strcmp(name, "/proc/meminfo") == 0 ? getenv("FAULT_MEMORY") : name;
}

FILE* fopen(const char* name, const char* mode) { return REAL(fopen)(replaced(name), mode); }

FILE* fopen64(const char* name, const char* mode) { return REAL(fopen64)(replaced(name), mode); }
