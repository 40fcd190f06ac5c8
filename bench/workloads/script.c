/* A JavaScript engine (duktape) at work: parsing, sorting, regular expressions and JSON.
 * Usage: script [ROUNDS]; without a count it runs until it is killed. */
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] =
    "var seed = 1;"
    "function random() { seed = (seed * 1103515245 + 12345) % 2147483648; return seed; }"
    "function word() { return (random() % 46656).toString(36); }"
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "function round() {"
    "  var rows = [], counts = {};"
    "  for (var i = 0; i < 200; i++) rows.push({id: i, name: word(), score: random() % 1000 / 8});"
    "  rows.sort(function (a, b) { return a.score - b.score; });"
    "  var text = JSON.stringify(rows);"
    "  JSON.parse(text).forEach(function (row) {"
    "    counts[row.name[0]] = (counts[row.name[0]] || 0) + 1; });"
    "  var vowels = text.replace(/[aeiou]+/g, function (v) { return v.toUpperCase(); });"
    "  return eval('fib(' + (10 + random() % 4) + ')') + vowels.length + "
    "Object.keys(counts).length;"
    "}";

int main(int argc, char **argv) {
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
    duk_context *engine = duk_create_heap_default();
    double sum = 0;
    duk_eval_string_noresult(engine, source);
    for (long i = 0; i != rounds; i++) {
        duk_eval_string(engine, "round()");
        sum += duk_get_number(engine, -1);
        duk_pop(engine);
    }
    duk_destroy_heap(engine);
    printf("%.0f\n", sum);
    return 0;
}
