/* Watches for what the console traps on. Every processor flags a result that is too small, and x86
 * also flags a denormal operand. */
#ifndef DENORMALS_H
#define DENORMALS_H

#ifdef __SSE__
#include <xmmintrin.h>

static inline void forget_denormals(void) { _MM_SET_EXCEPTION_STATE(0); }
static inline int met_denormal(void) {
    return (_mm_getcsr() & (_MM_EXCEPT_DENORM | _MM_EXCEPT_UNDERFLOW)) != 0;
}
#else
#include <fenv.h>

static inline void forget_denormals(void) { feclearexcept(FE_UNDERFLOW); }
static inline int met_denormal(void) { return fetestexcept(FE_UNDERFLOW) != 0; }
#endif

#endif
