/* plugin.cpp: the entry that clang loads. It puts the pass at both ends of the optimizer, and holds no policy. */
#include "drivers.h"
#include "prepare/prepare.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

using namespace llvm;

namespace {

struct PrepareForRf : PassInfoMixin<PrepareForRf> {
    static bool isRequired() { return true; }
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        prepare_module(wrap(&module));
        return PreservedAnalyses::none();
    }
};

struct InstrumentForRf : PassInfoMixin<InstrumentForRf> {
    bool optimizing;
    explicit InstrumentForRf(bool optimizing) : optimizing(optimizing) {}
    static bool isRequired() { return true; }
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &manager) const {
        auto &functions = manager.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
        instrument_module(wrap(&module), reinterpret_cast<analyses *>(&functions), optimizing);
        return PreservedAnalyses::none();
    }
};

void tell(void (*listener)(const char *, LLVMValueRef), StringRef pass, const Any &unit) {
#if LLVM_VERSION_MAJOR >= 16
    const auto *function = any_cast<const Function *>(&unit);
#else
    const auto *function = any_isa<const Function *>(unit) ? any_cast<const Function *>(&unit) : nullptr;
#endif
    if (function) listener(pass.str().c_str(), wrap(*function));
}

void watchPasses(PassInstrumentationCallbacks &callbacks) {
    callbacks.registerShouldRunOptionalPassCallback(
        [](StringRef pass, const Any &) { return may_run_pass(pass.str().c_str()); });
    callbacks.registerBeforeNonSkippedPassCallback(
        [](StringRef pass, const Any &unit) { tell(before_pass, pass, unit); });
    callbacks.registerAfterPassCallback(
        [](StringRef pass, const Any &unit, const PreservedAnalyses &) { tell(after_pass, pass, unit); });
}

void registerPasses(PassBuilder &builder) {
    restrain_optimizer();
    if (auto *callbacks = builder.getPassInstrumentationCallbacks()) watchPasses(*callbacks);
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(PrepareForRf()); });
    builder.registerOptimizerLastEPCallback([&](ModulePassManager &passes, OptimizationLevel level, auto...) {
        // Before a thin link, coroutines are still whole, and a frame must not span a suspension.
        if (LLVM_VERSION_MAJOR >= 20)
            cantFail(builder.parsePassPipeline(passes, "coro-cond(cgscc(coro-split),coro-cleanup)"));
        passes.addPass(InstrumentForRf(level != OptimizationLevel::O0));
    });
    // For opt -passes=rf.
    builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager &passes, auto) {
        if (name != "rf") return false;
        passes.addPass(PrepareForRf());
        passes.addPass(InstrumentForRf(true));
        return true;
    });
}

// Calls nothing of LLVM's by name, since in another version that may be missing. LLVMGetVersion came with 16, and the
// other with 15.
void requireOwnVersion() {
    auto *ask = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
    unsigned major = dlsym(RTLD_DEFAULT, "LLVMGetAggregateElement") ? 15 : 14, minor, patch;
    if (ask) ask(&major, &minor, &patch);
    if (major == LLVM_VERSION_MAJOR) return;
    fprintf(stderr,
            "rf: this plugin is for clang %d only; compile with clang-%d or rf-cc, or build rf for this clang\n",
            LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR);
    _Exit(2);
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    requireOwnVersion();
    PassPluginLibraryInfo info{};
    info.APIVersion = LLVM_PLUGIN_API_VERSION;
    info.PluginName = "rf";
    info.PluginVersion = RF_VERSION;
    info.RegisterPassBuilderCallbacks = registerPasses;
    return info;
}
