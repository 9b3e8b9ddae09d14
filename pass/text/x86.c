/* x86.c: see x86.h. */
#include "text/x86.h"

#include <ctype.h>
#include <stdlib.h>

#define BLANKS " \t\r"
#define CONDITIONS "a ae b be c e g ge l le na nae nb nbe nc ne ng nge nl nle no np ns nz o p pe po s z"

/* Those without a size may have a suffix that gives one. */
static const struct {
    const char *names;
    enum x86_effect effect;
    unsigned size;
} mnemonics[] = {
    {"nop prefetch prefetchw prefetchnta prefetcht0 prefetcht1 prefetcht2", X86_IDLES, 0},
    {"lea", X86_ADDRESSES, 0},
    {"cmp test bt", X86_READS, 0},
    {"mov", X86_MOVES, 0},
    {"movss", X86_MOVES, 4},
    {"movsd", X86_MOVES, 8},
    {"movzbw movzbl movzbq movsbw movsbl movsbq", X86_WIDENS, 1},
    {"movzwl movzwq movswl movswq", X86_WIDENS, 2},
    {"movslq", X86_WIDENS, 4},
    {"add adc sub sbb and or xor inc dec neg not shl shr sal sar rol ror bswap bts btr btc", X86_UPDATES, 0},
    {"xadd", X86_ADDS, 0},
    {"xchg", X86_EXCHANGES, 0},
    {"cmpxchg", X86_COMPARES, 0},
    {"cmpxchg8b", X86_COMPARES, 8},
    {"cmpxchg16b", X86_COMPARES, 16},
};

static const struct {
    const char *name;
    enum rf_x86_operation operation;
} orderings[] = {{"mfence", RF_X86_FULL_FENCE},
                 {"lfence", RF_X86_LOAD_FENCE},
                 {"sfence", RF_X86_STORE_FENCE},
                 {"pause", RF_X86_PAUSE}};

static unsigned size_of_letter(const char *letters, char letter) {
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 1U << (found - letters) : 0;
}

int x86_register(const char *name, size_t length, unsigned *size) {
    static const char *const names[][4] = {{"al", "ax", "eax", "rax"},  {"cl", "cx", "ecx", "rcx"},
                                           {"dl", "dx", "edx", "rdx"},  {"bl", "bx", "ebx", "rbx"},
                                           {"spl", "sp", "esp", "rsp"}, {"bpl", "bp", "ebp", "rbp"},
                                           {"sil", "si", "esi", "rsi"}, {"dil", "di", "edi", "rdi"}};
    for (unsigned number = 0; number < COUNT(names); number++)
        for (unsigned width = 0; width < 4; width++)
            if (strlen(names[number][width]) == length && !strncasecmp(name, names[number][width], length))
                return *size = 1U << width, (int)number;
    if (length > 3 && !strncasecmp(name, "xmm", 3)) return *size = 0, X86_VECTOR;
    if (length < 2 || tolower(*name) != 'r' || !isdigit(name[1])) return X86_NO_REGISTER;
    char *end;
    long number = strtol(name + 1, &end, 10);
    *size = end == name + length ? 8 : end + 1 == name + length ? size_of_letter("bwd", *end) : 0;
    return *size && number >= 8 && number < 16 ? (int)number : X86_NO_REGISTER;
}

/* "%eax", "%0" or "%k0". */
static int parse_register(const char *text, const char *end, unsigned *size) {
    if (end - text < 2 || *text != '%') return X86_NO_REGISTER;
    text++;
    const char *digits = text + (size_of_letter("bwkq", *text) != 0);
    if (digits == end || digits + strspn(digits, "0123456789") != end) return x86_register(text, end - text, size);
    long number = X86_OPERAND + strtol(digits, NULL, 10);
    *size = size_of_letter("bwkq", *text);
    return number < X86_REGISTERS ? (int)number : X86_NO_REGISTER;
}

static bool parse_operand(const char *text, const char *end, struct x86_operand *operand) {
    text += strspn(text, BLANKS);
    while (end > text && isspace((unsigned char)end[-1])) end--;
    *operand = (struct x86_operand){X86_IMMEDIATE, X86_NO_REGISTER, .text = text, .length = (int)(end - text)};
    if (text >= end || memchr(text, ':', end - text)) return false; /* a segment has a base that is not known */
    if (*text == '$') return true;
    const char *open = memchr(text, '(', end - text);
    if (*text == '%' && !open) {
        operand->form = X86_REGISTER;
        operand->number = parse_register(text, end, &operand->size);
        return operand->number != X86_NO_REGISTER;
    }
    char *past_number;
    operand->form = X86_MEMORY;
    operand->displacement = strtoll(text, &past_number, 0);
    if (past_number == open && end[-1] == ')') operand->number = parse_register(open + 1, end - 1, &(unsigned){0});
    return true;
}

static bool parse_operands(const char *text, struct x86_instruction *instruction) {
    const char *end = instruction->end;
    if (text + strspn(text, BLANKS) >= end) return true;
    int depth = 0;
    for (const char *at = text; at <= end; at++) {
        if (at < end && (*at != ',' || depth)) {
            depth += (*at == '(') - (*at == ')');
            continue;
        }
        if (instruction->count == COUNT(instruction->operands)) return false;
        if (!parse_operand(text, at, &instruction->operands[instruction->count++])) return false;
        text = at + 1;
    }
    return true;
}

static bool look_up(const char *word, struct x86_instruction *instruction) {
    for (size_t i = 0; i < COUNT(mnemonics); i++) {
        if (!is_any(word, mnemonics[i].names)) continue;
        instruction->effect = mnemonics[i].effect;
        instruction->size = mnemonics[i].size;
        instruction->indexes_bits = is_any(word, "bt bts btr btc");
        instruction->has_pair = instruction->effect == X86_COMPARES && instruction->size;
        return true;
    }
    return false;
}

static void parse_mnemonic(char *word, struct x86_instruction *instruction) {
    for (size_t i = 0; i < COUNT(orderings); i++)
        if (!strcmp(word, orderings[i].name))
            instruction->effect = X86_ORDERS, instruction->ordering = orderings[i].operation;
    if (starts_with(word, "set") && is_any(word + 3, CONDITIONS)) instruction->effect = X86_SETS, instruction->size = 1;
    if (instruction->effect || !*word || look_up(word, instruction)) return;
    char *suffix = word + strlen(word) - 1;
    unsigned size = size_of_letter("bwlq", *suffix);
    *suffix = 0;
    if (size && look_up(word, instruction) && !instruction->size) instruction->size = size;
}

static bool has_its_operands(const struct x86_instruction *instruction) {
    switch (instruction->effect) {
    case X86_IDLES: return true;
    case X86_ORDERS: return !instruction->count;
    case X86_SETS: return instruction->count == 1;
    case X86_UPDATES: return instruction->count > instruction->indexes_bits;
    default: return instruction->count == 2U - instruction->has_pair;
    }
}

enum { LONGEST_WORD = 16 };

static const char *read_word(const char *at, char word[LONGEST_WORD]) {
    size_t length = 0;
    for (; isalnum((unsigned char)*at) || (*at && strchr("._$", *at)); at++)
        if (length < LONGEST_WORD - 1) word[length++] = (char)tolower((unsigned char)*at);
    word[length] = 0;
    return at;
}

static const char *end_of_statement(const char *at) {
    for (bool quoted = false; *at && *at != '\n' && (quoted || !(strchr(";#", *at) || starts_with(at, "/*"))); at++)
        quoted ^= *at == '"';
    return at;
}

static const char *start_of_statement(const char *at) {
    for (;;) {
        at += strspn(at, BLANKS "\n;");
        const char *closing = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (!closing && *at != '#') return at;
        at = closing ? closing + 2 : at + strcspn(at, "\n");
    }
}

static void finish(char *word, const char *operands, bool repeats, struct x86_instruction *instruction) {
    if (repeats) strcpy(word, strcmp(word, "nop") ? "" : "pause");
    parse_mnemonic(word, instruction);
    if (!parse_operands(operands, instruction) || !has_its_operands(instruction)) instruction->effect = X86_UNKNOWN;
    /* A shift's count has a size of its own, and no shift lacks a suffix where it has a memory operand. */
    for (unsigned i = 0; i < instruction->count && !instruction->size; i++)
        instruction->size = instruction->operands[i].size;
}

bool x86_next(const char **text, struct x86_instruction *instruction) {
    *instruction = (struct x86_instruction){0};
    bool repeats = false;
    int elsewhere = 0; /* sections entered */
    for (const char *at = *text; *(at = start_of_statement(at));) {
        char word[LONGEST_WORD];
        const char *start = at, *rest = read_word(at, word);
        if (*word && *rest == ':') {
            at = rest + 1;
            continue;
        }
        at = end_of_statement(rest);
        at += at == start; /* a comment that is never closed */
        if (is_any(word, ".section .pushsection")) {
            elsewhere++;
        } else if (elsewhere) {
            elsewhere -= is_any(word, ".previous .popsection");
        } else if (!is_any(word, ".align .balign .p2align .loc")) {
            if (!instruction->start) instruction->start = start;
            if (is_any(word, "lock rep repe repz")) {
                *(*word == 'l' ? &instruction->locked : &repeats) = true;
                at = rest;
                continue;
            }
            *text = instruction->end = at;
            finish(word, rest, repeats, instruction);
            return true;
        }
    }
    /* What is left open is for other assembly to finish. */
    if (!instruction->start && !elsewhere) return false;
    instruction->start = *text;
    instruction->end = *text += strlen(*text);
    return true;
}

enum rf_x86_operation x86_operation(const struct x86_instruction *instruction, unsigned index) {
    bool is_last = index + 1 == instruction->count;
    switch (instruction->effect) {
    case X86_IDLES:
    case X86_ADDRESSES: return RF_X86_NOTHING;
    case X86_READS:
    case X86_WIDENS: return RF_X86_LOAD;
    case X86_SETS:
    case X86_MOVES: return is_last ? RF_X86_STORE : RF_X86_LOAD;
    case X86_EXCHANGES: return RF_X86_LOCKED_UPDATE;
    case X86_COMPARES: return instruction->locked ? RF_X86_LOCKED_CAS : RF_X86_UPDATE;
    case X86_ADDS:
    case X86_UPDATES: return !is_last ? RF_X86_LOAD : instruction->locked ? RF_X86_LOCKED_UPDATE : RF_X86_UPDATE;
    default: return RF_X86_UNKNOWN;
    }
}
