#include "text.h"

#include "rdp.h"

enum { DOT = 2, MOST_LETTERS = 34 };

/* A letter is three dots wide and five high. Each octal digit is a row. */
static int shape_of(char letter) {
    static const uint16_t digits[] = {075557, 026227, 071747, 071317, 055711,
                                      074717, 074757, 071122, 075757, 075717};
    static const uint16_t letters[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553,
                                       055755, 072227, 011152, 055655, 044447, 057755, 065555,
                                       025552, 065644, 025563, 065655, 034216, 072222, 055557,
                                       055552, 055775, 055255, 055222, 071247};
    if (letter >= '0' && letter <= '9') return digits[letter - '0'];
    if (letter >= 'A' && letter <= 'Z') return letters[letter - 'A'];
    if (letter >= 'a' && letter <= 'z') return letters[letter - 'a'];
    return letter == ' ' ? 0 : letter == '.' ? 000002 : letter == '/' ? 011244 : 000700;
}

void draw_text(int x, int y, const char *text) {
    for (int at = 0; at < MOST_LETTERS && text[at]; at++) {
        const int shape = shape_of(text[at]);
        for (int dot = 0; dot < 15; dot++)
            if (shape >> (14 - dot) & 1)
                rdp_rectangle(x + DOT * (4 * at + dot % 3), y + DOT * (dot / 3), DOT, DOT);
    }
}

char *put_text(char *to, const char *text) {
    while ((*to = *text++)) to++;
    return to;
}

char *put_number(char *to, int32_t number) {
    if (number < 0) return put_number(put_text(to, "-"), -number);
    if (number > 9) to = put_number(to, number / 10);
    to[0] = (char)('0' + number % 10);
    to[1] = 0;
    return to + 1;
}
