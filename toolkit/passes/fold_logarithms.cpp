// libstdc++ takes two `long double` logarithms of constants for each random real number. GCC folds them and LLVM does
// not, which makes programs that generate their inputs many times slower.
#include <array>
#include <cmath>
#include <cstdio>

#include "toolkit/passes/emit.h"
#include "toolkit/passes/steps.h"

namespace asctune::passes {

using namespace llvm;

void fold_logarithms(Module& module, const Job& /*job*/) {
    for (CallBase* call : calls_of(module, "logl")) {
        const auto* argument = dyn_cast<ConstantFP>(call->getArgOperand(0));
        if (argument == nullptr || !isa<CallInst>(call)) continue;
        const int exponent = argument->getValueAPF().getExactLog2();
        if (exponent <= 0) continue;
        std::array<char, 64> exact{};
        std::snprintf(exact.data(), exact.size(), "%La", std::log(std::ldexp(1.0L, exponent)));
        call->replaceAllUsesWith(ConstantFP::get(call->getType(), exact.data()));
        call->eraseFromParent();
    }
}

}  // namespace asctune::passes
