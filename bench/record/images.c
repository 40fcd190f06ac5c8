/* Image codecs at work: a picture goes through PNG and JPEG and back. */
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, COLORS = 3 };

static unsigned char picture[SIDE * SIDE * COLORS], encoded[2 * sizeof picture];
static int encoded_size;

static void append(void *unused, void *data, int size) {
    (void)unused;
    memcpy(encoded + encoded_size, data, (size_t)size);
    encoded_size += size;
}

static void decode(void) {
    int width, height, colors;
    unsigned char *pixels =
        stbi_load_from_memory(encoded, encoded_size, &width, &height, &colors, 0);
    if (!pixels) exit(1);
    stbi_image_free(pixels);
    encoded_size = 0;
}

int main(int argc, char **argv) {
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        for (long i = 0; i < (long)sizeof picture; i++)
            picture[i] = (unsigned char)((i % 768) * (i / 768 + round) / 97);
        stbi_write_png_to_func(append, NULL, SIDE, SIDE, COLORS, picture, 0);
        decode();
        stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, COLORS, picture, 90);
        decode();
    }
    return 0;
}
