/*
 * `printf` and its kin for C threads. Stable Rust cannot take variable arguments, and no target has
 * a C library. The functions are weak, so a thread may bring its own.
 *
 * `%g` and `%a` print as `%f` and `%e`, a float has at most 64 decimals, a `long double` is rounded
 * to a `double`, `%n` stores nothing, and there are no wide characters.
 */
#include <hyperstep.h>
#include <microkit.h>
#include <stdio.h>
#include <string.h>

#define WEAK __attribute__((weak))

/* A buffer, or the log. */
struct sink {
    bool is_log;
    char *buffer;
    size_t size;
    size_t written;
};

struct conversion {
    bool left, zeros, alternate;
    /* What a value that is not negative has in front. */
    const char *plus;
    int width;
    /* Negative if there is none. */
    int precision;
    int bytes;
    bool long_double;
    char letter;
};

static void emit(struct sink *sink, char c)
{
    if (sink->is_log) {
        hyperstep_log(c);
    } else if (sink->written + 1 < sink->size) {
        sink->buffer[sink->written] = c;
    }
    sink->written++;
}

static void repeat(struct sink *sink, char c, int count)
{
    while (count-- > 0) {
        emit(sink, c);
    }
}

static void field(struct sink *sink, const struct conversion *c, const char *prefix, int zeros,
                  const char *text, int len)
{
    int padding = c->width - (int)strlen(prefix) - zeros - len;

    repeat(sink, ' ', c->left || c->zeros ? 0 : padding);
    while (*prefix != '\0') {
        emit(sink, *prefix++);
    }
    repeat(sink, '0', zeros + (c->zeros && !c->left && padding > 0 ? padding : 0));
    for (int i = 0; i < len; i++) {
        emit(sink, text[i]);
    }
    repeat(sink, ' ', c->left ? padding : 0);
}

static void integer(struct sink *sink, struct conversion *c, uint64_t value)
{
    const char *digits = c->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    bool is_hex = c->letter == 'x' || c->letter == 'X' || c->letter == 'p';
    unsigned base = is_hex ? 16 : c->letter == 'o' ? 8 : 10;
    uint64_t mask = UINT64_MAX >> (64 - 8 * c->bytes);
    const char *prefix = "";
    char text[22];
    int len = 0;

    value &= mask;
    if (c->letter == 'd' || c->letter == 'i') {
        bool is_negative = value > mask / 2;
        prefix = is_negative ? "-" : c->plus;
        value = is_negative ? -value & mask : value;
    } else if (c->letter == 'p' || (c->alternate && value != 0 && is_hex)) {
        prefix = c->letter == 'X' ? "0X" : "0x";
    }
    for (; value != 0; value /= base) {
        text[sizeof(text) - (size_t)++len] = digits[value % base];
    }
    int least = c->precision < 0 ? 1 : c->precision;
    if (c->alternate && base == 8 && least <= len) {
        least = len + 1;
    }
    c->zeros &= c->precision < 0;
    field(sink, c, prefix, least > len ? least - len : 0, text + sizeof(text) - len, len);
}

/* Turns Rust's `1e-5` into C's `1e-05`, and gives it a point if it must have one. */
static void respell(struct hyperstep_digits *digits, bool add_point, char e)
{
    char *text = digits->text, exponent[sizeof("e-324")] = {0};
    size_t len = 0;

    while (len < digits->len && text[len] != 'e') {
        len++;
    }
    memcpy(exponent, text + len, digits->len - len);
    if (add_point) {
        text[len++] = '.';
    }
    if (exponent[0] != '\0') {
        const char *magnitude = exponent + (exponent[1] == '-' ? 2 : 1);
        text[len++] = e;
        text[len++] = exponent[1] == '-' ? '-' : '+';
        if (magnitude[1] == '\0') {
            text[len++] = '0';
        }
        while (*magnitude != '\0') {
            text[len++] = *magnitude++;
        }
    }
    digits->len = len;
}

static void real(struct sink *sink, struct conversion *c, double value)
{
    const char *sign = __builtin_signbit(value) ? "-" : c->plus;
    int precision = c->precision < 0 ? 6 : c->precision > 64 ? 64 : c->precision;
    char letter = (char)(c->letter | 0x20);
    bool is_upper = letter != c->letter;
    struct hyperstep_digits digits;

    if (!__builtin_isfinite(value)) {
        const char *words = is_upper ? "INFNAN" : "infnan";
        c->zeros = false;
        field(sink, c, sign, 0, __builtin_isnan(value) ? words + 3 : words, 3);
        return;
    }
    hyperstep_digits(__builtin_fabs(value), (uint8_t)precision, letter == 'e' || letter == 'a',
                     &digits);
    respell(&digits, c->alternate && precision == 0, is_upper ? 'E' : 'e');
    field(sink, c, sign, 0, digits.text, (int)digits.len);
}

static void string(struct sink *sink, const struct conversion *c, const char *text)
{
    int len = 0;
    while (len != c->precision && text[len] != '\0') {
        len++;
    }
    field(sink, c, "", 0, text, len);
}

static int number(const char **format, va_list *arguments)
{
    int value = 0;
    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    while (**format >= '0' && **format <= '9') {
        value = value * 10 + *(*format)++ - '0';
    }
    return value;
}

/* Reads what follows a `%`, up to its letter. */
static struct conversion parse(const char **format, va_list *arguments)
{
    struct conversion c = {.plus = "", .precision = -1, .bytes = 4};

    for (char f; (f = **format) == '-' || f == '0' || f == '#' || f == '+' || f == ' '; ++*format) {
        c.left |= f == '-';
        c.zeros |= f == '0';
        c.alternate |= f == '#';
        c.plus = f == '+' ? "+" : f == ' ' && *c.plus == '\0' ? " " : c.plus;
    }
    c.width = number(format, arguments);
    if (c.width < 0) {
        c.left = true;
        c.width = -c.width;
    }
    if (**format == '.') {
        ++*format;
        c.precision = number(format, arguments);
    }
    for (char f; (f = **format) == 'h' || f == 'l' || f == 'j' || f == 'z' || f == 't' || f == 'L';
         ++*format) {
        c.bytes = f == 'h' && c.bytes > 1 ? c.bytes / 2 : 8;
        c.long_double |= f == 'L';
    }
    c.letter = **format;
    return c;
}

static void convert(struct sink *sink, struct conversion c, va_list *arguments)
{
    switch (c.letter) {
    case 'p':
        c.bytes = 8;
        integer(sink, &c, (uintptr_t)va_arg(*arguments, void *));
        break;
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'X':
        integer(sink, &c,
                c.bytes == 8 ? va_arg(*arguments, uint64_t) : va_arg(*arguments, unsigned));
        break;
    case 'f':
    case 'F':
    case 'e':
    case 'E':
    case 'g':
    case 'G':
    case 'a':
    case 'A':
        real(sink, &c,
             c.long_double ? (double)va_arg(*arguments, long double) : va_arg(*arguments, double));
        break;
    case 's':
        string(sink, &c, va_arg(*arguments, const char *));
        break;
    case 'c':
        field(sink, &c, "", 0, &(char){(char)va_arg(*arguments, int)}, 1);
        break;
    case 'n':
        (void)va_arg(*arguments, void *);
        break;
    default:
        emit(sink, c.letter);
    }
}

/* One call of `printf` or its kin. */
struct job {
    struct sink sink;
    const char *format;
    va_list arguments;
};

static void carry_out(void *argument)
{
    struct job *job = argument;
    struct sink *sink = &job->sink;

    for (const char *format = job->format; *format != '\0'; format++) {
        if (*format != '%') {
            emit(sink, *format);
            continue;
        }
        format++;
        struct conversion c = parse(&format, &job->arguments);
        if (c.letter == '\0') {
            break;
        }
        convert(sink, c, &job->arguments);
    }
    if (sink->size > 0) {
        sink->buffer[sink->written < sink->size ? sink->written : sink->size - 1] = '\0';
    }
}

static int print(struct sink sink, const char *format, va_list given)
{
    struct job job = {.sink = sink, .format = format};

    va_copy(job.arguments, given);
    hyperstep_apart(carry_out, &job);
    va_end(job.arguments);
    return (int)job.sink.written;
}

WEAK int vprintf(const char *format, va_list arguments)
{
    return print((struct sink){.is_log = true}, format, arguments);
}

WEAK int vsnprintf(char *to, size_t size, const char *format, va_list arguments)
{
    return print((struct sink){.buffer = to, .size = size}, format, arguments);
}

WEAK int printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int written = vprintf(format, arguments);
    va_end(arguments);
    return written;
}

WEAK int snprintf(char *to, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int written = vsnprintf(to, size, format, arguments);
    va_end(arguments);
    return written;
}

WEAK int putchar(int c)
{
    hyperstep_log((char)c);
    return (unsigned char)c;
}

WEAK int puts(const char *text)
{
    return printf("%s\n", text);
}

void microkit_dbg_putc(int c)
{
    putchar(c);
}

void microkit_dbg_puts(const char *text)
{
    printf("%s", text);
}

void microkit_dbg_put8(uint8_t value)
{
    printf("%u", value);
}

void microkit_dbg_put32(uint32_t value)
{
    printf("%u", value);
}
