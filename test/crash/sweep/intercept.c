// Preloaded into the process under test. While the file $SWEEP_ROOT.armed exists, each call on a path under $SWEEP_ROOT,
// from any thread, first sends "<call> <path>\n" on descriptor 4, and waits for one byte: 0 to go on, TEAR to write only
// half, or an errno to fail with. One such call runs at a time, so the files hold still while the sweep looks at them.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CHANNEL = 4, TEAR = 255 };

// Every argument of these functions is an integer or a pointer, so one signature forwards them all.
#define ARGUMENTS long a, long b, long c, long d, long e, long f, long g
typedef long (*Function)(ARGUMENTS);

static char root[PATH_MAX], armed[PATH_MAX + 8];
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void set_up(void) {
  const char *given = getenv("SWEEP_ROOT");
  if (!given) return;
  snprintf(root, sizeof root, "%s/", given);
  snprintf(armed, sizeof armed, "%s.armed", given);
  fcntl(CHANNEL, F_SETFL, fcntl(CHANNEL, F_GETFL) & ~O_NONBLOCK);
  unsetenv("LD_PRELOAD");
}

// Node is linked against names such as __xstat64, which a later C library has only under their first version.
static Function next(const char *name) {
  void *found = dlsym(RTLD_NEXT, name);
  if (!found) found = dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5");
  if (!found) found = dlvsym(RTLD_NEXT, name, "GLIBC_2.17");
  return (Function)found;
}

// The sweep's answer, with the turn taken; or -1 if the call is none of its business.
static int ask(const char *call, int fd, const char *name) {
  if (!call || !*root || faccessat(AT_FDCWD, armed, F_OK, 0) != 0) return -1;
  char path[2 * PATH_MAX] = "", line[2 * PATH_MAX + 32];
  if (!name || *name != '/') {
    snprintf(line, sizeof line, "/proc/self/fd/%d", fd);
    if (readlinkat(AT_FDCWD, line, path, PATH_MAX - 2) < 0) return -1;
    if (name && *name) strcat(path, "/");
  }
  if (name) strncat(path, name, PATH_MAX);
  if (strncmp(path, root, strlen(root)) != 0) return -1;

  unsigned char answer;
  int length = snprintf(line, sizeof line, "%s %s\n", call, path + strlen(root));
  pthread_mutex_lock(&turn);
  while (send(CHANNEL, line, length, MSG_NOSIGNAL) != length) if (errno != EINTR) _exit(1);
  for (ssize_t got; (got = recv(CHANNEL, &answer, 1, 0)) != 1;) if (got == 0 || errno != EINTR) _exit(1);
  return answer;
}

#define WRAP(name, call, fd, path, failure, tear)             \
  long wrap_##name(ARGUMENTS) __asm__(#name);                 \
  long wrap_##name(ARGUMENTS) {                               \
    static Function real;                                     \
    int before = errno;                                       \
    if (!real) real = next(#name);                            \
    int answer = ask(call, (int)(fd), (const char *)(path));  \
    errno = before;                                           \
    if (answer < 0) return real(a, b, c, d, e, f, g);         \
    long result = failure;                                    \
    if (answer == TEAR) tear;                                 \
    if (answer == 0 || answer == TEAR) result = real(a, b, c, d, e, f, g); \
    else errno = answer;                                      \
    pthread_mutex_unlock(&turn);                              \
    return result;                                            \
  }
#define ON(name, call, fd, path) WRAP(name, call, fd, path, -1, {})
#define ON_PATH(name, call, path) ON(name, call, AT_FDCWD, path)
#define ON_FILE(name, call, fd) ON(name, call, fd, 0)
#define GIVES_POINTER(name, call) WRAP(name, call, AT_FDCWD, a, 0, {})
#define WRITES(name) WRAP(name, "write", a, 0, -1, c -= c / 2)
#define OPENING(flags) ((flags) & O_CREAT ? "create" : "open")

ON_PATH(open, OPENING(b), a) ON_PATH(open64, OPENING(b), a) ON(openat, OPENING(c), a, b) ON(openat64, OPENING(c), a, b)
ON_FILE(read, "read", a) ON_FILE(readv, "read", a) ON_FILE(pread64, "read", a) ON_FILE(preadv64, "read", a)
WRITES(write) WRITES(pwrite64) ON_FILE(writev, "write", a) ON_FILE(pwritev64, "write", a) ON_FILE(sendfile64, "write", a)
ON_FILE(fsync, "sync", a) ON_FILE(fdatasync, "sync", a) ON_FILE(ftruncate64, "truncate", a) ON_FILE(mmap64, "map", e)
ON_PATH(rename, "rename", b) ON_PATH(symlink, "link", b) ON_PATH(link, "link", b) ON_PATH(mkdir, "mkdir", a)
ON_PATH(unlink, "remove", a) ON_PATH(rmdir, "remove", a) ON_PATH(remove, "remove", a) ON(unlinkat, "remove", a, b)
ON_PATH(chmod, "chmod", a) ON_FILE(fchmod, "chmod", a) ON_FILE(fchown, "chown", a)
ON_PATH(readlink, "readlink", a) ON_PATH(access, "access", a) GIVES_POINTER(realpath, "stat")
ON_PATH(scandir64, "list", a) GIVES_POINTER(opendir, "list") ON_PATH(inotify_add_watch, "watch", b)
ON_PATH(stat64, "stat", a) ON_PATH(lstat64, "stat", a) ON_FILE(fstat64, "stat", a) ON_PATH(statfs64, "stat", a)
ON_PATH(__xstat64, "stat", b) ON_PATH(__lxstat64, "stat", b) ON_FILE(__fxstat64, "stat", b)
ON(syscall, a == SYS_statx ? "stat" : NULL, b, c)
