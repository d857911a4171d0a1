#include "io/report.h"

#include "base/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool io_fail(io_report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->message, sizeof report->message, format, arguments);
    va_end(arguments);
    report->status = PLD_E_FILE;
    return false;
}

bool io_fail_more(io_report *report, const char *format, ...) {
    size_t length = strlen(report->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->message + length, sizeof report->message - length, format, arguments);
    va_end(arguments);
    return false;
}

io_report *io_blame(io_report *report, span text, const char *at) {
    io_fail(report, "line %" PRId64 ": ", line_number(text, at));
    return report;
}

bool io_fail_system(io_report *report, const char *action, int error) {
    char buffer[128];
    report->system_error = error;
    io_fail(report, "cannot %s: %s", action, strerror_r(error, buffer, sizeof buffer));
    if (error == ENOMEM) report->status = PLD_E_MEMORY;
    return false;
}

bool io_fail_memory(io_report *report) {
    io_fail(report, "there is too little host memory for its contents");
    report->status = PLD_E_MEMORY;
    return false;
}

bool io_succeeded(pld_status status, io_report *report) {
    if (status == PLD_OK) return true;
    io_fail(report, "%s", pld_error());
    report->status = status;
    return false;
}

void io_note(io_report *report, const char *format, ...) {
    if (report->note_count == REPORT_NOTES) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->notes[report->note_count++], NOTE_BYTES, format, arguments);
    va_end(arguments);
}

bool is_utf8(span text) {
    const char *at = text.at, *end = text.end;
    while (at < end) {
        uint64_t words[4];
        if ((size_t)(end - at) >= sizeof words) {
            memcpy(words, at, sizeof words);
            if (!((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080)) {
                at += sizeof words;
                continue;
            }
        }
        const size_t bytes = utf8_character_bytes(at, (size_t)(end - at));
        if (!bytes) return false;
        at += bytes;
    }
    return true;
}

excerpt excerpt_of(span text) {
    enum { SHOWN = 48 };
    excerpt shown = {"\""};
    size_t length = span_length(text);
    bool cut = length > SHOWN;
    if (cut) length = SHOWN;
    while (cut && length > 0 && (text.at[length] & 0xC0) == 0x80) length--; /* inside a character */
    memcpy(shown.text + 1, text.at, length);
    const bool is_text = is_utf8((span){text.at, text.at + length});
    for (char *at = shown.text + 1; at <= shown.text + length; at++) {
        const unsigned char byte = *at;
        if (is_text && byte == 0xC2 && (unsigned char)at[1] < 0xA0)
            at[0] = at[1] = '?'; /* U+0080 to U+009F are controls too */
        else if (byte < ' ' || byte == 0x7F || (byte > 0x7F && !is_text))
            *at = byte == '\t' ? ' ' : '?';
    }
    snprintf(shown.text + 1 + length, sizeof shown.text - 1 - length, "%s\"", cut ? "..." : "");
    return shown;
}

int64_t count_lines(span text) {
    enum { BLOCK = 128 }; /* a byte can count a block's lines, so the loop uses wide vectors */
    int64_t count = 0;
    for (; span_length(text) >= BLOCK; text.at += BLOCK) {
        unsigned char in_block = 0;
        for (int i = 0; i < BLOCK; i++) in_block += text.at[i] == '\n';
        count += in_block;
    }
    for (; text.at < text.end; text.at++) count += *text.at == '\n';
    return count;
}

int64_t line_number(span text, const char *at) { return 1 + count_lines((span){text.at, at}); }
