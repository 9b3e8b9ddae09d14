/* shim.cpp: implements shim.h. Every difference between LLVM's versions is here or in plugin.cpp. */
#include "ir/shim.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <cstdlib>
#include <cstring>

using namespace llvm;

struct flow {
    FunctionAnalysisManager &manager;
    Function &function;
    DominatorTree &dominators;
    LoopInfo &loops;
    ScalarEvolution &evolution() { return manager.getResult<ScalarEvolutionAnalysis>(function); }
};

namespace {

Loop *real(loop *handle) { return reinterpret_cast<Loop *>(handle); }
loop *handle(Loop *real) { return reinterpret_cast<loop *>(real); }

const char *expose(StringRef text, size_t *length) {
    *length = text.size();
    return text.data();
}

bool smallConstant(const SCEV *expression, int64_t *value) {
    const auto *constant = dyn_cast<SCEVConstant>(expression);
    if (!constant || !constant->getAPInt().isSignedIntN(32)) return false;
    *value = constant->getAPInt().getSExtValue();
    return true;
}

const SCEV *firstValue(ScalarEvolution &evolution, Loop *loop, LLVMValueRef pointer) {
    const SCEV *value = evolution.getSCEV(unwrap(pointer));
    if (evolution.isLoopInvariant(value, loop)) return value;
    return cast<SCEVAddRecExpr>(value)->getStart();
}

// Not so for a pointer variable that merely has the alloca's address as its value.
template <class Record> bool livesIn(const Record *record, [[maybe_unused]] const Value *alloca) {
#if LLVM_VERSION_MAJOR >= 19
    if constexpr (std::is_same_v<Record, DbgVariableRecord>)
        if (record->isDbgAssign()) return record->getAddress() == alloca;
#elif LLVM_VERSION_MAJOR >= 17
    if (const auto *assignment = dyn_cast<DbgAssignIntrinsic>(record)) return assignment->getAddress() == alloca;
#endif
    const DIExpression *expression = record->getExpression();
    return record->isAddressOfVariable() || (expression->getNumElements() == 1 && expression->startsWithDeref());
}

template <class Visitor> void forEachDescription(Value *value, const Visitor &visit) {
#if LLVM_VERSION_MAJOR >= 22
    SmallVector<DbgVariableRecord *> records;
    findDbgUsers(value, records);
#elif LLVM_VERSION_MAJOR >= 19
    SmallVector<DbgVariableRecord *> records;
    SmallVector<DbgVariableIntrinsic *> calls;
    findDbgUsers(calls, value, &records);
    for_each(calls, visit);
#else
    SmallVector<DbgVariableIntrinsic *> records;
    findDbgUsers(records, value);
#endif
    for_each(records, visit);
}

DILocalVariable *variableIn(Value *alloca) {
    DILocalVariable *variable = nullptr;
    unsigned least_depth = ~0U;
    forEachDescription(alloca, [&](const auto *record) {
        unsigned depth = 0;
        for (const DILocation *at = record->getDebugLoc().get(); at; at = at->getInlinedAt()) depth++;
        if (depth >= least_depth || !livesIn(record, alloca)) return;
        variable = record->getVariable();
        least_depth = depth;
    });
    return variable;
}

// A variable that the optimizer has split has no type of its own.
DIType *typeOf(Value *variable) {
    SmallVector<DIGlobalVariableExpression *> descriptions;
    if (auto *global = dyn_cast<GlobalVariable>(variable)) global->getDebugInfo(descriptions);
    for (auto *description : descriptions)
        if (!description->getExpression()->getNumElements()) return description->getVariable()->getType();
    DILocalVariable *local = isa<AllocaInst>(variable) ? variableIn(variable) : nullptr;
    return local ? local->getType() : nullptr;
}

DIType *resultType(const Function *function) {
    const DISubroutineType *type = function->getSubprogram() ? function->getSubprogram()->getType() : nullptr;
    return type && type->getTypeArray().size() ? type->getTypeArray()[0] : nullptr;
}

DIType *plain(DIType *type) {
    using namespace dwarf;
    const std::initializer_list<unsigned> aliases = {DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type,
                                                     DW_TAG_restrict_type, DW_TAG_atomic_type};
    while (type && is_contained(aliases, type->getTag())) type = cast<DIDerivedType>(type)->getBaseType();
    return type;
}

DIType *pointee(DIType *type) {
    type = plain(type);
    return type && type->getTag() == dwarf::DW_TAG_pointer_type ? cast<DIDerivedType>(type)->getBaseType() : nullptr;
}

} // namespace

void shim_set_option(const char *name, const char *value) {
    for (cl::SubCommand *command : cl::getRegisteredSubcommands()) {
        cl::Option *option = command->OptionsMap.lookup(name);
        if (option && !option->getNumOccurrences()) option->addOccurrence(0, name, value);
    }
}

void shim_error(LLVMModuleRef ir, const char *message) { unwrap(ir)->getContext().emitError(message); }

LLVMValueRef shim_distinct_node(LLVMContextRef context) {
    return LLVMMetadataAsValue(context, wrap(MDNode::getDistinct(*unwrap(context), {})));
}

/* The <cxxabi.h> in LLVM's folder is libc++'s, and conflicts with libstdc++. */
extern "C" char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* LLVM's demangler fails on generic lambdas, which libstdc++'s reads. */
char *shim_demangle(const char *name, size_t length) {
    std::string mangled(name, length), plain = demangle(mangled);
    int status = 0;
    char *second = plain == mangled ? __cxa_demangle(mangled.c_str(), nullptr, nullptr, &status) : nullptr;
    return second ? second : strdup(plain.c_str());
}

bool shim_signature(const char *mangled, signature *signature) {
    ItaniumPartialDemangler parts;
    if (parts.partialDemangle(mangled) || !parts.isFunction()) return false;
    *signature = {parts.getFunctionDeclContextName(nullptr, nullptr), parts.getFunctionBaseName(nullptr, nullptr),
                  parts.getFunctionParameters(nullptr, nullptr), parts.isCtorOrDtor()};
    return true;
}

const char *shim_scope_function(LLVMMetadataRef scope, size_t *length) {
    const DISubprogram *function = unwrap<DILocalScope>(scope)->getSubprogram();
    return expose(function->getLinkageName().empty() ? function->getName() : function->getLinkageName(), length);
}

LLVMMetadataRef shim_variable_in(LLVMValueRef alloca, const char **name, size_t *length) {
    DILocalVariable *variable = variableIn(unwrap(alloca));
    if (variable) *name = expose(variable->getName(), length);
    return wrap(variable);
}

LLVMMetadataRef shim_type_of(LLVMValueRef variable) { return wrap(typeOf(unwrap(variable))); }

LLVMMetadataRef shim_type_allocated(LLVMValueRef call) {
    auto *instruction = unwrap<Instruction>(call);
    if (auto *type = dyn_cast_or_null<DIType>(instruction->getMetadata("heapallocsite"))) return wrap(type);
    DIType *largest = nullptr; // since pointers to its bases and first members point there too
    auto consider = [&](DIType *pointer) {
        DIType *type = plain(pointee(pointer));
        if (type && (!largest || type->getSizeInBits() > largest->getSizeInBits())) largest = type;
    };
    SmallSetVector<Value *, 4> copies;
    copies.insert(instruction);
    for (size_t i = 0; i < copies.size(); i++) {
        forEachDescription(copies[i], [&](const auto *record) {
            if (!record->isAddressOfVariable() && !record->getExpression()->getNumElements())
                consider(record->getVariable()->getType());
        });
        for (User *user : copies[i]->users()) {
            if (isa<BitCastInst>(user)) copies.insert(user);
            if (isa<ReturnInst>(user)) consider(resultType(instruction->getFunction()));
            auto *store = dyn_cast<StoreInst>(user);
            if (!store || store->getValueOperand() != copies[i]) continue;
            consider(typeOf(store->getPointerOperand()));
            if (!isa<AllocaInst>(store->getPointerOperand())) continue;
            for (User *reader : store->getPointerOperand()->users())
                if (isa<LoadInst>(reader)) copies.insert(reader);
        }
    }
    return wrap(largest);
}

type_facts shim_type_facts(LLVMMetadataRef handle) {
    DIType *type = plain(cast_or_null<DIType>(unwrap(handle)));
    if (!type) return {};
    const char *name = type->getName().empty() ? "" : type->getName().data();
    bool trivial = !(type->getFlags() & DINode::FlagNonTrivial) && !type->isForwardDecl();
    type_facts facts{wrap(type), nullptr, name, type->getSizeInBits() / 8, TYPE_OTHER, 0, trivial};
    auto *composite = dyn_cast<DICompositeType>(type);
    if (!composite) return facts;
    facts.parts = composite->getElements().size();
    if (type->getTag() == dwarf::DW_TAG_array_type) {
        facts.form = TYPE_ARRAY;
        facts.inner = wrap(composite->getBaseType());
    } else if (type->getTag() == dwarf::DW_TAG_structure_type || type->getTag() == dwarf::DW_TAG_class_type) {
        facts.form = TYPE_RECORD;
        if (composite->getTemplateParams().size()) facts.inner = wrap(composite->getTemplateParams()[0]->getType());
    }
    return facts;
}

type_part shim_type_part(LLVMMetadataRef type, unsigned index) {
    DINode *node = cast<DICompositeType>(unwrap(type))->getElements()[index];
    type_part part{nullptr, "", 0, 0, 0};
    if (auto *range = dyn_cast_or_null<DISubrange>(node))
        if (auto *count = mdconst::dyn_extract_or_null<ConstantInt>(range->getRawCountNode()))
            part.count = count->isNegative() ? 0 : count->getZExtValue();
    auto *member = dyn_cast_or_null<DIDerivedType>(node);
    if (!member || member->isStaticMember() || member->isBitField() || member->isVirtual() ||
        (member->getTag() != dwarf::DW_TAG_member && member->getTag() != dwarf::DW_TAG_inheritance))
        return part;
    part.type = wrap(member->getBaseType());
    part.offset = member->getOffsetInBits() / 8;
    if (!member->getName().empty()) part.name = expose(member->getName(), &part.length);
    return part;
}

void shim_run_first_and_last(LLVMValueRef constructor, LLVMValueRef destructor) {
    Module &module = *unwrap<Function>(constructor)->getParent();
    appendToGlobalCtors(module, unwrap<Function>(constructor), 0);
    appendToGlobalDtors(module, unwrap<Function>(destructor), 0);
}

void shim_keep_whole(LLVMValueRef *globals, size_t count) {
    if (count)
        appendToCompilerUsed(*unwrap<GlobalValue>(*globals)->getParent(), {unwrap<GlobalValue>(globals, count), count});
}

void shim_use_real_address(LLVMValueRef function) {
    if (unwrap<Function>(function)->hasDefaultVisibility()) unwrap<Function>(function)->setDSOLocal(false);
}

const char *shim_constant_bytes(LLVMValueRef data, size_t *length) {
    return expose(unwrap<ConstantDataSequential>(data)->getRawDataValues(), length);
}

bool shim_is_same_operation(LLVMValueRef first, LLVMValueRef second) {
    return unwrap<Instruction>(first)->isSameOperationAs(unwrap<Instruction>(second));
}

LLVMValueRef shim_strip_casts(LLVMValueRef pointer) { return wrap(unwrap(pointer)->stripPointerCastsAndAliases()); }
LLVMValueRef shim_underlying_object(LLVMValueRef pointer) { return wrap(getUnderlyingObject(unwrap(pointer), 12)); }

LLVMTypeRef shim_type_at(LLVMValueRef pointer) {
    Value *value = unwrap(pointer);
    while (auto *cast = dyn_cast<BitCastOperator>(value)) value = cast->getOperand(0);
    if (auto *local = dyn_cast<AllocaInst>(value)) return wrap(local->getAllocatedType());
    if (auto *global = dyn_cast<GlobalVariable>(value)) return wrap(global->getValueType());
    if (auto *member = dyn_cast<GEPOperator>(value)) return wrap(member->getResultElementType());
    auto *argument = dyn_cast<Argument>(value);
    return argument ? wrap(argument->getParamStructRetType()) : nullptr;
}

LLVMTypeRef *shim_struct_types(LLVMModuleRef ir, size_t *count) {
    std::vector<StructType *> types = unwrap(ir)->getIdentifiedStructTypes();
    auto *list = static_cast<LLVMTypeRef *>(safe_calloc(types.size() + 1, sizeof(LLVMTypeRef)));
    *count = 0;
    for (StructType *type : types) list[(*count)++] = wrap(type);
    return list;
}

bool shim_may_be_captured(LLVMValueRef object) {
    const unsigned most_uses = 4096;
#if LLVM_VERSION_MAJOR >= 21
    return PointerMayBeCaptured(unwrap(object), true, most_uses);
#else
    return PointerMayBeCaptured(unwrap(object), true, true, most_uses);
#endif
}

bool shim_may_be_speculated(LLVMValueRef instruction) {
    return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

void shim_forget_facts(LLVMValueRef instruction) { unwrap<Instruction>(instruction)->dropUnknownNonDebugMetadata(); }

bool shim_is_vtable_access(LLVMValueRef instruction) {
    const MDNode *tag = unwrap<Instruction>(instruction)->getMetadata(LLVMContext::MD_tbaa);
    return tag && tag->isTBAAVtableAccess();
}

LLVMAtomicOrdering shim_fence_ordering(LLVMValueRef fence) {
    const auto *instruction = unwrap<FenceInst>(fence);
    if (instruction->getSyncScopeID() == SyncScope::SingleThread) return LLVMAtomicOrderingNotAtomic;
    return static_cast<LLVMAtomicOrdering>(instruction->getOrdering());
}

const char *shim_asm_text(LLVMValueRef assembly, size_t *length) {
    return expose(unwrap<InlineAsm>(assembly)->getAsmString(), length);
}

const char *shim_asm_constraints(LLVMValueRef assembly) {
    return unwrap<InlineAsm>(assembly)->getConstraintString().data();
}

bool shim_asm_is_intel(LLVMValueRef assembly) {
    return unwrap<InlineAsm>(assembly)->getDialect() == InlineAsm::AD_Intel;
}

LLVMTypeRef shim_element_type(LLVMValueRef call, unsigned argument) {
    return wrap(unwrap<CallBase>(call)->getAttributes().getParamElementType(argument));
}

bool shim_asm_clobbers_memory(LLVMValueRef assembly) {
    return StringRef(unwrap<InlineAsm>(assembly)->getConstraintString()).contains("~{memory}");
}

void shim_set_asm_text(LLVMValueRef call, const char *text, size_t length) {
    auto *old = cast<InlineAsm>(unwrap<CallBase>(call)->getCalledOperand());
    unwrap<CallBase>(call)->setCalledOperand(InlineAsm::get(old->getFunctionType(), {text, length},
                                                            old->getConstraintString(), true, old->isAlignStack(),
                                                            old->getDialect(), old->canThrow()));
}

void shim_call_asm(LLVMValueRef call, const char *text, const char *constraints) {
    auto *instruction = unwrap<CallInst>(call);
    instruction->setCalledOperand(InlineAsm::get(instruction->getFunctionType(), text, constraints, true));
}

bool shim_is_musttail(LLVMValueRef call) { return unwrap<CallBase>(call)->isMustTailCall(); }
void shim_set_musttail(LLVMValueRef call) { unwrap<CallInst>(call)->setTailCallKind(CallInst::TCK_MustTail); }
LLVMValueRef shim_first_position(LLVMBasicBlockRef block) { return wrap(&*unwrap(block)->getFirstInsertionPt()); }

void shim_skip_if(LLVMValueRef instruction, LLVMValueRef condition) {
    auto *skipped = unwrap<Instruction>(instruction);
    BasicBlock *head = skipped->getParent(), *body = head->splitBasicBlock(skipped);
    BasicBlock *tail = body->splitBasicBlock(skipped->getNextNode());
    Instruction *jump = head->getTerminator();
    IRBuilder<>(jump).CreateCondBr(unwrap(condition), tail, body,
                                   MDBuilder(head->getContext()).createBranchWeights(3, 1));
    jump->eraseFromParent();
}

LLVMValueRef shim_case_value(LLVMValueRef branch, unsigned successor) {
    return wrap(SwitchInst::CaseIt::fromSuccessorIndex(unwrap<SwitchInst>(branch), successor)->getCaseValue());
}

LLVMBasicBlockRef shim_return_block(LLVMValueRef invoke) {
    auto *instruction = unwrap<InvokeInst>(invoke);
    SplitCriticalEdge(instruction, 0);
    return wrap(instruction->getNormalDest());
}

flow *shim_open_flow(analyses *analyses, LLVMValueRef function) {
    FunctionAnalysisManager &manager = *reinterpret_cast<FunctionAnalysisManager *>(analyses);
    Function &body = *unwrap<Function>(function);
    return new flow{manager, body, manager.getResult<DominatorTreeAnalysis>(body),
                    manager.getResult<LoopAnalysis>(body)};
}

void shim_close_flow(flow *flow) {
    flow->manager.invalidate(flow->function, PreservedAnalyses::none());
    delete flow;
}

bool shim_dominates(flow *flow, LLVMValueRef first, LLVMValueRef second) {
    return flow->dominators.dominates(unwrap<Instruction>(first), unwrap<Instruction>(second));
}

loop *shim_loop_of(flow *flow, LLVMBasicBlockRef block) { return handle(flow->loops.getLoopFor(unwrap(block))); }
loop *shim_outer_loop(loop *loop) { return handle(real(loop)->getParentLoop()); }
LLVMBasicBlockRef shim_loop_header(loop *loop) { return wrap(real(loop)->getHeader()); }
bool shim_loop_has_exit(loop *loop) { return !real(loop)->hasNoExitBlocks(); }

bool shim_runs_every_trip(flow *flow, loop *loop, LLVMBasicBlockRef block) {
    BasicBlock *latch = real(loop)->getLoopLatch();
    if (!latch || real(loop)->getExitingBlock() != latch || !flow->dominators.dominates(unwrap(block), latch))
        return false;
    const SCEV *repeats = flow->evolution().getBackedgeTakenCount(real(loop));
    return !isa<SCEVCouldNotCompute>(repeats) && repeats->getType()->isIntegerTy() &&
           repeats->getType()->getIntegerBitWidth() <= 64;
}

unsigned shim_most_trips(flow *flow, loop *loop) { return flow->evolution().getSmallConstantMaxTripCount(real(loop)); }

bool shim_stride(flow *flow, loop *loop, LLVMValueRef pointer, int64_t *stride) {
    ScalarEvolution &evolution = flow->evolution();
    const SCEV *value = evolution.getSCEV(unwrap(pointer));
    *stride = 0;
    if (evolution.isLoopInvariant(value, real(loop))) return true;
    const auto *sweep = dyn_cast<SCEVAddRecExpr>(value);
    return sweep && sweep->getLoop() == real(loop) && smallConstant(sweep->getStepRecurrence(evolution), stride);
}

bool shim_distance(flow *flow, LLVMValueRef from, LLVMValueRef to, int64_t *bytes) {
    ScalarEvolution &evolution = flow->evolution();
    return smallConstant(evolution.getMinusSCEV(evolution.getSCEV(unwrap(to)), evolution.getSCEV(unwrap(from))), bytes);
}

bool shim_sweep_repeats(flow *flow, loop *loop, LLVMValueRef pointer, struct loop *outer) {
    ScalarEvolution &evolution = flow->evolution();
    return evolution.isLoopInvariant(firstValue(evolution, real(loop), pointer), real(outer)) &&
           evolution.isLoopInvariant(evolution.getBackedgeTakenCount(real(loop)), real(outer));
}

LLVMValueRef shim_expand_sweep(flow *flow, loop *loop, LLVMValueRef pointer, struct loop *outer, LLVMValueRef *first,
                               LLVMValueRef *repeats) {
    for (Loop *around = real(outer); around; around = around->getParentLoop())
        if (!around->getLoopPreheader() &&
            !InsertPreheaderForLoop(around, &flow->dominators, &flow->loops, nullptr, false))
            return nullptr;
    Instruction *position = real(outer)->getLoopPreheader()->getTerminator();
    ScalarEvolution &evolution = flow->evolution();
    Type *word = Type::getInt64Ty(position->getContext());
    const SCEV *start = firstValue(evolution, real(loop), pointer);
    const SCEV *count = evolution.getNoopOrZeroExtend(evolution.getBackedgeTakenCount(real(loop)), word);
#if LLVM_VERSION_MAJOR >= 22
    SCEVExpander expander(evolution, "rf", false);
#else
    SCEVExpander expander(evolution, position->getModule()->getDataLayout(), "rf", false);
#endif
    for (const SCEV *value : {start, count})
#if LLVM_VERSION_MAJOR >= 15
        if (!expander.isSafeToExpandAt(value, position)) return nullptr;
#else
        if (!isSafeToExpandAt(value, position, evolution)) return nullptr;
#endif
    *first = wrap(expander.expandCodeFor(start, start->getType(), position));
    *repeats = wrap(expander.expandCodeFor(count, word, position));
    return wrap(position);
}
