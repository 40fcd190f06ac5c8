/* Image codecs (stb) at work: a noisy picture goes to PNG and JPEG and back.
 * Usage: images [ROUNDS]; without a count it runs until it is killed. */
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 160, CHANNELS = 3, SIZE = SIDE * SIDE * CHANNELS, QUALITY = 85 };

static unsigned char picture[SIZE], packed[4 * SIZE];
static int packed_size;

static void collect(void *context, void *data, int size) {
    (void)context;
    memcpy(packed + packed_size, data, (size_t)size);
    packed_size += size;
}

static long decode(void) {
    int width, height, channels;
    unsigned char *pixels =
        stbi_load_from_memory(packed, packed_size, &width, &height, &channels, 0);
    long middle = pixels[SIZE / 2];
    stbi_image_free(pixels);
    packed_size = 0;
    return middle;
}

int main(int argc, char **argv) {
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : -1, sum = 0;
    unsigned noise = 1;
    for (long round = 0; round != rounds; round++) {
        for (int i = 0; i < SIZE; i++) {
            noise = noise * 1103515245 + 12345;
            int x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;
            picture[i] =
                (unsigned char)((unsigned)(x * (i % CHANNELS + 1) + y * y / 64) + (noise >> 29));
        }
        stbi_write_png_to_func(collect, NULL, SIDE, SIDE, CHANNELS, picture, 0);
        sum += decode();
        stbi_write_jpg_to_func(collect, NULL, SIDE, SIDE, CHANNELS, picture, QUALITY);
        sum += decode();
    }
    printf("%ld\n", sum);
    return 0;
}
