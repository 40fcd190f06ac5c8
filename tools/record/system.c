#include "record/system.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

const char *line_after(const char *path, const char *label) {
    static char line[512];
    size_t length = strlen(label);
    bool found = false;
    FILE *file = fopen(path, "re");
    if (!file) return "";
    while (!found && fgets(line, sizeof line, file)) found = strncmp(line, label, length) == 0;
    fclose(file);
    if (!found) return "";
    line[strcspn(line, "\n")] = '\0';
    return line + length + strspn(line + length, " \t:");
}

long kernel_setting(const char *name) {
    char *path = text_of("/proc/sys/kernel/%s", name);
    long value = strtol(line_after(path, ""), NULL, 10);
    free(path);
    return value;
}

char *beside_program(const char *relative) {
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) return text_of("%s", relative);
    char *path = text_of("%.*s/%s", (int)(strrchr(program, '/') - program), program, relative);
    free(program);
    return path;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

path_list list_directory(const char *directory, const char *start, const char *end) {
    path_list list = {0};
    DIR *entries = opendir(directory);
    if (!entries) return list;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        size_t length = strlen(name);
        if (length >= strlen(end) && strcmp(name + length - strlen(end), end) == 0 &&
            strncmp(name, start, strlen(start)) == 0)
            *ARRAY_PUSH(list) = text_of("%s/%s", directory, name);
    }
    closedir(entries);
    if (list.count) qsort(list.items, list.count, sizeof *list.items, compare_paths);
    return list;
}

void path_list_free(path_list *list) {
    while (list->count) free(list->items[--list->count]);
    free(list->items);
    *list = (path_list){0};
}

id_list list_tasks(pid_t pid) {
    char *directory = pid ? text_of("/proc/%d/task", pid) : text_of("/proc");
    path_list entries = list_directory(directory, "", "");
    id_list ids = {0};
    for (size_t i = 0; i < entries.count; i++) {
        pid_t id = (pid_t)strtol(basename(entries.items[i]), NULL, 10);
        if (id) *ARRAY_PUSH(ids) = id;
    }
    path_list_free(&entries);
    free(directory);
    return ids;
}

const char *signal_name(int number) {
    static char name[24];
    const char *known = sigabbrev_np(number);
    if (known)
        snprintf(name, sizeof name, "SIG%s", known);
    else
        snprintf(name, sizeof name, "%d", number);
    return name;
}

void sleep_milliseconds(unsigned count) {
    nanosleep(&(struct timespec){count / 1000, count % 1000 * 1000000L}, NULL);
}
