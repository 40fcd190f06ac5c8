/* Exceptions through traced frames. */
namespace shapes {
__attribute__((noinline)) void fail(int depth) {
    if (!depth) throw 1;
    fail(depth - 1);
}

__attribute__((noinline)) void recover() {
    __asm__ volatile("");
}
} // namespace shapes

int main() {
    for (int i = 0; i < 2; i++) {
        try {
            shapes::fail(1);
        } catch (int) {
            shapes::recover();
        }
    }
}
