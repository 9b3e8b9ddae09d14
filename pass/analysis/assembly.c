/* assembly.c: see assembly.h. It follows what each register holds, from the call's arguments on. */
#include "analysis/assembly.h"

#include "text/x86.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_OPERANDS = X86_REGISTERS - X86_OPERAND, WORD = 8 };

struct decoder {
    LLVMTargetDataRef layout;
    struct assembly *assembly;
    struct template_operand {
        LLVMValueRef pointer; /* if it is in memory */
        int home;             /* else its register, which may be another operand's */
        unsigned size;
        bool is_immediate;
    } operands[MOST_OPERANDS];
    unsigned operand_count;
    struct source registers[X86_REGISTERS];
    int64_t unknowns;
    const struct assembly_part *update;
};

static void forget(struct decoder *decoder, int number) {
    decoder->registers[number] = (struct source){.offset = ++decoder->unknowns, .size = WORD};
}

static unsigned size_of(const struct decoder *decoder, LLVMTypeRef type) {
    return type && LLVMTypeIsSized(type) ? LLVMStoreSizeOfType(decoder->layout, type) : 0;
}

/* Where a constraint allows a register too, the compiler takes the constant itself if it is in range. */
static bool is_immediate(LLVMValueRef value, const char *code, size_t length) {
    if (!LLVMIsAConstantInt(value) || *code == '{' || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64) return false;
    long long number = LLVMConstIntGetSExtValue(value);
    const char *letters = number < -128 || number > 255 ? "ineZ"
                          : number < 0                  ? "ineK"
                          : number < 32                 ? "ineZNKJI"
                          : number < 64                 ? "ineZNKJ"
                          : number < 128                ? "ineZNK"
                                                        : "ineZN";
    return strcspn(code, letters) < length;
}

/* `code` is one of the call's constraints, as "=*m", "={ax}", "ir" or "0". */
static bool bind_operand(struct decoder *decoder, LLVMValueRef call, const char *code, unsigned *arguments,
                         unsigned *results) {
    if (decoder->operand_count == MOST_OPERANDS) return false;
    struct template_operand *operand = &decoder->operands[decoder->operand_count];
    operand->home = X86_OPERAND + (int)decoder->operand_count++;
    bool is_output = *code == '=', is_indirect = memchr(code, '*', strspn(code, "=&%*"));
    code += strspn(code, "=&%*");
    size_t length = strcspn(code, ",");
    if (is_indirect) {
        operand->size = size_of(decoder, shim_element_type(call, *arguments));
        operand->pointer = argument_of(call, (int)(*arguments)++);
        return operand->pointer && *code != '{' && strcspn(code, "moV") < length;
    }
    int named = *code == '{' ? x86_register(code + 1, length - 2, &(unsigned){0}) : X86_NO_REGISTER;
    if (named != X86_NO_REGISTER) operand->home = named;
    if (length == 1 && strchr("aA", *code)) return false; /* a pair of registers */
    if (isdigit(*code) && strtoul(code, NULL, 10) < decoder->operand_count)
        operand->home = decoder->operands[strtoul(code, NULL, 10)].home;
    if (is_output) {
        LLVMTypeRef type = LLVMTypeOf(call);
        bool has_several = is_kind(call, LLVMStructTypeKind);
        operand->size = size_of(decoder, has_several ? LLVMStructGetTypeAtIndex(type, (*results)++) : type);
        return true;
    }
    LLVMValueRef value = LLVMGetOperand(call, (*arguments)++);
    operand->size = size_of(decoder, LLVMTypeOf(value));
    operand->is_immediate = is_immediate(value, code, length);
    if (argument_of(call, (int)*arguments - 1)) decoder->registers[operand->home] = (struct source){value, 0, WORD, 0};
    return true;
}

static bool bind_operands(struct decoder *decoder, LLVMValueRef call) {
    for (int number = 0; number < X86_REGISTERS; number++) forget(decoder, number);
    unsigned arguments = 0, results = 0;
    for (const char *code = shim_asm_constraints(callee_of(call)); *code && *code != '~'; code += *code == ',') {
        if (!bind_operand(decoder, call, code, &arguments, &results)) return false;
        code += strcspn(code, ",");
    }
    return true;
}

/* LLVM writes "$$1, ${0:k}" for the source's "$1, %k0", and "$(a$|b$)" for a choice by dialect. */
static char *template_of(LLVMValueRef call) {
    size_t length;
    const char *at = shim_asm_text(callee_of(call), &length);
    char *text = malloc(length + 1), *to = text;
    for (bool is_other_dialect = false; *at; at++) {
        const char *end;
        if (*at != '$' || !at[1]) {
            if (!is_other_dialect) *to++ = *at;
        } else if (strchr("(|)", *++at)) {
            is_other_dialect = *at == '|';
        } else if (is_other_dialect) {
            continue;
        } else if (*at != '{' || !(end = strchr(at, '}'))) {
            *to++ = *at == '$' ? '$' : '%';
            if (*at != '$') *to++ = *at;
        } else {
            size_t digits = strspn(++at, "0123456789");
            *to++ = digits ? '%' : '0'; /* else it makes a label unique */
            if (digits && at[digits] == ':') *to++ = at[digits + 1];
            to = mempcpy(to, at, digits);
            at = end;
        }
    }
    *to = 0;
    return text;
}

static const struct template_operand *template_operand(const struct decoder *decoder, int number) {
    return number >= X86_OPERAND ? &decoder->operands[number - X86_OPERAND] : NULL;
}

static int home_of(const struct decoder *decoder, int number) {
    return number >= X86_OPERAND ? template_operand(decoder, number)->home : number;
}

static bool is_in_memory(const struct decoder *decoder, const struct x86_operand *operand) {
    const struct template_operand *given = template_operand(decoder, operand->number);
    return operand->form == X86_MEMORY || (given && given->pointer);
}

/* Its `value` is null if the address is not known. */
static struct source place_of(const struct decoder *decoder, const struct x86_operand *operand, unsigned size) {
    struct source place = {.offset = operand->displacement, .size = size, .is_loaded = true};
    if (operand->number == X86_NO_REGISTER) return place;
    struct source base = decoder->registers[home_of(decoder, operand->number)];
    if (operand->form != X86_MEMORY)
        place.value = template_operand(decoder, operand->number)->pointer;
    else if (!base.is_loaded && base.size == WORD)
        place.value = base.value;
    return place;
}

/* A register's size counts before that of the memory's type, as it does for the assembler. */
static unsigned size_of_access(const struct decoder *decoder, const struct x86_instruction *instruction) {
    unsigned size = instruction->size;
    for (int in_memory = 0; in_memory < 2; in_memory++) {
        for (unsigned i = 0; i < instruction->count && !size; i++) {
            const struct template_operand *given = template_operand(decoder, instruction->operands[i].number);
            if (given && instruction->operands[i].form == X86_REGISTER && !given->pointer == !in_memory &&
                !given->is_immediate)
                size = given->size;
        }
    }
    return size;
}

static bool is_same(struct source a, struct source b) {
    return a.value == b.value && a.offset == b.offset && a.size == b.size && a.is_loaded == b.is_loaded;
}

/* One that stores what it expects is a load. One whose expected value is not known is what the processor does: an
 * update that may write back what it read. */
static enum rf_x86_operation describe_cas(struct decoder *decoder, bool has_pair, unsigned size) {
    const struct source *registers = decoder->registers;
    if (has_pair && is_same(registers[X86_AX], registers[X86_BX]) && is_same(registers[X86_DX], registers[X86_CX]))
        return RF_X86_LOCKED_LOAD;
    for (unsigned i = 0; i <= has_pair; i++) {
        struct source *piece = &decoder->assembly->expected[i];
        *piece = registers[i ? X86_DX : X86_AX];
        if (!piece->value || piece->size < size >> has_pair) return RF_X86_LOCKED_UPDATE;
        piece->size = size >> has_pair;
    }
    return RF_X86_LOCKED_CAS;
}

static bool find_bit(struct decoder *decoder, const struct x86_operand *index) {
    const struct template_operand *given = template_operand(decoder, index->number);
    if (index->form != X86_REGISTER || (given && given->is_immediate)) return true;
    struct source bit = decoder->registers[home_of(decoder, index->number)];
    decoder->assembly->bit = bit.value;
    return is_kind(bit.value, LLVMIntegerTypeKind) && !bit.is_loaded;
}

static bool add_part(struct decoder *decoder, struct assembly_part part) {
    struct assembly *assembly = decoder->assembly;
    if (assembly->count == MOST_ASSEMBLY_PARTS) return false;
    assembly->parts[assembly->count++] = part;
    return true;
}

static bool add_access(struct decoder *decoder, const struct x86_instruction *instruction, unsigned index) {
    const struct x86_operand *operand = &instruction->operands[index];
    struct assembly_part part = {x86_operation(instruction, index), instruction->effect == X86_SETS,
                                 place_of(decoder, operand, size_of_access(decoder, instruction))};
    if (part.operation == RF_X86_NOTHING) return true;
    if (part.operation == RF_X86_LOCKED_UPDATE && operand->form == X86_MEMORY && operand->number == X86_SP)
        return add_part(decoder, (struct assembly_part){.operation = RF_X86_FULL_FENCE});
    if (!part.place.value || !part.place.size || part.place.size > 2 * WORD) return false;
    if (instruction->indexes_bits && !find_bit(decoder, &instruction->operands[0])) return false;
    if (part.operation == RF_X86_LOCKED_CAS)
        part.operation = describe_cas(decoder, instruction->has_pair, part.place.size);
    if (part.operation >= RF_X86_UPDATE) decoder->update = &decoder->assembly->parts[decoder->assembly->count];
    return add_part(decoder, part);
}

static void follow_registers(struct decoder *decoder, const struct x86_instruction *instruction) {
    enum x86_effect effect = instruction->effect;
    if (effect == X86_IDLES || effect == X86_READS || effect == X86_ORDERS) return;
    const struct x86_operand *first = instruction->operands, *last = first + instruction->count - 1;
    unsigned size = size_of_access(decoder, instruction);
    struct source moved = {0};
    if (effect == X86_MOVES && is_in_memory(decoder, first))
        moved = place_of(decoder, first, size);
    else if (effect == X86_MOVES && first->form == X86_REGISTER)
        moved = decoder->registers[home_of(decoder, first->number)];
    if (moved.size > size) moved.size = size;
    if (!is_in_memory(decoder, last) && last->form == X86_REGISTER) {
        forget(decoder, home_of(decoder, last->number));
        if (moved.size) decoder->registers[home_of(decoder, last->number)] = moved;
    }
    if ((effect == X86_ADDS || effect == X86_EXCHANGES) && first->form == X86_REGISTER)
        forget(decoder, home_of(decoder, first->number));
    if (effect == X86_COMPARES) forget(decoder, X86_AX);
    if (instruction->has_pair) forget(decoder, X86_DX);
}

static bool add_instruction(struct decoder *decoder, const struct x86_instruction *instruction) {
    if (instruction->effect == X86_UNKNOWN) return false;
    if (instruction->effect == X86_ORDERS)
        return add_part(decoder, (struct assembly_part){.operation = instruction->ordering});
    for (unsigned i = 0; i < instruction->count; i++)
        if (instruction->operands[i].number >= X86_OPERAND + (int)decoder->operand_count) return false;
    for (unsigned i = 0; i < instruction->count; i++)
        if (is_in_memory(decoder, &instruction->operands[i]) && !add_access(decoder, instruction, i)) return false;
    follow_registers(decoder, instruction);
    return true;
}

static bool is_expected(const struct assembly *assembly, struct source place) {
    return is_same(place, assembly->expected[0]) || is_same(place, assembly->expected[1]);
}

/* A compare-and-swap may fetch its expected value, unless from the object itself. */
static bool has_one_access(const struct decoder *decoder) {
    struct assembly *assembly = decoder->assembly;
    unsigned accesses = 0;
    for (struct assembly_part *part = assembly->parts; part < assembly->parts + assembly->count; part++) {
        if (decoder->update && part < decoder->update && part->operation == RF_X86_LOAD)
            part->is_plain = is_expected(assembly, part->place) && part->place.value != decoder->update->place.value;
        accesses += part->place.value && !part->is_plain;
    }
    return accesses <= 1;
}

static bool may_reach_others(const struct decoder *decoder, const char *text) {
    for (unsigned i = 0; i < decoder->operand_count; i++) {
        LLVMValueRef pointer = decoder->operands[i].pointer, object = pointer ? shim_underlying_object(pointer) : NULL;
        if (object && !LLVMIsAAllocaInst(object) && !(LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object)))
            return true;
    }
    return strstr(text, "(%") || strchr(text, '[');
}

bool decode_assembly(LLVMValueRef call, struct assembly *assembly) {
    LLVMModuleRef ir = module_of(call);
    struct decoder decoder = {.layout = LLVMGetModuleDataLayout(ir), .assembly = assembly};
    *assembly = (struct assembly){0};
    char *text = template_of(call);
    bool known = bind_operands(&decoder, call) && LLVMIsACallInst(call) && !shim_asm_is_intel(callee_of(call)) &&
                 starts_with(LLVMGetTarget(ir), "x86_64");
    struct x86_instruction instruction;
    const char *at = text;
    if (!x86_next(&(const char *){text}, &instruction)) return free(text), true;
    while (known && x86_next(&at, &instruction)) known = add_instruction(&decoder, &instruction);
    known = known && has_one_access(&decoder);
    if (!known)
        *assembly = (struct assembly){{{.operation = RF_X86_UNKNOWN}}, .count = may_reach_others(&decoder, text)};
    free(text);
    return known;
}
