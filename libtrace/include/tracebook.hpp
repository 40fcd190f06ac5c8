/* Tracebook for C++11 and later: owning handles and scoped spans over tracebook.h.
 *
 *     tracebook::writer writer("result");
 *     tracebook::stream stream(writer, "main");
 *     tracebook::span span(stream, writer.intern("parse"));
 *
 * A handle converts to its C pointer, so the calls of tracebook.h take it. One that failed to
 * open is NULL, which those calls refuse safely. Nothing throws, except std::bad_alloc from the
 * writer's constructor. */
#ifndef TRACEBOOK_HPP
#define TRACEBOOK_HPP

#include <cstddef>
#include <iterator>
#include <memory>

#include "tracebook.h"

namespace tracebook {

/* Completes its file when it is destroyed. Its streams may outlive it, as those of other threads
 * do at exit: their writes then return TB_INVALID. */
class writer {
  public:
    writer() = default;
    explicit writer(const char *result, const tb_writer_options *options = nullptr,
                    tb_error *error = nullptr)
        : handle(tb_writer_open(result, options, error), release) {}
    writer(writer &&) = default;
    writer &operator=(writer other) noexcept {
        handle.swap(other.handle);
        return *this;
    }
    ~writer() {
        finish();
    }

    operator tb_writer *() const noexcept {
        return handle.get();
    }

    tb_name intern(const char *text) const noexcept {
        return tb_intern(*this, text);
    }

    /* Completes the file now, and tells whether that worked. */
    tb_status finish(tb_error *error = nullptr) const noexcept {
        return tb_writer_finish(*this, error);
    }

  private:
    friend class stream;
    static void release(tb_writer *writer) noexcept {
        tb_writer_close(writer, nullptr);
    }
    std::shared_ptr<tb_writer> handle;
};

class stream {
  public:
    stream() = default;
    stream(const writer &owner, const char *name) noexcept
        : handle(tb_stream_open(owner, name), closer{owner.handle}) {}
    stream(const writer &owner, const tb_stream_options &options,
           tb_error *error = nullptr) noexcept
        : handle(tb_stream_open_with(owner, &options, error), closer{owner.handle}) {}

    operator tb_stream *() const noexcept {
        return handle.get();
    }

  private:
    struct closer {
        std::shared_ptr<tb_writer> owner; /* tb_writer_close would free the stream */
        void operator()(tb_stream *stream) const noexcept {
            tb_stream_close(stream);
        }
    };
    std::unique_ptr<tb_stream, closer> handle;
};

/* Enters a span, and exits it at the end of the scope, with any that were left open inside it.
 * `now` reads the stream's clock. */
template <uint64_t (*now)()> class basic_span {
  public:
    basic_span(tb_stream *stream, tb_name name) noexcept : on(stream), depth(tb_depth(stream)) {
        tb_enter(stream, now(), name);
    }
    /* For a type of kind TB_ENTER, with a value for each of its fields. */
    basic_span(tb_stream *stream, tb_name name, tb_type type, const tb_value *values,
               size_t count) noexcept
        : on(stream), depth(tb_depth(stream)) {
        tb_write(stream, now(), type, name, values, count);
    }
    basic_span(const basic_span &) = delete;
    basic_span &operator=(const basic_span &) = delete;
    ~basic_span() {
        tb_unwind(on, now(), depth);
    }

  private:
    tb_stream *on;
    uint32_t depth;
};

using span = basic_span<tb_now>;
using ticks_span = basic_span<tb_ticks>; /* for a stream on TB_TICKS_CLOCK */

/* `for (const tb_event &event : reader)` reads on from the last event that was given. */
class reader {
  public:
    class iterator {
      public:
        using iterator_category = std::input_iterator_tag;
        using value_type = tb_event;
        using difference_type = std::ptrdiff_t;
        using pointer = const tb_event *;
        using reference = const tb_event &;

        iterator() = default;
        explicit iterator(tb_reader *reader) noexcept : from(reader), event(tb_reader_next(from)) {}
        reference operator*() const noexcept {
            return *event;
        }
        pointer operator->() const noexcept {
            return event;
        }
        iterator &operator++() noexcept {
            return *this = iterator(from);
        }
        void operator++(int) noexcept {
            ++*this;
        } /* the event before is no longer valid */
        bool operator==(const iterator &other) const noexcept {
            return event == other.event;
        }
        bool operator!=(const iterator &other) const noexcept {
            return event != other.event;
        }

      private:
        tb_reader *from = nullptr;
        pointer event = nullptr;
    };

    reader() = default;
    explicit reader(const char *path, const tb_reader_options *options = nullptr,
                    tb_error *error = nullptr) noexcept
        : handle(tb_reader_open(path, options, error)) {}

    operator tb_reader *() const noexcept {
        return handle.get();
    }

    iterator begin() const noexcept {
        return iterator(*this);
    }
    iterator end() const noexcept {
        return iterator();
    }

    /* TB_OK only if nothing is missing from what was read. The destructor cannot tell you that. */
    tb_status close(tb_error *error = nullptr) noexcept {
        return tb_reader_close(handle.release(), error);
    }

  private:
    struct closer {
        void operator()(tb_reader *reader) const noexcept {
            tb_reader_close(reader, nullptr);
        }
    };
    std::unique_ptr<tb_reader, closer> handle;
};

} // namespace tracebook

/* A handle closes itself; closing it too would free it twice. */
tb_status tb_writer_close(const tracebook::writer &, tb_error *) = delete;
tb_status tb_stream_close(const tracebook::stream &) = delete;
tb_status tb_reader_close(const tracebook::reader &, tb_error *) = delete;

#endif
