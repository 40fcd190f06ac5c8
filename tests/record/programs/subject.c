/* A program to record. Its first argument picks what it does. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline)) static
#define UNTRACED __attribute__((no_instrument_function)) static

static char **arguments;
static volatile long sink;
static volatile sig_atomic_t handled;
static sigjmp_buf landing;

KEPT void leaf(void) {
    sink++;
}

KEPT void branch(void) {
    leaf();
    leaf();
}

UNTRACED void touch(const char *path) {
    close(open(path, O_WRONLY | O_CREAT, 0600));
}

UNTRACED void await_file(const char *path) {
    for (int i = 0; i < 6000 && access(path, F_OK) != 0; i++) usleep(10000);
}

UNTRACED void in_thread(void *(*routine)(void *), size_t stack_size) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_create(&thread, &attributes, routine, NULL);
    pthread_join(thread, NULL);
}

/* ---- Time, counted as CPU time so that a busy machine changes no profile ---- */

#define BURNER(name)                                                                               \
    KEPT void name(long milliseconds) {                                                            \
        for (clock_t end = clock() + milliseconds * 1000; clock() < end;)                          \
            for (int i = 0; i < 200000; i++) sink = sink + 1;                                      \
    }
BURNER(heavy)
BURNER(medium)
BURNER(light)

KEPT void profile(void) {
    heavy(360);
    medium(180);
    light(60);
}

KEPT void *burn_in_thread(void *unused) {
    pthread_setname_np(pthread_self(), "burner");
    medium(100);
    return unused;
}

KEPT void family(void) {
    in_thread(burn_in_thread, 1 << 20);
    if (fork() == 0) {
        light(100);
        _exit(0);
    }
    wait(NULL);
    heavy(100);
}

KEPT void until_told(void) {
    heavy(300);
    touch("ready");
    for (int i = 0; i < 6000 && access("done", F_OK) != 0; i++) heavy(10);
}

enum { IDLE_THREADS = 100, LATE_THREADS = 50 };
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

KEPT void *take_turn(void *is_late) {
    pthread_mutex_lock(&turn);
    if (is_late) light(8);
    pthread_mutex_unlock(&turn);
    return NULL;
}

KEPT void *breed(void *threads) {
    while (access("result", F_OK) != 0) usleep(100);
    for (int i = 0; i < LATE_THREADS; i++) {
        pthread_create((pthread_t *)threads + i, NULL, take_turn, threads);
        usleep(50);
    }
    return NULL;
}

/* While a recorder works its way through the threads, the first and the last of them make more. */
KEPT void breeds(void) {
    pthread_t late[2 * LATE_THREADS], other;
    pthread_mutex_lock(&turn);
    for (int i = 0; i < IDLE_THREADS; i++) pthread_create(&other, NULL, take_turn, NULL);
    pthread_create(&other, NULL, breed, late + LATE_THREADS);
    touch("ready");
    breed(late);
    pthread_join(other, NULL);
    for (int i = 0; i < 6000 && access("done", F_OK) != 0; i++) heavy(10);
    pthread_mutex_unlock(&turn);
    for (int i = 0; i < 2 * LATE_THREADS; i++) pthread_join(late[i], NULL);
}

KEPT void phases(void) {
    heavy(60);
    touch("first");
    await_file("second");
    medium(60);
    touch("third");
    await_file("fourth");
    light(60);
}

KEPT void nap(void) {
    usleep(200000);
}

/* Prints the clock around a call, for comparison with the times of its events. */
KEPT void timed(void) {
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    nap();
    clock_gettime(CLOCK_MONOTONIC, &after);
    printf("%ld%09ld %ld%09ld\n", before.tv_sec, before.tv_nsec, after.tv_sec, after.tv_nsec);
}

KEPT void endless(void) {
    for (long i = 0; i < 2000000000; i++) leaf();
}

KEPT void killed(void) {
    for (int i = 0; i < 100000; i++) leaf();
    kill(0, SIGKILL);
}

/* ---- Unusual control flow ---- */

KEPT void *worker(void *unused) {
    volatile char buffer[100 << 10];
    buffer[0] = 1;
    branch();
    return unused;
}

KEPT void threads(void) {
    in_thread(worker, 1 << 20);
    in_thread(worker, 1 << 20);
}

KEPT void forks(void) {
    if (fork() == 0) {
        branch();
        _exit(0);
    }
    wait(NULL);
    leaf();
}

KEPT void execs(void) {
    leaf();
    if (chdir("/") == 0) execl("/proc/self/exe", "subject", "branch", NULL);
}

/* The second plugin takes the addresses of the first. */
KEPT void plugins(void) {
    for (char **path = arguments; *path; path++) {
        void *plugin = dlopen(*path, RTLD_NOW), *symbol = plugin ? dlsym(plugin, "entry") : NULL;
        void (*entry)(void);
        if (!symbol) exit(1);
        memcpy(&entry, &symbol, sizeof entry);
        entry();
        dlclose(plugin);
    }
}

KEPT void dive(int depth) {
    if (!depth) siglongjmp(landing, 1);
    dive(depth - 1);
}

KEPT void jumps(void) {
    if (!sigsetjmp(landing, 0)) dive(2);
    leaf();
}

KEPT void on_alarm(int number) {
    (void)number;
    if (handled < 200) handled++;
}

KEPT void jump_out(int number) {
    (void)number;
    handled++;
    siglongjmp(landing, 1);
}

UNTRACED void alarm_after(long first, long then) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, then}, {0, first}}, NULL);
}

KEPT void alarms(void) {
    signal(SIGALRM, on_alarm);
    alarm_after(200, 200);
    while (handled < 200) leaf();
    alarm_after(0, 0);
}

KEPT void timeouts(void) {
    signal(SIGALRM, jump_out);
    sigsetjmp(landing, 1);
    if (handled < 100) {
        alarm_after(500, 0);
        endless();
    }
    branch();
}

/* ---- Faults ---- */

KEPT long recurse(long depth) {
    volatile char frame[200];
    frame[0] = (char)depth;
    return sink < 0 ? 0 : recurse(depth + 1) + frame[0];
}

KEPT void *overflow_here(void *unused) {
    pthread_setname_np(pthread_self(), "diver");
    sink = recurse(0);
    return unused;
}

KEPT void overflow(void) {
    sink = recurse(0);
}

KEPT void thread_overflow(void) {
    in_thread(overflow_here, 2 << 20);
}

KEPT long wild_at_depth(long depth) {
    volatile char frame[200];
    frame[0] = (char)depth;
    return depth ? wild_at_depth(depth - 1) + frame[0] : *(volatile long *)(sink + 16);
}

KEPT void wild(void) {
    sink = wild_at_depth(10000);
}

KEPT void raised_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    light(150);
    limit.rlim_cur *= 4;
    if (setrlimit(RLIMIT_STACK, &limit) == 0) wild();
}

KEPT void aborts(void) {
    abort();
}

UNTRACED void report_crash(int number) {
    if (write(STDOUT_FILENO, "reported\n", 9) == 9) signal(number, SIG_DFL);
}

/* Prints what a program can see of being recorded, and ends in a crash reporter of its own. */
KEPT void inspects(void) {
    struct sigaction action;
    sigset_t blocked;
    errno = EDOM;
    branch();
    printf("errno kept %d\n", errno == EDOM);
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        sigaction(number, NULL, &action);
        printf("%d%d ", action.sa_handler == SIG_DFL, sigismember(&blocked, number));
    }
    printf("\ninput %c\n", getchar());
    fflush(stdout);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_crash, .sa_flags = SA_RESETHAND},
              NULL);
    wild_at_depth(0);
}

int main(int argc, char **argv) {
#define MODE(name)                                                                                 \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        MODE(branch),          MODE(profile), MODE(family), MODE(until_told),   MODE(phases),
        MODE(timed),           MODE(endless), MODE(killed), MODE(threads),      MODE(forks),
        MODE(execs),           MODE(plugins), MODE(jumps),  MODE(alarms),       MODE(timeouts),
        MODE(overflow),        MODE(wild),    MODE(aborts), MODE(raised_limit), MODE(inspects),
        MODE(thread_overflow), MODE(breeds)};
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) != 0) continue;
        modes[i].run();
        return 0;
    }
    return 2;
}
