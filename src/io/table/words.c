/* What a cell of text may be: a name, a unit, or the name that was asked for. */
#include "io/table/cells.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

static bool is_in_word(char c) { return is_letter(c) || c & 0x80 || c == '%'; }

bool cell_is_name(cell item, const dialect *form) {
    bool has_word = false, takes_digit = false;
    for (const char *at = item.text.at; at < item.text.end; at++) {
        if (is_digit(*at) && !takes_digit) return false;
        takes_digit =
            is_letter(*at) || (takes_digit && (is_digit(*at) || span_has(span_of("_^-"), *at)));
        has_word |= is_in_word(*at);
    }
    return has_word && *item.text.at != '#' && cell_kind_of(item, form) == CELL_TEXT;
}

/* A, C, F, M, N and T are left out, since they also stand in place of a value, as flags. */
static bool is_known_unit(span word) {
    static const char known[] =
        " % ° ‰ € £ °C °F K m km cm mm µm μm um nm m² km² cm² m³ cm³ g kg mg µg μg ug ng t s ms µs "
        "μs us ns h hr d yr L l mL ml Hz kHz MHz GHz Pa hPa kPa MPa kN Nm J kJ MJ eV keV MeV GeV W "
        "mW kW MW Wh kWh MWh V mV kV mA Ω dB kB MB GB ft mi lb oz ha degc degf deg degree celsius "
        "kelvin meter metre inch mile gram kilogram tonne sec second min minute hour day week "
        "month "
        "year liter litre mol mmol bar mbar atm psi cal kcal watt volt amp ohm newton rad rpm mph "
        "ppm ppb lux byte count percent usd eur gbp ";
    /* Letter case counts in a symbol. A word may have any, and may be a plural. */
    char key[16] = " ";
    size_t length = span_length(word);
    if (length > sizeof key - 2) return false;
    if (length > 3 && lower_case(word.end[-1]) == 's') length--;
    for (int folds = 0; folds <= (length > 2); folds++) {
        for (size_t i = 0; i < length; i++)
            key[i + 1] = (char)(folds ? lower_case(word.at[i]) : word.at[i]);
        key[length + 1] = ' ';
        if (memmem(known, sizeof known, key, length + 2)) return true;
    }
    return false;
}

bool cell_is_unit(cell item, const dialect *form) {
    span text = item.text, word = {text.at, text.at};
    if (span_length(text) > 2 && span_has(span_of("(["), *text.at))
        return cell_is_name((cell){{text.at + 1, text.end - 1}, true}, form);
    for (; word.at < text.end; word.at = word.end += word.end < text.end) {
        while (word.end < text.end && is_in_word(*word.end)) word.end++;
        if (word.at < word.end && !is_known_unit(word)) return false;
    }
    return cell_is_name(item, form);
}

static locale_t unicode;
static void load_unicode(void) { unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

static wint_t take_character(span *text, bool fold) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char lead = *text->at++;
    if (!(lead & 0x80)) return fold ? lower_case(lead) : lead;
    wint_t code = lead & ((unsigned char)lead >= 0xE0 ? 0x0F : 0x1F);
    while (text->at < text->end && (*text->at & 0xC0) == 0x80)
        code = code << 6 | (*text->at++ & 0x3F);
    if (!fold) return code;
    pthread_once(&once, load_unicode);
    return unicode ? towlower_l(code, unicode) : code;
}

static bool has_name(cell item, span name, bool exactly) {
    span text = span_trim_unseen(item.text);
    while (text.at < text.end && name.at < name.end) {
        if (item.quoted && span_take(&text, "\"\"")) text.at--;
        if (take_character(&text, !exactly) != take_character(&name, !exactly)) return false;
    }
    return text.at == text.end && name.at == name.end;
}

int row_find_name(int64_t *position, const char *at, const char *name, const dialect *form) {
    int count = 0;
    for (int exactly = 1; name && exactly >= 0 && count == 0; exactly--) {
        cursor row = {at, false};
        cell item;
        for (int64_t i = 0; cell_next(&item, &row, form); i++)
            if (has_name(item, span_trim(span_of(name)), exactly) && count++ == 0) *position = i;
    }
    return count;
}
