/* Includes the file that TEMPLATE names once for each element type, so that a kernel is written
 * once as plain C. Inside it, T is the C type, TYPE its pld_type, TYPED(name) is name_i32 and so
 * on, and IS_REAL says whether T is a floating type. */
#ifndef TYPED
#define TYPED(name) TYPED_AS(name, SUFFIX)
#define TYPED_AS(name, suffix) TYPED_PASTE(name, suffix)
#define TYPED_PASTE(name, suffix) name##_##suffix

/* The initialiser of an array of a template's functions, indexed by pld_type. It follows the table
 * of types, so it does not compile if one of them is missing below. */
#define BY_TYPE(name) \
    { ELEMENT_TYPES(BY_TYPE_ROW, name) }
#define BY_TYPE_ROW(NAME, C_TYPE, CLASS, short_name, npy_code, name) [NAME] = name##_##short_name,
#endif

#define IS_REAL 0
#define T int32_t
#define TYPE PLD_I32
#define SUFFIX i32
#include TEMPLATE
#undef T
#undef TYPE
#undef SUFFIX

#define T int64_t
#define TYPE PLD_I64
#define SUFFIX i64
#include TEMPLATE
#undef T
#undef TYPE
#undef SUFFIX
#undef IS_REAL

#define IS_REAL 1
#define T float
#define TYPE PLD_F32
#define SUFFIX f32
#include TEMPLATE
#undef T
#undef TYPE
#undef SUFFIX

#define T double
#define TYPE PLD_F64
#define SUFFIX f64
#include TEMPLATE
#undef T
#undef TYPE
#undef SUFFIX
#undef IS_REAL

#undef TEMPLATE
