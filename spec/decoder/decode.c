/* A second reader of the Tracebook format. It follows the pages of spec/ from top to bottom, and
 * shares no code with the library. It is meant to be read: it holds the whole file in memory, and
 * makes no promise about time. README.md beside it describes what it prints. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

typedef uint8_t u8;
typedef uint64_t u64;
__extension__ typedef unsigned __int128 u128;

#define K UINT64_C(0x9E3779B97F4A7C15)
#define BIT(n) (UINT64_C(1) << (n))
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count;                                                                              \
    }
#define APPEND(list, item)                                                                         \
    ((list).at = grown((list).at, (list).count, sizeof *(list).at),                                \
     (list).at[(list).count++] = (item))
#define SORT(list, order)                                                                          \
    ((list).count ? qsort((list).at, (list).count, sizeof *(list).at, order) : (void)0)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Everything is decoded twice: to see whether it is `bad`, and if not, again while `printing`. */
static bool bad, printing;

static bool require(bool truth) {
    bad |= !truth;
    return !bad;
}

static _Noreturn void stop(const char *why) {
    fprintf(stderr, "decode: %s\n", why);
    exit(2);
}

static void *grown(void *array, size_t count, size_t size) {
    if ((count & (count - 1)) == 0) array = realloc(array, (count ? 2 * count : 1) * size);
    if (!array) stop("out of memory");
    return array;
}

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (printing) vprintf(format, arguments);
    va_end(arguments);
}

/* ---- README.md: notation -------------------------------------------------------------------- */

typedef struct {
    const u8 *at;
    u64 left;
} bytes;

static bytes take(bytes *in, u64 size) {
    if (!require(size <= in->left)) return (bytes){in->at, 0};
    *in = (bytes){in->at + size, in->left - size};
    return (bytes){in->at - size, size};
}

static u64 little_endian(const u8 *at, u64 size) {
    u64 value = 0;
    while (size--) value = value << 8 | at[size];
    return value;
}

static u64 fixed(bytes *in, u64 size) {
    bytes field = take(in, size);
    return little_endian(field.at, field.left);
}

static u64 var(bytes *in) {
    u64 value = 0;
    for (int shift = 0;; shift += 7) {
        u64 byte = fixed(in, 1);
        if (!require((byte || !shift) && (shift < 63 || byte == 1))) return 0;
        value |= (byte & 127) << shift;
        if (byte < 128) return value;
    }
}

static u64 var_to(bytes *in, u64 most) {
    u64 value = var(in);
    return require(value <= most) ? value : 0;
}

static u64 delta(bytes *in, u64 base) {
    u64 z = var(in);
    return base + ((z >> 1) ^ -(z & 1));
}

static void say_bytes(bytes text) {
    say(" \"");
    for (const u8 *c = text.at; text.left--; c++)
        say(*c >= ' ' && *c <= '~' && *c != '"' && *c != '\\' ? "%c" : "\\x%02x", *c);
    say("\"");
}

/* ---- frames.md, and recovery.md steps 2 and 3 ----------------------------------------------- */

enum { LAST_TABLE = 12, BLOCK = 32, NODE = 33, FOOTER = 34 };

typedef struct {
    u64 section, codec, sequence, appender, offset;
    bytes payload;
} frame;

static LIST(frame) frames;

/* The length of the header at `at` if its checksum is good; else 0. */
static u64 header_length(bytes file, u64 at) {
    const u8 *h = file.at + at;
    if (file.left - at < 24 || memcmp(h, "\xF7TBK", 4) != 0) return 0;
    u64 length = little_endian(h + 6, 2);
    if (length < 24 || length > 256 || length > file.left - at) return 0;
    return XXH3_64bits(h, length - 8) == little_endian(h + length - 8, 8) ? length : 0;
}

static u64 find_file_id(bytes file, const char *path, const u64 *journal_id) {
    const char *dash = strrchr(path, '-');
    u64 named = dash ? strtoull(dash + 1, NULL, 16) : 0, best = journal_id ? *journal_id : 0;
    if (journal_id && best == named) return named;
    for (u64 at = 0, most = 0; at < file.left; at++) {
        if (!header_length(file, at)) continue;
        u64 id = little_endian(file.at + at + 8, 8), votes = 0;
        if (id == named) return id;
        for (u64 other = 0; id != best && other < file.left; other++)
            if (header_length(file, other) && little_endian(file.at + other + 8, 8) == id)
                votes += file.left - other >= 88 && little_endian(file.at + other + 40, 8) == other
                             ? 16
                             : 1;
        if (votes > most) most = votes, best = id;
    }
    return best;
}

/* The size of the frame at `at` if it keeps rules 3 to 6; else 0. */
static u64 find_frame(bytes file, u64 at, u64 file_id) {
    if (!header_length(file, at) || little_endian(file.at + at + 8, 8) != file_id) return 0;
    bytes in = {file.at + at + 4, file.left - at - 4};
    bad = false;
    u64 version = fixed(&in, 2), length = fixed(&in, 2);
    take(&in, 8); /* the file id */
    if (version > 1) stop("newer version");
    u64 section = fixed(&in, 1), flags = fixed(&in, 1), codec = fixed(&in, 2), size = fixed(&in, 4);
    u64 sequence = fixed(&in, 8), appender = fixed(&in, 8), offset = fixed(&in, 8);
    u64 synced = fixed(&in, 8), events = fixed(&in, 8);
    take(&in, 8); /* the highest clock pair and module */
    u64 hash = fixed(&in, 8);
    take(&in, 8);
    bytes payload = take(&in, size);
    require(version == 1 && length == 88 && size <= BIT(24) && events <= BIT(56));
    require(sequence < BIT(56) && offset < BIT(56) && appender <= sequence && synced <= offset);
    if (bad || XXH3_64bits(payload.at, size) != hash) return 0;
    bool known = (section >= 1 && section <= LAST_TABLE) || (section >= BLOCK && section <= FOOTER);
    if (known ? codec > 2 : !(flags & 1)) stop("newer version");
    APPEND(frames, ((frame){section, codec, sequence, appender, at, payload}));
    return 88 + size;
}

static int by_sequence(const void *left, const void *right) {
    const frame *a = left, *b = right;
    return a->sequence != b->sequence ? COMPARE(a->sequence, b->sequence)
                                      : COMPARE(a->offset, b->offset);
}

static void find_frames(bytes file, u64 file_id) {
    for (u64 at = 0, size; at < file.left; at += size ? size : 1)
        size = find_frame(file, at, file_id);
    SORT(frames, by_sequence);
    size_t kept = 0;
    for (size_t i = 0; i < frames.count; i++) {
        frame f = frames.at[i];
        bool is_void = kept && frames.at[kept - 1].sequence == f.sequence;
        for (const frame *other = frames.at; other < frames.at + frames.count; other++)
            is_void |= other->appender > f.appender && f.sequence >= other->appender;
        if (!is_void) frames.at[kept++] = f;
    }
    frames.count = kept;
}

/* Decodes a part into the start of `room`, and takes that off `room`. */
static bytes part(bytes *in, u64 codec, bytes *room) {
    bytes out = take(room, var(in));
    if (!out.left) return out;
    bytes stored = take(in, var_to(in, out.left));
    u8 *to = (u8 *)out.at;
    uLongf size = out.left;
    if (bad) return out;
    if (stored.left == out.left)
        memcpy(to, stored.at, size);
    else if (codec == 0)
        require(ZSTD_decompress(to, size, stored.at, stored.left) == out.left);
    else
        require(codec == 1 && uncompress(to, &size, stored.at, stored.left) == Z_OK &&
                size == out.left);
    return out;
}

/* ---- definitions.md ------------------------------------------------------------------------- */

/* The fields of each kind, by the numbers of their types. */
static const char *const kind_fields[20] = {"",  "",      "",      "",      "2",     "3", "811",
                                            "1", "12214", "12214", "12114", "11111", "1", "1",
                                            "1", "1",     "1",     "1",     "",      ""};

/* Members: v is a var, w one that fits 32 bits, and t a text. */
static const char *const sections[LAST_TABLE + 1][2] = {{"", ""},
                                                        {"header", "vvttvvv"},
                                                        {"properties", "wwtt"},
                                                        {"strings", "t"},
                                                        {"schemas", "twv"},
                                                        {"processes", "vtwv"},
                                                        {"streams", "twwvw"},
                                                        {"ends", "wv"},
                                                        {"clocks", "wvv"},
                                                        {"modules", "wwvvvvtt"},
                                                        {"locations", "ttwww"},
                                                        {"symbols", "wvww"},
                                                        {"attachments", "twvvt"}};

typedef struct {
    u64 clock, ticks, nanoseconds;
} pair;

static LIST(pair) pairs;
static LIST(u64) defined; /* section + 16 × id */
static u64 highest_id[LAST_TABLE + 1];

static u64 member(bytes *in, char type) {
    u64 value = in->left ? var_to(in, type == 'w' ? UINT32_MAX : UINT64_MAX) : 0;
    if (type != 't') return say(" %" PRIu64, value), value;
    say_bytes(take(in, value));
    return 0;
}

static void text_member(bytes *in) {
    bool present = in->left;
    member(in, 't');
    require(!present || fixed(in, 1) == 0);
}

static void schema_fields(bytes *in, u64 kind, u64 count) {
    require(count <= 32 && (kind > 19 || (kind && strlen(kind_fields[kind]) + count <= 32)));
    for (u64 i = 0; i < count && !bad; i++) {
        u64 type = member(in, 'v');
        require(kind > 19 || (type >= 1 && type <= 8));
        text_member(in);
    }
}

static void entry(u64 section, u64 id, bytes in) {
    u64 m[8] = {0};
    say("%s %" PRIu64, sections[section][0], id);
    for (const char *types = sections[section][1], *type = types; *type; type++)
        if (*type == 't')
            text_member(&in);
        else
            m[type - types] = member(&in, *type);
    switch (section) {
    case 1:
        if (require(id == 1) && m[0]) stop("newer version");
        break;
    case 4: schema_fields(&in, m[1], m[2]); break;
    case 5: require(m[2] < id); break;
    case 6: require(m[2] < 16); break;
    case 7: require(m[0] > 0 && m[1] <= BIT(56)); break;
    case 8:
        if (require(m[0] < 16) && printing) APPEND(pairs, ((pair){m[0], m[1], m[2]}));
        break;
    case 9: require(m[3] <= m[4]); break;
    case 10: require(m[4] < id); break;
    }
    say("\n");
}

static void define(u64 section, u64 id, bytes in) {
    if (id > highest_id[section])
        highest_id[section] = id;
    else
        for (size_t i = 0; i < defined.count; i++)
            if (defined.at[i] == section + 16 * id) return;
    APPEND(defined, section + 16 * id);
    bad = printing = false;
    entry(section, id, in);
    if ((printing = !bad)) entry(section, id, in);
    bad = false;
}

static void table(const frame *f) {
    static u8 room[128 << 10];
    bytes in = f->payload;
    bad = false;
    u64 first = var_to(&in, UINT32_MAX), count = var_to(&in, 8192);
    bytes entries = part(&in, f->codec, &(bytes){room, sizeof room}), trial = entries;
    for (u64 i = 0; i < count; i++) take(&trial, var(&trial));
    if (!require(first && count && first + count <= BIT(32) && !in.left && !trial.left)) return;
    for (u64 i = 0; i < count; i++) define(f->section, first + i, take(&entries, var(&entries)));
}

static int by_ticks(const void *left, const void *right) {
    const pair *a = left, *b = right;
    return a->ticks != b->ticks ? COMPARE(a->ticks, b->ticks)
                                : COMPARE(a->nanoseconds, b->nanoseconds);
}

static u64 by_pairs(u64 clock, u64 time) {
    const pair *from = NULL, *to = NULL; /* the two that give the rate */
    for (size_t i = 0; i < pairs.count && !(from && to->ticks > time); i++) {
        const pair *p = &pairs.at[i];
        if (p->clock == clock &&
            (!to || (p->ticks > to->ticks && p->nanoseconds > to->nanoseconds)))
            from = to, to = p;
    }
    if (!from) return to ? time - to->ticks + to->nanoseconds : time;
    const pair *base = to->ticks <= time ? to : from;
    u64 distance = time < base->ticks ? base->ticks - time : time - base->ticks,
        n = base->nanoseconds;
    u128 step = (u128)distance * (to->nanoseconds - from->nanoseconds) / (to->ticks - from->ticks);
    if (time < base->ticks) return step > n ? 0 : n - (u64)step;
    return step > UINT64_MAX - n ? UINT64_MAX : n + (u64)step;
}

static u64 mapped(u64 clock, u64 time) {
    return by_pairs(0, clock ? by_pairs(clock, time) : time);
}

/* ---- events.md: what events mean, wherever they were stored --------------------------------- */

enum { ENTER = 1, EXIT = 2, SPAN = 7, DROP = 11 };
enum { SIGNED = 2, FLOAT = 3, TEXT = 6, BYTES = 7, STACK = 8 };

typedef struct {
    u64 kind, value; /* kind: 0 none, 1 a string id, 2 a frame */
} label;

typedef struct {
    u64 type, kind, field_count;
    u8 field_types[32];
    label label;
    u64 last[32]; /* the values of its last event */
} site;

typedef struct {
    u64 depth, time;
    label label;
} span;

typedef struct {
    u64 id, clock, next, time, depth;
    LIST(span) open; /* those that are known, outermost first */
} stream;

static LIST(stream) streams;

static stream *stream_of(u64 id) {
    for (size_t i = 0; i < streams.count; i++)
        if (streams.at[i].id == id) return &streams.at[i];
    APPEND(streams, (stream){.id = id});
    return &streams.at[streams.count - 1];
}

static void set_depth(stream *s, u64 depth) {
    while (s->open.count && s->open.at[s->open.count - 1].depth >= depth) s->open.count--;
    s->depth = depth;
}

static void set_own_fields(site *e) {
    for (const char *type = e->kind <= 19 ? kind_fields[e->kind] : ""; *type; type++)
        e->field_types[e->field_count++] = (u8)(*type - '0');
}

static void check_site(const site *e) {
    site own = {.kind = e->kind};
    set_own_fields(&own);
    require(e->kind >= 1 && e->kind <= 31 && e->type <= 4127 && e->field_count >= own.field_count);
    require(memcmp(e->field_types, own.field_types, own.field_count) == 0);
    require(e->type >= 32 ||
            (e->type == e->kind && (e->kind > 19 || e->field_count == own.field_count)));
    require(e->kind < 26 || (e->field_count && e->field_types[0] == 1));
    require(e->label.kind <= 2 && (e->label.kind != 1 || e->label.value <= UINT32_MAX));
    for (u64 i = 0; i < e->field_count; i++)
        require(e->field_types[i] >= 1 && e->field_types[i] <= 8);
}

static void begin_event(stream *s, u64 number, u64 time, const site *e) {
    if (!printing) return;
    span own = {s->depth - (e->kind == EXIT && s->depth), time, e->label};
    const span *top = s->open.count ? &s->open.at[s->open.count - 1] : NULL;
    if (e->kind == EXIT) own = top && top->depth == own.depth ? *top : (span){own.depth, 0, {0, 0}};
    say("event %" PRIu64 " %" PRIu64 " time %" PRIu64 " depth %" PRIu64 " type %" PRIu64
        " kind %" PRIu64,
        s->id, number, mapped(s->clock, time), own.depth, e->type, e->kind);
    if (own.label.value)
        say(own.label.kind == 1 ? " name %" PRIu64 : " frame %" PRIx64, own.label.value);
    if (own.label.value && e->kind == EXIT) say(" entered %" PRIu64, mapped(s->clock, own.time));
    say(":");
    if (e->kind == ENTER) APPEND(s->open, own);
    set_depth(s, own.depth + (e->kind == ENTER));
    s->next = number + 1, s->time = time;
}

static void say_number(const stream *s, const site *e, u64 field) {
    u64 value = e->last[field];
    if (printing && field == 0 && ((e->kind >= SPAN && e->kind <= DROP) || e->kind >= 26))
        value = mapped(s->clock, s->time + value) - mapped(s->clock, s->time);
    if (e->field_types[field] == SIGNED)
        say(" %" PRId64, (int64_t)value);
    else
        say(e->field_types[field] == FLOAT ? " 0x%016" PRIx64 : " %" PRIu64, value);
}

static void end_event(stream *s, const site *e) {
    say("\n");
    u64 count = e->last[1], closed = e->last[3], opened = e->last[4];
    if (e->kind != DROP || !require(count < BIT(48) && (closed | opened) <= UINT32_MAX) ||
        !printing)
        return;
    set_depth(s, closed < s->depth ? s->depth - closed : 0);
    s->depth += opened;
}

/* ---- events.md: a block --------------------------------------------------------------------- */

enum {
    SITES,
    TOKENS,
    DELTAS,
    USUAL,
    TOPS,
    RESTS,
    OPEN,
    BLOBS,
    GROWTH,
    FRAMES,
    NEW_FRAMES,
    COLUMNS,
    PARTS = 19
};

typedef struct {
    u64 parent, frame; /* the frame by its number among the distinct ones */
} node;

typedef struct {
    u64 value, last_callee;
} distinct_frame;

typedef struct {
    bytes parts[PARTS];
    LIST(site) sites;
    LIST(node) nodes;
    LIST(distinct_frame) distinct;
    LIST(bytes) blobs;
    u8 usual[4]; /* whether there are any, then the three */
    u64 codes, codes_left, next_site;
    u64 kinds, values, events, stream, since, escape, open_labels[3];
} block;

static label next_label(bytes *in, u64 kind, u64 last[3]) {
    if (!kind || !require(kind <= 2)) return (label){0, 0};
    return (label){kind, last[kind] = delta(in, last[kind])};
}

static void read_sites(block *b) {
    LIST(site) layouts = {0};
    u64 last[3] = {0};
    for (bytes *in = &b->parts[SITES]; in->left && require(b->sites.count < BIT(16) - 1);) {
        u64 head = var_to(in, 3 * layouts.count + 2);
        if (head / 3 >= layouts.count) {
            site layout = {.type = var(in)};
            layout.kind = var_to(in, 31);
            layout.field_count = var_to(in, 32);
            for (u64 i = 0; i < layout.field_count; i++) layout.field_types[i] = (u8)fixed(in, 1);
            APPEND(layouts, layout);
        }
        site e = layouts.at[head / 3];
        e.label = next_label(in, head % 3, last);
        check_site(&e);
        b->kinds |= BIT(e.kind);
        APPEND(b->sites, e);
    }
    free(layouts.at);
}

static void read_stack(block *b, bytes *column) {
    u64 current = var_to(column, b->nodes.count - 1), head = var(&b->parts[GROWTH]);
    for (u64 i = 0; i < head / 4 && require(b->nodes.count <= BIT(18)); i++) {
        u64 k = var_to(&b->parts[FRAMES], b->distinct.count - 1);
        u64 caller = b->nodes.at[current].frame, callee = b->distinct.at[caller].last_callee;
        if (k == 0) {
            k = b->distinct.count;
            u64 fresh = delta(&b->parts[NEW_FRAMES], b->distinct.at[callee ? callee : k - 1].value);
            APPEND(b->distinct, ((distinct_frame){fresh, 0}));
        }
        b->distinct.at[caller].last_callee = k;
        node made = {current, k};
        APPEND(b->nodes, made);
        current = b->nodes.count - 1;
    }
    say(" [%" PRIu64, head % 4);
    for (; current; current = b->nodes.at[current].parent)
        say(" %" PRIx64, b->distinct.at[b->nodes.at[current].frame].value);
    say("]");
}

static bytes read_blob(block *b, u64 head) {
    if (head % 2) return require(head / 2 < b->blobs.count) ? b->blobs.at[head / 2] : (bytes){0};
    bytes blob = take(&b->parts[BLOBS], head / 2);
    if (b->blobs.count < 8192) APPEND(b->blobs, blob);
    return blob;
}

static void read_values(block *b, const stream *s, site *e) {
    b->values += e->field_count;
    for (u64 i = 0; i < e->field_count; i++) {
        bytes *column = &b->parts[COLUMNS + i % 8];
        switch (e->field_types[i]) {
        case TEXT:
        case BYTES: say_bytes(read_blob(b, var(column))); continue;
        case STACK: read_stack(b, column); continue;
        case FLOAT: e->last[i] ^= __builtin_bswap64(var(column)); break;
        default: e->last[i] = delta(column, e->last[i]);
        }
        say_number(s, e, i);
    }
}

static void read_open_spans(block *b, stream *s, u64 listed) {
    s->open.count = 0;
    for (u64 i = 0; i < listed; i++) APPEND(s->open, (span){0});
    for (u64 i = 1, time = b->since; i <= listed; i++) {
        label name = next_label(&b->parts[OPEN], var(&b->parts[OPEN]), b->open_labels);
        time = delta(&b->parts[OPEN], time);
        s->open.at[listed - i] = (span){s->depth - i, time, name};
    }
}

static u64 time_byte(block *b) {
    if (b->usual[0] && !b->codes_left--) b->codes = fixed(&b->parts[USUAL], 8), b->codes_left = 31;
    u64 code = b->codes % 4;
    b->codes /= 4;
    return code ? b->usual[code] : fixed(&b->parts[DELTAS], 1);
}

static u64 time_step(block *b) {
    u64 code = time_byte(b);
    if (code < 240) return code;
    u64 escape = fixed(&b->parts[TOPS], 1) << code % 8 * 8 | fixed(&b->parts[RESTS], code % 8);
    return b->escape = code < 248 ? escape : b->escape + (escape % 2 ? ~(escape / 2) : escape / 2);
}

static void read_run(block *b, bytes *in, bool deliver) {
    b->stream = delta(in, b->stream);
    u64 head = var_to(in, 31), drop_count = head & 1 ? var(in) : 0;
    u64 first = var_to(in, BIT(56) - BIT(18)), count = var_to(in, BIT(18) - b->events);
    stream run = {.id = b->stream, .clock = head / 2, .depth = var_to(in, UINT32_MAX)};
    u64 listed = var_to(in, run.depth < BIT(18) ? run.depth : BIT(18));
    u64 time = b->since = delta(in, b->since), low = delta(in, time), last = low + var(in);
    var(in); /* high */
    read_open_spans(b, &run, listed);
    stream *s = stream_of(run.id);
    b->events += count;
    for (u64 i = 0; i < count && !bad; i++) {
        u64 token = fixed(&b->parts[TOKENS], b->sites.count <= 256 ? 1 : 2);
        if (token == 65535) token = b->next_site++;
        if (!require(token < b->sites.count)) break;
        site *e = &b->sites.at[token];
        time += time_step(b);
        printing = deliver && first + i >= s->next;
        begin_event(&run, first + i, time, e);
        read_values(b, &run, e);
        end_event(&run, e);
        require(time >= low && (e->kind == DROP) == (i + 1 == count && (head & 1)));
        require(e->kind != DROP || e->last[1] == drop_count);
    }
    require(count && time == last && run.id && run.id <= UINT32_MAX);
    free(run.next > s->next ? s->open.at : run.open.at);
    if (run.next > s->next) *s = run;
}

static bool read_block(const frame *f, bool deliver) {
    static u8 decoded[2 << 20];
    block b = {0};
    bytes in = f->payload, room = {decoded, sizeof decoded};
    bad = false;
    u64 kinds = var(&in), values = var_to(&in, BIT(18));
    var_to(&in, BIT(18)); /* room for the stacks */
    bytes runs = take(&in, var(&in));
    for (int i = 0; i < PARTS; i++) b.parts[i] = in.left ? part(&in, f->codec, &room) : in;
    APPEND(b.nodes, (node){0});
    APPEND(b.distinct, (distinct_frame){0});
    b.usual[0] = b.parts[USUAL].left > 0;
    for (int i = 1; i <= 3 && b.usual[0]; i++) b.usual[i] = (u8)fixed(&b.parts[USUAL], 1);
    read_sites(&b);
    do read_run(&b, &runs, deliver);
    while (runs.left && !bad);
    for (int i = 0; i < PARTS; i++) require(!b.parts[i].left);
    free(b.sites.at), free(b.nodes.at), free(b.distinct.at), free(b.blobs.at);
    return require(kinds == b.kinds && values == b.values);
}

/* ---- index.md ------------------------------------------------------------------------------- */

/* How many frames the entries lead to. */
static u64 frames_below(bytes entries, u64 most_level) {
    u64 reached = 0;
    while (entries.left && !bad) {
        u64 level = var_to(&entries, most_level), offset = var(&entries), size = var(&entries);
        u64 first = var(&entries), last = first + var(&entries);
        var(&entries), var(&entries); /* streams and kinds */
        for (u64 ranges = var(&entries); ranges; ranges &= ranges - 1) var(&entries), var(&entries);
        for (const frame *f = frames.at; f < frames.at + frames.count; f++)
            if (level == 0)
                reached += f->offset - offset < size && f->sequence >= first && f->sequence <= last;
            else if (f->offset == offset && f->section == NODE)
                reached += frames_below(f->payload, level - 1);
    }
    return reached;
}

/* Tells whether it is a closing footer. */
static bool footer(const frame *f) {
    bytes in = f->payload;
    bad = false;
    u64 flags = var(&in), present = var(&in), lost = var(&in), drops = var(&in), dropped = var(&in);
    for (int i = 0; i < 1 + 15; i++) var(&in); /* definitions lost, and the highest ids */
    bytes entries = take(&in, fixed(&in, 4));
    take(&in, fixed(&in, 4)); /* tallies */
    take(&in, fixed(&in, 4)); /* losses */
    if (bad || !(flags & 1)) return false;
    printing = f == &frames.at[frames.count - 1];
    say("footer events %" PRIu64 " lost %" PRIu64 " dropped %" PRIu64
        " proved %d unindexed %" PRIu64 "\n",
        present - drops, lost, dropped, !!(flags & 2),
        frames.count - 1 - frames_below(entries, 11));
    return true;
}

/* ---- journal.md, and recovery.md step 5 ----------------------------------------------------- */

typedef struct {
    const u8 *start;
    bytes records;
} slot;

static LIST(slot) slots;

static u64 word(const u8 *start, u64 index) {
    return little_endian(start + 8 * index, 8);
}

static u64 guarded(const u8 *start, u64 index) {
    u64 value = word(start, index) % BIT(48);
    return require(word(start, index) >> 48 == (value + 1) * K >> 48) ? value : 0;
}

static bytes padded(bytes *in, u64 size) {
    bytes data = take(in, size);
    take(in, -size % 8);
    return data;
}

static bool has_journal_header(bytes journal) {
    if (journal.left < 88 || memcmp(journal.at, "\xF7TBJ\r\n\x1A\n", 8) != 0) return false;
    if (XXH3_64bits(journal.at, 32) != word(journal.at, 4)) return false;
    if (word(journal.at, 1) > 1) stop("newer version");
    return true;
}

static void check_slot(const u8 *journal, const u8 *start, u64 size) {
    u8 seeded[40];
    memcpy(seeded, journal + 16, 8);
    memcpy(seeded + 8, start + 16, 32);
    u64 commit = word(start, 1), n = commit % BIT(16), seed = XXH3_64bits(seeded, 40), sum = 0;
    if (commit == 0 || 8 * (9 + n) > size) return;
    for (u64 i = 0; i < n; i++) {
        u128 product = (u128)(word(start, 9 + i) ^ seed) * (K + 2 * i);
        sum += (u64)product ^ (u64)(product >> 64);
    }
    if (commit == (seed >> 16 << 16) + (sum << 16) + n)
        APPEND(slots, ((slot){start, {start + 72, 8 * n}}));
}

static int by_first_number(const void *left, const void *right) {
    const slot *a = left, *b = right;
    return COMPARE(word(a->start, 3), word(b->start, 3));
}

static void find_slots(bytes journal) {
    bad = false;
    u64 end = guarded(journal.at, 5);
    if (bad || end > journal.left) end = journal.left;
    for (u64 at = 4096; at + 4096 <= end;) {
        u64 tag = word(journal.at + at, 0), size = tag >> 32;
        bool fits = size == 4096 || (size == 65536 && at % size == 0 && at + size <= end);
        if (fits && tag % BIT(32) == 0x4C5342F7)
            check_slot(journal.at, journal.at + at, size);
        else
            size = 4096;
        at += size;
    }
    SORT(slots, by_first_number);
}

static void replay_definitions(bytes in) {
    for (bad = false; in.left && !bad;) {
        u64 section = fixed(&in, 1), length = fixed(&in, 3), id = fixed(&in, 4);
        bytes members = padded(&in, length);
        if (require(section >= 1 && section <= LAST_TABLE) && id > highest_id[section])
            define(section, id, members);
    }
}

/* Reads a record up to its values. */
static void read_record(bytes *in, site *e, u64 *time) {
    u64 head = fixed(in, 8), tag = head >> 62, id = head >> 30 & UINT32_MAX;
    *time =
        !tag && head & BIT(14) ? fixed(in, 8) : *time + head % BIT(tag == 1 || tag == 2 ? 29 : 14);
    if (tag) {
        e->type = e->kind = tag == 1 ? EXIT : ENTER;
        if (tag == 2) e->label = head & BIT(29) ? (label){2, BIT(63) | id} : (label){1, id};
        if (tag == 3) e->label = (label){2, (head >> 14) % BIT(48)};
        return;
    }
    e->label = (label){head >> 15 & 3, id};
    require(e->label.kind == 1 || !e->label.value);
    if (e->label.kind == 2) e->label.value = fixed(in, 8);
    e->type = e->kind = head >> 17 & 8191;
    if (e->type < 32) {
        if (require(e->type <= 19)) set_own_fields(e);
        return;
    }
    u64 types = fixed(in, 8), count = types >> 5 & 63;
    e->kind = types & 31;
    for (types >>= 11; e->field_count < count && require(count <= 32); types >>= 3) {
        if (e->field_count == 17 && require(!types)) {
            types = fixed(in, 8);
            require(types % BIT(11) == 0);
            types >>= 11;
        }
        e->field_types[e->field_count++] = (u8)(1 + types % 8);
    }
    require(!types);
}

static void replay_values(bytes *in, const stream *s, site *e) {
    for (u64 i = 0; i < e->field_count; i++) {
        u64 value = e->last[i] = fixed(in, 8);
        if (e->field_types[i] == TEXT || e->field_types[i] == BYTES) {
            say_bytes(padded(in, value));
        } else if (e->field_types[i] == STACK) {
            say(" [%" PRIu64, value >> 32);
            for (bytes stack = take(in, 8 * (value % BIT(32))); stack.left && !bad;)
                say(" %" PRIx64, fixed(&stack, 8));
            say("]");
        } else {
            say_number(s, e, i);
        }
    }
}

static bool replay_slot(slot from, stream *s, bool deliver) {
    u64 number = word(from.start, 3), time = word(from.start, 4), clock = word(from.start, 2) >> 32;
    bad = clock >= 16;
    if (deliver && number >= s->next) {
        if (number > s->next) s->open.count = 0, s->next = number;
        set_depth(s, word(from.start, 5));
        s->clock = clock, s->time = time;
    }
    for (; from.records.left && !bad; number++) {
        site e = {0};
        read_record(&from.records, &e, &time);
        check_site(&e);
        printing = deliver && number >= s->next;
        begin_event(s, number, time, &e);
        replay_values(&from.records, s, &e);
        end_event(s, &e);
    }
    return !bad;
}

static void replay_pending_drop(slot from, stream *s) {
    bad = false;
    u64 number = guarded(from.start, 7), drop = guarded(from.start, 8);
    if (bad || !drop || number != s->next) return;
    site e = {.type = DROP, .kind = DROP, .last = {0, drop / 8, drop % 8}};
    set_own_fields(&e);
    printing = true;
    begin_event(s, number, s->time, &e);
    for (u64 i = 0; i < e.field_count; i++) say_number(s, &e, i);
    end_event(s, &e);
}

static void replay_events(void) {
    for (int step = 2; step <= 3; step++)
        for (size_t i = 0; i < slots.count; i++) {
            stream *s = stream_of(word(slots.at[i].start, 2) % BIT(32));
            if (!s->id || !replay_slot(slots.at[i], s, false)) continue;
            if (step == 2) replay_slot(slots.at[i], s, true);
            if (step == 3) replay_pending_drop(slots.at[i], s);
        }
}

/* ---- The whole ------------------------------------------------------------------------------ */

static bytes load(const char *path, const char *suffix) {
    char name[4096];
    snprintf(name, sizeof name, "%s%s", path, suffix);
    LIST(u8) all = {0};
    FILE *file = fopen(name, "rb");
    for (int c; file && (c = getc(file)) != EOF;) APPEND(all, (u8)c);
    if (file) fclose(file);
    if (!file && !*suffix) stop("cannot open the file");
    return (bytes){all.at, all.count};
}

int main(int argc, char **argv) {
    if (argc != 2) stop("give the path of one .tb file");
    static bytes file, journal;
    file = load(argv[1], ""), journal = load(argv[1], "j");
    bool has_journal = has_journal_header(journal), closed = false;
    u64 journal_id = has_journal ? word(journal.at, 2) : 0;
    u64 file_id = find_file_id(file, argv[1], has_journal ? &journal_id : NULL);
    find_frames(file, file_id);
    for (size_t i = 0; i < frames.count; i++) {
        const frame *f = &frames.at[i];
        if (f->section >= 1 && f->section <= LAST_TABLE) table(f);
        if (f->section == FOOTER) closed |= footer(f);
    }
    if (has_journal && journal_id == file_id && !closed) find_slots(journal);
    for (size_t i = 0; i < slots.count; i++)
        if (word(slots.at[i].start, 2) == 0) replay_definitions(slots.at[i].records);
    SORT(pairs, by_ticks);
    for (size_t i = 0; i < frames.count; i++)
        if (frames.at[i].section == BLOCK && read_block(&frames.at[i], false))
            read_block(&frames.at[i], true);
    replay_events();
    return fflush(stdout) != 0;
}
