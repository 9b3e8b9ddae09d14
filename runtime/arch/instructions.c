/* instructions.c: see instructions.h. */
#include "arch/instructions.h"
#include "arch/address_space.h"
#include "arch/machine.h"
#include "arch/owner.h"

#include <string.h>
#include <sys/mman.h>

/* As __rf_instruction pushes them; the registers are in the order of their numbers. */
struct frame {
    uint64_t registers[16], flags;
    const uint8_t *next;
};
enum { RAX, RCX, RDX, RDI = 7 };

__attribute__((used)) static RF_WORKER rf_reader *read_value;
static RF_WORKER void (*follow)(const struct rf_assembly *assembly);

void rf_emulate_instructions(rf_reader *reader) { read_value = reader; }
void rf_follow_assembly(void (*follower)(const struct rf_assembly *assembly)) { follow = follower; }

static void read_assembly(const struct frame *frame) {
    enum { NO_OP = 3 };
    rf_caller caller = (rf_caller)(frame + 1) + 1;
    const uint8_t *word = (const uint8_t *)*caller + NO_OP;
    const uint64_t *registers = frame->registers;
    struct rf_assembly assembly = {word[0], (void *)registers[RDI], word[1], {registers[RAX], registers[RDX]}, caller};
    if (word[3] && assembly.size == sizeof(uint64_t))
        assembly.expected[0] = (uint32_t)registers[RAX] | registers[RDX] << 32;
    if (word[2]) {
        unsigned unused = 64 - 8 * (unsigned)assembly.size;
        uint64_t bit = word[2] - 1 == RDI ? (uintptr_t)caller[-1] : registers[word[2] - 1];
        assembly.address =
            (char *)assembly.address + ((int64_t)(bit << unused) >> unused >> 3 & -(int64_t)assembly.size);
    }
    follow(&assembly);
}

static void read_counter(struct frame *frame, bool with_processor, unsigned length) {
    uint64_t ticks, processor = 0;
    if (!read_value(RF_READ_TICKS, &ticks) || (with_processor && !read_value(RF_READ_PROCESSOR, &processor))) return;
    frame->registers[RAX] = (uint32_t)ticks;
    frame->registers[RDX] = ticks >> 32;
    if (with_processor) frame->registers[RCX] = processor;
    frame->next += length;
}

/* rdrand, rdseed and rdpid are 0F C7 and a register, after prefixes. */
__attribute__((used)) static void emulate(struct frame *frame) {
    enum { SHORT = 0x66, REPEAT = 0xf3, WIDE = 8, HIGH_REGISTER = 1, CARRY = 1, STATUS_FLAGS = 0x8d5 };
    const uint8_t *code = frame->next;
    if (follow && !memcmp(code, &(uint32_t){RF_GCC_MARK}, sizeof(uint32_t))) return read_assembly(frame);
    if (code[0] == 0x0f && code[1] == 0x31) read_counter(frame, false, 2);
    if (code[0] == 0x0f && code[1] == 0x01 && code[2] == 0xf9) read_counter(frame, true, 3);
    uint8_t prefix = *code == SHORT || *code == REPEAT ? *code++ : 0, extension = *code >> 4 == 4 ? *code++ : 0;
    if (code[0] != 0x0f || code[1] != 0xc7 || code[2] < (prefix == REPEAT ? 0xf8 : 0xf0)) return;
    uint64_t value, *target = &frame->registers[(code[2] & 7) + 8 * (extension & HIGH_REGISTER)];
    if (!read_value(prefix == REPEAT ? RF_READ_PROCESSOR : RF_READ_RANDOM, &value)) return;
    *target = extension & WIDE ? value : prefix == SHORT ? (*target & ~0xffffULL) | (uint16_t)value : (uint32_t)value;
    if (prefix != REPEAT) frame->flags = (frame->flags & ~STATUS_FLAGS) | CARRY;
    frame->next = code + 3;
}

/* The reader may let other threads run, so it saves the vector registers too. The stack pointer is popped into rbp,
 * ahead of that register. */
__asm__(".text; .globl __rf_instruction; .type __rf_instruction, @function\n"
        "__rf_instruction: .cfi_startproc\n"
        "pushfq; .cfi_adjust_cfa_offset 8\n"
        "cmpq $0, read_value(%rip); je 5f\n"
        ".irp r, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax\n"
        "push %\\r; .cfi_adjust_cfa_offset 8\n"
        ".endr\n"
        "mov %rsp, %rbx; .cfi_def_cfa_register rbx; .cfi_rel_offset rbx, 24\n"
        "cld\n" RF_SAVE_VECTORS                             /**/
        "mov %rbx, %rdi; call emulate\n" RF_RESTORE_VECTORS /**/
        "mov %rbx, %rsp; .cfi_def_cfa_register rsp\n"
        ".cfi_restore rbx\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "pop %\\r; .cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "5: popfq; .cfi_adjust_cfa_offset -8\n"
        "ret\n"
        ".cfi_endproc; .size __rf_instruction, . - __rf_instruction");

void rf_replace_function(void *function, const void *replacement) {
    uint8_t jump[] = {0x49, 0xbb, [10] = 0x41, 0xff, 0xe3}; /* movabs $replacement, %r11; jmp *%r11 */
    uintptr_t page = (uintptr_t)function / RF_PAGE * RF_PAGE, size = (uintptr_t)function + sizeof jump - page;
    memcpy(jump + 2, (const void *)&replacement, sizeof replacement);
    if (!rf_syscall(SYS_mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC)) memcpy(function, jump, sizeof jump);
}
