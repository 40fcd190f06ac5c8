/* A JavaScript engine at work: objects, strings, sorting and regular expressions. */
#include <duktape.h>
#include <stdlib.h>

static const char script[] =
    "function tree(d) { return d ? {l: tree(d - 1), r: tree(d - 1)} : {name: 'n' + Math.random()}; "
    "}"
    "function leaves(t) { return t.name ? [t.name] : leaves(t.l).concat(leaves(t.r)); }"
    "var words = leaves(tree(8)).sort(function (a, b) { return a < b ? -1 : 1; });"
    "JSON.parse(JSON.stringify(words)).join(' ').replace(/[0-4]+/g, '#').split('#').length";

int main(int argc, char **argv) {
    duk_context *engine = duk_create_heap_default();
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        if (duk_peval_string(engine, script) != 0) return 1;
        duk_pop(engine);
    }
    duk_destroy_heap(engine);
    return 0;
}
