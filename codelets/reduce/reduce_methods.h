/* A template for each_type.h. TYPED(run) calls the including file's SIMD_BODY function
 * run(rule, job), for a JOB, with a built-in rule that the compiler knows. If DENSE, it is compiled
 * for each instruction set, and for all terms. */

SIMD_BODY void TYPED(run_method)(struct rule rule, const JOB *job) {
#define RULE_ROW(METHOD, TERMS, integers, reals)                                 \
    if ((IS_REAL ? (reals) : (integers)) && (DENSE || (TERMS) == OF_ELEMENTS) && \
        rule.method == (METHOD) && rule.terms == (TERMS))                        \
        run((struct rule){METHOD, TYPE, rule.flip, TERMS, NULL}, job);
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): rows of a table
    BUILT_IN_RULES(RULE_ROW)
#undef RULE_ROW
}

#if DENSE
SIMD_FUNCTION(TYPED(run), TYPED(run_method), (struct rule rule, const JOB *job), (rule, job))
#else
static void TYPED(run)(struct rule rule, const JOB *job) { TYPED(run_method)(rule, job); }
#endif
