// Code to bind: overloads, templates, a lambda, and calls that are inlined three deep.
#include <cstdio>
#include <cstdlib>

#ifndef FACTOR
#define FACTOR 31
#endif

namespace shapes {
template <typename T> struct grid {
    T cells[64];
    inline __attribute__((always_inline)) T at(unsigned i) const {
        return cells[i % 64];
    }
    inline __attribute__((always_inline)) T mixed(unsigned i) const {
        return at(i) * FACTOR + at(i * 7);
    }
    __attribute__((noinline)) T sum(unsigned count) const {
        T total = 0;
        for (unsigned i = 0; i < count; i++) total += mixed(i);
        return total;
    }
};

__attribute__((noinline)) long scale(long value) {
    return value * std::rand();
}

__attribute__((noinline)) double scale(double value) {
    return value / std::rand();
}
} // namespace shapes

// A function under each of Rust's two ways of mangling.
__attribute__((noinline)) int legacy(int value) __asm__("_ZN4demo5parse17h0123456789abcdefE");
__attribute__((noinline)) int current(int value) __asm__("_RNvNtCs1234_4demo4text5split");
int legacy(int value) {
    return value * std::rand();
}
int current(int value) {
    return value + std::rand();
}

int main(int argc, char **) {
    static shapes::grid<long> whole;
    static shapes::grid<double> real;
    auto fill = [&](unsigned i) { real.cells[i] = double(whole.cells[i] = std::rand()); };
    for (unsigned i = 0; i < 64; i++) fill(i);
    std::printf("%ld %f %d\n", shapes::scale(whole.sum(unsigned(argc))),
                shapes::scale(real.sum(unsigned(argc))), legacy(current(argc)));
}
