/* A program to trace: it puts argv[1] keys in a search tree, in about 60 calls each. */
#include <stdio.h>
#include <stdlib.h>

typedef struct node {
    unsigned key;
    struct node *children[2];
} node;

static unsigned next_key(unsigned *state) {
    return (*state = *state * 1664525U + 1013904223U) >> 8;
}

static int is_less(unsigned a, unsigned b) {
    return a < b;
}

static node *insert(node *root, node *added) {
    if (!root) return added;
    node **child = &root->children[is_less(root->key, added->key)];
    *child = insert(*child, added);
    return root;
}

static int contains(const node *root, unsigned key) {
    while (root && root->key != key) root = root->children[is_less(root->key, key)];
    return root != NULL;
}

int main(int argc, char **argv) {
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000, found = 0;
    node *nodes = calloc(count, sizeof *nodes), *root = NULL;
    unsigned state = 1;
    for (size_t i = 0; nodes && i < count; i++) {
        nodes[i].key = next_key(&state);
        root = insert(root, &nodes[i]);
        found += (size_t)contains(root, next_key(&state));
    }
    free(nodes);
    printf("%zu\n", found);
    return 0;
}
